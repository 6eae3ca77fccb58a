package engine

import (
	"bytes"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/markdown"
)

// readable returns a file as diffs, patches and line merges need it: UTF-16 becomes UTF-8.
// Any other file stays byte for byte, with its byte order mark, so that git's patches fit it.
func readable(data []byte) []byte {
	if isUTF16(data) {
		return []byte(markdown.Decode(data))
	}
	return data
}

// encodedLike undoes readable: it returns text in the encoding of original.
func encodedLike(original, text []byte) []byte {
	if !isUTF16(original) {
		return append([]byte{}, text...)
	}
	doc := markdown.Parse(original)
	return doc.Splice(markdown.Span{End: len(doc.Text)}, string(text))
}

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF})
}

// bodyOf returns a document's text below its front matter.
func bodyOf(data []byte) string {
	doc := markdown.Parse(data)
	return doc.Text[doc.Body:]
}

// withoutTicks makes two versions of a text equal if they differ only in ticks and line ends.
func withoutTicks(text string) string {
	return strings.NewReplacer("[x]", "[ ]", "[X]", "[ ]").Replace(words.LineFeeds(text))
}

// sameText overlooks the line ends that git converts.
func sameText(a, b []byte) bool {
	return (a == nil) == (b == nil) && strings.ReplaceAll(string(a), "\r\n", "\n") == strings.ReplaceAll(string(b), "\r\n", "\n")
}

// sameFile reports whether two files are equal. A missing file (nil) differs from an empty one.
func sameFile(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }
