package checkout

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/merge"
)

const (
	// A run waits this long for a git command that it can see, such as a commit whose editor is open, before it pauses the step.
	commandPatience = time.Minute
	// A lock with no command in sight may have been left by a crash.
	lockPatience = 2 * time.Second
)

// A MoveFunc moves the branch, and then writes the prepared draft. inHead has the plan's files that the move changes.
type MoveFunc func(p *engine.Prepared, m git.Move, inHead map[string][]byte) error

// Advance waits until the user's git is idle, and calls prepare, which takes the plan's lock and calls move.
// It never waits under that lock, which the user's pre-commit hook needs. Once the branch has moved, it succeeds or is Stuck.
func (c *Checkout) Advance(ctx context.Context, prepare func(ctx context.Context, move MoveFunc) error) error {
	return c.whenIdle(ctx, func(ctx context.Context, mover *git.Mover) error {
		var moved, failed bool
		err := prepare(ctx, func(p *engine.Prepared, m git.Move, inHead map[string][]byte) (err error) {
			m.Branch, m.Witness = c.Branch, p.Draft
			moved, err = mover.Move(ctx, m, git.Writer{Merge: c.mergeFile, Write: func() error { return p.Write(inHead) }})
			if failed = err != nil; moved {
				c.noteMove(m)
				return nil // or the engine would prepare it again
			}
			return err
		})
		if failed {
			if err := c.recoverWith(ctx, mover); err != nil {
				return Stuck{err}
			}
		}
		return err
	})
}

// whenIdle calls fn, and again for as long as it gives git.ErrLocked and there is hope. fn is not cut off by the end of ctx.
func (c *Checkout) whenIdle(ctx context.Context, fn func(context.Context, *git.Mover) error) error {
	began := time.Now()
	for seen := began; ; time.Sleep(10 * time.Millisecond) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if c.Repo.UserAtWork() {
			seen = time.Now()
		} else if !c.Repo.LockedByOthers() {
			mover, err := c.Repo.Mover(ctx)
			if err != nil {
				return err
			}
			err = fn(context.WithoutCancel(ctx), mover)
			if mover.Close(); !errors.Is(err, git.ErrLocked) {
				return err
			}
		}
		if time.Since(seen) > lockPatience || time.Since(began) > commandPatience {
			return git.ErrLocked
		}
	}
}

func (c *Checkout) mergeFile(path string, base, ours, theirs []byte) ([]byte, bool) {
	result := merge.Branches(strings.TrimPrefix(path, c.Repo.Prefix), base, ours, theirs)
	return result.Data, result.Conflicts == nil
}

// A Stuck error means that a landing is half made, and could be neither finished nor undone. No other may follow.
type Stuck struct{ Err error }

func (s Stuck) Error() string { return s.Err.Error() }

// Unwrap returns the cause.
func (s Stuck) Unwrap() error { return s.Err }

// Recover finishes a landing that was cut off if its commit is on the branch, and otherwise undoes it.
func (c *Checkout) Recover(ctx context.Context) error {
	if c.Repo == nil || !c.Repo.Moving() {
		return nil
	}
	// One that is still under way ends by itself.
	mover, err := c.Repo.Mover(ctx)
	if err != nil {
		return err
	}
	cutOff := c.Repo.Moving()
	if mover.Close(); !cutOff {
		return nil
	}
	err = c.whenIdle(ctx, c.recoverWith)
	if errors.Is(err, git.ErrLocked) {
		return fault.New(fault.NotAllowed, fault.CheckoutBusy, LockedHint, "flow was interrupted while it moved your branch and has to finish that, but %s", err)
	}
	return err
}

func (c *Checkout) recoverWith(ctx context.Context, mover *git.Mover) error {
	return mover.Recover(ctx, git.Recovery{
		Written: func(draft string) (found bool, err error) {
			err = c.engine.View(ctx, func(v *engine.View) (err error) {
				found, _, err = v.FindDraft(draft)
				return err
			})
			return found, err
		},
		Write: func(m git.Move, deltas []git.Delta) error { return c.absorb(ctx, m, deltas) },
	})
}

// absorb merges into the plan's files what the branch has changed in them, and what the move was to write besides.
func (c *Checkout) absorb(ctx context.Context, m git.Move, deltas []git.Delta) error {
	changes, err := c.Changes(ctx, deltas)
	if err == nil && m.Uncommitted != nil {
		err = json.Unmarshal(m.Uncommitted, &changes)
	}
	for err == nil {
		err = c.engine.Absorb(ctx, m.Reason, func(*engine.View) (map[string]*engine.Change, error) { return changes, nil }, func(p *engine.Prepared) error { return p.Write(nil) })
		unfit, conflicts := errors.AsType[*engine.CannotAbsorb](err)
		if !conflicts {
			break
		}
		// The user has written there since. That stays, and git shows it as their change.
		delete(changes, unfit.File)
		err = nil
	}
	return err
}

// Changes reads both sides of changes to the plan's files.
func (c *Checkout) Changes(ctx context.Context, deltas []git.Delta) (map[string]*engine.Change, error) {
	var entries []git.Entry
	for _, d := range deltas {
		entries = append(entries, d.Old.At(d.Path), d.New.At(d.Path))
	}
	contents, err := c.Repo.Contents(ctx, entries...)
	if err != nil {
		return nil, err
	}
	changes := map[string]*engine.Change{}
	for i, d := range deltas {
		changes[strings.TrimPrefix(d.Path, c.Repo.Prefix)] = &engine.Change{Old: contents[2*i], New: contents[2*i+1]}
	}
	return changes, nil
}
