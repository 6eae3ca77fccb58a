package revision

import (
	"bytes"

	"github.com/flow/flow/revision/internal/delta"
)

// diffMaxLines bounds the lines, of both texts together, that are aligned once
// the common start and end are gone. More than that is one replacement.
const diffMaxLines = 1 << 20

// A diffEdit replaces whole lines of the old text with lines of the new. The
// fields are byte offsets.
type diffEdit struct{ oldStart, oldEnd, newStart, newEnd int }

// diffEdits returns the edits that turn old into new, in order, with at least
// one unchanged line between any two.
func diffEdits(old, new []byte) []diffEdit {
	if bytes.Equal(old, new) {
		return nil
	}
	head := diffCommonHead(old, new)
	tail := diffCommonTail(old[head:], new[head:])
	whole := diffEdit{head, len(old) - tail, head, len(new) - tail}
	old, new = old[head:whole.oldEnd], new[head:whole.newEnd]
	if len(old) == 0 || len(new) == 0 || countLines(old)+countLines(new) > diffMaxLines {
		return []diffEdit{whole}
	}

	ids := make(map[string]int32, countLines(old))
	a, aOffsets := diffNumberLines(old, head, ids)
	b, bOffsets := diffNumberLines(new, head, ids)
	var edits []diffEdit
	var next diffPair
	for _, m := range append(diffAlign(a, b, len(ids)), diffPair{len(a), len(b)}) {
		if m != next {
			edits = append(edits, diffEdit{aOffsets[next.a], aOffsets[m.a], bOffsets[next.b], bOffsets[m.b]})
		}
		next = diffPair{m.a + 1, m.b + 1}
	}
	return edits
}

// diffNumberLines gives equal lines equal numbers. The offsets are those of
// each line and of the end, for a text that begins at start.
func diffNumberLines(text []byte, start int, ids map[string]int32) (lines []int32, offsets []int) {
	n := countLines(text)
	lines, offsets = make([]int32, 0, n), make([]int, 0, n+1)
	all, at := string(text), 0
	for line := range bytes.Lines(text) {
		key := all[at : at+len(line)]
		id, ok := ids[key]
		if !ok {
			id = int32(len(ids))
			ids[key] = id
		}
		lines, offsets = append(lines, id), append(offsets, start+at)
		at += len(line)
	}
	return lines, append(offsets, start+at)
}

// diffCommonHead returns the length of the whole lines that start both texts.
func diffCommonHead(a, b []byte) int {
	return bytes.LastIndexByte(a[:delta.CommonPrefix(a, b)], '\n') + 1
}

// diffCommonTail returns the length of the whole lines that end both texts.
func diffCommonTail(a, b []byte) int {
	n := delta.CommonSuffix(a, b)
	i, j := len(a)-n, len(b)-n
	if lacksFinalNewline(a[:i]) || lacksFinalNewline(b[:j]) {
		i = skipLines(a, i, 1)
	}
	return len(a) - i
}

func lacksFinalNewline(text []byte) bool {
	return len(text) > 0 && text[len(text)-1] != '\n'
}

func countLines(text []byte) int {
	n := bytes.Count(text, []byte{'\n'})
	if lacksFinalNewline(text) {
		n++
	}
	return n
}

// skipLines returns the offset n lines after at, or the end of the text.
func skipLines(text []byte, at, n int) int {
	for ; n > 0; n-- {
		i := bytes.IndexByte(text[at:], '\n')
		if i < 0 {
			return len(text)
		}
		at += i + 1
	}
	return at
}

// skipLinesBack returns the offset n lines before at, or 0.
func skipLinesBack(text []byte, at, n int) int {
	for ; n > 0 && at > 0; n-- {
		at = bytes.LastIndexByte(text[:at-1], '\n') + 1
	}
	return at
}
