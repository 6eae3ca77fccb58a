package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/internal/reason"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// assess grades work whose checks have passed, and hands it back if that is less than the step needs.
func (t *task) assess(ctx context.Context, p *plan.Plan) (err error) {
	step, log := cmp.Or(p.Step(t.key), t.job.Step), ""
	if t.job.Evidence = checks.Untried(step, true); len(step.Checks) > 0 && step.Loop == nil {
		if t.job.Evidence, log, err = t.runTrials(ctx, p, step); err != nil {
			return err
		}
	}
	finished, least := t.job.Evidence.On(step), p.LeastGrade(step)
	if !finished.FallsShort(least) {
		return nil
	}
	why, raise := finished.ExplainGrade()
	enough := plan.GradeReviewed
	if step.Checked() {
		enough = plan.GradeChecked
	}
	accept := phrase.Of("a person can accept it with `{person: flow set %s evidence=%s}`", step.ID, enough)
	text := fmt.Sprintf("it has to be %s, and %s; %s", least, why, accept)
	if !step.Checked() { // no work could fix that
		return t.question("Not finished: " + text + ", or give it a check. Answer once that is done.")
	}
	if t.job.Evidence.Because == reason.NoChange { // its own advice is to claim the step, which the run has done
		_, raise = reason.Explain(reason.OnlyTests)
	}
	ask := phrase.Of("If no test can show this step's work, as with a refactoring, say so with `{flow ask TEXT --step %s}` and end your turn.", step.ID)
	return &roundFailure{Text: text, Log: log, Detail: "To have it proven, " + raise + ". " + ask.String()}
}

// runTrials uses a workspace of their own, so that nothing which was built from the whole work is at hand.
func (t *task) runTrials(ctx context.Context, p *plan.Plan, step *plan.Step) (e checks.Evidence, logPath string, err error) {
	repo := t.checkout.Repo
	deltas, err := repo.Between(ctx, t.work.Base, t.work.Commit)
	if err != nil {
		return e, "", err
	}
	change, was := make([]checks.Changed, len(deltas)), map[string]git.Blob{}
	for i, d := range deltas {
		change[i], was[d.Path] = checks.Changed{Path: d.Path, File: globs.Relative(t.checkout.Prefix, d.Path), Added: !d.Old.Exists(), Deleted: !d.New.Exists()}, d.Old
	}
	log, logPath, err := t.openLog(t.key, "trials")
	if err != nil {
		return e, "", err
	}
	defer log.Close()
	e, err = checks.Assess(ctx, p, step, change, func(ctx context.Context, trial checks.Trial) ([]checks.Result, error) {
		fmt.Fprintln(log, trial.Heading())
		commit, err := t.without(ctx, trial.Undone, was)
		if err == nil && trial.Clean {
			err = t.slot.Trial.Remove()
		}
		if err == nil {
			redate := t.slot.Trial.Redate(slices.Collect(maps.Keys(was)))
			err = t.readyToCheck(ctx, t.slot.Trial, t.key, t.work.Base, commit)
			redate()
		}
		if failed, ok := errors.AsType[*roundFailure](err); ok {
			fmt.Fprintln(log, "flow:", failed.Text)
			return nil, cmp.Or(t.stopIfDiskFull(failed.Detail), checks.ErrCannotTry)
		} else if err != nil {
			return nil, err
		}
		c := t.runner(t.slot.Trial, log, t.key)
		c.Around = func(run func() (checks.Result, error)) (checks.Result, error) {
			return t.retryAlone(t.key, log, false, run)
		}
		return t.timed(ctx, func(ctx context.Context) ([]checks.Result, error) {
			results, _, err := c.Step(ctx, t.job.Trying(trial))
			if failed := checks.FirstFailure(results); failed != nil && err == nil {
				err = t.stopIfDiskFull(failed.Tail)
			}
			return results, err
		})
	})
	return e, logPath, err
}

// without returns a commit of the work with some of its files as they were.
func (t *task) without(ctx context.Context, undone []checks.Changed, was map[string]git.Blob) (string, error) {
	if len(undone) == len(was) {
		return t.work.Base, nil
	} else if len(undone) == 0 {
		return t.work.Commit, nil
	}
	blobs := map[string]git.Blob{}
	for _, c := range undone {
		blobs[c.Path] = was[c.Path]
	}
	tree, err := t.checkout.Repo.Amend(ctx, t.work.Commit, blobs)
	if err != nil {
		return "", err
	}
	return t.checkout.Repo.Commit(ctx, tree, t.work.Base, "A trial\n")
}

// evidenceNotes tell the reviewer how much the passing checks show.
func (t *task) evidenceNotes(diff string) (notes []string) {
	step, e := t.job.Step, t.job.Evidence
	why, _ := e.On(step).ExplainGrade()
	switch notes = []string{fmt.Sprintf("Its evidence is %s: %s.", e.Grade, why)}; {
	case !step.Checked():
		notes = append(notes, "The step has no check of its own, so this review is all that judges it.")
	case e.Grade != plan.GradeProven && e.Because != reason.NotTried:
		notes = append(notes, "With the change's tests, the step's checks already passed before any work on the code, so they do not show that it was done. "+
			"The plan accepts that for this step: judge it by reading the change.")
	}
	if e.OldTests != nil {
		notes = append(notes, "See that the step asks for that change to the tests. With the old ones, "+checks.Describe(e.OldTests)+":\n"+e.OldTests.Tail)
	}
	// No count is not a count of none.
	if step.Proof != nil && 0 < t.job.Proof.Tests && t.job.Proof.Tests < step.Proof.Tests {
		notes = append(notes, fmt.Sprintf("%s passed, where %d did when it was last finished.", words.Plural(t.job.Proof.Tests, "test"), step.Proof.Tests))
	}
	if strings.Contains(diff, "#[test]") || strings.Contains(diff, "#[cfg(test)]") {
		notes = append(notes, "Tests share a file with the code here, so the grade cannot tell a fixed function from a weakened test. Read the changes to them.")
	}
	return notes
}

// A WeakFinish is a finish that deserves a look: one below proven, or whose work changed tests that now fail.
type WeakFinish struct {
	Step         string     `json:"step"`
	Evidence     plan.Grade `json:"evidence"`
	TestsChanged bool       `json:"tests_changed,omitempty"`
	Why          string     `json:"why"`
}

func weakFinishes(p *plan.Plan, finished []string) []WeakFinish {
	found := []WeakFinish{}
	for _, id := range finished {
		step := p.Step(id)
		if step == nil || step.Status != plan.MarkedDone {
			continue
		}
		d := WeakFinish{Step: id, Evidence: step.Grade(), TestsChanged: step.Proof != nil && step.Proof.TestsChanged}
		if d.Why, _ = step.ExplainGrade(); d.Evidence != plan.GradeProven || d.TestsChanged {
			found = append(found, d)
		}
	}
	return found
}
