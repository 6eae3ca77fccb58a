// Package remote keeps the claims on a plan's steps as refs on a git remote, so that clones share them.
//
// A lease is a commit with no parent and no files, at refs/flow/claims/PLAN/STEP. It is taken, renewed,
// taken over and released by a push that names the commit it expects there, so of two clones that try,
// the remote lets one through. No clock has a part in that: clocks only say when it is fair to try.
//
// A clone keeps what it last saw in a file, which can be read without the network or a lock.
package remote

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/flow/flow/flow/internal/git"
)

// A Lease is a claim as the remote has it. Every release of flow must be able to read these fields.
type Lease struct {
	Step   string `json:"step"`
	Holder string `json:"holder"`
	Host   string `json:"host"`
	// Entry is set once the step is finished: the entry that says so. The lease binds only plans that lack it.
	Entry string `json:"entry,omitempty"`
	// Written is by the holder's clock, and the lease lasts Seconds from then.
	Written time.Time `json:"written"`
	Seconds float64   `json:"seconds"`
}

// A Remote is one plan's place on a git remote.
type Remote struct {
	// Name is as `git remote` lists it.
	Name string

	repo *git.Repo
	refs string // ends in "/"
	path string
	now  func() time.Time
	// patience bounds an exchange that carries only leases. transfer bounds one that carries a branch, which
	// may be large and may run the user's hooks, and so the wait for a turn too.
	patience, transfer time.Duration
}

// Open returns the place of the plan at the repository's prefix. It reads nothing.
func Open(repo *git.Repo, name string) *Remote {
	return &Remote{
		Name: name, repo: repo, now: time.Now, patience: time.Minute, transfer: 15 * time.Minute,
		refs: "refs/flow/claims/" + key(repo.Prefix) + "/",
		path: filepath.Join(repo.CommonDir, "flow", "remote-"+key(name+"\x00"+repo.Prefix)+".json"),
	}
}

// Within returns the same place, for a caller that gives no exchange longer than this.
func (r *Remote) Within(limit time.Duration) *Remote {
	hurried := *r
	hurried.patience, hurried.transfer = limit, limit
	return &hurried
}

// key makes any name a part of a ref that is legal, short, and distinct on a disk that ignores case.
func key(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:8])
}

// A Session is a turn at the remote. Its view is kept up to date by each of its calls.
type Session struct {
	*View
	remote *Remote
	ctx    context.Context
	// known is set once the remote is known to be one of the repository's.
	known bool
	// tree is the empty tree, once it is stored.
	tree string
}

// Visit runs fn while no other process of this clone talks to the remote about this plan.
func (r *Remote) Visit(ctx context.Context, fn func(*Session) error) error {
	if err := os.MkdirAll(filepath.Dir(r.path), 0o777); err != nil {
		return fmt.Errorf("cannot make the folder for claims: %w", err)
	}
	lock := flock.New(r.path+".lock", flock.SetPermissions(0o666))
	turn, cancel := context.WithTimeout(ctx, r.transfer)
	defer cancel()
	if _, err := lock.TryLockContext(turn, 5*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", r.path, err)
	}
	defer lock.Close()
	return fn(&Session{View: r.Seen(), remote: r, ctx: ctx})
}

// An Error is an exchange that failed: the remote was not reached, or it refused.
type Error struct {
	Remote string
	// Refused is set when the remote answers, and a push to it fails all the same.
	Refused bool
	Words   string
}

func (e *Error) Error() string {
	if e.Refused {
		return fmt.Sprintf("cannot push to the git remote %s: %s", e.Remote, e.Words)
	}
	return fmt.Sprintf("cannot reach the git remote %s: %s", e.Remote, e.Words)
}
