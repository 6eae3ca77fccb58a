package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

const defaultRounds = 3

// A roundFailure sends the work back to its implementer: Text says why, and Detail has the output or the reviewer's words.
type roundFailure journal.Record

func (s *roundFailure) Error() string { return s.Text }

func (r *run) rounds() int { return cmp.Or(r.policy.Load().Run.Rounds, defaultRounds) }

// implement takes a step through rounds of work, checks, review and merge.
func (t *task) implement(ctx context.Context) error {
	t.report(journal.Record{Kind: journal.Preparing, Asked: assignmentDigest(t.job)})
	if err := t.takeBranch(ctx); err != nil {
		return err
	}
	for {
		err := t.round(ctx)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		back, returned := errors.AsType[*roundFailure](err)
		if !returned {
			return err
		}
		if err := t.sendBack(ctx, back); err != nil {
			return err
		}
	}
}

// sendBack records why a round failed. It returns an error if no other round may follow now.
func (t *task) sendBack(ctx context.Context, back *roundFailure) error {
	if err := t.stopIfDiskFull(back.Text + back.Detail); err != nil {
		return err
	}
	// While the user is on another branch, a worker cannot tick its boxes.
	if _, busy := t.checkout.Tip(ctx); busy != nil {
		back.Free = true
	}
	// Work that is judged by a decision which its worker never heard has not failed.
	if p, err := t.currentPlan(ctx); err == nil {
		if late := t.lateDecision(p); late != nil && late.Text != back.Text {
			back.Free, back.Detail = true, back.Detail+"\n\nBesides, "+late.Text+". "+late.Detail
		}
	}
	back.Kind = journal.Returned
	t.report(journal.Record(*back))
	return t.engine.View(ctx, t.awaitsChange)
}

// awaitsChange keeps a step from using up its rounds while a draft that splits or rewrites it is in review.
func (t *task) awaitsChange(v *engine.View) error {
	if draft := v.PendingChange(t.job.Step, *t.policy.Load()); draft != "" {
		return fault.New(fault.NotAllowed, fault.NotReady, phrase.Of("see it with `{flow review %s}`", draft), "a change to %s waits for review as draft %s", t.key, draft)
	}
	return nil
}

// round starts where the journal says that the work on the step's branch has got to.
func (t *task) round(ctx context.Context) error {
	is := func(r *journal.Record) bool { return r != nil && r.Commit == t.work.Commit }
	if !is(t.progress().Worked) {
		if err := t.mustHaveRounds(); err != nil {
			return err
		}
		if err := t.prepare(ctx); err != nil {
			return err
		}
		t.busyBefore = t.busyLooks.Load()
		if err := t.runWorker(ctx); err != nil {
			return err
		}
	}
	t.job.Output = t.progress().Worked.Output
	if !is(t.progress().Approved) {
		if err := t.checkWork(ctx); err != nil {
			return err
		}
		p, err := t.currentPlan(ctx)
		if err != nil {
			return err
		} else if back := t.lateDecision(p); back != nil {
			return back
		}
		if err := t.assess(ctx, p); err != nil {
			return err
		}
		if err := t.review(ctx, p); err != nil {
			return err
		}
	}
	if json.Unmarshal(t.progress().Approved.Evidence, &t.job.Evidence) != nil { // release 0.1.0 approved it
		t.job.Evidence = checks.Untried(t.job.Step, true)
	}
	return t.land(ctx)
}

func (t *task) mustHaveRounds() error {
	st := t.progress()
	if st.Rounds < t.rounds() {
		return t.stepBudget()
	}
	if t.policy.Load().Run.Planner != "" {
		return fault.New(fault.NotAllowed, fault.NotReady, "", "it is out of rounds, and goes to the planner")
	}
	return t.question(whyOutOfRounds(st)+". How should it go on? Answering allows "+words.Plural(t.rounds(), "more round")+".") + question(lastObjections(st))
}

func whyOutOfRounds(st journal.Standing) string {
	last := st.Findings[len(st.Findings)-1]
	why := last.Text
	if last.HandOver != nil { // its Text has only the start of a verdict
		why, _, _ = strings.Cut(why, ": ")
	}
	text := fmt.Sprintf("Not finished after %s. The last was returned because %s", words.Plural(st.Rounds, "round"), why)
	if last.Log != "" {
		text += " (see " + last.Log + ")"
	}
	return text
}

