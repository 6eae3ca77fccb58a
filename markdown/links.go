package markdown

import (
	"fmt"
	"slices"
	"sort"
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

// Unlink returns the file without l, one of its links. If the link leads a list
// item or table row that holds no other link and no list, all of that goes.
// Otherwise the link's text stays.
func (d *Document) Unlink(l Link) []byte {
	if cut, ok := d.itemOrRowToRemove(l); ok {
		return d.Splice(cut, "")
	}
	return d.Splice(l.Span, d.clamp(l.Text).of(d.Text))
}

// itemOrRowToRemove returns the list item or table row that starts with l, if it holds no other link and no list.
func (d *Document) itemOrRowToRemove(l Link) (Span, bool) {
	o := d.blocks()
	i := sort.Search(len(o.blocks), func(i int) bool { return int(o.blocks[i].start) > l.Span.Start }) - 1
	if i < 0 || o.blocks[i].kind != paragraphBlock {
		return Span{}, false
	}
	holdsOnlyLink := func(head, all Span) bool {
		if l.Span.Start < head.Start || l.Span.End > all.End || strings.Trim(d.Text[head.Start:l.Span.Start], "*_~ \t") != "" ||
			strings.Trim(d.Text[lineStart(d.Text, all.Start):all.Start], "> \t") != "" {
			return false
		}
		for _, other := range d.Links() {
			if other.Span != l.Span && (all.holds(other.Span) || all.holds(other.DestSpan)) {
				return false
			}
		}
		return true
	}
	for row := range o.rows(&o.blocks[i]) {
		if row.holds(l.Span) {
			below := nextLine(o.source, row.End)
			isHeader := isDelimiterRow(o.source[below:lineEnd(o.source, below)])
			return d.wholeLines(row), !isHeader && holdsOnlyLink(o.firstCell(row), row)
		}
	}
	if i == 0 || o.firstParagraph(i-1) == nil {
		return Span{}, false
	}
	item := &o.blocks[i-1]
	for j := i; j < len(o.blocks) && o.blocks[j].start < item.end; j++ {
		if o.blocks[j].kind == listBlock {
			return Span{}, false
		}
	}
	cut := d.wholeLines(item.span())
	// Only a list that starts at 1 can follow text with no blank line between,
	// so there the next item takes over this one's number.
	if above := trimLineEnd(d.Text[:cut.Start]); item.index == 0 && item.next >= 0 && o.blocks[item.parent].numbered &&
		item.parent > 0 && o.blocks[item.parent-1].kind == paragraphBlock && int(o.blocks[item.parent-1].end) > lineStart(above, len(above)) {
		cut = Span{skip(d.Text, int(item.start), isDigit), skip(d.Text, int(o.blocks[item.next].start), isDigit)}
	}
	return cut, holdsOnlyLink(o.afterBox(o.blocks[i].text()), item.span())
}

func (s Span) holds(inner Span) bool { return s.Start <= inner.Start && inner.End <= s.End }

// wholeLines widens s to its lines. A file with no final line end keeps none.
func (d *Document) wholeLines(s Span) Span {
	start := lineStart(d.Text, s.Start)
	if lineEnd(d.Text, s.End) == len(d.Text) {
		start = len(trimLineEnd(d.Text[:start]))
	}
	return Span{start, nextLine(d.Text, s.End)}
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

// UnlinkAll is [Document.Unlink] for every link that matches.
func (d *Document) UnlinkAll(match func(Link) bool) []byte {
	for {
		var kept []string
		end, overlapped := len(d.Text), false
		for _, l := range slices.Backward(d.Links()) {
			if !match(l) {
				continue
			}
			cut, whole := d.itemOrRowToRemove(l)
			text := ""
			if !whole {
				cut, text = l.Span, d.clamp(l.Text).of(d.Text)
			}
			// What this one cuts depends on the next item, so it waits until that is gone.
			if cut.End > end {
				overlapped = true
				continue
			}
			kept, end = append(kept, d.Text[cut.End:end], text), cut.Start
		}
		slices.Reverse(kept)
		data := d.Splice(Span{end, len(d.Text)}, strings.Join(kept, ""))
		if !overlapped || kept == nil {
			return data
		}
		d = Parse(data)
	}
}
