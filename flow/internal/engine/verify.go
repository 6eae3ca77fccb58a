package engine

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// VerifyOptions say what Verify checks, and whether it writes.
type VerifyOptions struct {
	// Steps are the finished steps to check; all of them if empty.
	Steps []string
	// Archived includes the archived steps. One that is named is always checked.
	Archived bool
	// Update renews the proofs that pass and reopens the steps that fail.
	Update bool
	// Stream receives what the checks print, as they print it.
	Stream io.Writer
}

// A Verification is the result of running finished steps' checks again.
type Verification struct {
	OK       bool            `json:"ok"`
	Revision string          `json:"revision"`
	Steps    []Verified      `json:"steps"`
	Checks   []checks.Result `json:"checks"`
	// Update is the draft that renewed and reopened, if anything had to be.
	Update *Draft `json:"update,omitempty"`
	Log    string `json:"log,omitempty"`
}

// Verified is the verdict on one step.
type Verified struct {
	ID string `json:"id"`
	// Result is "passed", "failed", or "unchecked" for a step that has no check.
	Result string `json:"result"`
	// Update is "renewed" or "reopened" if the update did that.
	Update string `json:"update,omitempty"`
	// Archived is set for an archived step, which no update renews or reopens.
	Archived bool `json:"archived,omitempty"`
}

// Verify runs the checks of finished steps and of the standards again, an identical command once.
// A run step's own command is not repeated. Without Update it writes nothing.
func (e *Engine) Verify(ctx context.Context, opts VerifyOptions) (*Verification, error) {
	v := &Verification{Steps: []Verified{}, Checks: []checks.Result{}}
	var jobs []*checks.Job
	var standards []plan.Item
	var broken error
	var inHand *plan.Plan
	if err := e.view(ctx, func(tx *planTx) (err error) {
		v.Revision, broken = tx.revision, tx.unverifiable()
		if standards, err = tx.standardsToRun(); err != nil {
			return err
		}
		inHand = tx.plan
		if opts.Archived || len(opts.Steps) > 0 {
			if tx, err = tx.withArchived(opts.Steps...); err != nil {
				return err
			}
		}
		jobs, err = tx.finishedJobs(opts.Steps, standards)
		return err
	}); err != nil {
		return nil, err
	}
	c := e.runner(opts.Stream, io.Discard)
	if opts.Update {
		log, err := e.OpenLog("verify")
		if err != nil {
			return nil, fault.Wrap(err)
		}
		defer log.Close()
		defer func() { _ = log.End(checks.FirstFailure(v.Checks)) }()
		c, v.Log = e.runner(opts.Stream, log), log.Path()
	}
	checker, failures := e.checks(c), map[string]*checks.Result{}
	for _, j := range jobs {
		results, tests, err := checker.Step(ctx, j)
		if err != nil {
			return nil, fault.Wrap(err)
		}
		result := "passed"
		if failures[j.Step.ID] = checks.FirstFailure(results); failures[j.Step.ID] != nil {
			result = "failed"
		} else if len(results) == 0 {
			result = "unchecked"
		}
		j.Proof.Tests, v.Checks, v.Steps = tests, append(v.Checks, results...), append(v.Steps, Verified{ID: j.Step.ID, Result: result, Archived: inHand.Step(j.Step.ID) == nil})
	}
	results, err := checker.Standards(ctx, standards)
	if err != nil {
		return nil, fault.Wrap(err)
	}
	v.Checks = append(v.Checks, results...)
	var failed error
	if first := checks.FirstFailure(v.Checks); first != nil {
		hint := phrase.Of("fix the work; `{flow verify --update}` reopens the steps that fail, so that they are offered again")
		if opts.Update {
			hint = "fix the work; `{flow next}` offers the steps that were reopened"
		}
		if i := slices.IndexFunc(v.Steps, func(s Verified) bool { return s.Result == "failed" }); i >= 0 && v.Steps[i].Archived {
			hint = phrase.Of("%s is archived, so it is not reopened; add a step that fixes the work", v.Steps[i].ID)
		}
		failed = fault.New(fault.Invalid, fault.CheckFailed, hint, "%s", checks.Describe(first))
	}
	v.OK = failed == nil && broken == nil
	if opts.Update {
		err = e.updateProofs(ctx, v, jobs, failures, checks.FirstFailure(results) == nil)
	}
	return v, cmp.Or(failed, err, broken)
}

