package markdown

import (
	"fmt"
	"strconv"
	"strings"
)

// Link is an inline or reference link.
type Link struct {
	// Dest is the destination, with backslash escapes, entities, angle brackets
	// and percent-encoding undone.
	Dest string
	// Span is the whole link.
	Span Span
	// DestSpan is the destination as written, inside any angle brackets. That of
	// a reference link is in its definition.
	DestSpan Span
	// Text is what stands between the square brackets.
	Text Span
	// List is 0 outside numbered lists, and otherwise identifies the nearest one.
	List int
	// Item is the index, from 0, of the item of that list which holds the link.
	Item int
}

// Links returns the body's links in order. Images are not links, and neither is
// anything in code or a comment.
func (d *Document) Links() []Link {
	o := d.blocks()
	s := linkScanner{source: o.source}
	starts := make([]int32, len(o.blocks)) // where each block's text begins, after any definitions
	for i := range o.blocks {
		b := &o.blocks[i]
		starts[i] = b.textStart
		if b.beganAsParagraph() {
			starts[i] = int32(s.readDefinitions(b.text()))
		}
	}
	s.links = make([]Link, 0, min(strings.Count(o.source, "]("), maxBrackets))
	for i := range o.blocks {
		b := &o.blocks[i]
		if b.kind != paragraphBlock && b.kind != headingBlock {
			continue
		}
		first, at := len(s.links), int(starts[i])
		for row := range o.rows(b) { // a stray backtick in one row does not reach the next
			if row.Start >= at {
				s.scan(Span{at, row.Start})
				s.scan(row)
				at = row.End
			}
		}
		s.scan(Span{at, int(b.textEnd)})
		if first < len(s.links) {
			list, item := o.numberedItem(b)
			for j := first; j < len(s.links); j++ {
				s.links[j].List, s.links[j].Item = list, item
			}
		}
	}
	if len(s.links) == 0 {
		return nil
	}
	return s.links
}

// numberedItem returns [Link.List] and [Link.Item] for the links in b.
func (o *outline) numberedItem(b *block) (list, item int) {
	for ; b.parent >= 0; b = &o.blocks[b.parent] {
		if o.blocks[b.parent].numbered {
			return int(b.parent) + 1, int(b.index)
		}
	}
	return 0, 0
}

// Retarget returns the file with l, one of its links, pointing at dest. For a
// reference link it changes the definition, and so every link that shares it.
func (d *Document) Retarget(l Link, dest string) []byte {
	bracketed := byteAt(d.Text, l.DestSpan.Start-1) == '<'
	if dest == "" && !bracketed {
		return d.Splice(l.DestSpan, "<>")
	}
	var out strings.Builder
	for i := range len(dest) {
		c := dest[i]
		_, isPercent := percentAt(dest, i)
		_, entity := entityAt(dest, i)
		switch {
		case c < ' ' || c == 0x7F || c == ' ' && !bracketed || isPercent || strings.IndexByte("<>\\|`", c) >= 0:
			fmt.Fprintf(&out, "%%%02X", c)
		case entity > 0 || (c == '(' || c == ')') && !bracketed:
			out.WriteByte('\\')
			out.WriteByte(c)
		default:
			out.WriteByte(c)
		}
	}
	return d.Splice(l.DestSpan, out.String())
}

// readDest undoes every layer of escaping in a destination. A "%" that starts
// no escape stands for itself, as it does in a browser.
func readDest(raw string) string {
	s := unescape(raw)
	if !strings.Contains(s, "%") {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c, ok := percentAt(s, i)
		if ok {
			i += 2
		}
		out = append(out, c)
	}
	return string(out)
}

// percentAt returns the byte that is percent-encoded at i, or else s[i].
func percentAt(s string, i int) (byte, bool) {
	if s[i] == '%' && i+3 <= len(s) {
		if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
			return byte(n), true
		}
	}
	return s[i], false
}
