package revision

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// Snapshot is the plan's files at one recorded revision.
type Snapshot struct {
	Revision string
	Manifest Manifest
	tree     *tree
}

// Snapshot returns the revision with this id, or with this unique prefix of at
// least four digits. It fails with ErrUnknown if there is none, and with
// ErrDamaged if it is, or may be, in history that cannot be read.
func (tx *Tx) Snapshot(rev string) (*Snapshot, error) {
	id, err := tx.resolve(rev)
	if err != nil {
		return nil, err
	}
	if id == tx.head.revision {
		if t := tx.headTree(); t != nil {
			return &Snapshot{id, t.manifest(), t}, nil
		}
	}
	var damage []error
	for e := range tx.entries(&damage) {
		if e.Revision != id {
			continue
		}
		t, err := e.load()
		if err == nil {
			return &Snapshot{id, t.manifest(), t}, nil
		}
		damage = append(damage, e.pack.damaged(err))
	}
	return nil, notInHistory(rev, damage)
}

// resolve returns the full id for a prefix.
func (tx *Tx) resolve(rev string) (string, error) {
	prefix := strings.ToLower(rev)
	if len(prefix) < 4 || len(prefix) > idDigits || strings.Trim(prefix, "0123456789abcdef") != "" {
		return "", fmt.Errorf("%w %q: give 4 to %d hex digits from the log", ErrUnknown, rev, idDigits)
	}
	if len(prefix) == idDigits {
		return prefix, nil
	}
	var id string
	var damage []error
	for e := range tx.entries(&damage) {
		if e.Revision == id || !strings.HasPrefix(e.Revision, prefix) {
			continue
		}
		if id != "" {
			return "", fmt.Errorf("%w %q: it could be %s or %s: give more digits", ErrUnknown, rev, id, e.Revision)
		}
		id = e.Revision
	}
	if id == "" {
		return "", notInHistory(rev, damage)
	}
	return id, nil
}

func notInHistory(rev string, damage []error) error {
	if len(damage) > 0 {
		return fmt.Errorf("cannot read revision %s: %w", rev, damage[0])
	}
	return fmt.Errorf("%w %q: it was never recorded here, or has expired: take one from the log", ErrUnknown, rev)
}

// headTree returns the newest revision's files, or nil if none can be read.
func (tx *Tx) headTree() *tree {
	if tx.newest == nil && len(tx.head.packs) > 0 {
		span := tx.head.packs[len(tx.head.packs)-1]
		if e, err := tx.pack(span.number).entry(span.last); err == nil && e.Revision == tx.head.revision {
			tx.newest, _ = e.load()
		}
	}
	return tx.newest
}

// Read returns a file's bytes, verified against its digest, or fs.ErrNotExist
// or ErrDamaged. It is valid while the Tx lasts, and safe for concurrent use.
func (s *Snapshot) Read(path string) ([]byte, error) {
	f, ok := s.tree.find(path)
	if !ok {
		return nil, fmt.Errorf("%s in revision %s: %w", path, s.Revision, fs.ErrNotExist)
	}
	p := s.tree.pack
	data, err := p.content(f)
	if errors.Is(err, fs.ErrClosed) {
		return nil, fmt.Errorf("reading %s after the transaction has ended: %w", path, err)
	}
	if err != nil {
		p.markIfCorrupt(err)
		return nil, fmt.Errorf("cannot read %s in revision %s: %w", path, s.Revision, p.damaged(err))
	}
	return data, nil
}
