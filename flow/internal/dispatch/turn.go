package dispatch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/descent"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/planning"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/workspace"
	"github.com/flow/flow/flow/internal/workspace/sandbox"
	"github.com/flow/flow/flow/plan"
)

const plannerKey, judgeKey = engine.PlannerClaim, engine.JudgeClaim

// takeTurn is a turn of the planner or the judge. What keeps one from ending would keep the next too, so it ends the run.
func (t *task) takeTurn(ctx context.Context, turn func(context.Context) error) {
	var free func()
	t.slot, free = t.pool.Take()
	defer free()
	t.turnTally = &journal.Tally{}
	due, err := t.claimTurn(ctx)
	if due {
		stop := t.claims.Keep(ctx)
		err = turn(ctx)
		stop()
	}
	if failed, ok := errors.AsType[*roundFailure](err); ok {
		err = fault.New(fault.Invalid, fault.CheckFailed, setupHint(failed), "%s, before a turn of %s", failed.Text, t.roles.implementer.Name)
	}
	if err != nil {
		t.record(journal.Record{Kind: journal.Stopped, Role: t.roles.implementer.Name})
		if ctx.Err() == nil && !isPause(err) {
			t.stop(err)
		}
	}
}

// claimTurn keeps other clones from taking the same turn, and reports whether it is still due. A push frees the claim.
func (t *task) claimTurn(ctx context.Context) (due bool, err error) {
	if t.remote == nil {
		return true, nil
	}
	if _, err = t.engine.Claim(ctx, t.key); err == nil {
		err = t.remote.Pull(ctx)
	}
	if planMovedOn(err) {
		return false, nil
	} else if err != nil {
		return false, t.pauseForRemote(err)
	}
	err = t.engine.View(ctx, func(v *engine.View) error {
		due = turnsIn(v.Plan) == t.turnsBefore
		return nil
	})
	return due, err
}

// turnsIn counts the entries that turns of the planner and the judge have left.
func turnsIn(p *plan.Plan) (n int) {
	for _, m := range p.Memos {
		if m.Kind == plan.Verdict || strings.HasPrefix(m.Source, planning.Source) {
			n++
		}
	}
	return n
}

// awaitBranch gives a user who has another branch checked out some time to come back, since a turn's entries belong on the run's.
func (t *task) awaitBranch(ctx context.Context) error {
	const patience = time.Minute
	for began := time.Now(); ; time.Sleep(200 * time.Millisecond) {
		if _, busy := t.checkout.Tip(context.WithoutCancel(ctx)); busy == nil || ctx.Err() != nil || time.Since(began) > patience {
			return busy
		}
	}
}

// An errand is a turn of the task's role with its tools, in a workspace. It may write scratch too.
type errand struct {
	in *workspace.Workspace
	// task is its FLOW_TASK.
	task, scratch, prompt string
	env                   []string
	// barred are the roles that must not take it over.
	barred []plan.RoleConfig
}

const cutOffNote = `
# You are not the first

An earlier start on this task was cut off, as by a usage limit or an edit of the step. Whatever it wrote is still in the files, and
may be half done or out of date. Look first at ` + "`git status`, and at `git show`" + ` if the last commit is called "Unmerged work". Then go on from there.
`

// jobFor is one start for an errand.
func (t *task) jobFor(e errand, m *meter) role.Job {
	config, w := m.config, e.in
	terms := t.confine(descent.Caller{Name: config.Name, Role: true}, w.Top, e.scratch)
	if config.Agent == "codex" {
		// Its sandbox would otherwise have to open the plan's folder, which can be the user's whole checkout.
		terms.useRelay()
		if !sandbox.Nests {
			terms.box = nil // it could not start its own, which keeps it to the Writable folders
		}
	}
	writable := []string{t.engine.Dir(), t.claims.Dir(), e.scratch}
	if terms.caller.Relay != "" {
		writable = []string{terms.caller.Relay, e.scratch}
	}
	if m.again && e.task != "judge" && !strings.HasSuffix(e.prompt, cutOffNote) {
		e.prompt += cutOffNote
	}
	return role.Job{
		Config: config, Task: e.task, Prompt: e.prompt, Writable: writable, Watch: m.watch, USD: t.usdLeft(),
		Timeout: cmp.Or(config.Timeout, defaultWorkTime), Silence: cmp.Or(t.policy.Load().Run.Silence, defaultSilence),
		At: role.Place{Work: w.Dir, Plan: t.engine.Dir(), Env: slices.Concat(e.env, pathToFlow(), []string{slotVariable(w)}, terms.env()), Transcript: m.log, Launch: terms.launch},
	}
}

// runErrand sends the task's role on an errand, with retries, and returns its last words and its last start. began is the event that tells of it.
func (t *task) runErrand(ctx context.Context, e errand, began journal.Record) (said string, last *meter, err error) {
	last = &meter{}
	err = t.attempt(ctx, began.Step, t.roles.implementer, e.barred, func(ctx context.Context, m *meter) (role.Usage, error) {
		last, began.Role, began.Log = m, m.role, m.path
		t.record(began)
		outcome, err := role.Work(ctx, t.jobFor(e, m))
		said = outcome.Text
		return outcome.Usage, err
	})
	return said, last, err
}

func scratchFolder() (string, error) { return os.MkdirTemp("", "flow-") }
