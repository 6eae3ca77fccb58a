package revision

import (
	"bytes"
	"slices"
)

// MergeWith is [Merge] for a caller who settles the conflicts. For each one, in order, choose is given
// the lines of the three versions, and returns those that take their place. All other changes of both sides are kept.
func MergeWith(base, ours, theirs []byte, choose func(base, ours, theirs []byte) []byte) []byte {
	eol, dropNewline := mergeLineEnd(base, ours, theirs), mergeDropsFinalNewline(base, ours, theirs)
	base = withFinalNewline(base, eol)
	merged, at := []byte{}, 0
	for _, group := range groupChanges(mergeChanges(base, withFinalNewline(ours, eol)), mergeChanges(base, withFinalNewline(theirs, eol))) {
		start, end := group[0].start, 0
		for _, c := range group {
			end = max(end, c.end)
		}
		text := group[0].text
		if len(group) > 1 {
			text = applySide(base, start, end, group, true)
			if their := applySide(base, start, end, group, false); !bytes.Equal(text, their) {
				text = choose(base[start:end], text, their)
			}
		}
		merged, at = append(append(merged, base[at:start]...), text...), end
	}
	if merged = append(merged, base[at:]...); dropNewline {
		return bytes.TrimSuffix(merged, eol)
	}
	return merged
}

type sidedChange struct {
	*mergeChange
	ours bool
}

// groupChanges puts the changes of both sides in order, with those that may overlap in one group.
func groupChanges(our, their []mergeChange) (groups [][]sidedChange) {
	var all []sidedChange
	for i := range our {
		all = append(all, sidedChange{&our[i], true})
	}
	for i := range their {
		all = append(all, sidedChange{&their[i], false})
	}
	slices.SortStableFunc(all, func(x, y sidedChange) int { return x.compare(y.mergeChange) })
	place := make(map[*mergeChange]int, len(all))
	for i, c := range all {
		place[c.mergeChange] = i
	}
	reach := make([]int, len(all)) // the last change that each overlaps
	for x, y := range overlappingChanges(our, their) {
		first := min(place[x], place[y])
		reach[first] = max(reach[first], place[x], place[y])
	}
	for first := 0; first < len(all); {
		last := first
		for i := first; i <= last; i++ {
			last = max(last, reach[i])
		}
		groups, first = append(groups, all[first:last+1]), last+1
	}
	return groups
}

// applySide returns base[start:end] with one side's changes.
func applySide(base []byte, start, end int, group []sidedChange, ours bool) (text []byte) {
	for _, c := range group {
		if c.ours == ours {
			text, start = append(append(text, base[start:c.start]...), c.text...), c.end
		}
	}
	return append(text, base[start:end]...)
}
