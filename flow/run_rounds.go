package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/flow/flow/flow/internal/journal"
)

const defaultRounds = 3

// A setback sends the work back to its implementer: Text says why, and Detail has the output or the reviewer's words.
type setback journal.Record

func (s *setback) Error() string { return s.Text }

func (d *dispatcher) rounds() int { return cmp.Or(d.policy.Load().Run.Rounds, defaultRounds) }

// implement takes a step through rounds of work, checks, review and merge.
func (t *task) implement(ctx context.Context) (err error) {
	t.tell(journal.Record{Kind: journal.Preparing, Asked: t.job.assigned()})
	if err := t.takeBranch(ctx); err != nil {
		return err
	}
	defer func() {
		if t.bench != nil {
			_ = t.bench.Remove() // the end of the run tries again
		}
	}()
	for {
		back, returned := errors.AsType[*setback](err)
		if returned {
			back.Kind = journal.Returned
			t.tell(journal.Record(*back))
		}
		if err = t.round(ctx); ctx.Err() != nil && err != nil {
			return ctx.Err()
		} else if _, returned := errors.AsType[*setback](err); !returned {
			return err
		}
	}
}

// round starts where the journal says that the work on the step's branch has got to.
func (t *task) round(ctx context.Context) error {
	is := func(r *journal.Record) bool { return r != nil && r.Commit == t.work.Commit }
	if !is(t.standing().Worked) {
		if err := t.mustHaveRounds(); err != nil {
			return err
		}
		if err := t.prepare(ctx); err != nil {
			return err
		}
		if err := t.employ(ctx); err != nil {
			return err
		}
	}
	t.job.output = t.standing().Worked.Output
	if !is(t.standing().Approved) {
		if err := t.examine(ctx); err != nil {
			return err
		}
		if err := t.review(ctx); err != nil {
			return err
		}
	}
	return t.land(ctx)
}

func (t *task) mustHaveRounds() error {
	st := t.standing()
	if st.Rounds < t.rounds() {
		return t.stepBudget()
	}
	last := st.Findings[len(st.Findings)-1]
	text := fmt.Sprintf("Not finished after %s. The last was returned because %s", plural(st.Rounds, "round"), last.Text)
	if last.Log != "" {
		text += " (see " + last.Log + ")"
	}
	return t.question(text + ". How should it go on? An answer gives it as many rounds again.")
}

func (t *task) question(text string) question {
	if t.work.Commit != "" {
		text += " The work is on the branch " + shortRef(t.site.ref(t.key)) + "."
	}
	return question(text)
}

// prepare gives the bench the user's branch as it is now, with the work so far on top.
func (t *task) prepare(ctx context.Context) error {
	tip, err := t.site.tip(ctx)
	if err != nil {
		return err
	}
	if t.bench.missing() {
		t.bench, err = t.site.addBench(ctx, shortSum(t.key), tip)
	} else if t.bench.base != tip {
		err = t.bench.reset(ctx, tip)
	}
	if err != nil {
		return err
	}
	if t.bench.base != tip {
		if failed, err := t.setUp(ctx, t.bench, t.key); err != nil {
			return err
		} else if failed != nil {
			return refuse(Invalid, "check-failed", "mend run.setup in the policy; the output is in "+failed.Log, "%s, before any work on %s", failed.Text, t.key)
		}
		t.bench.base = tip
	}
	if !t.standing().Begun && len(t.job.step.Checks) > 0 {
		if err := t.tryBefore(ctx); err != nil {
			return err
		}
	} else if t.work.Commit == "" && t.policy.Load().Run.Setup == "" {
		return nil
	}
	if t.work.Commit != "" && t.work.Base != tip {
		tree, conflicts, err := t.bench.Carry(ctx, t.work, tip)
		if err != nil {
			return err
		}
		t.tellOfConflicts(conflicts)
		if err := t.keep(ctx, tip, tree); err != nil {
			return err
		}
	}
	return t.bench.reset(ctx, cmp.Or(t.work.Commit, tip))
}

// tellOfConflicts is for those that arise between two rounds. The merge tells of its own.
func (t *task) tellOfConflicts(files []string) {
	back, findings := conflictIn(files), t.standing().Findings
	if files == nil || len(findings) > 0 && findings[len(findings)-1].Text == back.Text {
		return
	}
	if back.Kind = journal.Returned; len(findings) > 0 {
		back.Detail += " Deal with the finding before this one too."
	}
	t.tell(journal.Record(*back))
}

// tryBefore runs the step's checks before any work. One that passes then cannot show that the work was done.
func (t *task) tryBefore(ctx context.Context) error {
	log, path, err := t.openLog(t.key, "before")
	if err != nil {
		return err
	}
	defer log.Close()
	results, err := t.timed(ctx, func(ctx context.Context) ([]CheckResult, error) {
		results, _, err := t.checker(t.bench, log).step(ctx, t.job)
		return results, err
	})
	if err == nil && firstFailure(results) == nil {
		t.tell(journal.Record{Kind: journal.Note, Text: "its checks pass before any work; the reviewer is told", Green: true, Log: path})
	}
	return err
}

// timed runs checks within the step's budget of time, and counts them against it.
func (t *task) timed(ctx context.Context, run func(context.Context) ([]CheckResult, error)) ([]CheckResult, error) {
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

// examine holds the work against what needs no judgement.
func (t *task) examine(ctx context.Context) (err error) {
	if t.bench.missing() {
		if t.bench, err = t.site.addBench(ctx, shortSum(t.key), t.work.Commit); err != nil {
			return err
		}
		if failed, err := t.setUp(ctx, t.bench, t.key); failed != nil || err != nil {
			return cmp.Or[error](err, failed)
		}
	}
	if err := t.screen(ctx); err != nil {
		return err
	}
	if err := t.bench.reset(ctx, t.work.Commit); err != nil {
		return err
	}
	_, err = t.check(ctx, t.bench, "", nil)
	return err
}

// check runs the step's checks and the standards' on a bench, and then those of other steps.
func (t *task) check(ctx context.Context, b *bench, when string, others []*job) (path string, err error) {
	log, err := t.engine.openLog(t.key)
	if err != nil {
		return "", err
	}
	defer log.Close()
	results, err := t.timed(ctx, func(ctx context.Context) ([]CheckResult, error) {
		c := t.checker(b, log)
		results, err := c.prove(ctx, t.job)
		for _, other := range others {
			if err == nil && firstFailure(results) == nil {
				results, other.proof.Tests, err = c.step(ctx, other)
			}
		}
		return results, err
	})
	if err != nil {
		return "", err
	}
	failed := firstFailure(results)
	if err = log.end(failed); failed != nil {
		err = &setback{Text: when + failed.failure(), Detail: failed.Tail, Log: log.path()}
	}
	return log.path(), err
}
