package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/workspace"
	"github.com/flow/flow/flow/plan"
)

// A lazyRunner makes its workspace ready when it is first given something to run.
type lazyRunner struct {
	run   *run
	ready func(context.Context) (*checks.Runner, error)
	made  *checks.Runner
}

func (l *lazyRunner) Step(ctx context.Context, j *checks.Job) ([]checks.Result, int, error) {
	if err := l.prepare(ctx, len(j.Step.Checks) > 0); err != nil || l.made == nil {
		return nil, 0, err
	}
	results, tests, err := l.made.Step(ctx, j)
	return results, tests, cmp.Or(err, l.mustHaveSpace(results))
}

func (l *lazyRunner) Standards(ctx context.Context, standards []plan.Item) ([]checks.Result, error) {
	if err := l.prepare(ctx, slices.ContainsFunc(standards, func(s plan.Item) bool { return len(s.Checks) > 0 })); err != nil || l.made == nil {
		return nil, err
	}
	results, err := l.made.Standards(ctx, standards)
	return results, cmp.Or(err, l.mustHaveSpace(results))
}

func (l *lazyRunner) prepare(ctx context.Context, needed bool) (err error) {
	if needed && l.made == nil {
		l.made, err = l.ready(ctx)
	}
	return err
}

func (l *lazyRunner) mustHaveSpace(results []checks.Result) error {
	if failed := checks.FirstFailure(results); failed != nil {
		return l.run.stopIfDiskFull(failed.Tail)
	}
	return nil
}

// inCopy runs checks in a copy of the user's checkout, with all that is not committed.
func (r *run) inCopy(w *workspace.Workspace, caller *engine.Engine, log io.Writer, step string) *lazyRunner {
	return &lazyRunner{run: r, ready: func(ctx context.Context) (*checks.Runner, error) {
		fmt.Fprintln(log, "flow: checks run in a copy of the checkout, "+w.Top)
		c := r.runnerFor(caller, w, log, step)
		c.Env = append(c.Env, "FLOW_CHECKOUT="+r.agent.ProjectDir())
		return c, w.Mirror(ctx)
	}}
}

// runnerFor is runner, but in a plan with no agents a person's commands stay a person's.
func (r *run) runnerFor(caller *engine.Engine, w *workspace.Workspace, log io.Writer, step string) *checks.Runner {
	c := r.runner(w, log, step)
	if !caller.Actor().Agent {
		c.Env = slices.DeleteFunc(c.Env, func(entry string) bool { return strings.HasPrefix(entry, "FLOW_AGENT=") })
	}
	return c
}

// checkingInCopy returns the engine for a step whose work is in the user's checkout.
func (t *task) checkingInCopy(e *engine.Engine) *engine.Engine {
	if t.pool == nil {
		return e
	}
	return e.Checking(func(log io.Writer) checks.Checker { return t.inCopy(t.slot.Copy, e, log, t.key) })
}

// verifier returns the engine for the last verify, and the function that frees its workspaces.
func (l *loop) verifier(ctx context.Context, e *engine.Engine) (_ *engine.Engine, free func(), err error) {
	if l.pool == nil {
		return e, func() {}, nil
	}
	c := &lastChecker{landed: map[string]bool{}, atTip: map[string]*checks.Job{}}
	tip, _, err := l.checkout.Repo.Tip(ctx)
	if err != nil {
		return nil, nil, err
	}
	l.verifiedAt = tip
	commits, err := l.checkout.Repo.Summaries(ctx, "", tip)
	if err != nil {
		return nil, nil, err
	}
	if err := e.View(ctx, func(v *engine.View) error {
		renamed := renames(v.Plan)
		for _, commit := range commits {
			for _, id := range commit.Steps {
				if step := v.Plan.Step(cmp.Or(renamed[id], id)); step != nil && step.Proof != nil && step.Proof.By == engine.RunName {
					c.landed[step.ID] = true
				}
			}
		}
		for _, step := range v.Plan.Steps {
			c.atTip[step.ID] = &checks.Job{Step: step}
		}
		return v.DigestWatched(l.checkout.Repo, tip, slices.Collect(maps.Values(c.atTip)))
	}); err != nil {
		return nil, nil, err
	}
	slot, free := l.pool.Take()
	return e.Checking(func(log io.Writer) checks.Checker {
		c.log, c.copy = log, l.inCopy(slot.Copy, e, log, "")
		c.clean = &lazyRunner{run: l.run, ready: func(ctx context.Context) (*checks.Runner, error) {
			err := l.readyToCheck(ctx, slot.Check, "", tip, tip)
			if failed, ok := errors.AsType[*roundFailure](err); ok {
				err = fault.New(fault.Invalid, fault.CheckFailed, setupHint(failed), "%s, before the last verify", failed.Text)
			}
			return l.runnerFor(e, slot.Check, log, ""), err
		}}
		return c
	}), free, nil
}

// A lastChecker verifies on the branch's last commit. A step that no worker has landed may
// rest on files that are not committed, so if it fails there, a copy of the checkout decides.
type lastChecker struct {
	clean, copy *lazyRunner
	log         io.Writer
	landed      map[string]bool
	// atTip has the digest of what each step watches in that commit.
	atTip map[string]*checks.Job
}

func (c *lastChecker) Step(ctx context.Context, j *checks.Job) ([]checks.Result, int, error) {
	atTip := c.atTip[j.Step.ID]
	switch {
	case c.landed[j.Step.ID]:
		j.Proof.Watched = atTip.Proof.Watched
		return c.clean.Step(ctx, j)
	case j.Step.Run != "" || atTip == nil || atTip.Proof.Watched != j.Proof.Watched:
		return c.copy.Step(ctx, j)
	}
	results, tests, err := c.clean.Step(ctx, j)
	if err != nil || checks.FirstFailure(results) == nil {
		return results, tests, err
	}
	fmt.Fprintln(c.log, "flow: that check is run again, in a copy of the checkout that has your uncommitted files")
	if results, tests, err = c.copy.Step(ctx, j); err == nil && checks.FirstFailure(results) == nil {
		c.copy.run.record(journal.Record{Kind: journal.Note, Step: j.Step.ID, Text: "its check fails on the last commit, and passes only with your uncommitted files"})
	}
	return results, tests, err
}

func (c *lastChecker) Standards(ctx context.Context, standards []plan.Item) ([]checks.Result, error) {
	if len(c.landed) == 0 {
		return c.copy.Standards(ctx, standards)
	}
	return c.clean.Standards(ctx, standards)
}
