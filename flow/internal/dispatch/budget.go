package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/flow/flow/flow/internal/descent"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

const (
	defaultBackoff = 5 * time.Second
	// Pauses double up to longestBackoff times the first. With the default, the tries outlast a five-hour usage limit.
	longestBackoff, mostTries = 180, 30
)

// A meter records what one start of a role uses as it is reported, so that a crash loses little of the count.
type meter struct {
	*task
	step, role string
	counted    journal.Tally
	log        *os.File
	path       string
}

// count records what a report adds to those before it.
func (m *meter) count(u role.Usage, more journal.Tally) {
	if u.Tokens != nil {
		more.Tokens = max(*u.Tokens-m.counted.Tokens, 0)
	}
	if u.USD != nil {
		more.USD = max(*u.USD-m.counted.USD, 0)
	}
	m.counted = m.counted.Plus(more)
	if m.turnTally != nil {
		*m.turnTally = m.turnTally.Plus(more)
	}
	m.spend(m.step, m.role, more)
}

func (m *meter) watch(u role.Usage) bool {
	m.count(u, journal.Tally{})
	return m.budgets() == nil
}

func (r *run) spend(step, role string, tally journal.Tally) {
	if tally != (journal.Tally{}) {
		r.record(journal.Record{Kind: journal.Spent, Step: step, Role: role, Tally: tally})
	}
}

// attempt starts a role, and again after a pause for as long as what stops it is not its own fault.
func (t *task) attempt(ctx context.Context, step, name string, start func(context.Context, *meter) (role.Usage, error)) error {
	first := cmp.Or(t.policy.Load().Run.Backoff, defaultBackoff)
	for tries, pause := 1, first; ; tries, pause = tries+1, min(2*pause, longestBackoff*first) {
		if err := cmp.Or(ctx.Err(), t.budgets()); err != nil {
			return err
		}
		path, err := t.startOnce(ctx, step, name, start)
		failure, failed := errors.AsType[*role.Failure](err)
		switch {
		case !failed:
			return err
		case t.budgets() != nil:
			return t.budgets()
		case t.isAdviser(name):
			return err // nothing waits for it
		case failure.Unstartable || failure.Transient && tries == mostTries:
			// Every other step would meet the same, and be blocked for it.
			err := fault.New(fault.NotAllowed, fault.RoleFailed, phrase.Of("mend that, and `{flow run}` carries on; what it printed is in %s", path), "the role %s %s", name, failure.Why)
			t.stop(err)
			return err
		case !failure.Transient:
			return err
		}
		wait := max(pause, failure.RetryAfter)
		t.record(journal.Record{Kind: "retrying", Step: step, Role: name, Log: path, Text: fmt.Sprintf("it %s; trying again in %s", failure.Why, wait.Round(time.Millisecond))})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

func (t *task) isAdviser(name string) bool {
	config := t.policy.Load().Role(name)
	return config != nil && config.Advisory && name != t.roles.implementer.Name
}

// startOnce is one start of a role, with a transcript of its own.
func (t *task) startOnce(ctx context.Context, step, name string, start func(context.Context, *meter) (role.Usage, error)) (path string, err error) {
	m := &meter{task: t, step: step, role: name}
	if m.log, m.path, err = t.openLog(step, name); err != nil {
		return "", err
	}
	defer m.log.Close()
	within, cancel := t.withinStepTime(ctx)
	defer cancel()
	t.record(journal.Record{Kind: journal.Calling, Step: step, Role: name, Log: m.path, Tally: journal.Tally{Open: 1}})
	began := time.Now()
	used, err := start(within, m)
	m.count(used, journal.Tally{Seconds: time.Since(began).Seconds(), NoTokens: used.Tokens == nil, NoUSD: used.USD == nil, Open: -1})
	budget := t.policy.Load().Run
	if err == nil && used.Tokens == nil && budget.StepBudget.Tokens+budget.RunBudget.Tokens > 0 {
		t.noteOnce("the role " + name + " does not report tokens, so no budget of tokens bounds it")
	}
	if err == nil && used.USD == nil && budget.StepBudget.USD+budget.RunBudget.USD > 0 {
		t.noteOnce("the role " + name + " does not report money, so no budget of money bounds it")
	}
	if err != nil && within.Err() != nil {
		err = context.Cause(within)
	}
	return m.path, err
}

// metered starts reviewers so that they are counted, logged and retried like workers.
func (t *task) metered(step string, env []string) panel.Asker {
	return func(ctx context.Context, config plan.RoleConfig, at role.Place, packet role.Packet) (answer role.Answer, err error) {
		err = t.attempt(ctx, step, config.Name, func(ctx context.Context, m *meter) (_ role.Usage, err error) {
			at.Env, at.Transcript, at.Launch = env, m.log, t.as(descent.Caller{Name: config.Name, Role: true})
			answer, err = role.Ask(ctx, config, at, packet)
			return answer.Usage, err
		})
		return answer, err
	}
}

// exceeded says which part of a budget is used up, or returns "".
func exceeded(b plan.Budget, spent journal.Tally) string {
	switch {
	case b.Tokens > 0 && spent.Tokens >= int64(b.Tokens):
		return fmt.Sprintf("%d tokens (it has used %d)", b.Tokens, spent.Tokens)
	case b.USD > 0 && spent.USD >= b.USD:
		return fmt.Sprintf("$%.2f (it has used $%.2f)", b.USD, spent.USD)
	case b.Time > 0 && spent.Seconds >= b.Time.Seconds():
		return b.Time.String()
	}
	return ""
}

// budgets stops the run if its budget is used up, and else returns the step's question if that one is.
func (t *task) budgets() error {
	if err := t.runBudget(0); err != nil {
		t.stop(err)
		return err
	}
	return t.stepBudget()
}

func (r *run) runBudget(lasted time.Duration) error {
	spent, _ := r.journal.Run()
	spent.Seconds = lasted.Seconds()
	if what := exceeded(r.policy.Load().Run.RunBudget, spent); what != "" {
		return fault.New(fault.NotAllowed, fault.OverBudget, "another `{flow run}` carries on, with the same budget anew", "the run has reached its budget of %s", what)
	}
	return nil
}

func (t *task) stepBudget() error {
	if what := exceeded(t.policy.Load().Run.StepBudget, t.spent()); what != "" {
		return t.overBudget(what)
	}
	return nil
}

// spent is what counts against the budget for a step. Each turn of the planner or the judge has such a budget too.
func (t *task) spent() journal.Tally {
	if t.turnTally != nil {
		return *t.turnTally
	}
	return t.progress().Spent
}

func (t *task) overBudget(what string) error {
	return t.question("Not finished within its budget of " + what + ". Should it go on? An answer gives it as much again.")
}

// withinStepTime ends, with the step's question as the cause, when its budget of time does.
func (t *task) withinStepTime(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := t.policy.Load().Run.StepBudget.Time
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit-time.Duration(t.spent().Seconds*float64(time.Second)), t.overBudget(limit.String()))
}
