package source

import "encoding/binary"

type encoder struct{ buf []byte }

func (e *encoder) int64(n int64)  { e.buf = binary.AppendUvarint(e.buf, uint64(n)) }
func (e *encoder) int(n int)      { e.int64(int64(n)) }
func (e *encoder) bytes(b []byte) { e.buf = append(e.buf, b...) }

func (e *encoder) string(s string) {
	e.int(len(s))
	e.buf = append(e.buf, s...)
}

// A decoder gives zeros once it has failed.
type decoder struct {
	rest   string
	failed bool
}

func (d *decoder) int64() int64 {
	var n uint64
	for i := 0; i < len(d.rest) && i < binary.MaxVarintLen64; i++ {
		n |= uint64(d.rest[i]&0x7f) << (7 * i)
		if d.rest[i] < 0x80 {
			d.rest = d.rest[i+1:]
			return int64(n)
		}
	}
	d.rest, d.failed = "", true
	return 0
}

// count reads a number of things that are still to come, so it cannot exceed the bytes left.
func (d *decoder) count() int {
	n := d.int64()
	if n < 0 || n > int64(len(d.rest)) {
		d.rest, d.failed = "", true
		return 0
	}
	return int(n)
}

func (d *decoder) string() (s string) {
	n := d.count()
	s, d.rest = d.rest[:n], d.rest[n:]
	return s
}

func (d *decoder) bytes(b []byte) {
	n := copy(b, d.rest)
	d.rest, d.failed = d.rest[n:], d.failed || n < len(b)
}
