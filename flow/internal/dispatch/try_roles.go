package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/descent"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

const (
	roleTestTime = 5 * time.Minute
	// roleTestCommand stands in for a check where none passes yet.
	roleTestCommand = "git --version"
	roleTestPrompt  = `This is a test of your set-up, and no real task. Change no file of the project, and do not look into anything.

1. Run this command in your shell, once, exactly as it is:

%s

2. With your shell, write its exit code and nothing else to the file %s
3. End your turn with one sentence. If the command failed or was refused, say why.
`
)

// A roleTest is one tiny turn for each role.
type roleTest struct {
	*task
	plan *plan.Plan
	// command is a check that passes in the workspace, or else roleTestCommand. It is "" until a role needs it.
	command string
	found   []engine.Finding
}

// TryRoles starts each role once, as a run would. It changes neither the plan nor the run's journal.
func TryRoles(ctx context.Context, e *engine.Engine, progress io.Writer) ([]engine.Finding, error) {
	if err := e.MustBeOutsideRun("try the roles"); err != nil {
		return nil, err
	}
	l := newLoop(e, WorkOptions{})
	t := &roleTest{task: &task{run: l.run, engine: l.agent}}
	if err := l.agent.View(ctx, func(v *engine.View) error {
		if err := l.prepareRun(ctx, v); err != nil {
			return err
		}
		t.plan, t.claims = v.Plan, v.Claims()
		_, _, err := l.policyInForce(v)
		return cmp.Or(err, forPerson(v.MustTrust(v.Plan.Policy().Roles)))
	}); err != nil {
		return nil, err
	}
	policy := *t.policy.Load()
	if len(policy.Roles) == 0 {
		return []engine.Finding{engine.NewFinding("role", "warning", "the plan has no roles to try", "`{flow setup AGENT}` adds a reviewer, and `{person: flow start}` adds every role that a run needs")}, nil
	}
	lock, err := takeLock(ctx, e)
	if err != nil {
		return nil, fault.Wrap(err)
	}
	defer lock.Close()
	scratch, err := scratchFolder()
	if err != nil {
		return nil, fault.Wrap(err)
	}
	defer os.RemoveAll(scratch)
	if err := l.open(ctx, filepath.Join(scratch, "journal")); err != nil {
		return nil, fault.Wrap(err)
	}
	defer l.journal.Close()
	ctx, l.stop = context.WithCancelCause(ctx)
	defer l.stop(nil)
	if l.pool != nil {
		t.slot, _ = l.pool.Take()
	}
	progress = cmp.Or(progress, io.Discard)
	fmt.Fprintf(progress, "starting %s; this costs tokens\n", words.Plural(len(policy.Roles), "role"))
	t.warnOfBarredFallbacks(policy)
	for _, config := range policy.Roles {
		fmt.Fprintf(progress, "trying %s\n", config.Name)
		if err := t.try(ctx, config); err != nil {
			return t.found, fault.Wrap(err)
		}
	}
	if i := slices.IndexFunc(t.found, func(f engine.Finding) bool { return f.Status == "error" }); i >= 0 {
		return t.found, fault.New(fault.Invalid, fault.Unhealthy, t.found[i].Wording.Hint, "%s", t.found[i].Wording.Message)
	}
	return t.found, nil
}

func (t *roleTest) add(status string, message, hint phrase.Text) {
	t.found = append(t.found, engine.NewFinding("role", status, message, hint))
}

func (t *roleTest) warnOfBarredFallbacks(policy plan.Policy) {
	authors := []string{policy.Run.Planner}
	for _, worker := range workersOf(t.plan, policy) {
		authors = append(authors, worker.Name)
	}
	for _, config := range policy.Roles {
		var barred []plan.RoleConfig
		switch {
		case config.Name == policy.Run.Judge:
			barred = barredFromAccepting(t.plan, policy)
		case slices.Contains(policy.Panel(), config.Name):
			barred = barredFromJudging(policy, authors...)
		case slices.Contains(authors, config.Name):
			barred = barredFromWork(policy)
		}
		if role.Among(barred, config.Fallback) {
			t.add("warning", whyNoStandIn(config.Fallback, config.Name), phrase.Of("give %s a fallback of its own", config.Name))
		}
	}
}

// toolTask returns the task for which a run gives this role its tools, or "" if it only asks it for answers.
func (t *roleTest) toolTask(name string) string {
	policy := *t.policy.Load()
	switch {
	case t.pool == nil:
		return ""
	case role.Among(role.WithFallbacks(policy, workersOf(t.plan, policy)...), name) && !role.Among(barredFromWork(policy), name):
		return "work"
	case role.Among(role.WithFallbacks(policy, rolesNamed(policy, policy.Run.Judge)...), name):
		return "judge"
	case role.Among(role.WithFallbacks(policy, rolesNamed(policy, policy.Run.Planner)...), name):
		return "plan"
	}
	return ""
}

