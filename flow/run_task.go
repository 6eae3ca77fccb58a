package flow

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/plan"
)

// A task is one step under way, or the review of one draft.
type task struct {
	*dispatcher
	// key is the step's id, or else from draftKey.
	key    string
	engine *Engine
	cancel context.CancelCauseFunc

	job  *job // nil for a draft
	way  way
	cast cast
	// bench is the worker's worktree, made when it is first needed, and work what is on the step's branch.
	bench *bench
	work  git.Work
	// merged is the work as it was last merged with the user's branch.
	merged    string
	formerIDs []string

	draft, trial string
	approved     bool

	// err is why the step is set aside, and failure why its command blocked it.
	err, failure error
	// pending keeps a step whose finish is in review from being done again if that is rejected.
	pending  error
	finished bool
}

// A question ends a task by blocking its step until a person answers.
type question string

func (q question) Error() string { return string(q) }

func (t *task) run(ctx context.Context) (err error) {
	if t.job == nil {
		t.settleDraft(ctx)
		return nil
	}
	stop := t.job.renewer.keep(ctx)
	if err = t.share.begin(ctx, t); err == nil && t.way == byWorker {
		err = t.implement(ctx)
	} else if err == nil {
		err = t.perform(ctx)
	}
	stop()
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
		t.tell(journal.Record{Kind: journal.Stopped})
		return nil
	case stopped != nil || isOvertaken(err):
		t.tell(journal.Record{Kind: journal.Stopped, Text: cmp.Or(stopped, err).Error()})
		return nil
	}
	t.tell(journal.Record{Kind: journal.Stopped, Text: err.Error()})
	if _, held := errors.AsType[hold](err); !held && codeOf(err) == "io" {
		failure := new(*asError(err))
		failure.Message, failure.Hint = t.key+" was stopped: "+failure.Message, "mend that, and `flow run` carries on with the work so far"
		return failure
	}
	return err
}

// tell records something about the task's step.
func (t *task) tell(r journal.Record) {
	r.Step = t.key
	if t.way == byWorker && r.Round == 0 {
		r.Round = t.standing().Rounds + 1
	}
	t.record(r)
}

func (t *task) standing() journal.Standing { return t.journal.Step(t.key) }

// release frees the step, unless finishing it has done so, or a push will. If this fails, the lease runs out.
func (t *task) release(ctx context.Context) {
	if table, _ := lease.Read(t.job.renewer.path, time.Now()); t.engine.holds(table[t.key]) && t.share == nil {
		_, _ = t.engine.Release(ctx, t.key)
	}
}

// current returns the step, if it is still to be done as the task took it on.
func (t *task) current(s *scene) (*plan.Step, error) {
	return t.currentIn(s, s.plan.States(plan.Given{}))
}

func (t *task) currentIn(s *scene, states *plan.States) (*plan.Step, error) {
	step, _ := s.unchanged(t.job)
	switch {
	case step == nil:
		return nil, refuse(Conflict, "stale", "", "the step, or a rule for it, was edited")
	case !states.Of(step).Offered():
		return nil, refuse(NotAllowed, "not-ready", "", "%s", states.Reason(step))
	case t.way == byWorker && (!bytes.Equal(inputsOf(s.plan, states, step), t.job.inputs) || fmt.Sprint(step.Each) != fmt.Sprint(t.job.step.Each)):
		return nil, refuse(Conflict, "stale", "", "its inputs have changed")
	}
	return step, nil
}

// assigned digests what a worker is given. Work that was done for anything else is not complete.
func (j *job) assigned() string {
	return j.asked + "-" + shortSum(j.terms+string(j.inputs)+string(toJSON(j.elements)))
}

// perform finishes a step that needs no worker, in the user's checkout, as `flow done` does.
func (t *task) perform(ctx context.Context) error {
	t.site.files.RLock()
	defer t.site.files.RUnlock()
	if t.job.step.Checked() {
		t.tell(journal.Record{Kind: "running", Text: t.job.step.Run})
	}
	within, cancel := t.withinStepTime(ctx)
	defer cancel()
	began := time.Now()
	attempt, err := t.engine.Done(within, t.key, DoneOptions{Output: t.job.output})
	t.spend(t.key, "", journal.Tally{Seconds: time.Since(began).Seconds()})
	switch {
	case attempt != nil && attempt.Draft != nil && !isOvertaken(err) && attempt.State != DraftInvalid:
		t.concluded(attempt.Draft, attempt.Log, err)
		return nil
	case within.Err() != nil:
		return context.Cause(within)
	case codeOf(err) == "check-failed" && attempt != nil:
		failure := firstFailure(attempt.Checks).failure()
		// While the run waits, an answer is the way to have it tried again.
		if t.opts.Wait {
			return question("Not finished: " + failure + ". The output is in " + attempt.Log + ". Answer once that is mended.")
		}
		return refuse(Invalid, "check-failed", "mend that, and `flow run` tries it again; the output is in "+attempt.Log, "%s", failure)
	}
	return err
}

