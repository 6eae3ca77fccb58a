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
)

// A loop is the state that only the run's main goroutine touches.
type loop struct {
	*run
	recent *git.Recent
	lock   *flock.Flock
	// lostLock is set once another run has the lock, and with it the workspaces.
	lostLock bool
	// syncer is nil unless runs in several clones share the plan.
	syncer *share.Syncer

	running map[string]*task
	ended   chan *task
	// setAside says why a step is not finished. starts and reopened count how often that has happened to it.
	setAside         map[string]setAside
	starts, reopened map[string]int
	// tried are the versions of drafts that the run has acted on, and told what a person has been notified of.
	tried, told map[string]bool
	// settled is when the checkout was last seen with no git command of the user's under way.
	settled time.Time
	// roleNames are as the roles were last told.
	roleNames []string
}

func newLoop(e *engine.Engine, opts WorkOptions) *loop {
	opts.Jobs = max(opts.Jobs, 1)
	recent := &git.Recent{}
	r := &run{opts: opts}
	r.plain = e.ForRun(recent).Launching(r.as(descent.Caller{Name: engine.RunName}))
	r.agent = r.plain.As(engine.Actor{Name: engine.RunName, Agent: true})
	r.policy.Store(&plan.Policy{})
	return &loop{run: r, recent: recent, running: map[string]*task{}, ended: make(chan *task), setAside: map[string]setAside{},
		starts: map[string]int{}, reopened: map[string]int{}, tried: map[string]bool{}, told: map[string]bool{}}
}

// dispatch hands out tasks until the plan is finished, or nothing more can be done.
func (l *loop) dispatch(ctx context.Context) error {
	began, waitedFor := time.Now(), ""
	_, lasted := l.journal.Run()
	var verified *plan.Plan // passed every check, with a requirement unmet
	for pause := shortestPause; ; pause = min(pause*5/4, longestPause) {
		if err := l.keepLock(ctx); err != nil {
			return err
		}
		// A worker that is killed while it writes the plan leaves flow's lock on the index.
		if err := l.checkout.Recover(ctx); err != nil {
			return err
		}
		v, err := l.surveyShared(ctx)
		if err != nil {
			return err
		}
		if l.mayBeHalfChanged(v) {
			time.Sleep(20 * time.Millisecond)
			continue
		}
		if err := l.noteBranch(); err != nil {
			return err
		}
		l.noteOutsideCommits(ctx)
		for t, why := range v.outdated {
			t.cancel(why)
		}
		called := l.call(v.calls)
		if len(l.running)+len(v.tasks) == 0 && v.settled && (len(v.unmet) == 0 || verified == nil || !sameDemands(verified, v.plan)) {
			again, err := l.verifyAll(ctx, v)
			if err != nil || !again && len(v.unmet) == 0 {
				return err
			} else if !again {
				verified = v.plan
			}
			continue
		}
		if err := l.runBudget(lasted + time.Since(began)); err != nil {
			return err
		}
		for _, t := range v.tasks {
			l.start(ctx, t)
		}
		switch {
		case len(l.running) > 0:
			waitedFor = ""
		case len(v.tasks) > 0:
			continue // someone else claimed them first
		case (!l.opts.Wait || l.gaveUp(v)) && !v.awaited:
			return l.stuck(v)
		default:
			if why := l.stuck(v).Error(); why != waitedFor {
				l.record(journal.Record{Kind: "waiting", Text: why})
				if waitedFor = why; !called && v.idle != "wait" && v.broken == nil {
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
		case <-time.After(min(max(pause, pausePerLook*v.took), longestPause)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// mayBeHalfChanged reports whether a survey would stop a task or end the run while the user's git is at work.
// A rebase or a stash shows old versions of the plan on its way, so the run gives it a moment and looks again.
func (l *loop) mayBeHalfChanged(s *survey) bool {
	const patience = 3 * time.Second
	decisive := len(s.outdated) > 0 || len(l.running)+len(s.tasks) == 0
	if l.pool == nil || !decisive || !s.busy && !l.checkout.Repo.UserAtWork() || l.settled.IsZero() {
		l.settled = time.Now()
		return false
	}
	return time.Since(l.settled) < patience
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
			l.setAside[t.key] = setAside{fault.New(fault.NotAllowed, fault.NeedsPerson, "`{flow log}` shows who keeps changing it", "%s was started %d times, and stopped each time", t.key, mostStarts), t.job}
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
	switch {
	case t.finished:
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
