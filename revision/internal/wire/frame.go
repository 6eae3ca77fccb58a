package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// A frame is the magic, a kind byte, the payload's length, a checksum and the
// payload. The magic lets a reader find the next frame after damage.
const (
	magic      = "\xf1ow"
	headerSize = len(magic) + 1 + 4 + 4
)

// The checksum covers the frame's offset, so that a frame copied elsewhere, or
// quoted inside a stored file, is not taken for a real one.
func checksum(offset int64, kind byte, payload []byte) uint32 {
	var prefix [9]byte
	binary.LittleEndian.PutUint64(prefix[:], uint64(offset))
	prefix[8] = kind
	return crc32.Update(crc32.ChecksumIEEE(prefix[:]), crc32.IEEETable, payload)
}

// AppendFrame adds to buf a frame that will lie at offset in its file.
func AppendFrame(buf []byte, offset int64, kind byte, payload []byte) []byte {
	buf = append(append(buf, magic...), kind)
	buf = binary.LittleEndian.AppendUint32(buf, uint32(len(payload)))
	buf = binary.LittleEndian.AppendUint32(buf, checksum(offset, kind, payload))
	return append(buf, payload...)
}

// Frame is a frame that has passed its checksum.
type Frame struct {
	Kind    byte
	Payload []byte
	End     int64 // the offset just past it
}

// ReadFrame reads the frame at offset among the first size bytes of r.
func ReadFrame(r io.ReaderAt, size, offset int64) (Frame, error) {
	if offset < 0 || offset > size-int64(headerSize) {
		return Frame{}, ErrCorrupt
	}
	buf := make([]byte, min(size-offset, 512)) // enough for most frames in one read
	if err := readFull(r, buf, offset); err != nil {
		return Frame{}, err
	}
	kind, length, sum := buf[3], binary.LittleEndian.Uint32(buf[4:]), binary.LittleEndian.Uint32(buf[8:])
	total := int64(headerSize) + int64(length)
	if string(buf[:len(magic)]) != magic || total > size-offset {
		return Frame{}, ErrCorrupt
	}
	if have := int64(len(buf)); total > have {
		buf = append(buf, make([]byte, total-have)...)
		if err := readFull(r, buf[have:], offset+have); err != nil {
			return Frame{}, err
		}
	}
	payload := buf[headerSize:total:total]
	if sum != checksum(offset, kind, payload) {
		return Frame{}, ErrCorrupt
	}
	return Frame{kind, payload, offset + total}, nil
}

func readFull(r io.ReaderAt, buf []byte, offset int64) error {
	n, err := r.ReadAt(buf, offset)
	if n == len(buf) {
		return nil
	}
	if errors.Is(err, io.EOF) {
		return ErrCorrupt
	}
	return err
}

// Unframe decodes a file that is one frame of the given kind.
func Unframe(file []byte, kind byte) (*Decoder, error) {
	f, err := ReadFrame(bytes.NewReader(file), int64(len(file)), 0)
	if err != nil || f.Kind != kind {
		return nil, ErrCorrupt
	}
	return NewDecoder(f.Payload), nil
}

// FindLast returns the offset of the last intact frame of a kind that starts
// before the given offset, or -1. It passes over what cannot be read.
func FindLast(r io.ReaderAt, size, before int64, kind byte) int64 {
	mark := append([]byte(magic), kind)
	const step = 64 << 10
	for end := min(before, size); end > 0; end -= step {
		start := max(0, end-step)
		buf := make([]byte, min(end+int64(len(magic)), size)-start)
		if readFull(r, buf, start) != nil {
			continue
		}
		for i := bytes.LastIndex(buf, mark); i >= 0; i = bytes.LastIndex(buf[:i], mark) {
			if _, err := ReadFrame(r, size, start+int64(i)); err == nil {
				return start + int64(i)
			}
		}
	}
	return -1
}
