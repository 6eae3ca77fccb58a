package revision

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ParsePatch reads the output of `git diff`, `git format-patch` or `diff -u`.
// Text around the diffs is skipped. An error names the line of the patch.
func ParsePatch(data []byte) ([]Patch, error) {
	data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	if lacksFinalNewline(data) {
		// Shells and JSON strings tend to lose the last newline.
		data = slices.Concat(data, []byte("\n"))
	}
	r := &patchReader{rest: data, line: 1}
	var patches []Patch
	for len(r.rest) > 0 {
		var p Patch
		var err error
		switch {
		case r.at("diff --git "):
			p, err = r.gitFile()
		case r.atNames():
			p, err = r.plainFile()
		case r.atBinary():
			err = r.binaryError()
		case r.at("diff --cc "), r.at("diff --combined "):
			err = r.errorf("this is the combined diff of a merge; diff against one parent")
		case r.at("@@"):
			err = r.errorf(`a hunk must follow the "---" and "+++" lines that name its file, or another hunk`)
		default:
			r.take()
			continue
		}
		if err != nil {
			return nil, err
		}
		patches = append(patches, p)
	}
	if len(patches) == 0 {
		return nil, fmt.Errorf("patch line 1: no unified diff starts here or below; make one with `git diff` or `diff -u`, in UTF-8")
	}
	return patches, nil
}

// patchReader is used instead of go-gitdiff, which silently drops the lines of a hunk that its header
// does not count, and takes the wrong file name from `git diff --no-prefix`, `diff -r` and CRLF patches.
type patchReader struct {
	rest []byte // whole lines
	line int    // the number of the first of them
}

func (r *patchReader) at(prefix string) bool { return bytes.HasPrefix(r.rest, []byte(prefix)) }

func (r *patchReader) atNames() bool {
	return r.at("--- ") && bytes.HasPrefix(r.rest[skipLines(r.rest, 0, 1):], []byte("+++ "))
}

func (r *patchReader) atBinary() bool {
	return r.at("GIT binary patch") || r.at("Binary files ") && strings.HasSuffix(r.peek(), " differ")
}

// peek returns the next line without its line end.
func (r *patchReader) peek() string {
	return string(bytes.TrimRight(r.rest[:skipLines(r.rest, 0, 1)], "\r\n"))
}

func (r *patchReader) take() {
	r.rest = r.rest[skipLines(r.rest, 0, 1):]
	r.line++
}

func (r *patchReader) errorf(format string, args ...any) error {
	return fmt.Errorf("patch line %d: %s", r.line, fmt.Sprintf(format, args...))
}

func (r *patchReader) binaryError() error {
	return r.errorf("a binary patch cannot be applied; give the whole file instead")
}

// hunks reads the hunks that follow a file's names.
func (r *patchReader) hunks(p *Patch) error {
	if !r.at("@@") {
		return r.errorf(`expected a hunk, which starts like "@@ -1,3 +1,4 @@"`)
	}
	for end := 0; r.at("@@"); {
		skip, oldCount, newCount, ok := patchHunkHeader(r.peek())
		if !ok {
			return r.errorf(`a hunk's header needs line numbers, like "@@ -1,3 +1,4 @@"`)
		}
		if skip < end {
			return r.errorf("this hunk starts before the end of the one above; put hunks in order, without overlap")
		}
		body, err := r.hunkBody(oldCount, newCount)
		if err != nil {
			return err
		}
		p.hunks = append(p.hunks, patchHunk{skip, body})
		end = skip + oldCount
	}
	return nil
}

func (r *patchReader) hunkBody(oldLeft, newLeft int) ([]byte, error) {
	header := r.line
	miscounted := func(how string) error {
		return r.errorf("the hunk has %s lines than its header on line %d says; make the patch with `git diff` or `diff -u`", how, header)
	}
	r.take()
	body := r.rest
	for oldLeft > 0 || newLeft > 0 {
		if len(r.rest) == 0 {
			return nil, miscounted("fewer")
		}
		switch sign := r.rest[0]; {
		case sign == '-':
			oldLeft--
		case sign == '+':
			newLeft--
		case sign == ' ', sign == '\n', r.at("\r\n"):
			oldLeft, newLeft = oldLeft-1, newLeft-1
		default:
			return nil, miscounted("fewer")
		}
		if oldLeft < 0 || newLeft < 0 {
			return nil, miscounted("more")
		}
		r.take()
		if r.at(`\`) {
			r.take()
		}
	}
	body = body[:len(body)-len(r.rest)]

	// Skipping surplus lines as prose would silently drop part of the change.
	for r.at("\n") || r.at("\r\n") || r.at(" \n") || r.at(" \r\n") {
		r.take()
	}
	signature := r.peek() == "-- "
	if r.at("+") || r.at(" ") || r.at("-") && !r.atNames() && !signature {
		return nil, miscounted("more")
	}
	return body, nil
}

// patchHunkHeader reads "@@ -3,2 +3,4 @@".
func patchHunkHeader(line string) (skip, oldCount, newCount int, ok bool) {
	fields := strings.SplitN(line, " ", 5)
	if len(fields) < 4 || fields[0] != "@@" || fields[3] != "@@" {
		return 0, 0, 0, false
	}
	skip, oldCount, oldOK := patchRange(fields[1], "-")
	_, newCount, newOK := patchRange(fields[2], "+")
	if oldCount > 0 {
		skip--
	}
	return skip, oldCount, newCount, oldOK && newOK && skip >= 0 && oldCount+newCount > 0
}

func patchRange(field, sign string) (start, count int, ok bool) {
	field, signed := strings.CutPrefix(field, sign)
	first, length, hasLength := strings.Cut(field, ",")
	if !hasLength {
		length = "1"
	}
	s, startErr := strconv.ParseUint(first, 10, 30)
	n, lengthErr := strconv.ParseUint(length, 10, 30)
	return int(s), int(n), signed && startErr == nil && lengthErr == nil
}
