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
	"github.com/flow/flow/flow/internal/words"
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
	// outdated says why a task that is under way must stop.
	outdated     map[*task]error
	calls        []call
	inReview     map[string]string
	idle, detail string
	// settled is set when no step is left. The plan is finished only if no requirement is unmet either.
	settled      bool
	unmet        []string
	requirements []plan.Requirement
	// unjudged are the requirements and must-nots that the judge is yet to see. lastJudging is its turn for after the last verify.
	unjudged    []string
	lastJudging *task
	// held is why the planner or the judge is needed, and cannot go on.
	held error
	// chores are writes that are due before anything starts.
	chores []func(context.Context) error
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
			s.requirements = states.Requirements()
			s.unmet = engine.Unmet(s.requirements)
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
		l.findScope(v.Plan)
		s.tasks = l.draftTasks(drafts, policy)
		reviews, stuck := len(s.tasks), l.stuckSteps(v, states, policy)
		for _, pick := range states.Rank() {
			id := pick.Step.ID
			if len(l.running)+len(s.tasks) >= l.opts.Jobs {
				break
			} else if l.running[id] != nil || s.inReview[id] != "" || !l.takesOn(id) || slices.Contains(stuck, id) {
				continue
			}
			if t, err := l.stepTask(v, caller, policy, states, pick.Step); err != nil {
				s.obstacles[id] = err
			} else {
				t.formerIDs = formerIDs(v.Plan, id)
				s.tasks = append(s.tasks, t)
			}
		}
		// They go before the steps, since what they find can change which steps matter.
		s.tasks = slices.Insert(s.tasks, reviews, l.surveyGoal(ctx, v, s, policy, stuck, len(l.running)+len(s.tasks) == 0)...)
		s.tasks = s.tasks[:min(len(s.tasks), max(l.opts.Jobs-len(l.running), 0))]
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

// outdated finds the tasks whose step is no longer what they took on.
func (l *loop) outdated(v *engine.View, claims lease.Table) map[*task]error {
	if len(l.running) == 0 {
		return nil
	}
	found, states := map[*task]error{}, v.Plan.States(plan.Given{})
	for _, t := range l.running {
		if t.job == nil {
			continue
		}
		if step, err := t.currentIn(v, states); err != nil {
			found[t] = err
		} else if !t.claims.Holds(claims[step.ID]) {
			found[t] = errors.New("its claim was released, or has expired")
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
			calls = append(calls, call{draft.ID, "draft " + draft.ID + " needs " + draft.Awaits + ": " + words.Summary(draft.Message)})
			// It may hold no step up, as a filed bug does not, and then nothing else would mention it.
			l.noteOnce(calls[len(calls)-1].text)
		}
	}
	return calls
}

// left lists the steps that the run is for and that are not settled, those that hold the others up first.
func (l *loop) left(v *survey) []plan.Reason {
	left := []plan.Reason{}
	for _, step := range v.plan.Steps {
		r := plan.Reason{Step: step.ID, State: v.states.Of(step)}
		switch {
		case r.State.Settled() || step.Gate != "" || l.scope != nil && !l.scope[step.ID]:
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
		if !isPause(a.err) && errors.Is(v.obstacles[id], a.err) {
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
	left := l.left(v)
	switch {
	case v.held != nil && (len(left) == 0 || l.opts.OnlyPlan):
		return v.held
	case v.settled && l.scope == nil:
		return unmetError(v.requirements)
	case len(left) == 0 && l.scope != nil:
		return fault.New(fault.Usage, fault.NoStep, "`{flow status}` lists the steps", "a step that this run is for is no longer in the plan")
	case len(left) == 0:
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

func unmetError(requirements []plan.Requirement) error {
	hint := phrase.Of("`{flow run}` carries on")
	if i := slices.IndexFunc(requirements, func(r plan.Requirement) bool { return r.Verdict == plan.Rejected }); i >= 0 {
		hint = phrase.Of("`{flow show %[1]s}` has the reason; add a step with `{flow add ID --serves %[1]s}`, or overrule it with `{person: flow review %[1]s --approve}`; then `{flow run}` carries on", requirements[i].ID)
	} else if unmet := engine.Unmet(requirements); len(unmet) > 0 {
		hint = phrase.Of("add a step with `{flow add ID --serves %s}`, or take the requirement out of GOAL.md; then `{flow run}` carries on", unmet[0])
	}
	return fault.New(fault.NotAllowed, fault.NeedsPerson, hint, "%s", engine.WhyUnmet(requirements))
}

// goalMet reports whether nothing but the last verify stands between a plan with no step left and the run's end.
func (v *survey) goalMet() bool { return len(v.unmet)+len(v.unjudged) == 0 && v.held == nil }
