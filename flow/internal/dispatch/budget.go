package dispatch

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/agents"
	"github.com/flow/flow/flow/internal/descent"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/plan"
)

// A meter records what one start of a role uses as it is reported, so that a crash loses little of the count.
type meter struct {
	*task
	// role is whose program is started, and config how.
	step, role string
	config     plan.RoleConfig
	// again is set if an earlier start for the same turn was cut off.
	again   bool
	counted journal.Tally
	log     *os.File
	path    string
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

// newMeter is for a start of config's program in the place of the role own, whose name and instructions it takes.
func (t *task) newMeter(step string, own, config plan.RoleConfig, again bool) *meter {
	m := &meter{task: t, step: step, role: config.Name, config: config, again: again}
	m.config.Name, m.config.Prompt = own.Name, own.Prompt
	return m
}

// signed says who gave a verdict, if that was a fallback.
func (m *meter) signed(text string) string {
	if m.role == m.config.Name {
		return text
	}
	return strings.TrimSpace(text + " (Said by " + m.role + ", which took over from " + m.config.Name + ".)")
}

// usdLeft is how much money the budgets still allow, or 0 if they set no bound.
func (t *task) usdLeft() (left float64) {
	budgets := t.policy.Load().Run
	if budgets.StepBudget.USD > 0 {
		left = budgets.StepBudget.USD - t.spent().USD
	}
	if spent, _ := t.journal.Run(); budgets.RunBudget.USD > 0 && (left == 0 || budgets.RunBudget.USD-spent.USD < left) {
		left = budgets.RunBudget.USD - spent.USD
	}
	return left
}

// run is one start of a role, with a transcript of its own.
func (m *meter) run(ctx context.Context, start func(context.Context, *meter) (role.Usage, error)) (err error) {
	t, step, name := m.task, m.step, m.role
	if m.log, m.path, err = t.openLog(step, name); err != nil {
		return err
	}
	defer m.log.Close()
	if preset := m.config.Agent; preset != "" {
		if _, err := m.log.WriteString(agents.Heading(preset)); err != nil {
			return err
		}
	}
	within, cancel := t.withinStepTime(ctx)
	defer cancel()
	t.record(journal.Record{Kind: journal.Calling, Step: step, Role: name, Log: m.path, Tally: journal.Tally{Open: 1}})
	began := time.Now()
	used, err := start(within, m)
	m.count(used, journal.Tally{Seconds: time.Since(began).Seconds(), NoTokens: used.Tokens == nil || used.Partial, NoUSD: used.USD == nil, Open: -1})
	budget := t.policy.Load().Run
	if err == nil && used.Tokens == nil && budget.StepBudget.Tokens+budget.RunBudget.Tokens > 0 {
		t.noteOnce("the role " + name + " does not report tokens, so a token budget cannot limit it")
	} else if err == nil && used.Partial && budget.StepBudget.Tokens+budget.RunBudget.Tokens > 0 {
		t.noteOnce("the role " + name + " may not report all its tokens, so it can go over a token budget")
	}
	if err == nil && used.USD == nil && budget.StepBudget.USD+budget.RunBudget.USD > 0 {
		t.noteOnce("the role " + name + " does not report its cost, so a budget in USD cannot limit it")
	}
	if err != nil && within.Err() != nil {
		err = context.Cause(within)
	}
	return err
}

// metered starts reviewers so that they are counted, logged and retried like workers. authors are the roles whose work they judge.
func (t *task) metered(step string, env []string, authors ...string) panel.Asker {
	return func(ctx context.Context, config plan.RoleConfig, at role.Place, packet role.Packet) (answer role.Answer, err error) {
		err = t.attempt(ctx, step, config, barredFromJudging(*t.policy.Load(), authors...), func(ctx context.Context, m *meter) (_ role.Usage, err error) {
			at.Env, at.Transcript, at.Launch = env, m.log, t.as(descent.Caller{Name: config.Name, Role: true})
			answer, err = role.Ask(ctx, m.config, at, packet)
			answer.Reason, answer.Words = m.signed(answer.Reason), m.signed(answer.Words)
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
		return fault.New(fault.NotAllowed, fault.OverBudget, "start `{flow run}` again to carry on with a fresh budget", "the run has reached its budget of %s", what)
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
	return t.question("Not finished within its budget of " + what + ". Should it go on? Answering gives it the same budget again.")
}

// withinStepTime ends, with the step's question as the cause, when its budget of time does.
func (t *task) withinStepTime(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := t.policy.Load().Run.StepBudget.Time
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit-time.Duration(t.spent().Seconds*float64(time.Second)), t.overBudget(limit.String()))
}
