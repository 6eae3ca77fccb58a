package dispatch

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// A method is how a run gets a step done.
type method string

const (
	byWorker  method = "worker"
	byCommand method = "command"
	byInput   method = "input"
	byPerson  method = "person"
	// byGathering is for a step that asks for no work, and only passes on what its needs gave.
	byGathering method = "gather"
)

func methodOf(step *plan.Step) method {
	switch {
	case step.Run != "":
		return byCommand
	case step.Role != "":
		return byWorker
	case step.Kind == plan.Input:
		return byInput
	case (step.Kind == plan.Output || step.Kind == plan.Merge) && len(step.Boxes) == 0 && step.Each == nil:
		return byGathering
	}
	return byWorker
}

// roles are who does a step, and who reviews the change.
type roles struct {
	implementer plan.RoleConfig
	panel       []plan.RoleConfig
}

// rolesFor never lets a role review its own work.
func rolesFor(p *plan.Plan, policy plan.Policy, step *plan.Step) (c roles, err error) {
	rules, reviewers := engine.PathOf(p, plan.RulesFile), policy.Panel()
	hint := phrase.Of("run `{person: flow start}`, which adds the roles that are missing; or write this in the front matter of %s: roles: {implementer: {agent: claude}, reviewer: {agent: claude}}", rules)
	implementer := policy.Implementer()
	switch {
	case step.Role != "":
		if implementer = policy.Role(step.Role); implementer == nil {
			return c, fault.New(fault.NotAllowed, fault.NoRole, words.DidYouMean(policy.NearestRole(step.Role), phrase.Of("add it to the roles in %s", rules)), "%s is for the role %q, which the plan does not have", step.ID, step.Role)
		}
	case implementer == nil:
		return c, fault.New(fault.NotAllowed, fault.NoRole, phrase.Of("%s; or do it yourself, and run `{flow done %s}`", hint, step.ID), "%s needs a worker, and no role is the implementer", step.ID)
	}
	c.implementer = *implementer
	for _, name := range reviewers {
		if !strings.EqualFold(name, implementer.Name) {
			c.panel = append(c.panel, *policy.Role(name))
		}
	}
	if !slices.ContainsFunc(c.panel, func(r plan.RoleConfig) bool { return !r.Advisory }) {
		return c, fault.New(fault.NotAllowed, fault.NoRole, hint, "%s needs a reviewer: a role that is not advisory, and is not %s, which does the work", step.ID, implementer.Name)
	}
	return c, nil
}

// stepTask returns the task for a step that is ready, or why the run cannot take it on.
func (l *loop) stepTask(v *engine.View, caller *engine.Engine, policy plan.Policy, states *plan.States, step *plan.Step) (*task, error) {
	if v.Plan.ForPerson(step) {
		return nil, engine.LeftToPerson(step)
	}
	earlier := l.setAside[step.ID]
	if earlier.job != nil {
		if _, err := v.Unchanged(earlier.job); err == nil && earlier.job.Step.Keys == step.Keys {
			return nil, earlier.err
		}
	}
	// Workers that file a bug with every fix would otherwise keep a run going for ever.
	if origin := v.Plan.Step(step.FoundIn.ID); origin != nil && v.Plan.Filed(step) && v.Plan.Filed(origin) {
		return nil, fault.New(fault.NotAllowed, fault.NeedsPerson, phrase.Of("`{flow set %s found_in=}` gives it to the run, and `{flow set %s status=dropped}` drops it", step.ID, step.ID),
			"%s was found in %s, which was not planned either, so the run leaves it to you", step.ID, origin.ID)
	}
	t := &task{run: l.run, key: step.ID, engine: caller, method: methodOf(step)}
	var err error
	if t.job, err = v.NewJob(step, states, t.method == byWorker); err != nil {
		return nil, forPerson(err)
	}
	switch {
	case t.method == byWorker && step.Each != nil && len(t.job.Elements) == 0 && len(step.Boxes) == 0:
		t.method, t.job.Output, t.job.ReviewTerms = byGathering, t.job.Gather(nil), ""
	case t.method == byWorker:
		t.engine = l.agent
		if err = t.assignRoles(v, policy); err == nil {
			err = t.awaitsChange(v)
		}
	case t.method == byGathering:
		t.job.Output = t.job.Inputs
	case t.method == byInput:
		if t.job.Output = l.opts.Inputs[step.ID]; t.job.Output == nil && step.Output == nil {
			err = fault.New(fault.NotAllowed, fault.NeedsInput, phrase.Of("give it: {flow run --input '%s=JSON'}, or {flow done %s --output JSON}", step.ID, step.ID), "%s is an input, and has no value", step.ID)
		}
	}
	if open := v.OpenBoxes(step); err == nil && open != nil && (t.method != byWorker || step.Loop != nil && step.AwaitsTick()) {
		err = fault.With(fault.New(fault.NotAllowed, fault.OpenBoxes, phrase.Of("when they are true, tick each with `{flow tick %s NUMBER}`", step.ID), "%s has open boxes, and no worker to tick them", step.ID), open)
	}
	// No agent has a part in such a step, so there is nothing for a reviewer to doubt.
	if t.method != byWorker && !step.Checked() {
		t.engine = l.plain
	}
	t.claims = v.Claims().Of(t.engine.Actor())
	return t, err
}

func (t *task) assignRoles(v *engine.View, policy plan.Policy) (err error) {
	if t.roles, err = rolesFor(v.Plan, policy, t.job.Step); err != nil {
		return err
	}
	if t.checkout.Repo == nil {
		return fault.New(fault.NotAllowed, fault.NoGit, checkout.NoCommitHint, "%s needs a worker, and a worker needs a git commit to start from", t.key)
	}
	return forPerson(v.MustTrust(append([]plan.RoleConfig{t.roles.implementer}, t.roles.panel...)))
}

// forPerson rewords a refusal that was written for an agent to read.
func forPerson(err error) error {
	if fault.CodeOf(err) != fault.Unconfirmed {
		return err
	}
	return fault.With(fault.New(fault.NotAllowed, fault.Unconfirmed, "if it is yours, commit it to git or run `{flow confirm}`; if not, undo it",
		"a hand edit that loosens the plan is unconfirmed, and a worker could have made it"), fault.As(err).Diagnostics)
}