// unverifiable fails for errors that could hide a finished step.
func (tx *planTx) unverifiable() error {
	if !slices.ContainsFunc(tx.plan.Diagnostics, func(d plan.Diagnostic) bool { return d.Blocks(plan.Verifying) }) {
		return nil
	}
	return tx.planErrors()
}

func (tx *planTx) finishedJobs(ids []string, standards []plan.Item) ([]*checks.Job, error) {
	wanted := map[*plan.Step]bool{}
	for _, id := range ids {
		step, err := tx.step(id)
		if err != nil {
			return nil, err
		}
		if wanted[step] = true; step.FinishesWithParts() {
			for _, part := range tx.plan.Steps {
				wanted[part] = wanted[part] || slices.Contains(part.Ancestors(), step)
			}
		} else if step.Status != plan.MarkedDone {
			return nil, fault.New(fault.Usage, fault.NotDone, phrase.Of("`{flow done %s}` runs its checks and finishes it", step.ID), "%s is not finished, so there is nothing to verify", step.ID)
		}
	}
	var jobs []*checks.Job
	project, states := tx.projectOnDisk(), tx.plan.States(plan.Given{})
	for _, step := range tx.plan.Steps {
		if step.Status != plan.MarkedDone || step.Gate != "" || len(ids) > 0 && !wanted[step] {
			continue
		}
		watched, err := project.watched(step)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, &checks.Job{Step: step, Asked: tx.plan.Asked(step), Standards: standards, Inputs: checks.InputsOf(tx.plan, states, step), Proof: plan.Proof{Watched: watched}})
	}
	return jobs, nil
}

func (e *Engine) updateProofs(ctx context.Context, v *Verification, jobs []*checks.Job, failures map[string]*checks.Result, standardsPass bool) error {
	update, err := e.shortcut(ctx, "verify", func(ed *edit) error {
		states := ed.plan.States(plan.Given{})
		for i, j := range jobs {
			v.Steps[i].Update = ""
			step, _ := ed.unchanged(j)
			var err error
			switch failed := failures[j.Step.ID]; {
			case step == nil || step.Status != plan.MarkedDone:
			case failed != nil && ed.actor.Agent && step.Run == "" && states.Of(step) == plan.Outdated:
				// It is offered again anyway, and reopening it would spare it the review that an outdated step gets.
			case failed != nil:
				ed.logResult(step.ID, "Reopened: "+checks.Describe(failed)+".")
				v.Steps[i].Update, err = "reopened", ed.reopen(step)
			case standardsPass && ed.renewable(step, j, states.Of(step)):
				v.Steps[i].Update, err = "renewed", ed.renew(step, j)
			}
			if err != nil {
				return err
			}
		}
		if ed.actor.Agent {
			return ed.mustBeConfirmed(ed.draft.Finished...)
		}
		return nil
	})
	if update != nil && update.ID != "" {
		v.Update, v.Revision = update, cmp.Or(update.Revision, v.Revision)
	}
	if err != nil {
		for i := range v.Steps {
			v.Steps[i].Update = ""
		}
	}
	return err
}

// renewable reports whether passing checks earn a step a proof that says something new.
func (tx *planTx) renewable(step *plan.Step, j *checks.Job, state plan.State) bool {
	switch {
	case len(step.Checks) == 0:
		return false
	case state == plan.Done:
		// A count that nobody asked for changes with every new test, which is no news about this step.
		recounted := step.Proof.Tests != j.Proof.Tests && slices.ContainsFunc(step.Checks, plan.Check.Counts)
		return step.Proof.Output != step.OutputDigest() || step.Proof.Watched != j.Proof.Watched || recounted
	}
	// An outdated run step has to run again, and that is for `flow done`.
	return state == plan.Outdated && step.Run == "" && tx.openBoxes(step) == nil && !tx.needsPersonAgain(step)
}
