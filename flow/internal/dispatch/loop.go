package dispatch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/flow/flow/flow/internal/descent"
	"github.com/flow/flow/flow/internal/dispatch/share"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
)

const (
	// A run looks at the plan whenever a task ends, and between that at pauses which grow from the first to the second.
	shortestPause, longestPause = 100 * time.Millisecond, 2 * time.Second
	// pausePerLook lengthens the pause for a large plan or a busy machine, so that looking takes little of the time.
	pausePerLook = 20
	// mostStarts keeps a worker that rewrites its own step each time from going on for ever.
	mostStarts = 25
	// mostRepeats is how often the user's commits bring on another last verify, so that a run beside someone who keeps committing ends.
	mostRepeats = 2
)

// A loop is the state that only the run's main goroutine touches.
type loop struct {
	*run
	recent *git.Recent
	lock   *flock.Flock
	// lostLock is set once another run has the lock, and with it the workspaces.
	lostLock bool
	// hasRequirements is set when the run ends, if the goal has any.
	hasRequirements bool
	// syncer is nil unless runs in several clones share the plan.
	syncer *share.Syncer

	running map[string]*task
	ended   chan *task
	// setAside says why a step is not finished. starts and reopened count how often that has happened to it.
	setAside         map[string]setAside
	starts, reopened map[string]int
	// tried are the versions of drafts that the run has acted on, and told what a person has been notified of.
	tried, told map[string]bool
	// calm is when the checkout was last seen with no git command of the user's under way.
	calm time.Time
	// madeWayAt is the revision and commit at which the run last made way for a stash.
	madeWayAt [2]string
	// roleNames are as the roles were last told.
	roleNames []string
	// chosen are the steps that the run is for, and scope is those with all that they need. Both are nil in a run for the whole plan.
	chosen []string
	scope  map[string]bool
	// verified is the plan that last passed every check, until more work is done. waited is set if the run has waited since.
	verified *plan.Plan
	waited   bool
	// verifiedAt is the commit of that verify, and repeats counts those that were made only for a newer one.
	verifiedAt string
	repeats    int

	// finishedSteps counts the steps that the run has finished, and judgedAt says when it last had each requirement judged.
	finishedSteps int
	judgedAt      map[string]moment
	// compared says whether the code differs between two commits, and fates what became of the planner's closed drafts.
	compared map[[2]string]bool
	fates    map[string]engine.DraftFate
}

func newLoop(e *engine.Engine, opts WorkOptions) *loop {
	opts.Jobs = max(opts.Jobs, 1)
	recent := &git.Recent{}
	r := &run{opts: opts}
	r.plain = e.ForRun(recent).Launching(r.as(descent.Caller{Name: engine.RunName}))
	r.agent = r.plain.As(engine.Actor{Name: engine.RunName, Agent: true})
	r.policy.Store(&plan.Policy{})
	return &loop{run: r, recent: recent, running: map[string]*task{}, ended: make(chan *task), setAside: map[string]setAside{},
		starts: map[string]int{}, reopened: map[string]int{}, tried: map[string]bool{}, told: map[string]bool{},
		judgedAt: map[string]moment{}, compared: map[[2]string]bool{}, fates: map[string]engine.DraftFate{}}
}