// concluded tells what came of the draft that ends a step. ending is the error that came with it.
func (t *task) concluded(d *Draft, log string, ending error) {
	switch {
	case d.State != DraftCommitted:
		t.tell(journal.Record{Kind: journal.Stopped, Text: "its finish waits for review as draft " + d.ID})
		t.pending = hold{refuse(NotAllowed, "needs-person", "see it with `flow review "+d.ID+"`; then approve it, or discard it to have the step done again",
			"the finish of %s, draft %s, is not approved", t.key, d.ID), func(ctx context.Context) bool { return t.isClosed(ctx, d.ID) }}
	case ending != nil:
		t.tell(journal.Record{Kind: journal.Blocked, Text: ending.Error(), Log: log})
		if codeOf(ending) == "check-failed" {
			t.failure = refuse(Invalid, "check-failed", "mend the cause, then `flow set "+t.key+" status=todo`; the output is in "+log, "%s", ending)
		}
	default:
		t.finished = true
		t.tell(journal.Record{Kind: journal.Finished})
	}
}

// isClosed reports whether a draft was committed or discarded.
func (t *task) isClosed(ctx context.Context, id string) (closed bool) {
	_ = t.engine.peek(ctx, func(s *scene) error {
		d, err := s.loadDraft(id)
		closed = codeOf(err) == "no-draft" || err == nil && d.Revision != ""
		return nil
	})
	return closed
}

// block asks a person about a step. Unlike Ask it asks again what was answered before, since the trouble has come back.
func (d *dispatcher) block(ctx context.Context, e *Engine, id, text string) error {
	draft, err := e.addEntry(ctx, text, func(ed *edit, entry *plan.Entry) error {
		entry.Kind = plan.Question
		return ed.about(entry, id)
	})
	if err == nil {
		d.record(journal.Record{Kind: journal.Blocked, Step: id, Text: text + " (flow answer " + draft.Entry + " TEXT)"})
	}
	return err
}

func draftKey(id string) string { return "draft/" + id }

// trial names a draft as it stands, so that a run acts on that only once.
func trial(d *draft, r ruling) string { return d.ID + string(r.state) + d.substance() }

// draftTasks are for the drafts of the run and of its workers: to have them reviewed, or to commit them once approved.
func (d *dispatcher) draftTasks(s *scene, policy plan.Policy) (tasks []*task) {
	open, _ := s.openDrafts() // they stay for a person
	for _, draft := range open {
		ours := slices.ContainsFunc(draft.Authors, func(a Actor) bool { return a.Agent && (a.Name == runName || policy.Role(a.Name) != nil) })
		if !ours || len(draft.Diagnostics) > 0 || d.running[draftKey(draft.ID)] != nil || len(d.running)+len(tasks) >= d.opts.Jobs {
			continue
		}
		r, err := s.weigh(draft)
		reviewable := r.state == DraftPending && draft.Class != plan.ProtectedClass && defaultPanel(policy) != nil && !policy.PersonOnly
		if key := trial(draft, r); err == nil && !d.tried[key] && (reviewable || r.state == DraftApproved) {
			tasks = append(tasks, &task{dispatcher: d, key: draftKey(draft.ID), engine: d.agent, draft: draft.ID, trial: key, approved: !reviewable})
		}
	}
	return tasks
}

func (t *task) settleDraft(ctx context.Context) {
	var d *Draft
	var err error
	if t.approved {
		d, err = t.engine.Commit(ctx, t.draft, CommitOptions{Rebase: true})
	} else {
		t.record(journal.Record{Kind: journal.Note, Text: "draft " + t.draft + " goes to review"})
		d, err = t.metered("", nil).RunReview(ctx, t.draft, RunOptions{Commit: true})
	}
	if err != nil {
		t.record(journal.Record{Kind: journal.Note, Text: err.Error()})
		return
	}
	t.record(journal.Record{Kind: journal.Note, Text: "draft " + d.ID + " is committed: " + d.Message})
	for _, e := range d.Effects {
		if e.Finishes {
			t.record(journal.Record{Kind: journal.Finished, Step: e.Step})
		}
	}
}
