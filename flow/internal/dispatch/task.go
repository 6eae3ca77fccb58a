package dispatch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/dispatch/replan"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/internal/workspace"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// A task is one step under way, the review of one draft, or a turn of the planner or the judge.
type task struct {
	*run
	// key is the step's id, or else from draftKey, or plannerKey or judgeKey.
	key    string
	engine *engine.Engine
	claims engine.Claims
	cancel context.CancelCauseFunc

	job    *checks.Job // nil unless it is a step's
	method method
	roles  roles
	// began is when the task did, and alone reports whether it has been the only one since.
	began time.Time
	alone func() bool
	// busyBefore is the run's busyLooks when the worker last started.
	busyBefore int64
	slot       workspace.Slot
	// work is what is on the step's branch.
	work git.Work
	// base is the commit that the worker has started from, and checked the work that has passed in this task, with its log.
	base, checked, checkLog string
	// checkOutput is what the last checks printed.
	checkOutput string
	// merged is the work as it was last merged with the user's branch.
	merged    string
	formerIDs []string

	draft, version string
	approved       bool
	// authors are those of the draft.
	authors []string

	// due is what the planner is started for.
	due []replan.Decision
	// judged are the requirements that the judge is started for at that moment, and gotVerdicts those that it has answered.
	judged, gotVerdicts []string
	moment              moment
	// turnTally is what their turn has spent.
	turnTally *journal.Tally
	// turnsBefore is how many entries of such turns the plan had when this one was found due.
	turnsBefore int

	// err is why the step is set aside, and failure why its command blocked it.
	err, failure error
	// pending keeps a step whose finish is in review from being done again if that is rejected.
	pending  error
	finished bool
}

// A question ends a task by blocking its step until a person answers.
type question string

func (q question) Error() string { return string(q) }

func (t *task) do(ctx context.Context) error {
	switch {
	case t.key == plannerKey:
		t.takeTurn(ctx, t.plan)
	case t.key == judgeKey:
		t.takeTurn(ctx, t.judge)
	case t.job == nil:
		t.reviewOrCommit(ctx)
	default:
		return t.doStep(ctx)
	}
	return nil
}

func (t *task) doStep(ctx context.Context) (err error) {
	t.began, t.alone = time.Now(), t.tasks.watch()
	if t.pool != nil {
		var free func()
		t.slot, free = t.pool.Take()
		defer free()
	}
	stop := t.claims.Keep(ctx)
	if err = t.pullFirst(ctx); err == nil && t.method == byWorker {
		err = t.implement(ctx)
	} else if err == nil {
		err = t.perform(ctx)
	}
	stop()
	if code := fault.CodeOf(err); code == fault.IOFailed || code == fault.CheckFailed {
		err = cmp.Or(t.stopIfDiskFull(err.Error()), err)
	}
	stopped := context.Cause(ctx)
	ctx = context.WithoutCancel(ctx)
	defer t.release(ctx)
	q, asks := errors.AsType[question](err)
	switch {
	case err == nil:
		return nil
	case asks:
		return t.block(ctx, t.engine, t.key, string(q))
	case errors.Is(stopped, context.Canceled):
		t.report(journal.Record{Kind: journal.Stopped})
		return nil
	case stopped != nil || planMovedOn(err):
		t.report(journal.Record{Kind: journal.Stopped, Text: cmp.Or(stopped, err).Error()})
		return nil
	}
	t.report(journal.Record{Kind: journal.Stopped, Text: err.Error()})
	if !isPause(err) && fault.CodeOf(err) == fault.IOFailed {
		failure := fault.As(err)
		return fault.Reword(failure, "fix that, and `{flow run}` carries on with the work so far", "%s was stopped: %s", t.key, failure.Wording.Message)
	}
	return err
}

func isPause(err error) bool {
	_, is := errors.AsType[checkout.Pause](err)
	return is
}

// report records something about the task's step.
func (t *task) report(r journal.Record) {
	r.Step = t.key
	if t.method == byWorker && r.Round == 0 {
		r.Round = t.progress().Rounds + 1
	}
	t.record(r)
}

func (t *task) progress() journal.Standing { return t.journal.Step(t.key) }

// release frees the step, unless finishing it has done so, or a push will. If this fails, the lease runs out.
func (t *task) release(ctx context.Context) {
	if held, _ := t.claims.Held(); slices.Contains(held, t.key) && t.remote == nil {
		_, _ = t.engine.Release(ctx, t.key)
	}
}

// currentPlan returns the plan as it is now.
func (t *task) currentPlan(ctx context.Context) (p *plan.Plan, err error) {
	err = t.engine.View(ctx, func(v *engine.View) error {
		p = v.Plan
		return nil
	})
	return p, err
}

// current returns the step, if it is still to be done as the task took it on.
func (t *task) current(v *engine.View) (*plan.Step, error) {
	return t.currentIn(v, v.Plan.States(plan.Given{}))
}

