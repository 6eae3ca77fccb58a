package worktree

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
)

// LetGo finishes a landing that was cut off, and frees the branch.
func (w *Worktree) LetGo(ctx context.Context) error {
	return w.letGoIf(ctx, func() bool { return true })
}

// LetGoAfterKill is LetGo without the run's lock, so that the next run can start meanwhile. If one has, it is left to that.
func (w *Worktree) LetGoAfterKill(ctx context.Context) error {
	// A dying process closes its files one by one, so on a busy machine its lock can outlast the sign of its death.
	for start := time.Now(); w.home.Running() && time.Since(start) < 5*time.Second; {
		time.Sleep(20 * time.Millisecond)
	}
	return w.letGoIf(ctx, func() bool { return !w.home.Running() })
}

func (w *Worktree) letGoIf(ctx context.Context, wanted func() bool) error {
	repo := w.repo(ctx)
	if repo == nil {
		return nil
	}
	turn := flock.New(filepath.Join(repo.GitDir, "flow-let-go"), flock.SetPermissions(0o666))
	defer turn.Close()
	if _, err := turn.TryLockContext(ctx, 10*time.Millisecond); err != nil || !wanted() {
		return err
	}
	if err := w.recoverLanding(ctx); err != nil {
		return err
	}
	head, branch, err := repo.Tip(ctx)
	if err != nil || branch == "HEAD" {
		return err
	}
	return errors.Join(repo.SetRef(ctx, leftRef, head), repo.Detach(ctx, head))
}

func (w *Worktree) recoverLanding(ctx context.Context) error {
	e, _ := w.plan(w.top)
	if e == nil {
		return nil
	}
	var c *checkout.Checkout
	if err := e.View(ctx, func(v *engine.View) (err error) {
		c, err = checkout.Find(ctx, v, e.ForRun(nil), nil)
		return err
	}); err != nil {
		return err
	}
	return c.Recover(ctx)
}
