package revision

import (
	"cmp"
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
				p.close(err)
			}
			errs = append(errs, p.damaged(err))
		}
	}
	batches, err := tx.batches()
	errs = append(errs, err)
	for _, b := range batches {
		late, err := tx.lateWrites(b.dir, tx.foreign)
		errs = append(errs, err)
		for _, r := range late {
			errs = append(errs, fmt.Errorf("%s: %s: take what you need from %s, then delete it", r.Path, r.Reason, tx.osPath(r.Copy)))
		}
	}
	return slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

// verify checks every frame, each content against its digest, and the newest
// tree against its revision.
func (p *pack) verify(span packSpan) error {
	if p.err != nil {
		return p.err
	}
	checked := map[int64]Digest{}
	last, entries := int64(-1), int64(0)
	for offset := int64(0); offset < span.size; {
		f, err := p.frame(offset, kindBlob, kindDelta, kindTree, kindEntry)
		if err != nil {
			return err
		}
		switch f.Kind {
		case kindTree:
			err = p.verifyContents(offset, checked)
		case kindEntry:
			var e storedEntry
			if e, err = p.entry(offset); err == nil && e.previous != last {
				err = corruptAt(offset)
			}
			last, entries = offset, entries+1
		}
		if err != nil {
			return err
		}
		offset = f.End
	}
	e, err := p.entry(span.last)
	if err == nil && (last != span.last || entries != span.entries) {
		err = corruptAt(span.last)
	}
	if err == nil {
		_, err = e.load()
	}
	return err
}

func (p *pack) verifyContents(treeOffset int64, checked map[int64]Digest) error {
	_, files, err := p.treeFrame(treeOffset)
	for _, f := range files {
		if f.offset != removedFile && checked[f.offset] != f.Digest {
			_, contentErr := p.content(f)
			err, checked[f.offset] = cmp.Or(err, contentErr), f.Digest
		}
	}
	return err
}
