package revision

import (
	"errors"
	"fmt"
	"slices"

	"github.com/flow/flow/revision/internal/delta"
	"github.com/flow/flow/revision/internal/disk"
	"github.com/flow/flow/revision/internal/wire"
)

// pack is an append-only file of entries, trees and file contents. Frames refer
// to earlier ones by offset and never to another pack, so history expires, and
// is damaged, one pack at a time.
type pack struct {
	*folder
	number int64
	file   disk.Reader
	size   int64
	err    error // why it could not be opened
}

func packName(number int64) string { return fmt.Sprintf("%s/%06d.pack", historyDir, number) }

// damagedMark names the file that tells the next writer to leave a damaged pack alone and start another.
func damagedMark(number int64) string { return packName(number) + ".damaged" }

func (tx *Tx) pack(number int64) *pack {
	p := tx.packs[number]
	if p == nil {
		p = &pack{folder: tx.folder, number: number}
		if p.file, p.err = tx.disk.Open(packName(number)); p.err == nil {
			p.size = p.file.Size()
			tx.opened = append(tx.opened, p.file)
		}
		tx.packs[number] = p
	}
	return p
}

// damaged returns the error that the user sees when the pack cannot be read.
func (p *pack) damaged(cause error) error {
	name := p.osPath(packName(p.number))
	if isNotExist(cause) {
		return fmt.Errorf("%w: %s is missing: restore it, or go on without the revisions that it held", ErrDamaged, name)
	}
	if info, err := p.disk.Lstat(packName(p.number)); err == nil && info.Size() == 0 {
		return fmt.Errorf("%w: %s is empty, and marks revisions that were lost: restore the pack, or delete this mark to stop the report", ErrDamaged, name)
	}
	return fmt.Errorf("%w: %s: %w: the plan is unharmed; restore that file, or delete it to give up the revisions in it",
		ErrDamaged, name, cause)
}

// markIfCorrupt leaves a damagedMark if err shows corruption. It is no error if the folder is read-only.
func (p *pack) markIfCorrupt(err error) {
	if errors.Is(err, wire.ErrCorrupt) {
		_ = p.disk.Touch(damagedMark(p.number))
	}
}

func corruptAt(offset int64) error { return fmt.Errorf("%w at byte %d", wire.ErrCorrupt, offset) }

func (p *pack) frame(offset int64, kinds ...byte) (wire.Frame, error) {
	if p.err != nil {
		return wire.Frame{}, p.err
	}
	f, err := wire.ReadFrame(p.file, p.size, offset)
	if errors.Is(err, wire.ErrCorrupt) || err == nil && !slices.Contains(kinds, f.Kind) {
		return wire.Frame{}, corruptAt(offset)
	}
	return f, err
}

// blobLink is a file's whole bytes (version 0), or a delta against an earlier version.
type blobLink struct {
	offset  int64
	version int64
	data    []byte
}

// blobChain returns the frames that make up the content at offset, newest first.
func (p *pack) blobChain(offset int64) ([]blobLink, error) {
	var chain []blobLink
	for len(chain) < 64 {
		f, err := p.frame(offset, kindBlob, kindDelta)
		if err != nil {
			return nil, err
		}
		if f.Kind == kindBlob {
			return append(chain, blobLink{offset, 0, f.Payload}), nil
		}
		d := wire.NewDecoder(f.Payload)
		version, base := d.Int(), d.Int()
		if d.Err() != nil || version <= 0 {
			break
		}
		chain, offset = append(chain, blobLink{offset, version, d.Rest()}), base
	}
	return nil, corruptAt(offset)
}

// expandChain applies a chain's deltas, oldest first, to its whole version.
func expandChain(chain []blobLink) (data []byte, err error) {
	data = chain[len(chain)-1].data
	for _, link := range slices.Backward(chain[:len(chain)-1]) {
		if data, err = delta.Apply(data, link.data); err != nil {
			return nil, corruptAt(link.offset)
		}
	}
	return data, nil
}

// content returns a file's bytes, verified against its digest.
func (p *pack) content(f storedFile) ([]byte, error) {
	chain, err := p.blobChain(f.offset)
	if err != nil {
		return nil, err
	}
	data, err := expandChain(chain)
	if err == nil && Sum(data) != f.Digest {
		return nil, corruptAt(f.offset)
	}
	return data, err
}

// packWriter collects the frames of one append.
type packWriter struct {
	start int64
	buf   []byte
}

func (w *packWriter) add(kind byte, payload []byte) (offset int64) {
	offset = w.start + int64(len(w.buf))
	w.buf = wire.AppendFrame(w.buf, offset, kind, payload)
	return offset
}

// addVersion stores data as the successor of the content at previous in p.
//
// Version n is a delta against version n with its lowest set bit cleared, so
// reading it takes at most log n deltas, however often the file has changed.
func (w *packWriter) addVersion(p *pack, previous int64, data []byte) int64 {
	if len(data) < 256 || len(data) > delta.MaxSize {
		return w.add(kindBlob, data)
	}
	chain, err := p.blobChain(previous)
	if err != nil {
		return w.add(kindBlob, data)
	}
	version := chain[0].version + 1
	for len(chain) > 1 && chain[0].version > version&(version-1) {
		chain = chain[1:]
	}
	base, err := expandChain(chain)
	if err != nil {
		return w.add(kindBlob, data)
	}
	var e wire.Encoder
	e.Int(version)
	e.Int(chain[0].offset)
	e.Raw(delta.Make(base, data))
	if len(e) > len(data)/2 {
		return w.add(kindBlob, data)
	}
	return w.add(kindDelta, e)
}
