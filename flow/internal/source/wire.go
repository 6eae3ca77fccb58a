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

// A wire moves values to an encoder or from a decoder, so that one description of a type serves both ways.
type wire struct {
	encoder
	decoder
	reading bool
}

func text[T ~string](w *wire, s *T) {
	if w.reading {
		*s = T(w.decoder.string())
	} else {
		w.encoder.string(string(*s))
	}
}

func number[T ~int | ~int64](w *wire, n *T) {
	if w.reading {
		*n = T(w.decoder.int64())
	} else {
		w.encoder.int64(int64(*n))
	}
}

func flag(w *wire, b *bool) {
	switch {
	case w.reading:
		*b = w.decoder.int64() == 1
	case *b:
		w.int(1)
	default:
		w.int(0)
	}
}

func digest(w *wire, b []byte) {
	if w.reading {
		w.decoder.bytes(b)
	} else {
		w.encoder.bytes(b)
	}
}

func slice[T any](w *wire, items *[]T, each func(*wire, *T)) {
	if !w.reading {
		w.int(len(*items))
	} else if n := w.count(); n > 0 {
		*items = make([]T, n)
	}
	for i := range *items {
		each(w, &(*items)[i])
	}
}

func optional[T any](w *wire, p **T, each func(*wire, *T)) {
	present := *p != nil
	if flag(w, &present); !present {
		return
	}
	if w.reading {
		*p = new(T)
	}
	each(w, *p)
}
