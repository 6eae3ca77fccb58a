// Package wire is the binary encoding of the store's files: checksummed frames
// whose payloads are varints and length-prefixed strings. Paths and messages
// need not be UTF-8, which rules out JSON.
package wire

import (
	"encoding/binary"
	"errors"
)

// ErrCorrupt reports bytes that are not what was written.
var ErrCorrupt = errors.New("corrupt data")

// Encoder is a payload being built.
type Encoder []byte

// Int adds a signed varint.
func (e *Encoder) Int(n int64) { *e = binary.AppendVarint(*e, n) }

// Len adds the length of a list.
func (e *Encoder) Len(n int) { e.Int(int64(n)) }

// Bool adds 0 or 1.
func (e *Encoder) Bool(b bool) {
	if b {
		e.Int(1)
	} else {
		e.Int(0)
	}
}

// Raw adds bytes whose length the reader knows.
func (e *Encoder) Raw(b []byte) { *e = append(*e, b...) }

// Text adds a string.
func (e *Encoder) Text(s string) {
	e.Len(len(s))
	*e = append(*e, s...)
}

// Texts adds a list of strings.
func (e *Encoder) Texts(list []string) {
	e.Len(len(list))
	for _, s := range list {
		e.Text(s)
	}
}

// Decoder reads a payload. After an error it returns zero values, so a caller
// checks Err once. Unread bytes are no error: a payload can gain fields at its end.
type Decoder struct {
	rest []byte
	err  error
}

// NewDecoder reads from payload.
func NewDecoder(payload []byte) *Decoder { return &Decoder{rest: payload} }

// Err is ErrCorrupt if any read has failed.
func (d *Decoder) Err() error { return d.err }

// Rest returns the unread bytes.
func (d *Decoder) Rest() []byte { return d.rest }

func (d *Decoder) fail() { d.rest, d.err = nil, ErrCorrupt }

// Int reads a signed varint.
func (d *Decoder) Int() int64 {
	n, size := binary.Varint(d.rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// Len reads the length of a list, which cannot exceed the bytes left.
func (d *Decoder) Len() int {
	n := d.Int()
	if n < 0 || n > int64(len(d.rest)) {
		d.fail()
		return 0
	}
	return int(n)
}

// Bool reads 0 or 1.
func (d *Decoder) Bool() bool { return d.Int() != 0 }

// Raw reads n bytes without copying them.
func (d *Decoder) Raw(n int) []byte {
	if n > len(d.rest) {
		d.fail()
		return nil
	}
	b := d.rest[:n]
	d.rest = d.rest[n:]
	return b
}

// Text reads a string.
func (d *Decoder) Text() string { return string(d.Raw(d.Len())) }

// Texts reads a list of strings.
func (d *Decoder) Texts() []string {
	var list []string
	for range d.Len() {
		list = append(list, d.Text())
	}
	return list
}
