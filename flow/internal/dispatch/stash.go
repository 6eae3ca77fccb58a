package dispatch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
)

// stashLife is how long a stash is expected back. One that is never popped must not cost a commit for each note all week.
const stashLife = time.Hour

// stashNeedsWay reports whether a recent stash holds a file of the plan, and it is for this run to make way.
// A shared run commits its changes at once anyway, and a run on a branch has files of its own.
func (l *loop) stashNeedsWay(ctx context.Context, s *survey) bool {
	if l.pool == nil || l.remote != nil || l.worktree != nil || s.broken != nil {
		return false
	}
	repo := l.checkout.Repo
	return slices.ContainsFunc(repo.StashedSince(ctx, time.Now().Add(-stashLife)), func(path string) bool {
		file, inside := strings.CutPrefix(path, repo.Prefix)
		return inside && s.plan.File(file) != nil
	})
}

// makeWayForStash commits flow's changes to the plan, since git refuses to pop a stash onto a changed file.
func (l *loop) makeWayForStash(ctx context.Context, s *survey) error {
	if !l.stashNeedsWay(ctx, s) {
		return nil
	}
	l.changedPlan.Store(true)     // the run may end before its next look
	tip, _ := l.checkout.Tip(ctx) // commitPlan meets the same error
	state := [2]string{s.revision, tip}
	if state == l.madeWayAt {
		return nil
	}
	err := l.commitPlan(ctx)
	if _, stuck := errors.AsType[checkout.Stuck](err); stuck {
		return err
	} else if err == nil {
		l.madeWayAt = state
	}
	return nil // after any other failure, the next look tries again
}
