package revision

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
)

// A Patch is the part of a unified diff that concerns one file. The paths
// differ only if the file is created, deleted or renamed. They are as the diff
// gave them, less its a/ and b/: the caller decides whether they are safe.
type Patch struct {
	OldPath string // "" if the file is created
	NewPath string // "" if the file is deleted

	hunks []patchHunk
	crlf  bool // the diff's own lines end in CRLF, not only those it quotes
}

type patchHunk struct {
	skip int    // lines of the old file before the hunk
	body []byte // the lines after the header, as written
}

// Apply returns what the patch makes of old, or nil if it deletes the file.
// Every line must be exactly as, and exactly where, the patch says.
func (p Patch) Apply(old []byte) ([]byte, error) {
	if p.OldPath == "" && len(old) > 0 {
		return nil, fmt.Errorf("%s:1: the patch creates this file, but it exists; make the patch again from the current file", p.NewPath)
	}
	// A diff that was saved with CRLF still fits a file that has none.
	dropCR := p.crlf && !bytes.Contains(old, []byte("\r\n"))
	out := make([]byte, 0, len(old))
	at, line := 0, 0
	for _, h := range p.hunks {
		next := skipLines(old, at, h.skip-line)
		line += countLines(old[at:next])
		if line < h.skip {
			return nil, p.mismatch(line+1, fmt.Sprintf("at least %d lines", h.skip), nil)
		}
		if next > at && lacksFinalNewline(out) {
			return nil, p.mismatch(line, quoteFirstLine(nil), old[at:next])
		}
		out, at = append(out, old[at:next]...), next

		for body := h.body; len(body) > 0; {
			var sign byte
			var text []byte
			sign, text, body = p.cutLine(body, dropCR)
			if sign != '+' {
				found := old[at:skipLines(old, at, 1)]
				if !bytes.Equal(found, text) || len(found) == 0 {
					return nil, p.mismatch(line+1, quoteFirstLine(text), found)
				}
				at, line = at+len(found), line+1
			}
			if sign != '-' {
				if lacksFinalNewline(out) {
					return nil, p.mismatch(max(line, 1), "a line that ends in a newline", lastLineOf(out))
				}
				out = append(out, text...)
			}
		}
	}
	if at < len(old) && (p.NewPath == "" || lacksFinalNewline(out)) {
		return nil, p.mismatch(line+1, quoteFirstLine(nil), old[at:])
	}
	if p.NewPath == "" {
		if len(out) > 0 {
			return nil, p.mismatch(1, "a file that the patch removes whole", out)
		}
		return nil, nil
	}
	return append(out, old[at:]...), nil
}

// cutLine takes one line off a hunk's body, and returns it as the file has it.
func (p Patch) cutLine(body []byte, dropCR bool) (sign byte, text, rest []byte) {
	end := skipLines(body, 0, 1)
	sign, text, rest = body[0], body[1:end], body[end:]
	if sign == '\r' || sign == '\n' {
		// Editors strip the lone space from an empty line of context.
		sign, text = ' ', body[:end]
	}
	switch {
	case len(rest) > 0 && rest[0] == '\\':
		text, rest = text[:len(text)-1], rest[skipLines(rest, 0, 1):]
		if p.crlf {
			text = bytes.TrimSuffix(text, []byte("\r"))
		}
	case dropCR && bytes.HasSuffix(text, []byte("\r\n")):
		text = append(bytes.Clone(text[:len(text)-2]), '\n')
	}
	return sign, text, rest
}

func (p Patch) mismatch(line int, expected string, found []byte) error {
	return fmt.Errorf("%s:%d: the patch expects %s but finds %s; make the patch again from the current file",
		cmp.Or(p.OldPath, p.NewPath), line, expected, quoteFirstLine(found))
}

// quoteFirstLine quotes the first line of text with its line end, which is often
// the only difference.
func quoteFirstLine(text []byte) string {
	const most = 200
	text = text[:skipLines(text, 0, 1)]
	switch {
	case len(text) == 0:
		return "the end of the file"
	case len(text) > most:
		return strconv.Quote(string(text[:most])) + "..."
	}
	return strconv.Quote(string(text))
}
