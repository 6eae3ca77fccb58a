package revision

import (
	"bytes"
	"slices"
)

// A Conflict is a place that both sides of a merge changed differently.
type Conflict struct {
	Line int // 1-based, in ours
}

// Merge combines, line by line, the changes that ours and theirs made to base.
// The result is nil exactly when there are conflicts.
//
// Changes to neighbouring lines merge, and so do identical changes. Overlapping
// changes and different insertions at one place conflict, as do changes that
// may overlap because repeated lines leave it open which line was meant.
func Merge(base, ours, theirs []byte) ([]byte, []Conflict) {
	switch {
	case bytes.Equal(base, ours):
		return append([]byte{}, theirs...), nil
	case bytes.Equal(base, theirs), bytes.Equal(ours, theirs):
		return append([]byte{}, ours...), nil
	}

	// Appending to a file with no final newline would count as changing its
	// last line, so the final newline is merged apart from the lines.
	eol := mergeLineEnd(base, ours, theirs)
	merged, conflicts := mergeLines(withFinalNewline(base, eol), withFinalNewline(ours, eol), withFinalNewline(theirs, eol))
	if conflicts != nil {
		return nil, conflicts
	}
	if mergeDropsFinalNewline(base, ours, theirs) {
		last := lastLineOf(merged)
		for _, text := range [][]byte{ours, theirs} {
			if lacksFinalNewline(text) && bytes.Equal(last, withFinalNewline(lastLineOf(text), eol)) {
				return merged[:len(merged)-len(eol)], nil
			}
		}
	}
	return merged, nil
}

func mergeLines(base, ours, theirs []byte) ([]byte, []Conflict) {
	our, their := mergeChanges(base, ours), mergeChanges(base, theirs)
	if conflicts := mergeCompare(base, ours, our, their); conflicts != nil {
		return nil, conflicts
	}
	all := slices.Concat(our, slices.DeleteFunc(their, func(c mergeChange) bool { return c.onBothSides }))
	slices.SortFunc(all, func(x, y mergeChange) int { return x.compare(&y) })
	merged, at := make([]byte, 0, max(len(ours), len(theirs))), 0
	for _, c := range all {
		merged = append(append(merged, base[at:c.start]...), c.text...)
		at = c.end
	}
	return append(merged, base[at:]...), nil
}

// mergeCompare marks the changes that both sides made, and returns the conflicts.
func mergeCompare(base, ours []byte, our, their []mergeChange) []Conflict {
	var conflicts []Conflict
	line, counted := 1, 0
	reported := -1 // where in base the last conflict ends
	for x, y := range overlappingChanges(our, their) {
		if !x.onBothSides && !y.onBothSides && x.sameEffect(y, base) {
			x.onBothSides, y.onBothSides = true, true
			continue
		}
		if x.start > reported {
			line += countLines(ours[counted:x.offset])
			counted = x.offset
			conflicts = append(conflicts, Conflict{Line: line})
		}
		reported = max(reported, x.end)
	}
	// A deletion at the end lies after the last line.
	last := max(countLines(ours), 1)
	for i := range conflicts {
		conflicts[i].Line = min(conflicts[i].Line, last)
	}
	return slices.Compact(conflicts)
}

// mergeDropsFinalNewline merges the lack of a final newline: a side that changed it wins.
func mergeDropsFinalNewline(base, ours, theirs []byte) bool {
	if lacksFinalNewline(ours) != lacksFinalNewline(base) {
		return lacksFinalNewline(ours)
	}
	return lacksFinalNewline(theirs)
}

// mergeLineEnd returns the line end that an unterminated last line would have had.
func mergeLineEnd(texts ...[]byte) []byte {
	for _, text := range texts {
		if i := bytes.LastIndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
			return []byte("\r\n")
		}
	}
	return []byte("\n")
}

func withFinalNewline(text, eol []byte) []byte {
	if lacksFinalNewline(text) {
		return slices.Concat(text, eol)
	}
	return text
}

func lastLineOf(text []byte) []byte {
	return text[skipLinesBack(text, len(text), 1):]
}
