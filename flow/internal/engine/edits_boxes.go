package engine

import (
	"slices"
	"strings"

	"github.com/flow/flow/markdown"
)

// A boxBlock is a box's lines: the first, and those that are indented under it up to the next box.
type boxBlock struct {
	markdown.Span
	// marker is what stands before the "[", and line the text after the "]". rest is the further lines.
	marker, line, rest string
}

// boxBlocks leaves out a box with no text, for which a field has no line.
func boxBlocks(doc *markdown.Document) (blocks []boxBlock) {
	boxes := doc.Boxes()
	startOf := func(box markdown.Box) int { return strings.LastIndexByte(doc.Text[:box.Span.Start], '\n') + 1 }
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	for i, box := range boxes {
		b := boxBlock{Span: markdown.Span{Start: startOf(box), End: box.Span.End}, line: strings.TrimSpace(plainText(doc.Text[box.Mark.End+1 : box.Span.End]))}
		b.marker = doc.Text[b.Start:box.Span.Start]
		limit := len(doc.Text)
		if i+1 < len(boxes) {
			limit = max(startOf(boxes[i+1]), b.End)
		}
		for line := range strings.Lines(doc.Text[b.End:limit]) {
			if b.End > box.Span.End && (strings.TrimSpace(line) == "" || indent(line) <= indent(b.marker)) {
				break
			}
			b.End += len(line)
		}
		if b.rest = doc.Text[box.Span.End:b.End]; b.line != "" && (blocks == nil || b.Start >= blocks[len(blocks)-1].End) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func boxLines(doc *markdown.Document) (lines []string) {
	for _, b := range boxBlocks(doc) {
		lines = append(lines, b.line)
	}
	return lines
}

// withBoxes returns the file with these boxes. A box keeps its tick unless its text changes.
func withBoxes(doc *markdown.Document, lines []string) []byte {
	blocks := boxBlocks(doc)
	if blocks == nil {
		return doc.Append("- [ ] " + strings.Join(lines, "\n- [ ] "))
	}
	newline := withLineEndsOf(doc.Text, "\n")
	// Only the boxes between the first and the last that differ are written.
	first, end := 0, len(blocks)
	for ; first < end && len(lines) > 0 && blocks[first].line == lines[0]; first++ {
		lines = lines[1:]
	}
	for ; first < end && len(lines) > 0 && blocks[end-1].line == lines[len(lines)-1]; end-- {
		lines = lines[:len(lines)-1]
	}
	changed, unused := blocks[first:end], slices.Clone(blocks[first:end])
	at := blocks[0].Start
	if first > 0 {
		at = blocks[first-1].End
	}
	start, out := at, ""
	for i := range max(len(changed), len(lines)) {
		marker, rest := blocks[max(end-1, 0)].marker, newline
		if i < len(changed) {
			out, at = out+doc.Text[at:changed[i].Start], changed[i].End
			if marker = changed[i].marker; !slices.Contains(lines, changed[i].line) {
				rest = changed[i].rest
			}
		}
		if i >= len(lines) {
			continue
		}
		if before := doc.Text[:start] + out; before != "" && !strings.HasSuffix(before, "\n") {
			out += newline
		}
		if k := slices.IndexFunc(unused, func(b boxBlock) bool { return b.line == lines[i] }); k >= 0 {
			out += doc.Text[unused[k].Start:unused[k].End]
			unused = slices.Delete(unused, k, k+1)
		} else {
			out += marker + "[ ] " + lines[i] + rest
		}
	}
	return doc.Splice(markdown.Span{Start: start, End: at}, out)
}
