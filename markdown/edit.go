package markdown

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Set returns the file with a top-level key of its front matter set to v. A new
// key goes last (in TOML, before the first table), and a file without front
// matter gets some. The value is written on one line, except that a YAML list of
// "-" lines stays one, and keeps the lines of the items that remain.
//
// Like Delete and Replace, it fails if the front matter is broken, or if the
// result would not read back as asked, as when an alias shares the old value.
func (d *Document) Set(key string, v *Value) ([]byte, error) {
	if err := d.checkEditable(); err != nil {
		return nil, err
	}
	old := d.Front.field(key)
	if old != nil && !v.deeperThan(maxDepth) && same(old.Value, v) {
		return d.Splice(Span{}, ""), nil
	}
	set := d.setYAML
	if d.front.toml {
		set = d.setTOML
	}
	text, err := set(key, old, v)
	if err != nil {
		return nil, fmt.Errorf("cannot set %q: %w", key, err)
	}
	return d.encodeIfReadsBack(fmt.Sprintf("set %q", key), text, append(d.fieldsExcept(key), Field{Key: key, Value: v}))
}

// Delete returns the file without a top-level key of its front matter. If there
// is no such key, it returns the file as it is.
func (d *Document) Delete(key string) ([]byte, error) {
	if err := d.checkEditable(); err != nil {
		return nil, err
	}
	old := d.Front.field(key)
	if old == nil {
		return d.Splice(Span{}, ""), nil
	}
	var text string
	if d.front.toml {
		text = d.withoutTOML(key, "")
	} else {
		text = d.withoutYAML(old)
	}
	return d.encodeIfReadsBack(fmt.Sprintf("delete %q", key), text, d.fieldsExcept(key))
}

// Replace returns the file with one scalar of d.Front, at any depth, changed so
// that its Text is text. It keeps the quoting where it can.
func (d *Document) Replace(scalar *Value, text string) ([]byte, error) {
	if err := d.checkEditable(); err != nil {
		return nil, err
	}
	v := &Value{Kind: String, Text: text}
	want, found := substitute(d.Front, scalar, v)
	if !found || scalar.Kind >= List {
		return nil, errors.New("cannot replace a value that is not a scalar of this front matter")
	}
	if text == scalar.Text {
		return d.Splice(Span{}, ""), nil
	}
	if (scalar.Kind == Number || scalar.Kind == Bool) && plainKind(text) == scalar.Kind && (!d.front.toml || isJSONNumber(text)) {
		v.Kind = scalar.Kind // 01 becomes 02, not "02"
	}
	written, err := style{toml: d.front.toml, inFlow: d.inFlow(scalar), quote: d.quoteOf(scalar)}.format(v)
	if err != nil {
		return nil, err
	}
	return d.encodeIfReadsBack(fmt.Sprintf("replace %q", scalar.Text), d.withScalar(scalar.Span, written), want.Fields)
}

// checkEditable fails unless the front matter was read, or there surely is none.
func (d *Document) checkEditable() error {
	if d.Front != nil || !d.front.found && !d.unreadable && (len(d.Problems) == 0 || !d.opensWithConflict()) {
		return nil
	}
	p := d.Problems[0]
	line, _ := d.Position(p.Span.Start)
	return fmt.Errorf("cannot edit the front matter: line %d: %w", line, p.asError())
}

// opensWithConflict reports whether front matter may be hidden inside a conflict.
func (d *Document) opensWithConflict() bool {
	p := d.Problems[0]
	return p.Kind == ConflictMarkers && p.Span.Start == skip(d.Text, 0, isSpace)
}

func (d *Document) fieldsExcept(key string) []Field {
	if d.Front == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(d.Front.Fields), func(f Field) bool { return f.Key == key })
}

