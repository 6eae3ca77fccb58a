package dispatch

import (
	"cmp"
	"context"
	"os"

	"github.com/flow/flow/flow/internal/dispatch/worktree"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
)

// resume clears up after a run that was cut off.
func (l *loop) resume(ctx context.Context) error {
	if err := l.checkout.Recover(ctx); err != nil {
		return err
	}
	_ = worktree.Tidy(ctx, l.agent.Home(), l.opts.Branch) // the next run tries again
	if err := l.rescueWork(ctx); err != nil {
		return err
	}
	err := l.agent.ViewRecorded(ctx, func(v *engine.View) error {
		for _, id := range l.finishedElsewhere(v.Plan) {
			l.record(journal.Record{Kind: journal.Finished, Step: id, Text: "before this run began"})
		}
		drafts, _ := v.Drafts() // they are only for telling
		for _, n := range l.notices(v.Plan, drafts) {
			l.told[n.key] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	return l.releaseStrays(ctx)
}

// rescueWork keeps what workers had written when their run was cut off.
func (l *loop) rescueWork(ctx context.Context) error {
	if l.pool == nil {
		return nil
	}
	abandoned := l.pool.Abandoned()
	for id, standing := range l.journal.Steps() {
		if standing.Asked == "" {
			continue
		}
		l.checkout.Repo.ReleaseRef(ctx, l.checkout.Ref(id))
		w := cmp.Or(abandoned[id], l.pool.Old(l.agent.Dir(), id))
		if w == nil || standing.AtWork == "" {
			continue
		}
		snapshot, err := w.Snapshot(ctx, standing.AtWork)
		if err == nil {
			err = l.checkout.Repo.Rescue(ctx, l.checkout.Ref(id), id, standing.AtWork, snapshot.Tree)
		}
		// On a full disk the files stay for the next run. After any other failure the branch still has the round before.
		if err != nil {
			if err := l.stopIfDiskFull(err.Error()); err != nil {
				return err
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, w := range abandoned {
		w.End()
	}
	return cmp.Or(os.RemoveAll(l.bounds.relays), l.pool.RemoveOld(l.agent.Dir()))
}

// finishedElsewhere returns the steps that are done, and that the journal still has under way. If one were
// reopened before the journal hears of that, the work that was approved here would be merged as it is.
func (l *loop) finishedElsewhere(p *plan.Plan) (ids []string) {
	for id, standing := range l.journal.Steps() {
		if step := p.Step(id); standing.Asked != "" && l.running[id] == nil && step != nil && step.Status == plan.MarkedDone && p.Proven(step) && !step.AwaitsTick() {
			ids = append(ids, id)
		}
	}
	return ids
}

// releaseStrays frees the run's claims that no task has: those of a run that was killed, or of a step that was renamed under its task.
func (l *loop) releaseStrays(ctx context.Context) error {
	if l.remote != nil {
		return nil // a push frees them
	}
	var claims engine.Claims
	if err := l.agent.View(ctx, func(v *engine.View) error {
		claims = v.Claims()
		return nil
	}); err != nil {
		return err
	}
	for _, e := range []*engine.Engine{l.agent, l.plain} {
		held, err := claims.Of(e.Actor()).Held()
		for _, id := range held {
			if err == nil && l.running[id] == nil {
				_, err = e.Release(ctx, id)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
