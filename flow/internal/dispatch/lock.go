package dispatch

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
)

// takeLock allows one run at a time in a checkout. The system frees the lock when the process dies.
func takeLock(ctx context.Context, e *engine.Engine) (*flock.Flock, error) {
	err := e.MakeRunFolder()
	if err != nil {
		return nil, err
	}
	lock := flock.New(e.RunPath("lock"), flock.SetPermissions(0o666))
	// A report holds it for a moment, to see whether a run does.
	patience, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if _, err = lock.TryLockContext(patience, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.New(fault.Conflict, fault.Running, "`{flow report}` shows what it is doing; for more steps at once, stop it and give {--jobs}", "another `{flow run}` is at work on this plan")
	} else if err == nil {
		_ = os.Remove(e.RunPath(stopFile)) // it was for an earlier run
	}
	return lock, err
}

// keepLock puts the lock and the journal back if .flow was deleted under the run, as `git clean -fdx` does.
func (l *loop) keepLock(ctx context.Context) error {
	held, _ := l.lock.Stat()
	if named, err := os.Stat(l.lock.Path()); err == nil && os.SameFile(held, named) {
		return nil
	}
	lock, err := takeLock(ctx, l.agent)
	if err != nil {
		if fault.CodeOf(err) == fault.Running {
			l.lostLock = true
		}
		return err
	}
	_ = l.lock.Close()
	l.lock = lock
	return l.journal.Rewrite()
}
