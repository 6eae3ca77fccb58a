package lsp

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

const byteOrderMark = "\ufeff"

// A text turns the engine's places into the editor's, and back. It never changes.
type text struct {
	// body is what the engine reads, and what offsets count from. mark is a byte order mark that the editor sent before it.
	body, mark string
	starts     []int // of lines
	encoding   protocol.PositionEncodingKind
}

func newText(whole string, encoding protocol.PositionEncodingKind) *text {
	t := &text{body: strings.TrimPrefix(whole, byteOrderMark), starts: []int{0}, encoding: encoding}
	t.mark = whole[:len(whole)-len(t.body)]
	for i := range len(t.body) {
		if c := t.body[i]; c == '\n' || c == '\r' && !strings.HasPrefix(t.body[i:], "\r\n") {
			t.starts = append(t.starts, i+1)
		}
	}
	return t
}

func (t *text) bytes() []byte { return []byte(t.mark + t.body) }

// line returns a line, counted from 0, without its end.
func (t *text) line(n int) string {
	if n+1 < len(t.starts) {
		return strings.TrimRight(t.body[t.starts[n]:t.starts[n+1]], "\r\n")
	}
	return t.body[t.starts[n]:]
}

// units measures a string as the editor does.
func (t *text) units(s string) (n int) {
	switch t.encoding {
	case protocol.PositionEncodingKindUTF8:
		return len(s)
	case protocol.PositionEncodingKindUTF32:
		return utf8.RuneCountInString(s)
	}
	for _, c := range s {
		n += utf16.RuneLen(c)
	}
	return n
}

// offset takes a place past the end of its line, or inside a character, back to the last one that there is.
func (t *text) offset(p protocol.Position) int {
	if int64(p.Line) >= int64(len(t.starts)) {
		return len(t.body)
	}
	line, left, at := t.line(int(p.Line)), int64(p.Character), 0
	if p.Line == 0 {
		left -= int64(t.units(t.mark))
	}
	for at < len(line) {
		_, size := utf8.DecodeRuneInString(line[at:])
		if left -= int64(t.units(line[at : at+size])); left < 0 {
			break
		}
		at += size
	}
	return t.starts[p.Line] + at
}

func (t *text) position(offset int) protocol.Position {
	line := sort.SearchInts(t.starts, offset+1) - 1
	units := t.units(t.body[t.starts[line]:offset])
	if line == 0 {
		units += t.units(t.mark)
	}
	return protocol.Position{Line: uint32(line), Character: uint32(units)}
}

func (t *text) rangeOf(span markdown.Span) protocol.Range {
	return protocol.Range{Start: t.position(span.Start), End: t.position(span.End)}
}

// rangeAt gives a place that has no width the rest of its line, so that it can be seen.
func (t *text) rangeAt(at plan.Pos) protocol.Range {
	n := min(max(at.Line, 1), len(t.starts)) - 1
	line := t.line(n)
	start, end := afterRunes(line, at.Column-1), len(line)
	if at.Width > 0 {
		end = start + afterRunes(line[start:], at.Width)
	}
	return t.rangeOf(markdown.Span{Start: t.starts[n] + start, End: t.starts[n] + end})
}

func afterRunes(s string, n int) int {
	for at := range s {
		if n--; n < 0 {
			return at
		}
	}
	return len(s)
}

func (t *text) changed(r protocol.Range, put string) *text {
	start, end := t.offset(r.Start), t.offset(r.End)
	mark := t.mark
	if r.Start == (protocol.Position{}) && r.End != r.Start {
		mark = ""
	}
	return newText(mark+t.body[:start]+put+t.body[max(start, end):], t.encoding)
}

// editsTo returns small edits that make the text into body: one a line, if it keeps its number of lines.
func (t *text) editsTo(body string) (edits []protocol.TextEdit) {
	replace := func(start int, was, now string) {
		if was == now {
			return
		}
		// An edit must not part a character, or a CRLF.
		whole := func(s string, at int) bool {
			return at == 0 || at == len(s) || utf8.RuneStart(s[at]) && s[at-1:at+1] != "\r\n"
		}
		head, tail := 0, 0
		for n := 1; n <= min(len(was), len(now)) && was[n-1] == now[n-1]; n++ {
			if whole(was, n) && whole(now, n) {
				head = n
			}
		}
		for n := 1; head+n <= min(len(was), len(now)) && was[len(was)-n] == now[len(now)-n]; n++ {
			if whole(was, len(was)-n) && whole(now, len(now)-n) {
				tail = n
			}
		}
		edits = append(edits, protocol.TextEdit{Range: t.rangeOf(markdown.Span{Start: start + head, End: start + len(was) - tail}), NewText: now[head : len(now)-tail]})
	}
	was, now := strings.SplitAfter(t.body, "\n"), strings.SplitAfter(body, "\n")
	if len(was) != len(now) {
		was, now = []string{t.body}, []string{body}
	}
	start := 0
	for i := range was {
		replace(start, was[i], now[i])
		start += len(was[i])
	}
	return edits
}
