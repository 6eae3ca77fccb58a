package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// DoneOptions go with finishing a step.
type DoneOptions struct {
	// Output is the step's result, any JSON value.
	Output json.RawMessage
	// Stream receives what the checks print, as they print it.
	Stream io.Writer
	// Message is the summary for later steps. Doubts and follow-ups go after lines that start with "Doubts:" and "Follow-ups:".
	Message string
}

// An Attempt is what came of trying to finish a step.
type Attempt struct {
	// Draft is nil if a check failed, since nothing is proposed then.
	*Draft
	Checks []checks.Result `json:"checks"`
	// Log is the path of the checks' whole output.
	Log string `json:"log,omitempty"`
	// Evidence is the finish's grade, and Because says why in words.
	Evidence plan.Grade `json:"evidence,omitempty"`
	Because  string     `json:"because,omitempty"`
}

// Done finishes a step that is ready, outdated or claimed by the caller, and has every box ticked but a person's. It runs the
// step's command and checks and the standards' checks, and writes the proof if the step is still what it was.
func (e *Engine) Done(ctx context.Context, id string, opts DoneOptions) (*Attempt, error) {
	if err := e.mustWrite(); err != nil {
		return nil, err
	}
	if opts.Output != nil && !json.Valid(opts.Output) {
		return nil, fault.New(fault.Usage, fault.BadValue, `give JSON, such as '{"ok": true}'; text needs its own quotes: '"text"'`, "the output is not JSON")
	}
	var j *checks.Job
	var claims Claims
	if err := e.viewAfterSync(ctx, beforeFinish(id), func(tx *planTx) (err error) {
		claims = tx.claims()
		j, err = tx.startJob(id, opts.Output)
		return err
	}); err != nil {
		return nil, err
	}
	j.HandOver = role.ReadHandOver(opts.Message)
	attempt := &Attempt{Checks: []checks.Result{}}
	stop := claims.Keep(ctx)
	blocked, affected, err := e.work(ctx, j, attempt, opts.Stream)
	if stop(); err != nil {
		return attempt, fault.Wrap(err)
	}
	message := "finish " + j.Step.ID
	if blocked != nil {
		message = "block " + j.Step.ID
	}
	var ending error
	attempt.Draft, err = e.shortcut(ctx, message, func(ed *edit) (err error) {
		if ending, err = ed.finishAndRenew(j, blocked, affected); err == nil && blocked == nil {
			ed.draft.Code = ed.codeToReview(ed.draft.ID, j, attempt.Log)
		}
		return err
	})
	if err == nil {
		err = ending
	}
	if blocked == nil && j.Step.Loop == nil {
		attempt.Evidence = j.Evidence.Grade
		why, raise := j.Evidence.On(j.Step).ExplainGrade()
		if attempt.Because = why; raise != "" && attempt.Draft != nil && attempt.Class == plan.ProtectedClass && e.actor.Agent {
			attempt.Because += ". To have it proven, " + raise
		}
	}
	return attempt, err
}

// finishable returns a step if the caller may finish it now.
func (tx *planTx) finishable(id string) (*plan.Step, error) {
	if err := tx.mustBeAsSeen(); err != nil {
		return nil, err
	}
	states, table, err := tx.states(plan.Given{})
	if err != nil {
		return nil, err
	}
	step, err := tx.available(states, table, id)
	if err != nil {
		return nil, err
	}
	if tx.actor.Agent {
		if err := tx.mustBeConfirmed(step.ID); err != nil {
			return nil, err
		}
	}
	if open := tx.openBoxes(step); open != nil {
		return nil, fault.With(fault.New(fault.Invalid, fault.OpenBoxes, phrase.Of("do what each asks, then tick it; if one cannot be done, say so with `{flow ask TEXT --step %s}`", step.ID), "%s is not finished: not all its boxes are ticked", step.ID), open)
	}
	return step, nil
}

