package flow

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/flow/flow/flow/plan"
)

// VerifyOptions say what Verify checks, and whether it writes.
type VerifyOptions struct {
	// Steps are the finished steps to check; all of them if empty.
	Steps []string
	// Update renews the proofs that pass and reopens the steps that fail.
	Update bool
	// Stream receives what the checks print, as they print it.
	Stream io.Writer
}

// A Verification is the result of running finished steps' checks again.
type Verification struct {
	OK       bool          `json:"ok"`
	Revision string        `json:"revision"`
	Steps    []Verified    `json:"steps"`
	Checks   []CheckResult `json:"checks"`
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
}

// Verify runs the checks of finished steps and of the standards again, an identical command once.
// A run step's own command is not repeated. Without Update it writes nothing.
func (e *Engine) Verify(ctx context.Context, opts VerifyOptions) (*Verification, error) {
	return e.verify(ctx, opts, nil)
}

// verify leaves a failed step finished if excused, which may be nil, says so.
func (e *Engine) verify(ctx context.Context, opts VerifyOptions, excused func(*job) bool) (*Verification, error) {
	v := &Verification{Steps: []Verified{}, Checks: []CheckResult{}}
	var jobs []*job
	var standards []plan.Item
	var broken error
	if err := e.peek(ctx, func(s *scene) (err error) {
		v.Revision, broken = s.revision, s.unverifiable()
		if standards, err = s.standardsToRun(); err == nil {
			jobs, err = s.finishedJobs(opts.Steps, standards)
		}
		return err
	}); err != nil {
		return nil, err
	}
	c := e.checker(opts.Stream, io.Discard)
	if opts.Update {
		log, err := e.openLog("verify")
		if err != nil {
			return nil, typed(err)
		}
		defer log.Close()
		defer func() { _ = log.end(firstFailure(v.Checks)) }()
		c, v.Log = e.checker(opts.Stream, log), log.path()
	}
	failures := map[string]*CheckResult{}
	for _, j := range jobs {
		results, tests, err := c.step(ctx, j)
		if err != nil {
			return nil, typed(err)
		}
		result := "passed"
		if failures[j.step.ID] = firstFailure(results); failures[j.step.ID] != nil {
			result = "failed"
		} else if len(results) == 0 {
			result = "unchecked"
		}
		j.proof.Tests, v.Checks, v.Steps = tests, append(v.Checks, results...), append(v.Steps, Verified{ID: j.step.ID, Result: result})
	}
	results, err := c.standards(ctx, standards)
	if err != nil {
		return nil, typed(err)
	}
	v.Checks = append(v.Checks, results...)
	var failed error
	if first := firstFailure(v.Checks); first != nil {
		hint := "mend the work; `flow verify --update` reopens the steps that fail, so that they are offered again"
		if opts.Update {
			hint = "mend the work; `flow next` offers the steps that were reopened"
		}
		failed = refuse(Invalid, "check-failed", hint, "%s", first.failure())
	}
	v.OK = failed == nil && broken == nil
	if opts.Update {
		for i, j := range jobs {
			if failures[j.step.ID] != nil && excused != nil && excused(j) {
				jobs[i] = nil
			}
		}
		err = e.updateProofs(ctx, v, jobs, failures, firstFailure(results) == nil)
	}
	return v, cmp.Or(failed, err, broken)
}

// unverifiable fails for errors that could hide a finished step. A missing proof is not one: the check still runs.
func (s *scene) unverifiable() error {
	if !slices.ContainsFunc(s.plan.Diagnostics, func(d plan.Diagnostic) bool {
		return d.Severity == plan.Error && d.Code != "unproven-done" && d.Code != "unclaimed-words"
	}) {
		return nil
	}
	return s.planErrors()
}

func (s *scene) finishedJobs(ids []string, standards []plan.Item) ([]*job, error) {
	wanted := map[*plan.Step]bool{}
	for _, id := range ids {
		step, err := s.step(id)
		if err != nil {
			return nil, err
		}
		if wanted[step] = true; step.Status != plan.MarkedDone {
			return nil, refuse(Usage, "not-done", "`flow done "+step.ID+"` runs its checks and finishes it", "%s is not finished, so there is nothing to verify", step.ID)
		}
	}
	var jobs []*job
	project, states := s.projectOnDisk(), s.plan.States(plan.Given{})
	for _, step := range s.plan.Steps {
		if step.Status != plan.MarkedDone || step.Gate != "" || len(ids) > 0 && !wanted[step] {
			continue
		}
		watched, err := project.watched(step)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, &job{step: step, asked: s.plan.Asked(step), standards: standards, inputs: inputsOf(s.plan, states, step), proof: plan.Proof{Watched: watched}})
	}
	return jobs, nil
}

func (e *Engine) updateProofs(ctx context.Context, v *Verification, jobs []*job, failures map[string]*CheckResult, standardsPass bool) error {
	update, err := e.shortcut(ctx, "verify", func(ed *edit) error {
		states := ed.plan.States(plan.Given{})
		for i, j := range jobs {
			if v.Steps[i].Update = ""; j == nil {
				continue
			}
			step, _ := ed.unchanged(j)
			var err error
			switch failed := failures[j.step.ID]; {
			case step == nil || step.Status != plan.MarkedDone:
			case failed != nil:
				ed.logResult(step.ID, "Reopened: "+failed.failure()+".")
				v.Steps[i].Update, err = "reopened", ed.reopen(step)
			case standardsPass && ed.renewable(step, j, states.Of(step)):
				v.Steps[i].Update, err = "renewed", ed.prove(step, j)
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
func (s *scene) renewable(step *plan.Step, j *job, state plan.State) bool {
	switch {
	case len(step.Checks) == 0:
		return false
	case state == plan.Done:
		return step.Proof.Output != step.OutputDigest() || step.Proof.Watched != j.proof.Watched || step.Proof.Tests != j.proof.Tests
	}
	// An outdated run step has to run again, and that is for `flow done`.
	return state == plan.Outdated && step.Run == "" && s.openBoxes(step) == nil
}
