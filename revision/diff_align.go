package revision

import (
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// go-diff is quadratic, and its own time-out would make the result depend on
// the machine. Its input is bounded instead.
const (
	diffMaxStretch = 4096     // lines of both sides in one call
	diffMaxWork    = 40 << 20 // sum of the squares of those, over all calls
	diffCallWork   = 512      // what the smallest call counts as
)

// A diffPair is the position of one unchanged line on each side.
type diffPair struct{ a, b int }

// diffAlign returns the lines that a and b have in common, in order. Lines are
// numbers below distinct.
func diffAlign(a, b []int32, distinct int) []diffPair {
	inA, inB := countOccurrences(a, distinct), countOccurrences(b, distinct)
	sharedA, whereA := keepShared(a, inB)
	sharedB, whereB := keepShared(b, inA)

	var anchors []diffPair
	if len(sharedA)+len(sharedB) > diffMaxStretch {
		anchors = diffAnchors(sharedA, sharedB, inA, inB)
	}
	al := diffAligner{a: sharedA, b: sharedB, work: diffMaxWork, pairs: make([]diffPair, 0, min(len(sharedA), len(sharedB))+1)}
	var from diffPair
	for _, anchor := range anchors {
		al.stretch(from, anchor)
		al.pairs = append(al.pairs, anchor)
		from = diffPair{anchor.a + 1, anchor.b + 1}
	}
	al.stretch(from, diffPair{len(sharedA), len(sharedB)})
	for i, p := range al.pairs {
		al.pairs[i] = diffPair{whereA[p.a], whereB[p.b]}
	}

	// With repeated lines, many alignments are equally short. On a tie, prefer
	// the one in which lines were changed in place, since people most often do that.
	if len(a) == len(b) {
		inPlace := make([]diffPair, 0, len(al.pairs)+1)
		for i := range a {
			if a[i] == b[i] {
				inPlace = append(inPlace, diffPair{i, i})
			}
		}
		if len(inPlace) >= len(al.pairs) {
			return inPlace
		}
	}
	return al.pairs
}

func countOccurrences(lines []int32, distinct int) []int32 {
	counts := make([]int32, distinct)
	for _, id := range lines {
		counts[id]++
	}
	return counts
}

// keepShared leaves out the lines that the other side lacks, which cannot match.
func keepShared(lines, inOther []int32) (shared []int32, where []int) {
	shared, where = make([]int32, 0, len(lines)), make([]int, 0, len(lines))
	for i, id := range lines {
		if inOther[id] > 0 {
			shared, where = append(shared, id), append(where, i)
		}
	}
	return shared, where
}

// diffAnchors returns the longest chain of lines that occur once on each side
// and in the same order. They cut a long text into short stretches.
func diffAnchors(a, b, inA, inB []int32) []diffPair {
	atB := make([]int, len(inB))
	for j, id := range b {
		atB[id] = j
	}
	var ends []int // ends[k] is where in a the best chain of k+1 lines ends
	before := make([]int, len(a))
	for i, id := range a {
		if inA[id] != 1 || inB[id] != 1 {
			continue
		}
		k := len(ends)
		if k > 0 && atB[a[ends[k-1]]] > atB[id] {
			k = sort.Search(k, func(k int) bool { return atB[a[ends[k]]] > atB[id] })
			ends[k] = i
		} else {
			ends = append(ends, i)
		}
		if k > 0 {
			before[i] = ends[k-1]
		}
	}
	if len(ends) == 0 {
		return nil
	}
	chain := make([]diffPair, len(ends))
	i := ends[len(ends)-1]
	for k := range slices.Backward(chain) {
		chain[k] = diffPair{i, atB[a[i]]}
		i = before[i]
	}
	return chain
}

type diffAligner struct {
	a, b  []int32
	work  int // what is left of diffMaxWork
	pairs []diffPair
}

// stretch aligns the lines between two positions. If they are too many, or the work is
// used up, they stay unaligned, which makes a longer diff but still a correct one.
func (al *diffAligner) stretch(from, to diffPair) {
	for from.a < to.a && from.b < to.b && al.a[from.a] == al.b[from.b] {
		al.keep(&from, 1)
	}
	tail := 0
	for from.a < to.a && from.b < to.b && al.a[to.a-1] == al.b[to.b-1] {
		to, tail = diffPair{to.a - 1, to.b - 1}, tail+1
	}
	a, b := al.a[from.a:to.a], al.b[from.b:to.b]
	size := len(a) + len(b)
	if len(a) > 0 && len(b) > 0 && size <= diffMaxStretch && al.work > 0 {
		al.work -= max(size*size, diffCallWork)
		for _, d := range diffLineMode(a, b) {
			switch n := utf8.RuneCountInString(d.Text); d.Type {
			case diffmatchpatch.DiffEqual:
				al.keep(&from, n)
			case diffmatchpatch.DiffDelete:
				from.a += n
			case diffmatchpatch.DiffInsert:
				from.b += n
			}
		}
	}
	al.keep(&to, tail)
}

// keep records n unchanged lines from at on, and moves at past them.
func (al *diffAligner) keep(at *diffPair, n int) {
	for range n {
		al.pairs = append(al.pairs, *at)
		at.a++
		at.b++
	}
}

// diffLineMode runs go-diff with one rune for each line. Numbering them afresh
// keeps every rune below the surrogates, which would all compare equal.
func diffLineMode(a, b []int32) []diffmatchpatch.Diff {
	runes := map[int32]rune{}
	encode := func(lines []int32) []rune {
		text := make([]rune, len(lines))
		for i, id := range lines {
			if runes[id] == 0 {
				runes[id] = rune(len(runes) + 1)
			}
			text[i] = runes[id]
		}
		return text
	}
	dmp := diffmatchpatch.New()
	dmp.DiffTimeout = 0
	return dmp.DiffMainRunes(encode(a), encode(b), false)
}
