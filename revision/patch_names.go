package revision

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	patchNoFile   = "/dev/null"
	patchMaxNames = 16 << 10 // bytes of a "diff --git" line that are searched
)

// patchGitName finds the one file in "a/NAME b/NAME", where NAME may hold
// spaces. It returns "" if the two names differ.
func patchGitName(names string) string {
	if len(names) > patchMaxNames {
		return ""
	}
	for i := range len(names) {
		if names[i] == ' ' {
			if name := patchSameName(patchUnquote(names[:i]), patchUnquote(names[i+1:])); name != "" {
				return name
			}
		}
	}
	return ""
}

// patchSameName returns the name that two paths share, behind any two prefixes:
// git's can be configured or absent, and `diff -r` gives its two folders.
func patchSameName(oldName, newName string) string {
	if oldName == newName {
		return oldName
	}
	_, oldRest, _ := strings.Cut(oldName, "/")
	_, newRest, _ := strings.Cut(newName, "/")
	if oldRest == newRest && !path.IsAbs(oldName) && !path.IsAbs(newName) {
		return oldRest
	}
	return ""
}

// patchPlainName picks the file that a "---" and a "+++" line are about. Such a
// diff never renames: the other name is a scratch copy, like NAME.orig.
func patchPlainName(oldName, newName string) string {
	if name := patchSameName(oldName, newName); name != "" {
		return strings.TrimPrefix(name, "./")
	}
	oldName, newName = strings.TrimPrefix(oldName, "a/"), strings.TrimPrefix(newName, "b/")
	scratch := newName == "-" || path.IsAbs(newName) || strings.HasPrefix(newName, oldName)
	if scratch && oldName != patchNoFile {
		return strings.TrimPrefix(oldName, "./")
	}
	return strings.TrimPrefix(newName, "./")
}

// patchUnquote undoes git's C-style quoting, and leaves any other name alone.
func patchUnquote(name string) string {
	if len(name) < 2 || name[0] != '"' || name[len(name)-1] != '"' {
		return name
	}
	var out []byte
	for rest := name[1 : len(name)-1]; rest != ""; {
		// strconv.Unquote would replace bytes that are not UTF-8.
		if rest[0] != '\\' {
			out, rest = append(out, rest[0]), rest[1:]
			continue
		}
		c, multibyte, tail, err := strconv.UnquoteChar(rest, '"')
		if err != nil || multibyte {
			return name
		}
		out, rest = append(out, byte(c)), tail
	}
	return string(out)
}

// patchQuote quotes a name as git does, but keeps any script readable.
func patchQuote(name string) string {
	valid := utf8.ValidString(name)
	var out strings.Builder
	for _, c := range []byte(name) {
		switch {
		case c == '"' || c == '\\':
			out.Write([]byte{'\\', c})
		case c < ' ' || c == 0x7f || c > 0x7f && !valid:
			fmt.Fprintf(&out, `\%03o`, c)
		default:
			out.WriteByte(c)
		}
	}
	if out.Len() == len(name) {
		return name
	}
	return `"` + out.String() + `"`
}
