package revision

import (
	"fmt"
	"slices"
)

// Verify reads the whole store and returns what is wrong with it: an error that
// wraps ErrDamaged for each damaged file, and one for each late write that
// Rescued does not list yet.
func (tx *Tx) Verify() []error {
	var errs []error
	if !tx.layout.formatOK && (tx.layout.names[formatFile] || tx.head.revision != "") {
		errs = append(errs, fmt.Errorf("%w: %s is missing or corrupt: the next write to the plan restores it",
			ErrDamaged, tx.osPath(formatFile)))
	}
	if tx.head.damage != nil {
		errs = append(errs, tx.head.damage)
	}
	for i, span := range tx.head.packs {
		p := tx.pack(span.number)
		if err := p.verify(span); err != nil {
			if i == len(tx.head.packs)-1 {
				p.markIfCorrupt(err)
			}
			errs = append(errs, p.damaged(err))
		}
	}
	batches, err := tx.batches()
	errs = append(errs, err)
	for _, b := range batches {
		late, err := tx.lateWrites(b.dir, tx.hasUnknownBytes)
		errs = append(errs, err)
		for _, r := range late {
			errs = append(errs, fmt.Errorf("%s: %s: take what you need from %s, then delete it", r.Path, r.Reason, tx.osPath(r.Copy)))
		}
	}
	return slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

// verify checks every frame's checksum and the chain of entries. Only the newest
// revision is rebuilt and held against its digests: doing that for every version
// of a large file would take minutes, and find no damage that the checksums miss.
func (p *pack) verify(span packSpan) error {
	if p.err != nil {
		return p.err
	}
	var newest storedEntry
	last := int64(-1)
	for offset := int64(0); offset < span.size; {
		f, err := p.frame(offset, kindBlob, kindDelta, kindTree, kindEntry)
		if err != nil {
			return err
		}
		if f.Kind == kindEntry {
			if newest, err = p.entry(offset); err != nil {
				return err
			}
			if newest.previous != last {
				return corruptAt(offset)
			}
			last = offset
		}
		offset = f.End
	}
	if last < 0 || last != span.last || newest.ordinal != span.entries {
		return corruptAt(max(0, span.last))
	}
	t, err := newest.load()
	if err != nil {
		return err
	}
	for _, f := range t.files {
		if _, err := p.content(f); err != nil {
			return err
		}
	}
	return nil
}
