package dispatch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/brief"
	"github.com/flow/flow/flow/internal/descent"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/workspace"
	"github.com/flow/flow/flow/internal/workspace/sandbox"
	"github.com/flow/flow/flow/phrase"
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
		err = fault.New(fault.Invalid, fault.CheckFailed, phrase.Of("mend run.setup in the policy; the output is in %s", failed.Log), "%s, before a turn of %s", failed.Text, t.roles.implementer.Name)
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
		if m.Kind == plan.Verdict || strings.HasPrefix(m.Source, brief.PlanningSource) {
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

// jobIn is a start of the task's role with its tools, in a workspace. It may write scratch too.
func (t *task) jobIn(w *workspace.Workspace, task, scratch string, env []string) role.Job {
	config := t.roles.implementer
	terms := t.confine(descent.Caller{Name: config.Name, Role: true}, w.Top, scratch)
	if config.Agent == "codex" && !sandbox.Nests {
		terms.box = nil // it could not start its own, which keeps it to the Writable folders
	}
	writable := []string{t.engine.Dir(), t.claims.Dir(), scratch}
	if terms.caller.Relay != "" {
		writable = []string{terms.caller.Relay, scratch}
	}
	return role.Job{
		Config: config, Task: task, Writable: writable,
		Timeout: cmp.Or(config.Timeout, defaultWorkTime), Silence: cmp.Or(t.policy.Load().Run.Silence, defaultSilence),
		At: role.Place{Work: w.Dir, Plan: t.engine.Dir(), Env: slices.Concat(env, pathToFlow(), []string{slotVariable(w)}, terms.env()), Launch: terms.launch},
	}
}

// hear starts the planner or the judge, with retries, and returns its last words and its transcript. began is the event that tells of it.
func (t *task) hear(ctx context.Context, job role.Job, began journal.Record) (said, log string, err error) {
	err = t.attempt(ctx, "", job.Config.Name, func(ctx context.Context, m *meter) (role.Usage, error) {
		log, job.At.Transcript, job.Watch = m.path, m.log, m.watch
		began.Role, began.Log = job.Config.Name, log
		t.record(began)
		outcome, err := role.Work(ctx, job)
		said = outcome.Text
		return outcome.Usage, err
	})
	return said, log, err
}

func scratchFolder() (string, error) { return os.MkdirTemp("", "flow-") }
