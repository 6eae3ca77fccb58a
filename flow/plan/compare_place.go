package plan

import (
	"slices"
	"strings"

	"github.com/flow/flow/markdown"
)

// A subject is the part of a file that an effect is about, if a parsed file has no place for it. At most one field is set.
type subject struct {
	key   string // in the front matter, with dots between the keys of maps
	line  int    // where the old version had something that is gone
	prose bool   // the text around the items
}

// PlaceIn returns where the effect is, given both versions of its file. It is more exact than Pos, because Compare
// sees no text. What was removed has the line that it was on, and no width.
func (e Effect) PlaceIn(before, after []byte) Pos {
	if e.subject == (subject{}) {
		return e.Pos
	}
	was, now := read(e.File, before), read(e.File, after)
	at := Pos{Line: e.subject.line}
	if e.subject.prose {
		at = firstChange(was, now)
	} else if e.subject.key != "" {
		if at = now.keyAt(e.subject.key); at.Line == 0 {
			at.Line = was.keyAt(e.subject.key).Line
		}
	}
	if at.Line == 0 {
		return e.Pos
	}
	last, _ := now.doc.Position(len(now.doc.Text) - 1)
	at.Line, at.Column = min(at.Line, last), max(at.Column, 1)
	return at
}

// keyAt returns no place for a key that the file lacks.
func (r *reader) keyAt(key string) (at Pos) {
	v := r.doc.Front
	for name := range strings.SplitSeq(key, ".") {
		if v.Get(name) == nil {
			return Pos{}
		}
		field := v.Fields[slices.IndexFunc(v.Fields, func(f markdown.Field) bool { return f.Key == name })]
		v, at = field.Value, r.pos(field.KeySpan)
	}
	return at
}

// firstChange finds the first line of prose that differs, or else that of the front matter.
func firstChange(was, now *reader) Pos {
	for _, inFront := range []bool{false, true} {
		before, after := was.proseLines(inFront), now.proseLines(inFront)
		same := func(a, b markdown.Span) bool { return was.doc.Text[a.Start:a.End] == now.doc.Text[b.Start:b.End] }
		for len(before) > 0 && len(after) > 0 && same(before[0], after[0]) {
			before, after = before[1:], after[1:]
		}
		onlyRemoved := len(after) <= len(before) && slices.EqualFunc(before[len(before)-len(after):], after, same)
		if !onlyRemoved {
			return now.pos(after[0])
		} else if len(before) > 0 {
			return Pos{Line: was.pos(before[0]).Line}
		}
	}
	return Pos{}
}

// proseLines returns the lines that are neither blank nor in an item.
func (r *reader) proseLines(inFront bool) (lines []markdown.Span) {
	items := r.itemSpans
	for rest := r.doc.Text; rest != ""; {
		start, line := len(r.doc.Text)-len(rest), ""
		line, rest = cutLine(rest)
		span := markdown.Span{Start: start, End: start + len(strings.TrimRight(line, " \t"))}
		for len(items) > 0 && items[0].End <= start {
			items = items[1:]
		}
		if span.End > start && (start < r.doc.Body) == inFront && (len(items) == 0 || items[0].Start >= span.End) {
			lines = append(lines, span)
		}
	}
	return lines
}
