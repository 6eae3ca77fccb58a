package dispatch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/dispatch/share"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
)

// joinTeam makes the run a shared one if the policy says so.
func (l *loop) joinTeam(ctx context.Context, v *engine.View) (err error) {
	if v.Plan.Policy().Remote == "" {
		return nil
	}
	l.remote, err = share.Join(ctx, v, share.Run{Agent: l.agent, Plain: l.plain, Checkout: l.checkout, Recent: l.recent, Record: l.record, MayCreate: l.worktree != nil})
	if err == nil {
		l.syncer = l.remote.NewSyncer(share.Tasks{
			Running:  func() []string { return slices.Collect(maps.Keys(l.running)) },
			HasWork:  func(id string) bool { return l.journal.Step(id).Asked != "" },
			Planning: l.hasPlannersDraft,
		})
	}
	return err
}

func (l *loop) hasPlannersDraft(v *engine.View) bool {
	drafts, _ := v.Drafts() // those that cannot be read stay for a person
	return slices.ContainsFunc(drafts, func(d engine.OpenDraft) bool {
		return d.Authors[0].Name == l.policy.Load().Run.Planner && !d.Invalid && d.Class != plan.ProtectedClass && d.State != engine.DraftRejected &&
			(!l.tried[d.Version] || l.running[draftKey(d.ID)] != nil)
	})
}

// resumable returns the steps that the run holds from before a crash, and can take up again.
func (l *loop) resumable() []string {
	if l.syncer == nil {
		return nil
	}
	return l.syncer.Resumable()
}

// surveyShared is survey, after a sync. While that fails nothing starts, as for a plan that has errors.
func (l *loop) surveyShared(ctx context.Context) (*survey, error) {
	if l.syncer == nil {
		return l.survey(ctx)
	}
	mayPass, trouble := l.syncer.Sync(ctx)
	if _, stuck := errors.AsType[checkout.Stuck](trouble); stuck {
		return nil, trouble
	}
	s, err := l.survey(ctx)
	if err != nil {
		return nil, err
	}
	if trouble != nil {
		s.broken, s.tasks, s.idle, s.settled, s.awaited, s.chores = cmp.Or(s.broken, fault.Wrap(trouble)), nil, "", false, mayPass, nil
		return s, nil
	}
	l.syncer.Offered(func(id string) bool { return slices.ContainsFunc(s.tasks, func(t *task) bool { return t.key == id }) })
	s.awaited = s.awaited || l.remote.Awaits(s.plan, s.states)
	// These are no events, since this run did not do the steps.
	for _, id := range l.finishedElsewhere(s.plan) {
		if err := l.journal.Append(journal.Record{Kind: journal.Finished, Step: id, Time: time.Now().UTC(), Text: "by a commit that was pulled"}); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// pullFirst pulls what was pushed up to the moment when the task's claim was won.
func (t *task) pullFirst(ctx context.Context) error {
	if t.remote == nil {
		return nil
	}
	if err := t.remote.Pull(ctx); err != nil {
		return t.pauseForRemote(err)
	}
	return t.engine.View(ctx, func(v *engine.View) error {
		_, err := v.Unchanged(t.job)
		return err
	})
}

// pauseForRemote has a step tried again after trouble that the next sync meets too. Nothing starts until that has passed.
func (r *run) pauseForRemote(err error) error {
	switch code := fault.CodeOf(err); {
	case r.remote == nil:
	case code == fault.RemoteRefused:
		r.stop(err) // every other step would be paid for, and end the same way
	case code == fault.RemoteUnreachable, code == fault.Unpushed, code == fault.CannotPull:
		return checkout.Retry(err)
	}
	return err
}
