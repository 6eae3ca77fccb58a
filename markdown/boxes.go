package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Box is a check box at the start of a list item.
type Box struct {
	// Text is the item's first paragraph after the box, with white space collapsed.
	Text string
	// Ticked is true for [x] and [X] only.
	Ticked bool
	// Mark is what stands between the brackets.
	Mark Span
	// Span runs from the "[" to the end of that line.
	Span Span
}

// Boxes returns the body's check boxes in order. The brackets of a box hold
// nothing, blanks, one symbol, or one of the letters x, v and o, so neither
// "[1]" nor "[P]" is one. Nor is a link, or anything in code or a comment.
func (d *Document) Boxes() []Box {
	o := d.blocks()
	var boxes []Box
	for i := range o.blocks {
		firstParagraph := o.firstParagraph(i)
		if firstParagraph == nil {
			continue
		}
		text := firstParagraph.text()
		mark, ok := boxAt(o.source[:text.End], text.Start)
		if !ok {
			continue
		}
		if boxes == nil {
			boxes = make([]Box, 0, 4)
		}
		boxes = append(boxes, Box{
			Text:   collapse(o.source[mark.End+1 : text.End]),
			Ticked: mark.of(d.Text) == "x" || mark.of(d.Text) == "X",
			Mark:   mark,
			Span:   Span{text.Start, lineEnd(d.Text, mark.End)},
		})
	}
	return boxes
}

// Tick returns the file with b, one of its boxes, ticked or open. A box that is
// already so keeps its mark.
func (d *Document) Tick(b Box, ticked bool) []byte {
	switch {
	case b.Ticked == ticked:
		return d.Splice(Span{}, "")
	case ticked:
		return d.Splice(b.Mark, "x")
	}
	return d.Splice(b.Mark, " ")
}

// boxAt reads the box that starts at an offset, and returns what is between its brackets.
func boxAt(s string, at int) (mark Span, ok bool) {
	if byteAt(s, at) != '[' {
		return Span{}, false
	}
	end := skip(s, at+1, isBlank)
	if byteAt(s, end) != ']' {
		r, size := utf8.DecodeRuneInString(s[end:])
		if unicode.IsDigit(r) || r == '\n' || r == '[' || r == '\\' || unicode.IsLetter(r) && !strings.ContainsRune("xXvVoO", r) {
			return Span{}, false
		}
		end += size
		if strings.HasPrefix(s[end:], "\uFE0F") { // asks for the emoji form of the symbol
			end += len("\uFE0F")
		}
		end = skip(s, end, isBlank)
	}
	if byteAt(s, end) != ']' {
		return Span{}, false
	}
	switch byteAt(s, end+1) {
	case '(':
		if _, _, isLink := inlineTarget(s, end+1); isLink {
			return Span{}, false
		}
	case '[': // "[x][ref]" is a link, but "[x][a](b)" is a box and then a link
		if _, after, ok := labelAt(s, end+1); ok && byteAt(s, after) != '(' {
			return Span{}, false
		}
	}
	return Span{at + 1, end}, true
}

// collapse trims s and turns each run of white space into one space.
func collapse(s string) string {
	if hasWideSpace(s) {
		s = strings.NewReplacer("\u00a0", " ", "\u3000", " ").Replace(s)
	}
	s = Span{0, len(s)}.trim(s).of(s)
	if strings.IndexByte(s, '\n') < 0 && strings.IndexByte(s, '\t') < 0 && !strings.Contains(s, "  ") {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for i := range len(s) {
		if !isSpace(s[i]) {
			out.WriteByte(s[i])
		} else if !isSpace(s[i-1]) {
			out.WriteByte(' ')
		}
	}
	return out.String()
}