// dispatch hands out tasks until the plan is finished, or nothing more can be done.
func (l *loop) dispatch(ctx context.Context) error {
	began, waitedFor := time.Now(), ""
	_, lasted := l.journal.Run()
	for pause := shortestPause; ; pause = min(pause*5/4, longestPause) {
		if err := l.keepLock(ctx); err != nil {
			return err
		}
		// A worker that is killed while it writes the plan leaves flow's lock on the index.
		if err := l.checkout.Recover(ctx); err != nil {
			return err
		}
		s, err := l.surveyShared(ctx)
		if err != nil {
			return err
		}
		if l.mayBeHalfChanged(s) {
			time.Sleep(20 * time.Millisecond)
			continue
		}
		if err := l.noteBranch(); err != nil {
			return err
		}
		if err := l.makeWayForStash(ctx, s); err != nil {
			return err
		}
		l.noteOutsideCommits(ctx)
		for t, why := range s.outdated {
			t.cancel(why)
		}
		notified := l.notifyNew(s.notices)
		if s.chores != nil {
			if err := s.chores[0](ctx); err != nil {
				return err
			}
			continue
		}
		if l.askedToStop() {
			if s.tasks = nil; len(l.running) == 0 {
				return stoppedError()
			}
		} else if len(l.running)+len(s.tasks) == 0 {
			if over, again, err := l.whenIdle(ctx, s); over || err != nil {
				return err
			} else if again {
				continue
			}
		}
		if err := l.runBudget(lasted + time.Since(began)); err != nil {
			return err
		}
		for _, t := range s.tasks {
			l.start(ctx, t)
		}
		switch {
		case len(l.running) > 0:
			waitedFor = ""
		case len(s.tasks) > 0:
			continue // someone else claimed them first
		case (!l.opts.Wait || l.gaveUp(s)) && !s.awaited:
			return l.stuck(s)
		default:
			l.waited = true
			if why := l.stuck(s).Error(); why != waitedFor {
				l.record(journal.Record{Kind: journal.Waiting, Text: why})
				if waitedFor = why; !notified && s.idle != "wait" && s.broken == nil {
					l.notify("needs-you", why)
				}
			}
		}
		select {
		case t := <-l.ended:
			if l.collect(t); !t.finished {
				_ = l.releaseStrays(ctx) // else the leases run out
			}
			pause = shortestPause
		case <-time.After(min(max(pause, pausePerLook*s.took), longestPause)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// whenIdle is for a run with nothing under way and nothing to start. Once no step is left, it verifies the plan,
// and then gives the survey the judge's last turn to start. again asks for a new survey.
func (l *loop) whenIdle(ctx context.Context, s *survey) (over, again bool, err error) {
	switch {
	case l.scope != nil || l.opts.OnlyPlan:
		return l.hasDoneItsPart(s), false, nil
	case !s.settled:
	case l.verified == nil || !sameDemands(l.verified, s.plan) || l.waited && (s.goalMet() || s.lastJudging != nil):
		changed, err := l.verifyAll(ctx, s)
		if l.verified, l.waited = nil, false; !changed {
			l.verified = s.plan
		}
		return false, true, err
	case s.lastJudging != nil:
		s.tasks = append(s.tasks, s.lastJudging)
	case s.goalMet() && l.repeats < mostRepeats && l.committedSinceVerify(ctx, s.plan):
		l.verified, l.repeats = nil, l.repeats+1
		return false, true, nil
	default:
		return s.goalMet(), false, nil
	}
	return false, false, nil
}

// mayBeHalfChanged reports whether a survey would stop a task or end the run while the user's git is at work.
// A rebase or a stash shows old versions of the plan on its way, so the run gives it a moment and looks again.
func (l *loop) mayBeHalfChanged(s *survey) bool {
	const patience = 3 * time.Second
	decisive := len(s.outdated) > 0 || len(l.running)+len(s.tasks) == 0
	if l.pool == nil || !decisive || !s.busy && !l.checkout.Repo.UserAtWork() || l.calm.IsZero() {
		l.calm = time.Now()
		return false
	}
	return time.Since(l.calm) < patience
}

// noteBranch is called before any role starts, and writes only when the roles have changed.
func (l *loop) noteBranch() error {
	names := []string{}
	for _, role := range l.policy.Load().Roles {
		names = append(names, role.Name)
	}
	if l.pool == nil || l.roleNames != nil && slices.Equal(names, l.roleNames) {
		return nil
	}
	l.roleNames = names
	return l.agent.NoteBranch(l.checkout.Branch, names)
}

// start claims a task's step and sets it going, unless someone else has just claimed it.
func (l *loop) start(ctx context.Context, t *task) {
	if t.job == nil {
		l.tried[t.version] = true
	} else {
		if l.starts[t.key]++; l.starts[t.key] > mostStarts {
			l.setAside[t.key] = setAside{fault.New(fault.NotAllowed, fault.NeedsPerson, "something keeps changing the step; `{flow log}` shows who", "%s was started %d times, and stopped each time", t.key, mostStarts), t.job}
			return
		}
		if _, err := t.engine.Claim(ctx, t.key); planMovedOn(err) {
			return
		} else if err != nil {
			l.setAside[t.key] = setAside{l.pauseForRemote(err), t.job}
			return
		}
	}
	ctx, t.cancel = context.WithCancelCause(ctx)
	l.running[t.key] = t
	leave := l.tasks.join()
	go func() {
		t.err = t.do(ctx)
		leave()
		t.cancel(nil)
		l.ended <- t
	}()
}

func (l *loop) collect(t *task) {
	delete(l.running, t.key)
	delete(l.setAside, t.key)
	for _, id := range t.gotVerdicts {
		l.judgedAt[id] = t.moment
	}
	switch {
	case t.finished:
		l.finishedSteps, l.verified = l.finishedSteps+1, nil
		delete(l.starts, t.key)
	case t.err != nil:
		l.setAside[t.key] = setAside{t.err, t.job}
	case t.pending != nil:
		l.setAside[t.key] = setAside{t.pending, t.job}
	case t.failure != nil:
		l.setAside[t.key] = setAside{err: t.failure}
	}
}

// planMovedOn reports whether an error only means that the plan moved on, so that a fresh look decides what is next.
func planMovedOn(err error) bool {
	switch fault.CodeOf(err) {
	case fault.Stale, fault.Claimed, fault.NotReady, fault.AlreadyDone, fault.NoStep:
		return true
	}
	return errors.Is(err, git.ErrAdded)
}
