package revision

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/flow/flow/revision/internal/wire"
)

// Entry is one step of the history. The store fills in Revision, Parent, Paths
// and a zero Time.
type Entry struct {
	Revision  string
	Parent    string // the revision before it, "" for the first
	Time      time.Time
	Author    string
	Agent     bool // whether Author is an agent
	Message   string
	Draft     string // the draft that was committed, if any
	Approvers []string
	Paths     []string // what changed, sorted
}

// storedEntry is an Entry in its pack.
type storedEntry struct {
	Entry
	pack     *pack
	previous int64 // the offset of the entry before it, or -1
	tree     int64

	// These two repeat the head, so that a lost one can be rebuilt.
	ordinal int64 // its place in the pack, from 1
	intent  string
}

func (e storedEntry) encode() []byte {
	var w wire.Encoder
	for _, n := range []int64{e.previous, e.tree, e.ordinal, e.Time.Unix(), int64(e.Time.Nanosecond())} {
		w.Int(n)
	}
	for _, s := range []string{e.intent, e.Revision, e.Parent, e.Author, e.Message, e.Draft} {
		w.Text(s)
	}
	w.Bool(e.Agent)
	w.Texts(e.Approvers)
	w.Texts(e.Paths)
	return w
}

func (p *pack) entry(offset int64) (storedEntry, error) {
	f, err := p.frame(offset, kindEntry)
	if err != nil {
		return storedEntry{}, err
	}
	d := wire.NewDecoder(f.Payload)
	e := storedEntry{pack: p, previous: d.Int(), tree: d.Int(), ordinal: d.Int()}
	e.Time = time.Unix(d.Int(), d.Int()).UTC()
	e.intent, e.Revision, e.Parent, e.Author, e.Message, e.Draft = d.Text(), d.Text(), d.Text(), d.Text(), d.Text(), d.Text()
	e.Agent, e.Approvers, e.Paths = d.Bool(), d.Texts(), d.Texts()
	if d.Err() != nil || e.previous >= offset {
		return storedEntry{}, corruptAt(offset)
	}
	return e, nil
}

// entries yields the history newest first. It steps over damage, and adds the
// first that it meets in each pack to *damage.
func (tx *Tx) entries(damage *[]error) iter.Seq[storedEntry] {
	return func(yield func(storedEntry) bool) {
		if tx.head.damage != nil {
			*damage = append(*damage, tx.head.damage)
		}
		for _, span := range slices.Backward(tx.head.packs) {
			if !tx.pack(span.number).walk(span.last, damage, yield) {
				return
			}
		}
	}
}

// walk yields a pack's entries from the one at offset back to the first. It returns false if yield did.
func (p *pack) walk(offset int64, damage *[]error, yield func(storedEntry) bool) bool {
	if p.err != nil || offset < 0 {
		*damage = append(*damage, p.damaged(cmp.Or(p.err, wire.ErrCorrupt)))
		return true
	}
	for reported := false; offset >= 0; {
		e, err := p.entry(offset)
		if err != nil {
			if !reported {
				*damage, reported = append(*damage, p.damaged(err)), true
			}
			offset = wire.FindLast(p.file, p.size, offset, kindEntry)
			continue
		}
		if !yield(e) {
			return false
		}
		offset = e.previous
	}
	return true
}

// Log returns the newest limit entries, newest first, or all if limit is 0. A
// revision occurs once for each time that the plan had those bytes. If history
// is damaged, Log returns what is readable and an error that wraps ErrDamaged.
func (tx *Tx) Log(limit int) ([]Entry, error) {
	var log []Entry
	var damage []error
	for e := range tx.entries(&damage) {
		if log = append(log, e.Entry); len(log) == limit {
			break
		}
	}
	return log, errors.Join(damage...)
}

// load returns the entry's files, checked against its revision.
func (e storedEntry) load() (*tree, error) {
	t, err := e.pack.tree(e.tree)
	if err == nil && t.manifest().ID() != e.Revision {
		return nil, fmt.Errorf("revision %q: %w", e.Revision, corruptAt(e.tree))
	}
	return t, err
}
