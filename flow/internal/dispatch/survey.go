package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// A survey is what one look at the plan tells a run.
type survey struct {
	revision string
	plan     *plan.Plan
	states   *plan.States
	// engine is who answers for commands.
	engine *engine.Engine
	// broken is set while the plan has errors. Nothing starts or stops then: a person may be in the middle of an edit.
	broken error
	// busy is set if that is because the user has another branch checked out, or is in a merge or rebase.
	busy bool
	// tasks can be started, best first. obstacles say why other steps that are ready cannot.
	tasks     []*task
	obstacles map[string]error
	// overtaken says why a task that is under way must stop.
	outdated     map[*task]error
	calls        []call
	inReview     map[string]string
	idle, detail string
	// settled is set when no step is left. The plan is finished only if no requirement is unmet either.
	settled bool
	unmet   []string
	// awaited is set while another clone, or the network, will move the plan on with no person.
	awaited bool
	took    time.Duration
}

// A call is something that waits for a person.
type call struct{ key, text string }

// A setAside is why a step is not finished. With a job, the run leaves the step alone for as long as it stays that job.
type setAside struct {
	err error
	job *checks.Job
}

func (l *loop) survey(ctx context.Context) (*survey, error) {
	for id, a := range l.setAside {
		if h, held := errors.AsType[checkout.Pause](a.err); held && h.Over(ctx) {
			delete(l.setAside, id)
		}
	}
	var s *survey
	began := time.Now()
	err := l.agent.ViewRecorded(ctx, func(v *engine.View) error {
		policy, caller, err := l.policyInForce(v)
		if err != nil {
			return err
		}
		states, claims, err := v.States(l.resumable()...)
		s = &survey{revision: v.Revision, plan: v.Plan, states: states, engine: caller, broken: v.Errors(), obstacles: map[string]error{}}
		if err == nil {
			s.unmet = engine.Unmet(states.Requirements())
		}
		// The files are then not those of the run's branch.
		if l.pool != nil && len(policy.Roles) > 0 {
			if _, busy := l.checkout.Tip(ctx); busy != nil {
				s.broken, s.busy = busy, true
			}
		}
		if err != nil || s.broken != nil {
			return err
		}
		drafts, _ := v.Drafts() // those that cannot be read stay for a person
		s.outdated, s.calls, s.inReview = l.outdated(v, claims), l.calls(v.Plan, drafts), v.InReview()
		s.idle, s.detail, s.settled = v.Idle(states)
		s.tasks = l.draftTasks(drafts, policy)
		for _, pick := range states.Rank() {
			id := pick.Step.ID
			if len(l.running)+len(s.tasks) >= l.opts.Jobs {
				break
			} else if l.running[id] != nil || s.inReview[id] != "" {
				continue
			}
			if t, err := l.stepTask(v, caller, policy, states, pick.Step); err != nil {
				s.obstacles[id] = err
			} else {
				t.formerIDs = formerIDs(v.Plan, id)
				s.tasks = append(s.tasks, t)
			}
		}
		return nil
	})
	if err == nil {
		s.took = time.Since(began)
	}
	return s, err
}

func formerIDs(p *plan.Plan, id string) (ids []string) {
	for was, now := range renames(p) {
		if now == id {
			ids = append(ids, was)
		}
	}
	return ids
}

// policyInForce also returns who answers for commands, and makes the view theirs. Where workers may have been
// about that is an agent, and the policy is the one that a person has confirmed.
func (r *run) policyInForce(v *engine.View) (plan.Policy, *engine.Engine, error) {
	policies, err := v.Policies()
	if err != nil {
		return plan.Policy{}, nil, err
	}
	caller, policy := r.agent, policies[0]
	if !slices.ContainsFunc(policies, func(p plan.Policy) bool { return len(p.Roles) > 0 }) {
		caller = r.plain
	}
	if v.ActAs(caller.Actor()); caller.Actor().Agent {
		policy = policies[len(policies)-1]
	}
	r.policy.Store(&policy)
	return policy, caller, nil
}

// overtaken finds the tasks whose step is no longer what they took on.
func (l *loop) outdated(v *engine.View, claims lease.Table) map[*task]error {
	found, states := map[*task]error{}, v.Plan.States(plan.Given{})
	for _, t := range l.running {
		if t.job == nil {
			continue
		}
		if step, err := t.currentIn(v, states); err != nil {
			found[t] = err
		} else if !t.claims.Holds(claims[step.ID]) {
			found[t] = errors.New("its claim was released, or ran out")
		}
	}
	return found
}

// calls lists the open questions, the steps and boxes that are a person's, and the drafts that only a person can approve.
func (l *loop) calls(p *plan.Plan, drafts []engine.OpenDraft) (calls []call) {
	for _, m := range p.Memos {
		if m.Open() {
			calls = append(calls, call{m.ID, "question " + m.ID + ": " + m.Text})
		}
	}
	calls = append(calls, l.personsParts(p)...)
	for _, draft := range drafts {
		panelGaveUp := l.tried[draft.Version] && l.running[draftKey(draft.ID)] == nil
		if draft.State == engine.DraftPending && !draft.Invalid && (draft.Class == plan.ProtectedClass || panelGaveUp || l.policy.Load().PersonOnly) {
			calls = append(calls, call{draft.ID, "draft " + draft.ID + " needs " + draft.Awaits + ": " + draft.Message})
			// It may hold no step up, as a filed bug does not, and then nothing else would mention it.
			l.noteOnce(calls[len(calls)-1].text)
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
			r.Text = engine.AwaitsReview(step.ID, v.inReview[step.ID])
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
func (l *loop) gaveUp(v *survey) bool {
	for id, a := range l.setAside {
		if _, held := errors.AsType[checkout.Pause](a.err); !held && errors.Is(v.obstacles[id], a.err) {
			return true
		}
	}
	return false
}

// stuck says why a run with nothing to do has not finished. A failure comes before what waits for a person.
func (l *loop) stuck(v *survey) error {
	if v.broken != nil {
		return v.broken
	}
	if v.settled {
		return unmetError(v.unmet)
	}
	left := v.left()
	if len(left) == 0 {
		return fault.New(fault.NotAllowed, fault.NeedsPerson, "`{flow status}` says more; then `{flow run}` carries on", "%s", v.detail)
	}
	stuck := fault.New(fault.NotAllowed, fault.NeedsPerson, "`{flow report}` has the questions and drafts that wait for you; then `{flow run}` carries on", "%s", left[0].Text)
	for i, r := range left {
		for _, cause := range []*fault.Error{fault.As(l.setAside[r.Step].err), fault.As(v.obstacles[r.Step])} {
			if cause != nil && stuck.Kind == fault.NotAllowed && (cause.Kind == fault.Invalid || cause.Kind == fault.IO) {
				stuck = new(*cause)
			} else if cause != nil && stuck.Kind == fault.NotAllowed && i == 0 {
				stuck = fault.With(fault.New(stuck.Kind, cause.Code, cause.Wording.Hint, "%s", r.Text), cause.Diagnostics)
			}
		}
	}
	return fault.Reword(stuck, stuck.Wording.Hint, "%s left: %s", phrase.Count(len(left), "step"), stuck.Wording.Message)
}

func unmetError(unmet []string) error {
	return fault.New(fault.NotAllowed, fault.NeedsPerson, phrase.Of("add a step with `{flow add ID --serves %s}`, or take the requirement out of GOAL.md; then `{flow run}` carries on", unmet[0]),
		"%s", engine.WhyUnmet(unmet))
}
