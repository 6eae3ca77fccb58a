package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/plan"
)

// A survey is what one look at the plan tells a run.
type survey struct {
	revision string
	plan     *plan.Plan
	states   *plan.States
	// engine is who answers for commands.
	engine *Engine
	// broken is set while the plan has errors. Nothing starts or stops then: a person may be in the middle of an edit.
	broken error
	// tasks can be started, best first. obstacles say why other steps that are ready cannot.
	tasks     []*task
	obstacles map[string]error
	// overtaken says why a task that is under way must stop.
	overtaken    map[*task]error
	calls        []call
	inReview     map[string]string
	idle, detail string
	// awaited is set while another clone, or the network, will move the plan on with no person.
	awaited bool
}

// A call is something that waits for a person.
type call struct{ key, text string }

// A hold keeps a step back until something outside the plan has changed.
type hold struct {
	error
	lifted func(context.Context) bool
}

func (h hold) Unwrap() error { return h.error }

// An aside is why a step is not finished. With a job, the run leaves the step alone for as long as it stays that job.
type aside struct {
	err error
	job *job
}

func (d *dispatcher) survey(ctx context.Context) (*survey, error) {
	for id, a := range d.aside {
		if h, held := errors.AsType[hold](a.err); held && h.lifted(ctx) {
			delete(d.aside, id)
		}
	}
	var v *survey
	err := d.agent.look(ctx, func(s *scene) error {
		policy, err := d.adopt(s)
		if err != nil {
			return err
		}
		states, claims, err := s.states(plan.Given{})
		states = d.share.offer(s, states, claims)
		v = &survey{revision: s.revision, plan: s.plan, states: states, engine: s.Engine, broken: s.planErrors(), obstacles: map[string]error{}}
		if err != nil || v.broken != nil {
			return err
		}
		v.overtaken, v.calls, v.inReview = d.overtaken(s, claims), d.calls(s), s.inReview()
		v.idle, v.detail = s.idle(states)
		v.tasks = d.draftTasks(s, policy)
		for _, pick := range states.Rank() {
			id := pick.Step.ID
			if len(d.running)+len(v.tasks) >= d.opts.Jobs {
				break
			} else if d.running[id] != nil || v.inReview[id] != "" {
				continue
			}
			if t, err := d.stepTask(s, policy, states, pick.Step); err != nil {
				v.obstacles[id] = err
			} else {
				v.tasks = append(v.tasks, t)
			}
		}
		return nil
	})
	return v, err
}

// adopt returns the policy in force. Where workers may have been about, that is the one that a person has confirmed.
func (d *dispatcher) adopt(s *scene) (plan.Policy, error) {
	policies, err := s.policies()
	if err != nil {
		return plan.Policy{}, err
	}
	if !slices.ContainsFunc(policies, func(p plan.Policy) bool { return len(p.Roles) > 0 }) {
		s.Engine = d.plain
	}
	policy := policies[0]
	if s.actor.Agent {
		policy = policies[len(policies)-1]
	}
	d.policy.Store(&policy)
	return policy, nil
}

// overtaken finds the tasks whose step is no longer what they took on.
func (d *dispatcher) overtaken(s *scene, claims lease.Table) map[*task]error {
	found, states := map[*task]error{}, s.plan.States(plan.Given{})
	for _, t := range d.running {
		if t.job == nil {
			continue
		}
		if step, err := t.currentIn(s, states); err != nil {
			found[t] = err
		} else if !t.engine.holds(claims[step.ID]) {
			found[t] = errors.New("its claim was released, or ran out")
		}
	}
	return found
}

// calls lists the open questions, and the drafts that only a person can approve.
func (d *dispatcher) calls(s *scene) (calls []call) {
	for _, m := range s.plan.Memos {
		if m.Open() {
			calls = append(calls, call{m.ID, "question " + m.ID + ": " + m.Text})
		}
	}
	open, _ := s.openDrafts() // they are only for telling
	for _, draft := range open {
		if r, _ := s.weigh(draft); r.state == DraftPending && len(draft.Diagnostics) == 0 && (draft.Class == plan.ProtectedClass || d.tried[trial(draft, r)] && d.running[draftKey(draft.ID)] == nil) {
			calls = append(calls, call{draft.ID, "draft " + draft.ID + " needs " + r.awaits + ": " + draft.Message})
		}
	}
	return calls
}

// left lists the steps that are not settled, those that hold the others up first.
func (v *survey) left() []plan.Reason {
	left := []plan.Reason{}
	for _, step := range v.plan.Steps {
		r := plan.Reason{Step: step.ID, State: v.states.Of(step)}
		switch {
		case r.State.Settled() || step.Gate != "":
			continue
		case v.obstacles[step.ID] != nil:
			r.Text = v.obstacles[step.ID].Error()
		case v.inReview[step.ID] != "":
			r.Text = awaitsReview(step.ID, v.inReview[step.ID])
		default:
			r.Text = v.states.Reason(step)
		}
		if r.State == plan.Waiting {
			r.Depth = 1
		}
		left = append(left, r)
	}
	slices.SortStableFunc(left, func(a, b plan.Reason) int { return cmp.Compare(a.Depth, b.Depth) })
	return left
}

func (v *survey) outputs() map[string]json.RawMessage {
	outputs := map[string]json.RawMessage{}
	for _, step := range v.plan.Steps {
		if step.Kind == plan.Output && v.states.Of(step) == plan.Done && step.Output != nil {
			outputs[step.ID] = step.Output
		}
	}
	return outputs
}

// gaveUp reports whether a step is kept back by a failure that only another run would try again, so that waiting is in vain.
func (d *dispatcher) gaveUp(v *survey) bool {
	for id, a := range d.aside {
		if _, held := errors.AsType[hold](a.err); !held && errors.Is(v.obstacles[id], a.err) {
			return true
		}
	}
	return false
}

// stuck says why a run with nothing to do has not finished. A failure comes before what waits for a person.
func (d *dispatcher) stuck(v *survey) error {
	if v.broken != nil {
		return v.broken
	}
	left := v.left()
	if len(left) == 0 {
		return refuse(NotAllowed, "needs-person", "`flow status` says more; then `flow run` carries on", "%s", v.detail)
	}
	stuck := refuse(NotAllowed, "needs-person", "`flow report` has the questions and drafts that wait for you; then `flow run` carries on", "%s", left[0].Text)
	for i, r := range left {
		for _, cause := range []*Error{asError(d.aside[r.Step].err), asError(v.obstacles[r.Step])} {
			if cause != nil && stuck.Kind == NotAllowed && (cause.Kind == Invalid || cause.Kind == IO) {
				stuck = new(*cause)
			} else if cause != nil && stuck.Kind == NotAllowed && i == 0 {
				stuck.Code, stuck.Hint, stuck.Diagnostics = cause.Code, cause.Hint, cause.Diagnostics
			}
		}
	}
	stuck.Message = plural(len(left), "step") + " left: " + stuck.Message
	return stuck
}
