package dispatch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
)

const (
	// stashLife is how long a stash is expected back. One that is never popped must not cost a commit for each note all week.
	stashLife = time.Hour
	// planCommitPatience is how long the loop waits for the user's git to let it commit the plan's changes.
	planCommitPatience = 2 * time.Second
)

// makeWayForStash commits flow's changes to the plan while a stash holds one of its files, since git refuses to pop
// a stash onto a changed file. A shared run commits them at once anyway, and a run on a branch has files of its own.
func (l *loop) makeWayForStash(ctx context.Context, s *survey) error {
	if l.pool == nil || l.remote != nil || l.worktree != nil || s.broken != nil {
		return nil
	}
	repo := l.checkout.Repo
	if !slices.ContainsFunc(repo.StashedSince(ctx, time.Now().Add(-stashLife)), func(path string) bool {
		file, inside := strings.CutPrefix(path, repo.Prefix)
		return inside && s.plan.File(file) != nil
	}) {
		return nil
	}
	l.changedPlan.Store(true)     // the run may end before its next look
	tip, _ := l.checkout.Tip(ctx) // LandPlan meets the same error
	state := [2]string{s.revision, tip}
	if state == l.madeWayAt {
		return nil
	}
	briefly, cancel := context.WithTimeout(ctx, planCommitPatience)
	defer cancel()
	err := l.checkout.LandPlan(briefly)
	if _, stuck := errors.AsType[checkout.Stuck](err); stuck {
		return err
	} else if err == nil {
		l.madeWayAt = state
	}
	return nil // after any other failure, the next look tries again
}