// encodeIfReadsBack returns text as the file's bytes, after checking that its front matter reads as want
// and that its body is unchanged.
func (d *Document) encodeIfReadsBack(action, text string, want []Field) ([]byte, error) {
	data := d.encoding.encode(text)
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("cannot %s: the file would be larger than 16 MiB", action)
	}
	got := &Document{Text: text}
	got.readFront()
	if len(got.Problems) > 0 {
		return nil, fmt.Errorf("cannot %s: in the result, %s", action, got.Problems[0].Message)
	}
	ok := got.Front != nil && len(got.Front.Fields) == len(want) && text[got.Body:] == d.Text[d.Body:]
	if ok {
		values := make(map[string]*Value, len(want))
		for _, f := range got.Front.Fields {
			values[f.Key] = f.Value
		}
		ok = !slices.ContainsFunc(want, func(f Field) bool { return values[f.Key] == nil || !same(values[f.Key], f.Value) })
	}
	if !ok {
		return nil, fmt.Errorf("cannot %s: the front matter would not read back as asked (is the value shared by an alias, or not valid UTF-8?); edit the file by hand", action)
	}
	return data, nil
}

// substitute returns v with one value in it exchanged for another.
func substitute(v, from, to *Value) (result *Value, found bool) {
	if v == nil || v != from && v.Kind < List {
		return v, false
	}
	if v == from {
		return to, true
	}
	result = &Value{Kind: v.Kind, Items: slices.Clone(v.Items), Fields: slices.Clone(v.Fields)}
	visit := func(child **Value) {
		if changed, ok := substitute(*child, from, to); ok {
			*child, found = changed, true
		}
	}
	for i := range result.Items {
		visit(&result.Items[i])
	}
	for i := range result.Fields {
		visit(&result.Fields[i].Value)
	}
	return result, found
}

// inFlow reports whether a scalar stands inside brackets.
func (d *Document) inFlow(scalar *Value) bool {
	var inside func(v *Value) bool
	inside = func(v *Value) bool {
		if v.Kind < List || !v.Span.holds(scalar.Span) {
			return false
		}
		c := byteAt(d.Text, skipComments(d.Text, v.Span.Start))
		return c == '[' || c == '{' || slices.ContainsFunc(v.Items, inside) ||
			slices.ContainsFunc(v.Fields, func(f Field) bool { return inside(f.Value) })
	}
	return inside(d.Front)
}

// quoteOf returns the quote around a string, or around all the items of a list.
func (d *Document) quoteOf(v *Value) byte {
	if len(v.Items) > 0 {
		quote := byteAt(d.Text, v.Items[0].Span.Start)
		if slices.ContainsFunc(v.Items, func(item *Value) bool { return byteAt(d.Text, item.Span.Start) != quote }) {
			return 0
		}
		v = v.Items[0]
	}
	if c := byteAt(d.Text, v.Span.Start); v.Kind == String && (c == '"' || c == '\'') {
		return c
	}
	return 0
}

// withText returns the document's text with s replaced.
func (d *Document) withText(s Span, text string) string {
	return d.Text[:s.Start] + text + d.Text[s.End:]
}

func (d *Document) setTOML(key string, old *Field, v *Value) (string, error) {
	s := style{toml: true}
	if old != nil {
		s.quote = d.quoteOf(old.Value)
	}
	written, err := s.format(v)
	if err != nil {
		return "", err
	}
	if old != nil && old.Value.Span != old.KeySpan { // a table has only its key for a span
		return d.withText(old.Value.Span, written), nil
	}
	at := d.front.rootEnd
	return d.withoutTOML(key, s.key(key)+written+newlineAt(d.Text, at)), nil
}

// withoutTOML drops every line of a key, and adds line before the first table.
func (d *Document) withoutTOML(key, line string) string {
	var out strings.Builder
	done := 0
	for _, part := range append(slices.Clone(d.front.parts[key]), Span{len(d.Text), len(d.Text)}) {
		if line != "" && d.front.rootEnd <= part.Start {
			out.WriteString(d.Text[done:d.front.rootEnd] + line)
			done, line = d.front.rootEnd, ""
		}
		out.WriteString(d.Text[done:part.Start])
		done = part.End
	}
	return out.String()
}