func (tx *planTx) startJob(id string, output json.RawMessage) (*checks.Job, error) {
	step, err := tx.finishable(id)
	if err != nil {
		return nil, err
	}
	j, err := tx.newJob(step, tx.plan.States(plan.Given{}))
	// Someone who does an `each` step by hand reads the array for themselves.
	if err != nil && (j == nil || step.Run != "") {
		return nil, err
	}
	if j.Output = output; step.Run == "" {
		return j, tx.mustFeedGates(j)
	}
	if output != nil {
		return nil, fault.New(fault.Usage, fault.BadUsage, "leave out {--output}", "%s is a run step, and its output comes from its command", step.ID)
	}
	return j, nil
}

func (tx *planTx) openBoxes(step *plan.Step) (open []plan.Diagnostic) {
	for i, box := range step.Boxes {
		if hint, blocks := tx.tickHint(step, i+1); blocks && !box.Ticked {
			open = append(open, failure("open-box", step.Path, box.Pos, hint, "this box is not ticked"))
		}
	}
	if open == nil {
		return nil
	}
	return quoteSource(open, tx.read)
}

func (tx *planTx) mustFeedGates(j *checks.Job) error {
	output := j.Output
	if output == nil {
		output = j.Step.Output
	}
	gate, need := tx.plan.Unread(j.Step, output)
	if gate == nil {
		return nil
	}
	what, hint := "an output", phrase.Of("give it: {flow done %s --output true}", j.Step.ID)
	if need.Field != "" {
		what, hint = fmt.Sprintf("the output field %q", need.Field), "give {--output} a JSON object that has that field"
	}
	if j.Step.Run != "" {
		hint = "a run step's output is {ok, exit, data}, where data is what it prints if that is JSON of at most 64 KiB"
	}
	return fault.New(fault.Invalid, fault.MissingOutput, hint, "%s cannot finish without %s, which the gate %s reads", j.Step.ID, what, gate.ID)
}

// work runs the step's commands. It returns the result of a run that failed with no gate to read it,
// or else the finished steps whose checks it ran again.
func (e *Engine) work(ctx context.Context, j *checks.Job, attempt *Attempt, stream io.Writer) (blocked *checks.Result, affected []*checks.Job, err error) {
	var own ownWork
	if err := e.view(ctx, func(tx *planTx) (err error) {
		own, err = tx.ownWork(j)
		return err
	}); err != nil {
		return nil, nil, err
	}
	c, quiet := e.runner(stream, io.Discard), io.Discard
	if j.Step.Checked() || own.affected != nil || slices.ContainsFunc(j.Standards, func(s plan.Item) bool { return len(s.Checks) > 0 }) {
		log, err := e.OpenLog(j.Step.ID)
		if err != nil {
			return nil, nil, err
		}
		defer log.Close()
		defer func() { _ = log.End(checks.FirstFailure(attempt.Checks)) }()
		c, quiet, attempt.Log = e.runner(stream, log), log, log.Path()
	}
	failed := func() error {
		return fault.New(fault.Invalid, fault.CheckFailed, phrase.Of("fix the work, not the check, and run `{flow done %s}` again; the whole output is in %s", j.Step.ID, attempt.Log),
			"%s is not done: %s", j.Step.ID, checks.Describe(checks.FirstFailure(attempt.Checks)))
	}
	if j.Step.Run != "" {
		if attempt.Checks, err = c.Command(ctx, j); err != nil {
			return nil, nil, err
		}
		if r := checks.FirstFailure(attempt.Checks); r != nil && checks.Broke(r) {
			return nil, nil, failed()
		} else if r != nil {
			return r, nil, nil
		}
	}
	// The files are digested first, so that the proof cannot cover a change that the checks did not see.
	if len(j.Step.Watch) > 0 {
		if err := e.view(ctx, func(tx *planTx) (err error) {
			j.Proof.Watched, err = tx.projectOnDisk().watched(j.Step)
			return err
		}); err != nil {
			return nil, nil, err
		}
	}
	started := time.Now()
	results, err := checks.All(ctx, e.checks(c), j, own.affected)
	if attempt.Checks = append(attempt.Checks, results...); err == nil && checks.FirstFailure(results) != nil {
		err = failed()
	} else if err == nil {
		j.Evidence, err = e.assess(ctx, j, own, time.Since(started), quiet)
	}
	return nil, own.affected, err
}
