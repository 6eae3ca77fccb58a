package revision

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"
)

// CheckPath refuses a path that a commit must not touch: one that is empty,
// absolute or unclean, has a backslash, a control character or a "..", or leads
// through .git or .flow in any spelling.
func CheckPath(path string) error {
	if isSimplePath(path) {
		return nil
	}
	if why := pathProblem(path); why != "" {
		return fmt.Errorf("path %q %s: give a path inside the plan's folder, such as steps/build/STEP.md", path, why)
	}
	return nil
}

// isSimplePath quickly accepts the usual path, of ASCII names that do not start with a dot.
// Every command checks every path of the plan, so this must be cheap.
func isSimplePath(name string) bool {
	start := true
	for i := range len(name) {
		switch c := name[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '-', c == '_':
			start = false
		case start || c != '/' && c != '.':
			return false
		default:
			start = c == '/'
		}
	}
	return !start && runtime.GOOS != "windows" // which keeps names such as NUL for devices
}

func pathProblem(name string) string {
	parts := strings.Split(name, "/")
	switch {
	case name == "":
		return "is empty"
	case strings.ContainsFunc(name, unicode.IsControl):
		return "has a control character"
	case strings.Contains(name, `\`):
		return "has a backslash"
	case name[0] == '/' || len(name) > 2 && name[1:3] == ":/":
		return "is absolute"
	case slices.Contains(parts, ".."):
		return `has ".."`
	case name == "." || path.Clean(name) != name:
		return `has an empty or "." part`
	case slices.ContainsFunc(parts, reservedName):
		return "leads into .git or .flow"
	case !filepath.IsLocal(name):
		return "is not a file name on this system"
	}
	return ""
}

// reservedName reports whether part is .git or .flow, under any name that a file system gives them:
// HFS+ ignores invisible characters, and NTFS has streams and short names and
// drops trailing dots and spaces.
func reservedName(part string) bool {
	part = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, part)
	part, _, _ = strings.Cut(part, ":")
	switch strings.TrimRight(part, ". ") {
	case ".git", "git~1", ".flow", ".\ufb02ow", "flow~1":
		return true
	}
	return false
}

// foldersAbove lists the folders that lead to name, outermost first.
func foldersAbove(name string) []string {
	var dirs []string
	for i := range len(name) {
		if name[i] == '/' {
			dirs = append(dirs, name[:i])
		}
	}
	return dirs
}

var errNotFolder = errors.New("is a symlink or a file, and flow writes only through real folders: replace it with one")

// missingFolders returns the folders above name that do not exist, outermost
// first. It fails with errNotFolder if something else stands in the way.
func (s *folder) missingFolders(name string) ([]string, error) {
	dirs := foldersAbove(name)
	for i, dir := range dirs {
		info, err := s.disk.Lstat(dir)
		switch {
		case isNotExist(err):
			return dirs[i:], nil
		case err != nil:
			return nil, err
		case !info.IsDir():
			return nil, fmt.Errorf("%s %w", dir, errNotFolder)
		}
	}
	return nil, nil
}
