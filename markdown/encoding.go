package markdown

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// encoding is what it takes to turn text back into the file's bytes.
type encoding struct {
	marks     int // some tools add a second byte order mark to the first
	wide      bool
	bigEndian bool
	// damaged holds UTF-16 that does not survive decoding, so that an edit can
	// still keep every byte. The first damage is at offset damagedAt of the text.
	damaged   []byte
	damagedAt int
}

func decode(data []byte) (text string, e encoding) {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		e.wide = true
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		e.wide, e.bigEndian = true, true
	}
	if e.wide {
		text = e.decodeWide(data)
	} else {
		text = string(data)
	}
	for strings.HasPrefix(text, byteOrderMark) {
		text = text[len(byteOrderMark):]
		e.marks++
		e.damagedAt -= len(byteOrderMark)
	}
	return text, e
}

func (e *encoding) decodeWide(data []byte) string {
	var order binary.ByteOrder = binary.LittleEndian
	if e.bigEndian {
		order = binary.BigEndian
	}
	var text strings.Builder
	text.Grow(len(data) / 2)
	damage := func() {
		if e.damaged == nil {
			e.damaged, e.damagedAt = bytes.Clone(data), text.Len()
		}
	}
	for i := 0; i+1 < len(data); i += 2 {
		r := rune(order.Uint16(data[i:]))
		if utf16.IsSurrogate(r) {
			var low rune
			if i+3 < len(data) {
				low = rune(order.Uint16(data[i+2:]))
			}
			if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
				damage()
			} else {
				i += 2
			}
		}
		text.WriteRune(r)
	}
	if len(data)%2 == 1 {
		damage()
	}
	return text.String()
}

// encode returns the file whose text is the parts joined.
func (e *encoding) encode(parts ...string) []byte {
	size := e.marks * len(byteOrderMark)
	for _, part := range parts {
		size += len(part)
	}
	out := make([]byte, 0, size)
	for range e.marks {
		out = e.appendText(out, byteOrderMark)
	}
	for _, part := range parts {
		out = e.appendText(out, part)
	}
	return out
}

func (e *encoding) appendText(out []byte, text string) []byte {
	if !e.wide {
		return append(out, text...)
	}
	var order binary.AppendByteOrder = binary.LittleEndian
	if e.bigEndian {
		order = binary.BigEndian
	}
	for _, r := range text {
		if r > 0xFFFF {
			var high rune
			high, r = utf16.EncodeRune(r)
			out = order.AppendUint16(out, uint16(high))
		}
		out = order.AppendUint16(out, uint16(r))
	}
	return out
}

// Splice returns the file with s replaced by text, exactly as given.
// A span that reaches outside the document is cut to fit.
func (d *Document) Splice(s Span, text string) []byte {
	s = d.clamp(s)
	e := &d.encoding
	if e.damaged == nil {
		return e.encode(d.Text[:s.Start], text, d.Text[s.End:])
	}
	start, end := len(e.encode(d.Text[:s.Start])), len(e.encode(d.Text[:s.End]))
	start, end = min(start, len(e.damaged)), min(end, len(e.damaged))
	return append(e.appendText(bytes.Clone(e.damaged[:start]), text), e.damaged[end:]...)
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