func (t *task) currentIn(v *engine.View, states *plan.States) (*plan.Step, error) {
	step, _ := v.Unchanged(t.job)
	switch {
	case step == nil:
		return nil, fault.New(fault.Conflict, fault.Stale, "", "the step, or a rule for it, was edited")
	case !states.Of(step).Offered():
		return nil, fault.New(fault.NotAllowed, fault.NotReady, "", "%s", states.Reason(step))
	case t.method == byWorker && (!bytes.Equal(checks.InputsOf(v.Plan, states, step), t.job.Inputs) || fmt.Sprint(step.Each) != fmt.Sprint(t.job.Step.Each)):
		return nil, fault.New(fault.Conflict, fault.Stale, "", "its inputs have changed")
	}
	return step, nil
}

// assignmentDigest digests what a worker is given. Work that was done for anything else is not complete.
func assignmentDigest(j *checks.Job) string {
	return j.Asked + "-" + words.ShortSum(j.ReviewTerms+string(j.Inputs)+string(checks.ToJSON(j.Elements)))
}

// perform finishes a step that needs no worker, as `flow done` does. Its command runs in the user's checkout, and its checks in a copy of that.
func (t *task) perform(ctx context.Context) error {
	t.checkout.Files.RLock()
	defer t.checkout.Files.RUnlock()
	if err := t.setUpWorktree(ctx); err != nil {
		return err
	}
	if t.job.Step.Checked() {
		t.report(journal.Record{Kind: journal.Running, Text: t.job.Step.Run})
	}
	within, cancel := t.withinStepTime(ctx)
	defer cancel()
	began := time.Now()
	attempt, err := t.checkingInCopy(t.engine).Done(within, t.key, engine.DoneOptions{Output: t.job.Output})
	t.spend(t.key, "", journal.Tally{Seconds: time.Since(began).Seconds()})
	switch {
	case attempt != nil && attempt.Draft != nil && !planMovedOn(err) && attempt.State != engine.DraftInvalid:
		t.reportFinish(&engine.Finished{Draft: attempt.ID, Pending: attempt.State != engine.DraftCommitted, Ending: err}, attempt.Log)
		return nil
	case within.Err() != nil:
		return context.Cause(within)
	case fault.CodeOf(err) == fault.CheckFailed && attempt != nil:
		failure := checks.Describe(checks.FirstFailure(attempt.Checks))
		// While the run waits, an answer is the way to have it tried again.
		if t.opts.Wait {
			return question("Not finished: " + failure + ". The output is in " + attempt.Log + ". Answer once that is fixed.")
		}
		return fault.New(fault.Invalid, fault.CheckFailed, phrase.Of("fix that, and `{flow run}` tries it again; the output is in %s", attempt.Log), "%s", failure)
	}
	return err
}

// reportFinish tells what came of the draft that ends a step.
func (t *task) reportFinish(f *engine.Finished, log string) {
	switch ending := f.Ending; {
	case f.Pending:
		t.report(journal.Record{Kind: journal.Stopped, Text: "its finish waits for review as draft " + f.Draft})
		t.pending = checkout.Until(fault.New(fault.NotAllowed, fault.NeedsPerson, phrase.Of("see it with `{flow review %s}`; then approve it, or discard it to have the step done again", f.Draft),
			"the finish of %s, draft %s, is not approved", t.key, f.Draft), func(ctx context.Context) bool { return t.isClosed(ctx, f.Draft) })
	case fault.CodeOf(ending) == fault.NeedsPerson:
		t.report(journal.Record{Kind: journal.Blocked, Text: strings.TrimPrefix(ending.Error(), t.key+" waits: ") + t.whereToAnswer()})
	case ending != nil:
		t.report(journal.Record{Kind: journal.Blocked, Text: ending.Error(), Log: log})
		if fault.CodeOf(ending) == fault.CheckFailed {
			t.failure = fault.New(fault.Invalid, fault.CheckFailed, phrase.Of("fix the cause, then run `{flow set %s status=todo}`; the output is in %s", t.key, log), "%s", ending)
		}
	default:
		t.finished = true
		t.report(journal.Record{Kind: journal.Finished})
	}
}

// isClosed reports whether a draft was committed or discarded.
func (t *task) isClosed(ctx context.Context, id string) (closed bool) {
	_ = t.engine.View(ctx, func(v *engine.View) error {
		found, committed, err := v.FindDraft(id)
		closed = err == nil && (!found || committed)
		return nil
	})
	return closed
}

// block asks a person about a step.
func (r *run) block(ctx context.Context, e *engine.Engine, id, text string) error {
	draft, err := e.Block(ctx, id, text)
	if err == nil {
		text, detail, _ := strings.Cut(text, "\n\n")
		r.record(journal.Record{Kind: journal.Blocked, Step: id, Text: text + " (" + r.answerCommand(draft.Entry) + ")", Detail: detail})
	}
	return err
}
