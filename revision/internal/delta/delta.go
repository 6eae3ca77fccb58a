// Package delta writes one version of a file as copies from another and new
// bytes, in linear time. It aims at small history, not at a readable diff.
//
// A delta is the length of the result, then steps until that length is reached.
// A step is a string of new bytes, then the offset and length of a copy.
package delta

import (
	"bytes"
	"hash/maphash"
	"iter"

	"github.com/flow/flow/revision/internal/wire"
)

// MaxSize bounds a result, so that a forged delta cannot exhaust memory.
const MaxSize = 256 << 20

// Make returns a delta that turns base into target.
func Make(base, target []byte) []byte {
	var out wire.Encoder
	out.Len(len(target))
	done := 0
	step := func(at, from, length int) {
		out.Len(at - done)
		out.Raw(target[done:at])
		out.Len(from)
		out.Len(length)
		done = at + length
	}
	prefix := CommonPrefix(base, target)
	suffix := CommonSuffix(base[prefix:], target[prefix:])
	step(0, 0, prefix)

	baseEnd, end := len(base)-suffix, len(target)-suffix
	seed, index := maphash.MakeSeed(), map[uint64]int{}
	for at, chunk := range chunks(base[prefix:baseEnd]) {
		key := maphash.Bytes(seed, chunk)
		if _, ok := index[key]; !ok {
			index[key] = prefix + at
		}
	}
	for at, chunk := range chunks(target[prefix:end]) {
		if at += prefix; at < done {
			continue
		}
		if from, ok := index[maphash.Bytes(seed, chunk)]; ok {
			back := CommonSuffix(base[:from], target[done:at])
			step(at-back, from-back, back+CommonPrefix(base[from:], target[at:end]))
		}
	}
	if done < len(target) {
		step(end, baseEnd, suffix)
	}
	return out
}

// Apply returns what the delta makes of base.
func Apply(base, delta []byte) ([]byte, error) {
	d := wire.NewDecoder(delta)
	size := d.Int()
	if size < 0 || size > MaxSize {
		return nil, wire.ErrCorrupt
	}
	out := make([]byte, 0, size)
	for int64(len(out)) < size && d.Err() == nil {
		fresh, from, length := d.Raw(d.Len()), d.Int(), d.Int()
		if from < 0 || length < 0 || length > int64(len(base))-from || int64(len(out)+len(fresh))+length > size {
			return nil, wire.ErrCorrupt
		}
		out = append(append(out, fresh...), base[from:from+length]...)
	}
	return out, d.Err()
}

// chunks cuts data about every 300 bytes. A hash of the last 32 bytes picks each
// place, so that the cuts after an insertion fall where they did before.
func chunks(data []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		start, hash := 0, uint32(0)
		for i, b := range data {
			hash = hash<<1 + uint32(b)
			if n := i + 1 - start; n >= 4096 || n >= 48 && hash*0x9e3779b1>>24 == 0 {
				if !yield(start, data[start:i+1]) {
					return
				}
				start = i + 1
			}
		}
	}
}

// Comparing a block at a time is many times quicker than a byte at a time.
const block = 256

// CommonPrefix returns how many bytes a and b share at their start.
func CommonPrefix(a, b []byte) int {
	n, limit := 0, min(len(a), len(b))
	for n+block <= limit && bytes.Equal(a[n:n+block], b[n:n+block]) {
		n += block
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

// CommonSuffix returns how many bytes a and b share at their end.
func CommonSuffix(a, b []byte) int {
	limit := min(len(a), len(b))
	a, b = a[len(a)-limit:], b[len(b)-limit:]
	n := limit
	for n >= block && bytes.Equal(a[n-block:n], b[n-block:n]) {
		n -= block
	}
	for n > 0 && a[n-1] == b[n-1] {
		n--
	}
	return limit - n
}
