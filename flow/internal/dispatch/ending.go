package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// close tidies up, and says where the plan stands. ending is nil if the run has finished it.
func (l *loop) close(caller context.Context, ending error) (*Outcome, error) {
	ctx := context.WithoutCancel(caller)
	if !l.lostLock && l.pool != nil {
		l.tidy(ctx, errors.Is(ending, context.Canceled))
	}
	if l.syncer != nil {
		ending = l.syncer.Leave(ctx, ending)
	}
	out := &Outcome{Finished: ending == nil && l.scope == nil && !l.opts.OnlyPlan, Done: append([]string{}, l.done...), Left: []plan.Reason{}, Weak: []WeakFinish{}, Unmet: []string{}, Outputs: map[string]json.RawMessage{}}
	if s, err := l.survey(ctx); err == nil {
		out.Revision, out.Left, out.Outputs = s.revision, l.left(s), s.outputs()
		out.Weak, out.Unmet = weakFinishes(s.plan, out.Done), s.unmet
		l.hasRequirements = len(s.requirements) > 0
		for _, id := range s.unjudged {
			if !out.Finished && !slices.Contains(out.Unmet, id) && s.settled {
				out.Unmet = append(out.Unmet, id)
			}
		}
	}
	if !errors.Is(ending, context.Canceled) && !l.lostLock && !l.opts.OnlyPlan {
		ending = l.deliver(caller, ending)
	}
	interrupted := errors.Is(ending, context.Canceled)
	if interrupted {
		ending = fault.Because(fault.New(fault.IO, fault.Interrupted, "`{flow run}` carries on from here", "the run was stopped"), ending)
	}
	event, text := l.describeEnding(ending)
	if !interrupted && (!l.opts.OnlyPlan || ending != nil) {
		l.notify(event, text)
	}
	l.notifying.Wait()
	l.record(journal.Record{Kind: journal.Ended, Text: text, Detail: remedy(ending)})
	spent, lasted := l.journal.Run()
	spent.Seconds = lasted.Seconds()
	out.Cost = costOf(spent)
	return out, fault.Wrap(ending)
}

// remedy is the way out of an ending that leaves no question or draft in the plan to tell of it.
func remedy(ending error) string {
	if slices.Contains([]string{fault.RoleFailed, fault.UncommittedWork, fault.OverBudget, fault.Claimed}, fault.CodeOf(ending)) {
		return fault.As(ending).Hint
	}
	return ""
}

// tidy commits what is left of the plan's changes, and bounds the workspaces. Neither is worth keeping the user waiting for.
func (l *loop) tidy(ctx context.Context, interrupted bool) {
	if (l.changedPlan.Load() || l.worktree != nil) && l.remote == nil {
		_ = l.commitPlan(ctx) // it stays in the files
		l.noteUncommittedPlan(ctx)
	}
	if l.noteOutsideCommits(ctx); !interrupted {
		l.pool.Trim(ctx, l.opts.Jobs)
	}
}

// commitPlan commits flow's changes to the plan, and waits only a moment for the user's git.
func (l *loop) commitPlan(ctx context.Context) error {
	briefly, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return l.checkout.LandPlan(briefly)
}

func (l *loop) describeEnding(ending error) (event, text string) {
	switch {
	case ending != nil:
		return "needs-you", ending.Error()
	case l.opts.OnlyPlan:
		return "done", "the planner has nothing left to do"
	case l.scope != nil:
		return "done", "nothing is left to do for the steps that you chose: " + words.List(l.chosen)
	case l.policy.Load().Run.Judge != "" && l.hasRequirements:
		return "finished", "no step is left, every check passes, and every requirement is accepted"
	}
	return "finished", "no step is left, and every check passes"
}

// left lists the steps that the run is for and that are not settled, those that hold the others up first.
func (l *loop) left(s *survey) []plan.Reason {
	left := []plan.Reason{}
	for _, step := range s.plan.Steps {
		r := plan.Reason{Step: step.ID, State: s.states.Of(step)}
		switch {
		case r.State.Settled() || step.Gate != "" || l.scope != nil && !l.scope[step.ID]:
			continue
		case s.obstacles[step.ID] != nil:
			r.Text = s.obstacles[step.ID].Error()
		case s.inReview[step.ID] != "":
			r.Text = engine.AwaitsReview(step.ID, s.inReview[step.ID])
		default:
			r.Text = s.states.Reason(step)
		}
		if r.State == plan.Waiting {
			r.Depth = 1
		}
		left = append(left, r)
	}
	slices.SortStableFunc(left, func(a, b plan.Reason) int { return cmp.Compare(a.Depth, b.Depth) })
	return left
}

func (s *survey) outputs() map[string]json.RawMessage {
	outputs := map[string]json.RawMessage{}
	for _, step := range s.plan.Steps {
		if step.Kind == plan.Output && s.states.Of(step) == plan.Done && step.Output != nil {
			outputs[step.ID] = step.Output
		}
	}
	return outputs
}

// gaveUp reports whether a step is kept back by a failure that only another run would try again, so that waiting is in vain.
func (l *loop) gaveUp(s *survey) bool {
	for id, a := range l.setAside {
		if !isPause(a.err) && errors.Is(s.obstacles[id], a.err) {
			return true
		}
	}
	return false
}

// stuck says why a run with nothing to do has not finished. A failure comes before what waits for a person.
func (l *loop) stuck(s *survey) error {
	if s.broken != nil {
		return s.broken
	}
	left := l.left(s)
	switch {
	case s.held != nil && (len(left) == 0 || l.opts.OnlyPlan):
		return s.held
	case s.settled && l.scope == nil:
		return unmetError(s.requirements)
	case len(left) == 0 && l.scope != nil:
		return fault.New(fault.Usage, fault.NoStep, "`{flow status}` lists the steps", "a step that this run is for is no longer in the plan")
	case len(left) == 0:
		return fault.New(fault.NotAllowed, fault.NeedsPerson, "`{flow status}` says more; then `{flow run}` carries on", "%s", s.detail)
	}
	stuck := fault.New(fault.NotAllowed, fault.NeedsPerson, "`{flow report}` has the questions and drafts that wait for you; then `{flow run}` carries on", "%s", left[0].Text)
	if claim, taken := s.claims[left[0].Step]; taken && claim.Proof == "" {
		stuck = fault.New(fault.NotAllowed, fault.Claimed, phrase.Of("if nobody is at work on it, free it with `{flow release %s}`; then `{flow run}` carries on", left[0].Step), "%s", left[0].Text)
	}
	for i, r := range left {
		for _, cause := range []*fault.Error{fault.As(l.setAside[r.Step].err), fault.As(s.obstacles[r.Step])} {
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
