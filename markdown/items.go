package markdown

import (
	"iter"
	"strings"
)

// Title returns the text of the first heading, with backslash escapes and
// entities undone, and where that text is. Code spans and emphasis marks stay
// as written. It returns "" when there is no heading.
func (d *Document) Title() (string, Span) {
	o := d.blocks()
	for i := range o.blocks {
		if b := &o.blocks[i]; b.kind == headingBlock {
			text := b.text().of(o.source)
			if strings.Contains(text, "\n") {
				text = collapse(text)
			}
			return unescapeOutsideCode(text), b.text()
		}
	}
	return "", Span{}
}

// Item is a list item, a heading with its section, or a table row.
type Item struct {
	// Text runs from the start of Head to the end of Span, trimmed.
	Text string
	// Head is the first line, without its marker or box.
	Head Span
	// Span is the whole item: a list item with its children, a heading with all
	// that precedes the next heading of the same or a higher level, or a row.
	Span Span
}

// Items returns, in order, the list items, headings and table rows whose first
// line satisfies match. The line is given as written, without its list marker
// and box, its "#" or its first "|". Any line that starts with "|" is a row.
func (d *Document) Items(match func(firstLine string) bool) []Item {
	o := d.blocks()
	var items []Item
	add := func(head, all Span) {
		items = append(items, Item{Span{head.Start, all.End}.trim(d.Text).of(d.Text), head, all})
	}
	for i := range o.blocks {
		switch b := &o.blocks[i]; b.kind {
		case itemBlock:
			if firstParagraph := o.firstParagraph(i); firstParagraph != nil && firstParagraph.kind == paragraphBlock {
				if head := o.firstLine(o.afterBox(firstParagraph.text())); match(head.of(d.Text)) {
					add(head, b.span())
				}
			}
		case headingBlock:
			if head := o.firstLine(b.text()); match(head.of(d.Text)) {
				add(head, o.section(b))
			}
		case paragraphBlock:
			for row := range o.rows(b) {
				if head := o.firstCell(row); match(head.of(d.Text)) {
					add(head, row)
				}
			}
		}
	}
	return items
}

func (o *outline) afterBox(text Span) Span {
	if mark, ok := boxAt(o.source[:text.End], text.Start); ok {
		text.Start = mark.End + 1
	}
	return text.trim(o.source)
}

func (o *outline) firstLine(text Span) Span {
	text.End = lineEnd(o.source[:text.End], text.Start)
	return text.trim(o.source)
}

func (o *outline) firstCell(row Span) Span {
	if o.source[row.Start] == '|' {
		row.Start++
	}
	return row.trim(o.source)
}

func (o *outline) section(heading *block) Span {
	span := heading.span()
	for i := heading.next; i >= 0; i = o.blocks[i].next {
		b := &o.blocks[i]
		if b.kind == headingBlock && b.level <= heading.level {
			break
		}
		span.End = int(b.end)
	}
	return span
}

// rows yields the table rows in a paragraph, leaving out delimiter rows.
// goldmark's table extension is of no use here: its padded cells have no position.
func (o *outline) rows(paragraph *block) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		text := paragraph.text()
		if !strings.Contains(text.of(o.source), "|") {
			return
		}
		inTable := false
		for span := range linesOf(o.source[:text.End], text.Start) {
			span = span.trim(o.source)
			switch line := span.of(o.source); {
			case isDelimiterRow(line):
				inTable = true
			case byteAt(line, 0) == '|' || inTable && strings.Contains(line, "|"):
				if !yield(span) {
					return
				}
			}
		}
	}
}

func isDelimiterRow(line string) bool {
	return strings.TrimLeft(line, "|-: \t") == "" && strings.Contains(line, "-") && strings.Contains(line, "|")
}