// lastObjections quotes the reviewers who returned the last round, in full.
func lastObjections(st journal.Standing) string {
	last := st.Findings[len(st.Findings)-1]
	if last.HandOver == nil {
		return ""
	}
	return plan.HandOver{Reviews: slices.DeleteFunc(slices.Clone(last.HandOver.Reviews), func(r plan.CodeReview) bool { return r.Approve })}.Markdown()
}

func (r *run) branchOf(step string) string { return checkout.ShortRef(r.checkout.Ref(step)) }

func (t *task) question(text string) question {
	if t.work.Commit != "" {
		text += " The work is on the branch " + t.branchOf(t.key) + "."
	}
	return question(text)
}

// prepare gives the worker's workspace the user's branch as it is now, with the work so far on top.
func (t *task) prepare(ctx context.Context) (err error) {
	w := t.slot.Work
	if t.base, err = t.checkout.Tip(ctx); err != nil {
		return err
	}
	if t.policy.Load().Run.Setup != "" {
		err := t.readyToCheck(ctx, w, t.key, t.base, t.base)
		if failed, ok := errors.AsType[*roundFailure](err); ok {
			return cmp.Or[error](t.stopIfDiskFull(failed.Detail),
				fault.New(fault.Invalid, fault.CheckFailed, setupHint(failed), "%s, before any work on %s", failed.Text, t.key))
		} else if err != nil {
			return err
		}
	}
	if t.work.Commit != "" && t.work.Base != t.base {
		tree, conflicts, err := w.Merge(ctx, t.work, t.base)
		if err != nil {
			return err
		}
		t.tellOfConflicts(conflicts)
		if err := t.keep(ctx, t.base, tree); err != nil {
			return err
		}
	}
	// This also takes away whatever the set-up command made that git does not ignore.
	return w.Reset(ctx, t.base, cmp.Or(t.work.Commit, t.base))
}

// tellOfConflicts is for those that arise between two rounds. The merge tells of its own.
func (t *task) tellOfConflicts(files []string) {
	back, findings := conflictIn(files), t.progress().Findings
	if files == nil || len(findings) > 0 && findings[len(findings)-1].Text == back.Text {
		return
	}
	if back.Kind = journal.Returned; len(findings) > 0 {
		back.Detail += " Deal with the finding before this one too."
	}
	t.report(journal.Record(*back))
}

// timed runs checks within the step's budget of time, and counts them against it.
func (t *task) timed(ctx context.Context, run func(context.Context) ([]checks.Result, error)) ([]checks.Result, error) {
	within, cancel := t.withinStepTime(ctx)
	defer cancel()
	began := time.Now()
	results, err := run(within)
	t.spend(t.key, "", journal.Tally{Seconds: time.Since(began).Seconds()})
	if err != nil && within.Err() != nil {
		err = context.Cause(within)
	}
	return results, err
}

// checkWork holds the work against what needs no judgement.
func (t *task) checkWork(ctx context.Context) (err error) {
	if err := t.filterChanges(ctx); err != nil {
		return err
	}
	if err := t.readyToCheck(ctx, t.slot.Check, t.key, t.work.Base, t.work.Commit); err != nil {
		return err
	}
	if t.checkLog, err = t.check(ctx, "", nil); err == nil {
		t.checked = t.work.Commit
	}
	return err
}

// check runs the step's checks and the standards' in the workspace that no worker touches, and then those of other steps.
func (t *task) check(ctx context.Context, when string, others []*checks.Job) (path string, err error) {
	log, err := t.engine.OpenLog(t.key)
	if err != nil {
		return "", err
	}
	defer log.Close()
	results, err := t.timed(ctx, func(ctx context.Context) ([]checks.Result, error) {
		return checks.All(ctx, t.runner(t.slot.Check, log, t.key), t.job, others)
	})
	if err != nil {
		return "", err
	}
	t.checkOutput = checks.LogEnds(log.Name())
	failed := checks.FirstFailure(results)
	if err = log.End(failed); failed != nil {
		err = &roundFailure{Text: when + checks.Describe(failed), Detail: failed.Tail, Log: log.Path()}
	}
	return log.Path(), err
}
