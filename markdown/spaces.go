package markdown

import (
	"bytes"
	"strings"
)

// wideSpaces are what pasted text and Chinese input put where a space was meant.
const wideSpaces = "\u00a0\u3000"

// unifySpaces replaces, in place, each wide space that follows a list or heading marker or fills a box.
// To a person it looks like a space, so the line must still be read as an item or heading.
func unifySpaces(source []byte) (changed bool) {
	const farthest = 32 // from the start of its line
	for _, c := range wideSpaces {
		space := []byte(string(c))
		for at := 0; ; at += len(space) {
			i := bytes.Index(source[at:], space)
			if i < 0 {
				break
			}
			at += i
			before := source[max(at-farthest, 0):at]
			start := bytes.LastIndexByte(before, '\n') + 1
			if start == 0 && at > farthest {
				continue
			}
			marker := bytes.TrimSuffix(bytes.Trim(before[start:], " \t"), []byte("["))
			if len(marker) > 0 && len(bytes.Trim(marker, " \t>-*+#.)0123456789")) == 0 && bytes.ContainsAny(marker, "-*+#.)") {
				copy(source[at:at+len(space)], "   ")
				changed = true
			}
		}
	}
	return changed
}

func hasWideSpace(s string) bool {
	return strings.Contains(s, "\u00a0") || strings.Contains(s, "\u3000")
}
