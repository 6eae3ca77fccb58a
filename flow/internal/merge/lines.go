package merge

import (
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/flow/flow/revision"
)

// maxAligned is the most lines that are compared one by one to keep a conflict small.
const maxAligned = 5000

const sameLines = "both sides changed the same lines"

// A resolver may merge a part that conflicts by lines. last is set for the part that ends the text.
type resolver func(part trio[string], last bool) (merged string, ok bool)

func byLine(v trio[string]) (string, bool) {
	merged, conflicts := revision.Merge([]byte(v.base), []byte(v.ours), []byte(v.theirs))
	return string(merged), conflicts == nil
}

// lines merges texts whose lines all end in "\n". resolve may be nil.
func (m *merger) lines(v trio[string], resolve resolver) string {
	if merged, ok := byLine(v); ok {
		return merged
	}
	var b strings.Builder
	parts, found := partsOf(v), false
	for i, part := range parts {
		merged, ok := byLine(part)
		if found = found || !ok; !ok && resolve != nil {
			merged, ok = resolve(part, i == len(parts)-1)
		}
		if !ok {
			merged = m.conflict(sameLines, part.ours, part.theirs)
		}
		b.WriteString(merged)
	}
	if !found {
		// Repeated lines leave it open which of them each side meant.
		return m.around(sameLines, v.ours, v.theirs)
	}
	return b.String()
}

// partsOf cuts the texts before and after each line that both sides kept.
func partsOf(v trio[string]) (parts []trio[string]) {
	l := each(v, split)
	inOurs, inTheirs := kept(l.base, l.ours), kept(l.base, l.theirs)
	var from trio[int]
	cut := func(to trio[int]) {
		if to != from {
			parts = append(parts, trio[string]{join(l.base[from.base:to.base]), join(l.ours[from.ours:to.ours]), join(l.theirs[from.theirs:to.theirs])})
		}
		from = to
	}
	for i := range l.base {
		if o, t := inOurs[i], inTheirs[i]; o >= 0 && t >= 0 {
			cut(trio[int]{i, o, t})
			cut(trio[int]{i + 1, o + 1, t + 1})
		}
	}
	cut(each(l, func(lines []string) int { return len(lines) }))
	return parts
}

// kept returns where each line of base is in side, or -1.
func kept(base, side []string) []int {
	at := slices.Repeat([]int{-1}, len(base))
	match := func(i, j, n int) {
		for k := range n {
			at[i+k] = j + k
		}
	}
	head := commonHead(base, side)
	tail := commonTail(base[head:], side[head:])
	match(0, 0, head)
	match(len(base)-tail, len(side)-tail, tail)
	base, side = base[head:len(base)-tail], side[head:len(side)-tail]
	if len(base)+len(side) > maxAligned {
		return at
	}
	numbers := map[string]rune{}
	number := func(lines []string) (runes []rune) {
		for _, line := range lines {
			if numbers[line] == 0 {
				numbers[line] = rune(len(numbers) + 1)
			}
			runes = append(runes, numbers[line])
		}
		return runes
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // or the result would depend on the machine's speed
	i, j := head, head
	for _, d := range differ.DiffMainRunes(number(base), number(side), false) {
		switch n := len([]rune(d.Text)); d.Type {
		case diffmatchpatch.DiffEqual:
			match(i, j, n)
			i, j = i+n, j+n
		case diffmatchpatch.DiffDelete:
			i += n
		case diffmatchpatch.DiffInsert:
			j += n
		}
	}
	return at
}

func split(text string) []string { return slices.Collect(strings.Lines(text)) }

func join(lines []string) string { return strings.Join(lines, "") }

func commonHead(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func commonTail(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
