package revision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/flow/flow/revision/internal/disk"
)

// Store is the history, the state records and the lock of one plan. It is safe
// for concurrent use by goroutines and by processes.
type Store struct{ folder }

// folder is what Store and Tx share: the plan's folder, its file system, the clock and the retention.
type folder struct {
	dir  string
	disk disk.FS
	now  func() time.Time
	keep retention
}

// retention says how much is kept, and for how long.
type retention struct {
	revisions     int64         // history keeps at least this many revisions,
	history       time.Duration // and every one younger than this
	packRevisions int64         // it expires a pack of this many at a time

	displaced      time.Duration // displaced files are kept this long,
	displacedBytes int64         // or while they take less than this,
	displacedFloor time.Duration // but at least this long
	watched        int           // Rescued looks at this many of the newest, or up to twice as many
}

// Open returns the store in dir/.flow. It does no I/O.
func Open(dir string) *Store {
	return &Store{folder{dir: dir, disk: disk.OS(dir), now: time.Now, keep: retention{
		revisions: 10_000, history: 30 * 24 * time.Hour, packRevisions: 4096,
		displaced: time.Hour, displacedBytes: 64 << 20, displacedFloor: 10 * time.Second, watched: 64,
	}}}
}

// Tx is the store while its lock is held. It ends with the function that was
// given it, and is for one goroutine at a time.
type Tx struct {
	*folder
	layout   layout
	head     headRecord
	newest   *tree // the head's files, once loaded
	packs    map[int64]*pack
	opened   []disk.Reader
	writeErr error // what a write returns, if this transaction must not write
}

// View runs fn under the shared lock, so that it sees no half-made commit. It
// first recovers an interrupted commit, or fails with ErrInterrupted if it
// cannot. Otherwise it creates nothing, and works in a read-only checkout.
//
// fn is run again if the first writer arrived while it ran. It must not call
// View or Update.
func (s *Store) View(ctx context.Context, fn func(*Tx) error) error {
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		if again, err := s.view(ctx, fn); !again {
			return err
		}
	}
}

func (s *Store) view(ctx context.Context, fn func(*Tx) error) (again bool, err error) {
	unlock, err := s.lock(ctx, false)
	locked := err == nil
	if !locked {
		if !isNotExist(err) {
			_, refusal := s.inspect() // its error, if any, explains more
			return false, cmp.Or(refusal, err)
		}
		unlock = func() {}
	}
	interrupted, err := func() (bool, error) {
		defer unlock()
		tx, err := s.begin()
		if err != nil {
			return false, err
		}
		defer tx.end()
		if found, err := s.exists(intentFile); found || err != nil {
			return found, err
		}
		tx.writeErr = errors.New("a View cannot write: use Update")
		return false, fn(tx)
	}()
	switch {
	case interrupted:
		err := s.Update(ctx, func(*Tx) error { return nil })
		if err != nil && ctx.Err() == nil && !errors.Is(err, ErrInterrupted) {
			err = s.interrupted(err)
		}
		return err == nil, err
	case !locked:
		// Every writer makes the lock file first, so if there still is none, nothing was written while fn ran.
		arrived, statErr := s.exists(lockFile)
		return arrived, cmp.Or(statErr, err)
	}
	return false, err
}

// Update creates the store if need be, waits for the exclusive lock until ctx
// ends, recovers an interrupted commit, and runs fn. Each write in fn stands on
// its own: an error from fn undoes none. fn must not call View or Update.
func (s *Store) Update(ctx context.Context, fn func(*Tx) error) error {
	unlock, err := s.createAndLock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	tx, err := s.begin()
	if err != nil {
		return err
	}
	defer tx.end()
	for name := range tx.layout.names {
		if strings.HasPrefix(name, storeDir+"/.head") { // left by a writer that was killed
			_ = s.disk.Remove(name)
		}
	}
	if err := tx.recoverCommit(); err != nil {
		return err
	}
	return fn(tx)
}

func (s *Store) createAndLock(ctx context.Context) (unlock func(), err error) {
	for range 8 { // .flow may be deleted during the wait
		if err = ctx.Err(); err != nil {
			return nil, err
		}
		if err = s.create(); err == nil {
			unlock, err = s.lock(ctx, true)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return unlock, err
}

// lock takes the queue's lock, and then the store's. A writer holds the queue while it waits,
// so readers that come later wait behind it and cannot starve it.
func (s *Store) lock(ctx context.Context, exclusive bool) (unlock func(), err error) {
	leaveQueue, err := s.disk.Lock(ctx, queueFile, exclusive)
	if err == nil {
		defer leaveQueue()
	}
	if err == nil || isNotExist(err) && !exclusive {
		unlock, err = s.disk.Lock(ctx, lockFile, exclusive)
	}
	if err != nil && errors.Is(err, ctx.Err()) {
		err = fmt.Errorf("another command holds %s: try again when it has finished: %w", s.osPath(lockFile), err)
	}
	return unlock, err
}

func (s *Store) begin() (*Tx, error) {
	l, err := s.inspect()
	if err != nil {
		return nil, err
	}
	tx := &Tx{folder: &s.folder, layout: l, packs: map[int64]*pack{}}
	if l.names != nil {
		if err := tx.loadHead(); err != nil {
			tx.end()
			return nil, err
		}
	}
	return tx, nil
}

func (tx *Tx) end() {
	tx.writeErr = errors.New("the transaction has ended: write inside Update")
	for _, r := range tx.opened {
		r.Close()
	}
}
