package engine

import (
	"bytes"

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
