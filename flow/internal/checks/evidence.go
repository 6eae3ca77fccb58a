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

// A Trial runs a step's own checks on its work, with these files as they were at the base. It may give ErrCannotTry.
type Trial func(ctx context.Context, undone []Changed) ([]Result, error)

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
func Assess(ctx context.Context, p *plan.Plan, step *plan.Step, change []Changed, try Trial) (Evidence, error) {
	var code, tests []Changed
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
		switch results, err := try(ctx, code); {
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
	results, err := try(ctx, tests)
	if errors.Is(err, ErrCannotTry) {
		return e, nil
	}
	// With exit 0 the old tests are only too few for the check, and none of them fails.
	if failed := FirstFailure(results); failed != nil && failed.Exit != 0 {
		e.OldTests = failed
	}
	if err != nil || e.OldTests == nil || e.Grade != plan.GradeProven || p.LeastGrade(step) != plan.GradeProven {
		return e, err
	}
	// A rename or a corrected expectation changes tests that passed. Changing those that failed is another matter.
	if results, err = try(ctx, change); FirstFailure(results) != nil && FirstFailure(results).Exit != 0 {
		e.Because = reason.Rewritten
	}
	return e, err
}

// Trying returns the job for a trial. It has no proof, whose count of tests the trial need not reach.
func (j *Job) Trying() *Job {
	trial, step := *j, *j.Step
	step.Proof, trial.Step = nil, &step
	return &trial
}

// NoBytecode keeps Python from trusting what it compiled for another version of a file, which it would if both have one size and second.
const NoBytecode = "PYTHONDONTWRITEBYTECODE=1"

// TrialHeading says in a log what is being tried.
func TrialHeading(undone []Changed) string {
	var files []string
	for _, c := range undone {
		files = append(files, c.File)
	}
	if files == nil {
		return "flow: a trial with all of the work"
	}
	return "flow: a trial without the work's changes to " + words.List(files)
}
