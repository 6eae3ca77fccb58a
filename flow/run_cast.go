package flow

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// A way is how a run gets a step done.
type way string

const (
	byWorker  way = "worker"
	byCommand way = "command"
	byInput   way = "input"
	// byGathering is for a step that asks for no work, and only passes on what its needs gave.
	byGathering way = "gather"
)

func wayOf(step *plan.Step) way {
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

// A cast is who does a step, and who reviews the change.
type cast struct {
	implementer plan.RoleConfig
	panel       []plan.RoleConfig
}

// castFor never lets a role review its own work.
func (s *scene) castFor(policy plan.Policy, step *plan.Step) (c cast, err error) {
	rules, panel := pathOf(s.plan, plan.RulesFile), defaultPanel(policy)
	hint := "write this in the front matter of " + rules + ": roles: {implementer: {agent: claude}, reviewer: {agent: claude}}"
	others := slices.DeleteFunc(slices.Clone(policy.Roles), func(r plan.RoleConfig) bool { return slices.Contains(panel, r.Name) })
	var implementer *plan.RoleConfig
	for _, name := range []string{"implementer", "worker", "builder"} {
		if implementer == nil {
			implementer = policy.Role(name)
		}
	}
	switch {
	case step.Role != "":
		if implementer = policy.Role(step.Role); implementer == nil {
			return c, refuse(NotAllowed, "no-role", policy.SuggestRole(step.Role, "add it to the roles in "+rules), "%s is for the role %q, which the plan does not have", step.ID, step.Role)
		}
	case implementer == nil && len(others) == 1:
		implementer = &others[0]
	case implementer == nil:
		return c, refuse(NotAllowed, "no-role", hint+"; or do it yourself, and run `flow done "+step.ID+"`", "%s needs a worker, and no role is the implementer", step.ID)
	}
	c.implementer = *implementer
	for _, name := range panel {
		if !strings.EqualFold(name, implementer.Name) {
			c.panel = append(c.panel, *policy.Role(name))
		}
	}
	if !slices.ContainsFunc(c.panel, func(r plan.RoleConfig) bool { return !r.Advisory }) {
		return c, refuse(NotAllowed, "no-role", hint, "%s needs a reviewer: a role with a vote, other than %s, who does the work", step.ID, implementer.Name)
	}
	return c, nil
}

// stepTask returns the task for a step that is ready, or why the run cannot take it on.
func (d *dispatcher) stepTask(s *scene, policy plan.Policy, states *plan.States, step *plan.Step) (*task, error) {
	earlier := d.aside[step.ID]
	if earlier.job != nil {
		if _, err := s.unchanged(earlier.job); err == nil && earlier.job.step.Keys == step.Keys {
			return nil, earlier.err
		}
	}
	t := &task{dispatcher: d, key: step.ID, engine: s.Engine, way: wayOf(step)}
	if s.actor.Agent {
		if err := s.mustBeConfirmed(step.ID); err != nil {
			return nil, forPerson(err)
		}
	}
	var err error
	if t.job, err = s.newJob(step, states); err != nil {
		return nil, err
	}
	switch {
	case t.way == byWorker && step.Each != nil && len(t.job.elements) == 0 && len(step.Boxes) == 0:
		t.way, t.job.output = byGathering, t.job.gather(nil)
	case t.way == byWorker:
		t.engine, t.job.terms = d.agent, s.terms()
		err = t.hire(s, policy)
	case t.way == byGathering:
		t.job.output = t.job.inputs
	case t.way == byInput:
		if t.job.output = d.opts.Inputs[step.ID]; t.job.output == nil && step.Output == nil {
			err = refuse(NotAllowed, "needs-input", "give it: flow run --input '"+step.ID+"=JSON', or flow done "+step.ID+" --output JSON", "%s is an input, and has no value", step.ID)
		}
	}
	if open := s.openBoxes(step); err == nil && open != nil && t.way != byWorker {
		err = refuse(NotAllowed, "open-boxes", "when they are true, tick them with `flow tick`", "%s has open boxes, and no worker to tick them", step.ID).with(open)
	}
	// No agent has a part in such a step, so there is nothing for a reviewer to doubt.
	if t.way != byWorker && !step.Checked() {
		t.engine = d.plain
	}
	t.job.renewer.engine = t.engine
	return t, err
}

func (t *task) hire(s *scene, policy plan.Policy) (err error) {
	if t.cast, err = s.castFor(policy, t.job.step); err != nil {
		return err
	}
	for was, now := range renames(s.plan) {
		if now == t.key {
			t.formerIDs = append(t.formerIDs, was)
		}
	}
	if t.site.repo == nil {
		return refuse(NotAllowed, "no-git", "commit the project first: git init && git add -A && git commit -m start", "%s needs a worker, and a worker needs a git commit to start from", t.key)
	}
	return forPerson(s.mustTrust(append([]plan.RoleConfig{t.cast.implementer}, t.cast.panel...)))
}

// forPerson rewords a refusal that was written for an agent to read.
func forPerson(err error) error {
	if codeOf(err) != "unconfirmed" {
		return err
	}
	return refuse(NotAllowed, "unconfirmed", "if it is yours, commit it to git or run `flow confirm`; if not, undo it",
		"a hand edit that loosens the plan is unconfirmed, and a worker could have made it").with(asError(err).Diagnostics)
}