// try records how one role did. An error is for what stops the whole test.
func (t *roleTest) try(ctx context.Context, config plan.RoleConfig) error {
	start, task := t.ask, t.toolTask(config.Name)
	if task != "" {
		if err := t.prepare(ctx); err != nil {
			return err
		}
		start = func(ctx context.Context, m *meter) (role.Usage, error) { return t.runCommand(ctx, m, task) }
	}
	t.turnTally = &journal.Tally{}
	config.Timeout = min(cmp.Or(config.Timeout, roleTestTime), roleTestTime)
	m := t.newMeter("", config, config, false)
	err := m.run(ctx, start)
	did := phrase.Of("%s answered", config.Name)
	if task != "" {
		did = phrase.Of("%s ran `%s`", config.Name, words.Summary(t.command))
	}
	switch failure, failed := errors.AsType[*role.Failure](err); {
	case failed:
		status := "error"
		if failure.Transient {
			status = "warning" // a run would wait for it
		}
		const most = 300
		said := []rune(strings.Join(strings.Fields(cmp.Or(failure.Tail, "nothing")), " "))
		t.add(status, phrase.Of("%s %s", config.Name, failure.Why), phrase.Of("it said: %s (all of it is in %s)", string(said[max(len(said)-most, 0):]), m.path))
	case err != nil:
		return err
	case m.counted.Tokens > 0 && !m.counted.NoTokens:
		t.add("ok", phrase.Of("%s, using %s", did, phrase.Count(int(m.counted.Tokens), "token")), "")
	default:
		t.add("ok", did, "")
	}
	return nil
}

func (t *roleTest) ask(ctx context.Context, m *meter) (role.Usage, error) {
	at := role.Place{Work: t.engine.ProjectDir(), Plan: t.engine.Dir(), Transcript: m.log, Launch: t.as(descent.Caller{Name: m.role, Role: true})}
	packet := role.Packet{Task: "This is a test of your set-up. There is nothing to review, so give either verdict.", Key: "verdict", Choices: []string{panel.Approve, "reject"}}
	answer, err := role.Ask(ctx, m.config, at, packet)
	return answer.Usage, err
}

// prepare resets the judge's workspace, which unlike a worker's never holds work that a run has yet to keep.
// The first time, it also finds a check that passes there, so that a role's failure to run it is the role's.
func (t *roleTest) prepare(ctx context.Context) error {
	w := t.slot.Judge
	tip, err := t.checkout.Tip(ctx)
	if err == nil {
		err = w.Reset(ctx, tip, tip)
	}
	if err != nil || t.command != "" {
		return err
	}
	t.command = roleTestCommand
	failed, err := t.setUp(ctx, w, "")
	if failed != nil {
		t.add("error", phrase.Of("%s", failed.Text), setupHint(failed))
	}
	if failed != nil || err != nil {
		return err //nolint:nilerr // a failed set-up is a finding, which is added above
	}
	for _, command := range likelyChecks(t.plan) {
		result, err := t.runner(w, io.Discard, "").Run(ctx, "check", plan.Check{Run: command}, roleTestTime/2, 0)
		if err != nil || result.OK {
			t.command = command
			return err
		}
	}
	t.add("warning", "no check was found that passes yet, so it is not known whether the roles can run your tests", "try again once a step is done")
	return nil
}

// likelyChecks returns a few commands that may pass: those of done steps, of the standards, and of other steps.
func likelyChecks(p *plan.Plan) []string {
	var done, standards, open []string
	for _, step := range p.Steps {
		if len(step.Checks) > 0 && step.Status == plan.MarkedDone {
			done = []string{step.Checks[0].Run}
		} else if len(step.Checks) > 0 && open == nil {
			open = []string{step.Checks[0].Run}
		}
	}
	for _, standard := range p.Items(plan.StandardsFile) {
		standards = append(standards, standard.Checks...)
	}
	return union(nil, slices.Concat(done, standards[:min(len(standards), 2)], open))
}

func (t *roleTest) runCommand(ctx context.Context, m *meter, task string) (role.Usage, error) {
	scratch, err := scratchFolder()
	if err != nil {
		return role.Usage{}, err
	}
	defer os.RemoveAll(scratch)
	file := filepath.Join(scratch, "exit-code")
	job := errand{in: t.slot.Judge, task: task, scratch: scratch, prompt: fmt.Sprintf(roleTestPrompt, t.command, file), env: []string{checks.OutputVariable + "=" + file}}
	outcome, err := role.Work(ctx, t.jobFor(job, m))
	if err != nil {
		return outcome.Usage, err
	}
	written, _ := os.ReadFile(file) // a missing file reads as empty
	switch command, code := words.Summary(t.command), strings.TrimSpace(markdown.Decode(written)); code {
	case "0":
	case "":
		err = &role.Failure{Why: "answered, but did not run `" + command + "`", Tail: outcome.Text}
	default:
		err = &role.Failure{Why: "could not get `" + command + "` to pass, though it passes for flow", Tail: outcome.Text}
	}
	return outcome.Usage, err
}
