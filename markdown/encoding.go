package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/util"
	charset "golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\uFEFF"

// encoding is what it takes to turn text back into the file's bytes.
type encoding struct {
	utf16 charset.Encoding // nil for UTF-8
	marks string           // the byte order marks as the file has them: some tools add a second
	// damaged is the whole file if it is UTF-16 that does not survive decoding, so that an edit can
	// still keep every byte. The first damage is at offset damagedAt of the text.
	damaged   []byte
	damagedAt int
}

// toUTF8 returns a file's text without byte order marks. Invalid UTF-8 stays as it is.
func toUTF8(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad UTF-16 becomes U+FFFD, not an error
	return strings.TrimLeft(util.BytesToReadOnlyString(text), byteOrderMark)
}

// decode returns a file's text, and how to write it back.
func decode(data []byte) (text string, e encoding) {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		e.utf16 = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		e.utf16 = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	default:
		text = toUTF8(data)
		return text, encoding{marks: string(data[:len(data)-len(text)])}
	}
	text = toUTF8(data[:len(data)&^1]) // an odd last byte is not a character
	marks := 2
	for bytes.HasPrefix(data[marks:], data[:2]) {
		marks += 2
	}
	e.marks = string(data[:marks])
	if again := e.encode(text); !bytes.Equal(again, data) {
		intact := 0
		for intact < len(again) && bytes.HasPrefix(data[intact:], again[intact:intact+2]) {
			intact += 2
		}
		e.damaged, e.damagedAt = bytes.Clone(data), len(toUTF8(data[:intact]))
	}
	return text, e
}

// encode returns the file whose text is the parts joined.
func (e *encoding) encode(parts ...string) []byte {
	size := len(e.marks)
	for _, part := range parts {
		size += len(part)
	}
	out := append(make([]byte, 0, size), e.marks...)
	for _, part := range parts {
		out = e.appendText(out, part)
	}
	return out
}

func (e *encoding) appendText(out []byte, text string) []byte {
	if e.utf16 != nil {
		text, _ = e.utf16.NewEncoder().String(text) // invalid UTF-8 becomes U+FFFD, not an error
	}
	return append(out, text...)
}

// offsetInDamaged returns where an offset of the text is in the damaged file.
func (e *encoding) offsetInDamaged(offset int) int {
	// The decoder stops when its output is full, and says how much it has read.
	_, read, _ := e.utf16.NewDecoder().Transform(make([]byte, offset), e.damaged[len(e.marks):], true)
	return len(e.marks) + read
}

// Splice returns the file with s replaced by text, exactly as given.
// A span that reaches outside the document is cut to fit.
func (d *Document) Splice(s Span, text string) []byte {
	s = d.clamp(s)
	e := &d.encoding
	if e.damaged == nil {
		return e.encode(d.Text[:s.Start], text, d.Text[s.End:])
	}
	return slices.Concat(e.damaged[:e.offsetInDamaged(s.Start)], e.appendText(nil, text), e.damaged[e.offsetInDamaged(s.End):])
}

func (d *Document) clamp(s Span) Span {
	start := min(max(s.Start, 0), len(d.Text))
	return Span{start, min(max(s.End, start), len(d.Text))}
}

func (d *Document) encodingProblem() (Problem, bool) {
	if e := d.encoding; e.damaged != nil {
		return Problem{BadEncoding, Span{e.damagedAt, e.damagedAt}, "the file is UTF-16, but is cut off or damaged in the middle of a character", "restore it, or save it again as UTF-8"}, true
	}
	at := strings.IndexByte(d.Text, 0)
	if at < 0 {
		return Problem{}, false
	}
	p := Problem{BadEncoding, Span{at, at + 1}, "the file holds a NUL byte, so it is not text", "remove the byte or restore the file, and save it as UTF-8"}
	if head := d.Text[:min(len(d.Text), 256)]; at < 2 && strings.Count(head, "\x00") > len(head)/4 {
		p.Message, p.Hint = "the file looks like UTF-16 without a byte order mark, or UTF-32", "save it as UTF-8"
	}
	return p, true
}

func (d *Document) checkUTF8() {
	if at := invalidUTF8(d.Text[d.Body:]); at >= 0 {
		at += d.Body
		d.report(Problem{NotUTF8, Span{at, at + 1}, "the file is not valid UTF-8, so some characters may be misread", "save it as UTF-8"})
	}
}

// invalidUTF8 returns the offset of the first invalid byte, or -1.
func invalidUTF8(s string) int {
	if utf8.ValidString(s) {
		return -1
	}
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD") {
			return i
		}
	}
	return -1
}
