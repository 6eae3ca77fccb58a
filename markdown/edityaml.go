package markdown

import "strings"

func (d *Document) setYAML(key string, old *Field, v *Value) (string, error) {
	brace, inFlow := d.rootBrace()
	s := style{inFlow: inFlow}
	if old != nil {
		s.quote = d.quoteOf(old.Value)
	}
	written, err := s.format(v)
	if err != nil {
		return "", err
	}
	switch {
	case d.Front == nil:
		newline := newlineAt(d.Text, 0)
		return "---" + newline + s.firstKey(key) + written + newline + "---" + newline + d.Text, nil
	case old != nil && old.Lines != Span{}:
		return d.withValue(old, v, written)
	case inFlow && len(d.Front.Fields) == 0:
		return d.withText(Span{brace, closingBracket(d.Text, brace+1)}, style{}.firstKey(key)+written), nil
	case inFlow:
		at := brace + 1
		for _, f := range d.Front.Fields {
			at = max(at, f.Value.Span.End)
		}
		return d.withText(Span{at, at}, ", "+s.key(key)+written), nil
	}
	at := d.front.content.End
	name := s.key(key)
	if len(d.Front.Fields) == 0 {
		name = s.firstKey(key)
	}
	return d.withText(Span{at, at}, d.rootIndent()+name+written+newlineAt(d.Text, at)), nil
}

// firstKey writes a key so that it cannot be taken for prose after a rule.
func (s style) firstKey(name string) string {
	if key := s.key(name); keyChanceOf(key) == surelyKey {
		return key
	}
	return string(appendQuoted(nil, name)) + ": "
}

// rootBrace finds the "{" of front matter that is written as one JSON-like map.
func (d *Document) rootBrace() (at int, ok bool) {
	at = skipComments(d.Text[:d.front.content.End], d.front.content.Start)
	return at, d.Front != nil && d.Text[at] == '{'
}

func (d *Document) rootIndent() string {
	if len(d.Front.Fields) == 0 {
		return ""
	}
	first := skipComments(d.Text, d.front.content.Start)
	return d.Text[lineStart(d.Text, first):first]
}

// withValue returns the text with the value of a top-level key replaced by v.
// written is v formatted as one line.
func (d *Document) withValue(f *Field, v *Value, written string) (string, error) {
	text, old := d.Text, f.Value.Span
	colon := skipComments(text, f.KeySpan.End)
	if text[colon] != ':' { // a key alone, as in {a, b}
		return d.withText(Span{f.KeySpan.End, f.KeySpan.End}, ": "+written), nil
	}
	after, keyLineEnd := colon+1, lineEnd(text, colon)
	if _, inFlow := d.rootBrace(); inFlow {
		return d.withScalar(old, written), nil
	}
	if old.Start <= keyLineEnd {
		// Any tag goes with the old value.
		return d.withScalar(Span{min(skip(text, after, isBlank), old.Start), old.End}, written), nil
	}
	if f.Value.Kind == List && text[old.Start] == '-' && v.kind() == List {
		lines, err := d.blockList(f.Value, v)
		list := Span{lineStart(text, old.Start), f.Lines.End}
		if len(v.Items) == 0 {
			return text[:after] + " []" + commentOf(text[after:keyLineEnd]) + text[keyLineEnd:list.Start] + lines + text[list.End:], err
		}
		return d.withText(list, lines), err
	}
	above := text[keyLineEnd:lineStart(text, old.Start)] // a line end, then any comments
	return text[:after] + " " + written + commentOf(text[after:keyLineEnd]) + above + text[f.Lines.End:], nil
}

// withScalar returns the text with the value at old replaced by one line.
func (d *Document) withScalar(old Span, written string) string {
	text := d.Text
	if d.front.toml {
		return d.withText(old, written)
	}
	if c := text[old.Start]; old.Start < old.End && (c == '|' || c == '>') {
		written += commentOf(text[old.Start:lineEnd(text, old.Start)])
		old.End = lineEnd(text, old.End)
	}
	if c := text[old.Start-1]; c == ':' || old.Start == old.End && !isSpace(c) {
		written = " " + written
	}
	if text[old.End] == '#' {
		written += " "
	}
	return d.withText(old, written)
}

// commentOf returns the comment, with the blanks before it, that ends a piece of
// a line which holds no scalar.
func commentOf(piece string) string {
	i := strings.IndexByte(piece, '#')
	if i < 0 {
		return ""
	}
	return piece[len(strings.TrimRight(piece[:i], blanks)):]
}

// blockList rewrites the lines of a "-" list to hold the items of v. An item that remains keeps
// its lines and the comments above it. The comments above a removed item move to the next item.
func (d *Document) blockList(old, v *Value) (string, error) {
	text := d.Text
	start := lineStart(text, old.Span.Start)
	dash := text[start:old.Span.Start] + "- "
	if first := old.Items[0].Span; first.Start < first.End && first.Start > old.Span.Start+1 && skip(text, old.Span.Start+1, isBlank) == first.Start {
		dash = text[start:first.Start]
	}
	unused := map[string][]int{}
	for i, item := range old.Items {
		key := string(item.JSON())
		unused[key] = append(unused[key], i)
	}
	sources, kept := make([]int, len(v.Items)), make([]bool, len(old.Items))
	for i, item := range v.Items {
		sources[i] = -1
		key := string(item.JSON())
		if c := unused[key]; len(c) > 0 && same(old.Items[c[0]], item) {
			sources[i], kept[c[0]], unused[key] = c[0], true, c[1:]
		}
	}
	lines := make([]string, len(old.Items))
	var pending, out strings.Builder
	for i, item := range old.Items {
		end := nextLine(text, item.Span.End)
		if kept[i] {
			lines[i] = pending.String() + text[start:max(start, end)]
			pending.Reset()
		} else {
			pending.WriteString(text[start:max(start, lineStart(text, skipComments(text, start)))])
		}
		start = max(start, end)
	}
	s, newline := style{quote: d.quoteOf(old)}, newlineAt(text, start)
	for i, item := range v.Items {
		if sources[i] >= 0 {
			out.WriteString(lines[sources[i]])
			continue
		}
		written, err := s.format(item)
		if err != nil {
			return "", err
		}
		out.WriteString(dash + written + newline)
	}
	return out.String() + pending.String(), nil
}

// withoutYAML returns the text without a top-level key.
func (d *Document) withoutYAML(f *Field) string {
	text := d.Text
	if _, inFlow := d.rootBrace(); inFlow {
		cut := Span{f.KeySpan.Start, max(f.KeySpan.End, f.Value.Span.End)}
		if next := skipComments(text, cut.End); text[next] == ',' {
			cut.End = skip(text, next+1, isBlank)
		} else if before := strings.TrimRight(text[:cut.Start], whiteSpace); strings.HasSuffix(before, ",") {
			cut.Start = len(before) - 1
		}
		return d.withText(cut, "")
	}
	content := d.front.content
	if f.Lines != (Span{}) && len(d.Front.Fields) == 1 && !looksLikeFront(text[content.Start:f.Lines.Start]+text[f.Lines.End:content.End], true) {
		// Comments alone between the delimiters would read as headings.
		return d.withText(f.Lines, "{}"+newlineAt(text, f.Lines.End))
	}
	return d.withText(f.Lines, "")
}
