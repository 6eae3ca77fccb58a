package markdown

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// Unlink returns the file without l, one of its links. If the link leads a list
// item or table row that holds no other link and no list, all of that goes.
// Otherwise the link's text stays.
func (d *Document) Unlink(l Link) []byte { return d.Splice(newUnlinker(d).edit(l)) }

// UnlinkAll is [Document.Unlink] for every link that matches.
func (d *Document) UnlinkAll(match func(Link) bool) []byte {
	for {
		u := newUnlinker(d)
		var kept []string // last first
		end, postponed := len(d.Text), false
		for _, l := range slices.Backward(u.links) {
			if !match(l) {
				continue
			}
			cut, text := u.edit(l)
			// What this one cuts depends on the next item, so it waits until that is gone.
			if cut.End > end {
				postponed = true
				continue
			}
			kept, end = append(kept, d.Text[cut.End:end], text), cut.Start
		}
		slices.Reverse(kept)
		data := d.Splice(Span{end, len(d.Text)}, strings.Join(kept, ""))
		if !postponed {
			return data
		}
		d = Parse(data)
	}
}

// unlinker lists a document's links and table rows once, so that removing many links takes no quadratic time.
type unlinker struct {
	*Document
	links  []Link
	byDest []Link // the same, in the order of their destinations
	rows   []Span
}

func newUnlinker(d *Document) *unlinker {
	u, o := &unlinker{Document: d, links: d.Links()}, d.blocks()
	u.byDest = slices.Clone(u.links)
	slices.SortFunc(u.byDest, func(a, b Link) int { return cmp.Compare(a.DestSpan.Start, b.DestSpan.Start) })
	for i := range o.blocks {
		if b := &o.blocks[i]; b.kind == paragraphBlock {
			u.rows = slices.AppendSeq(u.rows, o.rows(b))
		}
	}
	return u
}

// edit returns what to replace, and with what, to remove l.
func (u *unlinker) edit(l Link) (cut Span, text string) {
	if cut, ok := u.itemOrRowToRemove(l); ok {
		return cut, ""
	}
	return l.Span, u.clamp(l.Text).of(u.Text)
}

// itemOrRowToRemove returns the list item or table row that starts with l, if it holds no other link and no list.
func (u *unlinker) itemOrRowToRemove(l Link) (Span, bool) {
	o := u.blocks()
	i := sort.Search(len(o.blocks), func(i int) bool { return int(o.blocks[i].start) > l.Span.Start }) - 1
	if i < 0 || o.blocks[i].kind != paragraphBlock {
		return Span{}, false
	}
	if r := sort.Search(len(u.rows), func(r int) bool { return u.rows[r].Start > l.Span.Start }) - 1; r >= 0 && u.rows[r].holds(l.Span) {
		row := u.rows[r]
		if !u.leadsAlone(l, o.firstCell(row), row) {
			return Span{}, false
		}
		below := nextLine(o.source, row.End)
		isHeader := isDelimiterRow(o.source[below:lineEnd(o.source, below)])
		return u.wholeLines(row), !isHeader
	}
	if i == 0 || o.firstParagraph(i-1) == nil {
		return Span{}, false
	}
	item := &o.blocks[i-1]
	if !u.leadsAlone(l, o.afterBox(o.blocks[i].text()), item.span()) {
		return Span{}, false
	}
	for j := i; j < len(o.blocks) && o.blocks[j].start < item.end; j++ {
		if o.blocks[j].kind == listBlock {
			return Span{}, false
		}
	}
	cut := u.wholeLines(item.span())
	// Only a list that starts at 1 can follow text with no blank line between,
	// so there the next item takes over this one's number.
	if above := trimLineEnd(u.Text[:cut.Start]); item.index == 0 && item.next >= 0 && o.blocks[item.parent].numbered &&
		item.parent > 0 && o.blocks[item.parent-1].kind == paragraphBlock && int(o.blocks[item.parent-1].end) > lineStart(above, len(above)) {
		cut = Span{skip(u.Text, int(item.start), isDigit), skip(u.Text, int(o.blocks[item.next].start), isDigit)}
	}
	return cut, true
}

// leadsAlone reports whether l comes first in head, the text of an item or row. The whole
// item or row must also start its line, and hold no other link and no other link's definition.
func (u *unlinker) leadsAlone(l Link, head, whole Span) bool {
	if l.Span.Start < head.Start || l.Span.End > whole.End || strings.Trim(u.Text[head.Start:l.Span.Start], "*_~ \t") != "" ||
		strings.Trim(u.Text[lineStart(u.Text, whole.Start):whole.Start], "> \t") != "" {
		return false
	}
	holdsOther := func(sorted []Link, place func(Link) Span) bool {
		first := sort.Search(len(sorted), func(i int) bool { return place(sorted[i]).Start >= whole.Start })
		for _, other := range sorted[first:] {
			if !whole.holds(place(other)) {
				break
			}
			if other.Span != l.Span {
				return true
			}
		}
		return false
	}
	return !holdsOther(u.links, func(l Link) Span { return l.Span }) && !holdsOther(u.byDest, func(l Link) Span { return l.DestSpan })
}

// wholeLines widens s to its lines. A file with no final line end keeps none.
func (d *Document) wholeLines(s Span) Span {
	start := lineStart(d.Text, s.Start)
	if lineEnd(d.Text, s.End) == len(d.Text) {
		start = len(trimLineEnd(d.Text[:start]))
	}
	return Span{start, nextLine(d.Text, s.End)}
}
