package dispatch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/plan"
)

// A survey is what one look at the plan tells a run.
type survey struct {
	revision string
	plan     *plan.Plan
	states   *plan.States
	claims   lease.Table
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
	notices      []notice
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
		s = &survey{revision: v.Revision, plan: v.Plan, states: states, claims: claims, engine: caller, broken: v.Errors(), obstacles: map[string]error{}}
		if err == nil {
			s.requirements = states.Requirements()
			s.unmet = engine.Unmet(s.requirements)
		}
		// The files are then not those of the run's branch.
		if l.pool != nil && len(policy.Roles) > 0 {
			if _, busy := l.checkout.Tip(ctx); busy != nil {
				s.broken, s.busy = busy, true
				l.busyLooks.Add(1)
			}
		}
		if err != nil || s.broken != nil {
			return err
		}
		drafts, _ := v.Drafts() // those that cannot be read stay for a person
		s.outdated, s.notices, s.inReview = l.outdated(v, claims), l.notices(v.Plan, drafts), v.InReview()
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

// goalMet reports whether nothing but the last verify stands between a plan with no step left and the run's end.
func (s *survey) goalMet() bool { return len(s.unmet)+len(s.unjudged) == 0 && s.held == nil }
