// Package lease keeps the claims on a plan's steps in a small JSON file that
// processes share.
//
// Writers take a lock and replace the file whole, so readers need no lock.
// Claims are only ever advice about who is working, and expire: losing the file
// loses nothing of the plan.
package lease

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A Lease is a claim on one step, until it expires.
type Lease struct {
	Step     string    `json:"step"`
	Holder   string    `json:"holder"`
	Agent    bool      `json:"agent,omitempty"`    // the holder is not a person
	Checkout string    `json:"checkout,omitempty"` // where the holder works
	Session  string    `json:"session,omitempty"`  // which of the holder's sessions took it
	Expires  time.Time `json:"expires"`
	Asked    string    `json:"asked,omitempty"` // kept for the caller
	Proof    string    `json:"proof,omitempty"` // kept for the caller
	Entry    string    `json:"entry,omitempty"` // kept for the caller
	Base     string    `json:"base,omitempty"`  // the git commit that the work started from
}

// A Table holds leases by step.
type Table map[string]Lease

// lockRetry is short because the lock is held only for one small write.
const lockRetry = 2 * time.Millisecond

// keepBase is how long an expired lease is kept for a holder who comes back to their work.
const keepBase = 7 * 24 * time.Hour

// Read returns the leases at path that expire after now. It takes no lock and
// creates nothing. A missing or damaged file has no leases; one written in a
// newer format is an error.
func (m *Memory) Read(path string, now time.Time) (Table, error) {
	table, err := m.load(path)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(table, func(_ string, l Lease) bool { return !l.Expires.After(now) })
	return table, nil
}

// Last returns the lease on a step even if it has expired, for its Base. It is empty if there is none.
func (m *Memory) Last(path, step string) Lease {
	table, _ := m.load(path)
	return table[step]
}

// Update lets fn change the table that Read would return, while no other
// process can. It saves the table if fn changed it and returned nil.
func (m *Memory) Update(ctx context.Context, path string, now time.Time, fn func(Table) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fmt.Errorf("cannot make the folder for claims: %w", err)
	}
	// The umask decides, since several users can share a repository.
	lock := flock.New(path+".lock", flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("cannot lock the claims in %s: %w", path, err)
	}
	defer lock.Close()

	table, err := m.Read(path, now)
	if err != nil {
		return err
	}
	before := maps.Clone(table)
	if err := fn(table); err != nil {
		return err
	}
	if maps.EqualFunc(before, table, same) {
		return nil
	}
	stored, _ := m.load(path)
	for step, l := range stored {
		if _, taken := table[step]; !taken && l.Base != "" && !l.Expires.After(now) && now.Sub(l.Expires) < keepBase {
			table[step] = l
		}
	}
	if err := m.save(path, table); err != nil {
		return fmt.Errorf("cannot save the claims: %w", err)
	}
	return nil
}

func same(a, b Lease) bool {
	a.Expires, b.Expires = a.Expires.UTC(), b.Expires.UTC()
	return a == b
}
