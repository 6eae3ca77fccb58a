package dispatch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/descent"
	"github.com/flow/flow/flow/internal/dispatch/worktree"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/workspace"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// runner runs the plan's commands in a workspace. Every check and set-up command of a run in git starts through it.
func (r *run) runner(w *workspace.Workspace, log io.Writer, step string) *checks.Runner {
	c := checks.NewRunner(w.Dir, nil, log)
	c.Env = []string{"FLOW_AGENT=" + engine.RunName, slotVariable(w), checks.NoBytecode}
	c.Around = func(run func() (checks.Result, error)) (checks.Result, error) {
		return r.retryAlone(step, log, true, run)
	}
	c.Launch = r.confine(descent.Caller{Name: engine.RunName}, w.Top).launch
	return c
}

func slotVariable(w *workspace.Workspace) string { return "FLOW_SLOT=" + strconv.Itoa(w.Slot) }

// setUp runs the policy's set-up command in a workspace. failed says how that went wrong.
func (r *run) setUp(ctx context.Context, w *workspace.Workspace, step string) (failed *roundFailure, err error) {
	return r.runSetup(ctx, step, func(log io.Writer) *checks.Runner { return r.runner(w, log, step) })
}

func (r *run) runSetup(ctx context.Context, step string, runner func(log io.Writer) *checks.Runner) (failed *roundFailure, err error) {
	command := r.policy.Load().Run.Setup
	if command == "" {
		return nil, nil
	}
	log, path, err := r.openLog(step, "setup")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	c := runner(log)
	c.Env = append(c.Env, "FLOW_CHECKOUT="+r.agent.Home().ProjectDir())
	result, err := c.Run(ctx, "setup", plan.Check{Run: command}, 0, 0)
	if err != nil || result.OK {
		return nil, err
	}
	return &roundFailure{Text: "the set-up command, `" + command + "`, " + result.Problem, Detail: result.Tail, Log: path}, nil
}

// setupHint is for a set-up command that fails where no worker's change can be the cause.
func setupHint(failed *roundFailure) phrase.Text {
	return phrase.Of("fix run.setup in the policy; the output is in %s", failed.Log)
}

// readyToCheck puts a commit in a workspace, and runs the set-up command there. A roundFailure says that this failed.
func (r *run) readyToCheck(ctx context.Context, w *workspace.Workspace, step, base, commit string) error {
	if err := w.Reset(ctx, base, commit); err != nil {
		return err
	}
	if failed, err := r.setUp(ctx, w, step); failed != nil || err != nil {
		return cmp.Or[error](err, failed)
	}
	return nil
}

// ClearWorkspaces removes what runs keep warm. The next run makes it again.
func ClearWorkspaces(ctx context.Context, e *engine.Engine) error {
	lock, err := takeLock(ctx, e)
	if err != nil {
		return fault.Wrap(err)
	}
	defer lock.Close()
	return fault.Wrap(errors.Join(workspace.Clear(e.Dir()), worktree.Tidy(ctx, e, "")))
}
