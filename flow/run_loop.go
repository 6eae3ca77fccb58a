package flow

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
)

const (
	// A run looks at the plan whenever a task ends, and between that at pauses which grow from the first to the second.
	shortestPause, longestPause = 100 * time.Millisecond, 2 * time.Second
	// mostStarts keeps a worker that rewrites its own step each time from going on for ever.
	mostStarts = 25
)

// loop hands out tasks until the plan is finished, or nothing more can be done.
func (d *dispatcher) loop(ctx context.Context) error {
	began, waitedFor := time.Now(), ""
	_, lasted := d.journal.Run()
	for pause := shortestPause; ; pause = min(pause*5/4, longestPause) {
		if err := d.keepLock(ctx); err != nil {
			return err
		}
		v, err := d.surveyShared(ctx)
		if err != nil {
			return err
		}
		for t, why := range v.overtaken {
			t.cancel(why)
		}
		called := d.call(v.calls)
		if len(d.running)+len(v.tasks) == 0 && v.idle == "finished" {
			if again, err := d.conclude(ctx, v); !again {
				return err
			}
			continue
		}
		if err := d.runBudget(lasted + time.Since(began)); err != nil {
			return err
		}
		for _, t := range v.tasks {
			d.start(ctx, t)
		}
		switch {
		case len(d.running) > 0:
			waitedFor = ""
		case len(v.tasks) > 0:
			continue // someone else claimed them first
		case (!d.opts.Wait || d.gaveUp(v)) && !v.awaited:
			return d.stuck(v)
		default:
			if why := d.stuck(v).Error(); why != waitedFor {
				d.record(journal.Record{Kind: "waiting", Text: why})
				if waitedFor = why; !called && v.idle != "wait" && v.broken == nil {
					d.notify("needs-you", why)
				}
			}
		}
		select {
		case t := <-d.ended:
			if d.collect(t); !t.finished {
				_ = d.releaseStrays(ctx) // else the leases run out
			}
			pause = shortestPause
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// start claims a task's step and sets it going, unless someone else has just claimed it.
func (d *dispatcher) start(ctx context.Context, t *task) {
	if t.job == nil {
		d.tried[t.trial] = true
	} else {
		if d.starts[t.key]++; d.starts[t.key] > mostStarts {
			d.aside[t.key] = aside{refuse(NotAllowed, "needs-person", "`flow log` shows who keeps changing it", "%s was started %d times, and stopped each time", t.key, mostStarts), t.job}
			return
		}
		if _, err := t.engine.Claim(ctx, t.key); isOvertaken(err) {
			return
		} else if err != nil {
			d.aside[t.key] = aside{d.share.hold(err), t.job}
			return
		}
	}
	ctx, t.cancel = context.WithCancelCause(ctx)
	d.running[t.key] = t
	go func() {
		t.err = t.run(ctx)
		t.cancel(nil)
		d.ended <- t
	}()
}

func (d *dispatcher) collect(t *task) {
	delete(d.running, t.key)
	delete(d.aside, t.key)
	switch {
	case t.finished:
		delete(d.starts, t.key)
	case t.err != nil:
		d.aside[t.key] = aside{t.err, t.job}
	case t.pending != nil:
		d.aside[t.key] = aside{t.pending, t.job}
	case t.failure != nil:
		d.aside[t.key] = aside{err: t.failure}
	}
}

// isOvertaken reports whether an error only means that the plan moved on, so that a fresh look decides what is next.
func isOvertaken(err error) bool {
	switch codeOf(err) {
	case "stale", "claimed", "not-ready", "already-done", "no-step":
		return true
	}
	return errors.Is(err, git.ErrAdded)
}

// conclude runs every check again. again is set if that reopened a step, or the plan has changed meanwhile.
func (d *dispatcher) conclude(ctx context.Context, v *survey) (again bool, err error) {
	d.record(journal.Record{Kind: "verifying"})
	var excused []string
	verified, failure := v.engine.verify(ctx, VerifyOptions{Update: true}, func(j *job) bool {
		if d.passesAtTip(ctx, j) {
			excused = append(excused, j.step.ID)
			return true
		}
		return false
	})
	if verified == nil {
		return false, failure
	}
	for _, step := range verified.Steps {
		if step.Update == "reopened" {
			again = true
			if err := d.regressed(ctx, v, verified, step.ID); err != nil {
				return false, err
			}
		}
	}
	switch {
	case again:
		return true, nil
	case excused != nil:
		return false, refuse(Invalid, "check-failed", "look at your uncommitted changes, and at what run.setup does; the output is in "+verified.Log,
			"the checks of %s fail in this checkout, and pass on a clean copy of its last commit", listOf(excused))
	case codeOf(failure) == "check-failed":
		return false, refuse(Invalid, "check-failed", "mend that, or add a step that does; the output is in "+verified.Log, "every step is settled, but %s", failure)
	case failure != nil && !verified.OK:
		return false, failure
	}
	after, err := d.survey(ctx)
	return err == nil && (after.idle != "finished" || failure == nil && !sameDemands(v.plan, after.plan)), err
}

// sameDemands reports whether a verify of one plan holds for another. A new note is no reason to repeat it: a check may write one each time.
func sameDemands(a, b *plan.Plan) bool {
	return digestChecks(a.Items(plan.StandardsFile)) == digestChecks(b.Items(plan.StandardsFile)) &&
		slices.EqualFunc(a.Steps, b.Steps, func(x, y *plan.Step) bool {
			return a.Asked(x) == b.Asked(y) && x.Status == y.Status && bytes.Equal(x.Output, y.Output)
		})
}

// regressed tells the next worker on a step why it was reopened. Steps that keep breaking each other go to a person.
func (d *dispatcher) regressed(ctx context.Context, v *survey, verified *Verification, id string) error {
	var failed CheckResult
	for _, r := range verified.Checks {
		if r.Of == id && !r.OK {
			failed = r
		}
	}
	d.record(journal.Record{Kind: journal.Reopened, Step: id, Text: "it was finished, and now " + failed.failure(), Detail: failed.Tail, Log: verified.Log})
	d.aside[id] = aside{err: refuse(Invalid, "check-failed", "mend the work, and run `flow done "+id+"`", "%s was reopened: %s", id, failed.failure())}
	if d.reopened[id]++; d.reopened[id] < max(d.rounds(), 2) {
		return nil
	}
	delete(d.reopened, id)
	return d.block(ctx, v.engine, id, fmt.Sprintf("%s keeps breaking after it is finished: %s. Does it contradict another step?", id, failed.failure()))
}

// passesAtTip reports whether a worker's step fails only because of what is, or is not, in the user's checkout.
func (d *dispatcher) passesAtTip(ctx context.Context, j *job) bool {
	if d.site.repo == nil || wayOf(j.step) != byWorker || len(d.policy.Load().Roles) == 0 {
		return false
	}
	tip, _, err := d.site.repo.Tip(ctx)
	if err != nil {
		return false
	}
	bench, err := d.site.mergeBench(ctx, tip)
	if err != nil || bench.reset(ctx, tip) != nil {
		return false
	}
	if failed, err := d.setUp(ctx, bench, ""); failed != nil || err != nil {
		return false
	}
	results, _, err := d.checker(bench, io.Discard).step(ctx, j)
	return err == nil && firstFailure(results) == nil
}
