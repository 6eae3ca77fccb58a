package revision

import (
	"bytes"
	"fmt"
	"strings"
)

const diffContext = 3

// Unified returns the git-style unified diff that turns old into new, or "" if
// they are equal. A nil old or new is a file that does not exist.
func Unified(path string, old, new []byte) string {
	if (old == nil) == (new == nil) && bytes.Equal(old, new) {
		return ""
	}
	var out strings.Builder
	from, to := patchQuote("a/"+path), patchQuote("b/"+path)
	fmt.Fprintf(&out, "diff --git %s %s\n", from, to)
	if strings.Contains(path, " ") {
		// The tab tells patch(1) where the name ends.
		from, to = from+"\t", to+"\t"
	}
	switch {
	case old == nil:
		out.WriteString("new file mode 100644\n")
		from = patchNoFile
	case new == nil:
		out.WriteString("deleted file mode 100644\n")
		to = patchNoFile
	}
	if edits := diffEdits(old, new); len(edits) > 0 {
		fmt.Fprintf(&out, "--- %s\n+++ %s\n", from, to)
		diffWriteHunks(&out, old, new, edits)
	}
	return out.String()
}

func diffWriteHunks(out *strings.Builder, old, new []byte, edits []diffEdit) {
	var at, oldLine, shift int
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && skipLines(old, edits[n-1].oldEnd, 2*diffContext) >= edits[n].oldStart {
			n++
		}
		first, last := edits[0], edits[n-1]
		start := skipLinesBack(old, first.oldStart, diffContext)
		end := skipLines(old, last.oldEnd, diffContext)
		oldCount := countLines(old[start:end])
		newCount := countLines(new[first.newStart-(first.oldStart-start) : last.newEnd+(end-last.oldEnd)])

		oldLine += countLines(old[at:start])
		fmt.Fprintf(out, "@@ -%s +%s @@\n", diffRange(oldLine, oldCount), diffRange(oldLine+shift, newCount))
		at = start
		for _, e := range edits[:n] {
			diffWriteLines(out, ' ', old[at:e.oldStart])
			diffWriteLines(out, '-', old[e.oldStart:e.oldEnd])
			diffWriteLines(out, '+', new[e.newStart:e.newEnd])
			at = e.oldEnd
		}
		diffWriteLines(out, ' ', old[at:end])
		at, oldLine, shift = end, oldLine+oldCount, shift+newCount-oldCount
		edits = edits[n:]
	}
}

// diffRange formats one side of a hunk's header. An empty side is named by the
// line before it.
func diffRange(linesBefore, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", linesBefore)
	case 1:
		return fmt.Sprint(linesBefore + 1)
	}
	return fmt.Sprintf("%d,%d", linesBefore+1, count)
}

func diffWriteLines(out *strings.Builder, sign byte, text []byte) {
	out.Grow(len(text) + countLines(text))
	for line := range bytes.Lines(text) {
		out.WriteByte(sign)
		out.Write(line)
	}
	if lacksFinalNewline(text) {
		out.WriteString("\n\\ No newline at end of file\n")
	}
}
