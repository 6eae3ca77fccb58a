package checks

import (
	"context"
	"errors"
	"slices"

	"github.com/flow/flow/flow/internal/reason"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

// A Changed is a file that a step's work has changed since its base.
type Changed struct {
	// Path is from the top of the repository, and File from where checks run.
	Path, File     string
	Added, Deleted bool
}

// A Trial is a run of a step's own checks on its work, or on a part of it.
type Trial struct {
	Checks []plan.Check
	// Undone are the files that are as they were at the base.
	Undone []Changed
	// Clean leaves out the ignored files that may have been built from the work.
	Clean bool
}

// A Trier runs a trial. It may give ErrCannotTry.
type Trier func(context.Context, Trial) ([]Result, error)

// ErrCannotTry means that there is no place where a trial would show anything.
var ErrCannotTry = errors.New("the checks cannot be tried there")

// Evidence is what the trials showed of work whose checks pass.
type Evidence struct {
	Grade   plan.Grade `json:"grade"`
	Because string     `json:"because,omitempty"`
	// OldTests is how the tests as they were failed on the new code, or nil if they did not.
	OldTests *Result `json:"old_tests,omitempty"`
}

// Untried is the evidence of a finish for which no trial is run. One with no check is reviewed if somebody has to approve it.
func Untried(step *plan.Step, reviewed bool) Evidence {
	switch {
	case step.Run != "":
		return Evidence{Grade: plan.GradeChecked}
	case step.Checked():
		return Evidence{Grade: plan.GradeChecked, Because: reason.NotTried}
	case reviewed:
		return Evidence{Grade: plan.GradeReviewed}
	}
	return Evidence{Grade: plan.GradeClaimed}
}

// Apply puts the evidence in a proof.
func (e Evidence) Apply(p *plan.Proof) {
	p.Evidence, p.Because, p.TestsChanged = e.Grade, e.Because, e.OldTests != nil
}

// On returns a step as it would be once finished with this evidence.
func (e Evidence) On(step *plan.Step) *plan.Step {
	finished := *step
	finished.Proof = &plan.Proof{Asked: "pending"}
	e.Apply(finished.Proof)
	return &finished
}

// Assess grades work whose checks pass. It runs them without the work, which is the base with the work's
// test files, and with the old tests on the new code. Each trial is run only if it can tell something.
func Assess(ctx context.Context, p *plan.Plan, step *plan.Step, change []Changed, try Trier) (Evidence, error) {
	var code, tests []Changed
	mustProve := p.LeastGrade(step) == plan.GradeProven
	builder := builderFiles(step.Checks)
	for _, c := range change {
		if IsTest(p.Policy(), c.File) {
			tests = append(tests, c)
		} else if !named(builder, c.File) {
			code = append(code, c)
		}
	}
	e := Evidence{Grade: plan.GradeChecked, Because: reason.OnlyTests}
	if len(change) == 0 {
		e.Because = reason.NoChange
	} else if len(code) > 0 {
		results, err := try(ctx, Trial{Checks: step.Checks, Undone: code})
		if err == nil && FirstFailure(results) == nil && mustProve {
			results, err = tryClean(ctx, step, code, try)
		}
		switch {
		case errors.Is(err, ErrCannotTry):
			return Untried(step, false), nil
		case err != nil:
			return e, err
		case FirstFailure(results) != nil:
			e = Evidence{Grade: plan.GradeProven}
		default:
			e.Because = reason.PassesWithout
		}
	}
	// New tests stay, since the check may name them; but beside a deleted one they may be its new name.
	if !slices.ContainsFunc(tests, func(c Changed) bool { return c.Deleted }) {
		tests = slices.DeleteFunc(tests, func(c Changed) bool { return c.Added })
	}
	if len(tests) == 0 {
		return e, nil
	}
	results, err := try(ctx, Trial{Checks: step.Checks, Undone: tests})
	if errors.Is(err, ErrCannotTry) {
		return e, nil
	}
	if e.OldTests = failedTest(results); err != nil || e.OldTests == nil || e.Grade != plan.GradeProven || !mustProve {
		return e, err
	}
	rewritten, err := failedBefore(ctx, step, change, tests, try)
	if rewritten {
		e.Because = reason.Rewritten
	}
	return e, err
}

// failedTest passes over a failure with exit 0: the tests are then only too few for the check, and none of them fails.
func failedTest(results []Result) *Result {
	if failed := FirstFailure(results); failed != nil && failed.Exit != 0 {
		return failed
	}
	return nil
}

// tryClean gives checks that passed without the work a second trial, since a build may have left the work behind.
// It returns no results unless they fail there and the whole work passes.
func tryClean(ctx context.Context, step *plan.Step, code []Changed, try Trier) ([]Result, error) {
	without, err := try(ctx, Trial{Checks: step.Checks, Undone: code, Clean: true})
	if err == nil && FirstFailure(without) != nil {
		var with []Result
		if with, err = try(ctx, Trial{Checks: step.Checks, Clean: true}); err == nil && FirstFailure(with) == nil {
			return without, nil
		}
	}
	if errors.Is(err, ErrCannotTry) {
		return nil, nil
	}
	return nil, err
}

// failedBefore reports whether a check that fails with the old tests also failed at the base. A rename or a corrected
// expectation changes tests that passed. Each check is asked alone, since one of them is meant to fail before the work.
func failedBefore(ctx context.Context, step *plan.Step, change, tests []Changed, try Trier) (bool, error) {
	for _, check := range step.Checks {
		results, err := try(ctx, Trial{Checks: []plan.Check{check}, Undone: change})
		if err == nil && failedTest(results) != nil && len(step.Checks) > 1 {
			results, err = try(ctx, Trial{Checks: []plan.Check{check}, Undone: tests})
		}
		if errors.Is(err, ErrCannotTry) {
			return true, nil // a person decides
		} else if err != nil || failedTest(results) != nil {
			return err == nil, err
		}
	}
	return false, nil
}

// Trying returns the job for a trial. It has no proof, whose count of tests the trial need not reach.
func (j *Job) Trying(t Trial) *Job {
	trial, step := *j, *j.Step
	step.Proof, step.Checks, trial.Step = nil, t.Checks, &step
	return &trial
}

// NoBytecode keeps Python from trusting what it compiled for another version of a file, which it would if both have one size and second.
const NoBytecode = "PYTHONDONTWRITEBYTECODE=1"

// Heading says in a log what is being tried.
func (t Trial) Heading() string {
	heading := "flow: a trial"
	if t.Clean {
		heading = "flow: a clean trial"
	}
	var files []string
	for _, c := range t.Undone {
		files = append(files, c.File)
	}
	if files == nil {
		return heading + " with all of the work"
	}
	return heading + " without the work's changes to " + words.List(files)
}
