package dispatch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/descent"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/workspace"
	"github.com/flow/flow/flow/internal/workspace/sandbox"
	"github.com/flow/flow/flow/phrase"
)

// The keys of the tasks that are no step's. No step's id has a slash.
const plannerKey, judgeKey = "role/planner", "role/judge"

// takeTurn is a turn of the planner or the judge. What keeps one from ending would keep the next too, so it ends the run.
func (t *task) takeTurn(ctx context.Context, turn func(context.Context) error) {
	var free func()
	t.slot, free = t.pool.Take()
	defer free()
	t.turnTally = &journal.Tally{}
	err := turn(ctx)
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
