package revision

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
)

// mergeMaxSplit is the longest block, changed in place, that is split into a change for each line.
const mergeMaxSplit = 1000

// A mergeChange replaces base[start:end] with text.
type mergeChange struct {
	start, end int
	text       []byte
	offset     int // of text in its own side

	// Removing one of three equal lines could mean any of them. base[lo:hi]
	// holds every place where the change could equally have been made.
	lo, hi int

	grows       bool // adds lines, which may be at either end of it
	continues   bool // is a later line of a block that was changed in place
	onBothSides bool // the other side made the same change
}

// mergeChanges lists what side did to base, in order.
func mergeChanges(base, side []byte) []mergeChange {
	edits := diffEdits(base, side)
	changes := make([]mergeChange, 0, len(edits))
	for i, e := range edits {
		removed := countLines(base[e.oldStart:e.oldEnd])
		added := countLines(side[e.newStart:e.newEnd])
		if added == removed && added <= mergeMaxSplit {
			changes = mergeAppendByLine(changes, base, side, e)
			continue
		}
		above, below := e.oldStart, len(base)-e.oldEnd
		if i > 0 {
			above = e.oldStart - edits[i-1].oldEnd
		}
		if i+1 < len(edits) {
			below = edits[i+1].oldStart - e.oldEnd
		}
		var up, down int
		if added > removed {
			up, down = slideRange(side[e.newStart-above:e.newEnd+below], above, below, added-removed)
		} else if added < removed {
			up, down = slideRange(base[e.oldStart-above:e.oldEnd+below], above, below, removed-added)
		}
		changes = append(changes, mergeChange{
			start: e.oldStart, end: e.oldEnd, text: side[e.newStart:e.newEnd], offset: e.newStart,
			lo: e.oldStart - up, hi: e.oldEnd + down, grows: added > removed,
		})
	}
	return changes
}

// mergeAppendByLine splits a block, so that ticking two boxes agrees with
// ticking one of them.
func mergeAppendByLine(changes []mergeChange, base, side []byte, e diffEdit) []mergeChange {
	start, offset := e.oldStart, e.newStart
	for line := range bytes.Lines(side[e.newStart:e.newEnd]) {
		end := skipLines(base, start, 1)
		changes = append(changes, mergeChange{
			start: start, end: end, text: line, offset: offset,
			lo: start, hi: end, continues: start > e.oldStart,
		})
		start, offset = end, offset+len(line)
	}
	return changes
}

// slideRange returns how many bytes up and down the added or removed lines of a change
// could move and still give the same file. text is the longer side of the
// change, with above and below bytes of unchanged lines around it.
func slideRange(text []byte, above, below, surplus int) (up, down int) {
	end := len(text) - below
	up = diffCommonTail(text[:above], text[:skipLines(text, above, surplus)])
	down = diffCommonHead(text[end:], text[skipLinesBack(text, end, surplus):])
	return up, down
}

// compare orders changes by their place in base.
func (x *mergeChange) compare(y *mergeChange) int {
	return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(x.end, y.end))
}

// overlappingChanges yields, in order, each of our changes with each of theirs that it may overlap.
func overlappingChanges(our, their []mergeChange) iter.Seq2[*mergeChange, *mergeChange] {
	return func(yield func(x, y *mergeChange) bool) {
		first := 0
		for i := range our {
			x := &our[i]
			for first < len(their) && their[first].hi < x.lo {
				first++
			}
			for j := first; j < len(their) && their[j].lo <= x.hi; j++ {
				if y := &their[j]; x.mayOverlap(y) && !yield(x, y) {
					return
				}
			}
		}
	}
}

// mayOverlap reports whether two changes, one from each side, may concern the same
// lines or add lines at the same place.
func (x *mergeChange) mayOverlap(y *mergeChange) bool {
	switch {
	case x.hi < y.lo || y.hi < x.lo:
		return false
	case x.lo < y.hi && y.lo < x.hi, x.grows && y.grows:
		return true
	}
	return x.grows && y.continues && x.hi == y.lo || y.grows && x.continues && y.hi == x.lo
}

// sameEffect reports whether either change alone makes the same file of base.
func (x *mergeChange) sameEffect(y *mergeChange, base []byte) bool {
	if x.end-x.start != y.end-y.start || len(x.text) != len(y.text) {
		return false
	}
	from, to := min(x.start, y.start), max(x.end, y.end)
	return bytes.Equal(
		slices.Concat(base[from:x.start], x.text, base[x.end:to]),
		slices.Concat(base[from:y.start], y.text, base[y.end:to]))
}
