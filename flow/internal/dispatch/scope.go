package dispatch

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/plan"
)

// chooseSteps settles which steps the run is for, if it is not for the whole plan. A step that gets the label later is not one of them.
func (l *loop) chooseSteps(v *engine.View) error {
	for _, id := range l.opts.Steps {
		step, err := v.Step(id)
		if err != nil {
			return err
		}
		l.chosen = append(l.chosen, step.ID)
	}
	if label := l.opts.Label; label != "" {
		before := len(l.chosen)
		for _, step := range v.Plan.Steps {
			if slices.ContainsFunc(step.Labels, func(has string) bool { return strings.EqualFold(has, label) }) {
				l.chosen = append(l.chosen, step.ID)
			}
		}
		if len(l.chosen) == before {
			return fault.New(fault.Usage, fault.BadUsage, "`{flow status --json}` has each step's labels", "no step has the label %q", label)
		}
	}
	l.findScope(v.Plan)
	return nil
}

// findScope is for each look at the plan, since the steps may gain needs and parts.
func (l *loop) findScope(p *plan.Plan) {
	if l.chosen == nil {
		return
	}
	var steps []*plan.Step
	renamed := renames(p)
	for i, id := range l.chosen {
		if now := renamed[id]; now != "" {
			l.chosen[i] = now
		}
		if step := p.Step(l.chosen[i]); step != nil {
			steps = append(steps, step)
		}
	}
	l.scope = map[string]bool{}
	for _, step := range p.WithNeeds(steps) {
		l.scope[step.ID] = true
	}
}

func (l *loop) takesOn(id string) bool { return !l.opts.OnlyPlan && (l.scope == nil || l.scope[id]) }

// hasDoneItsPart reports whether a run that is not for the whole plan has nothing left to do.
func (l *loop) hasDoneItsPart(s *survey) bool {
	if s.broken != nil {
		return false
	} else if l.opts.OnlyPlan {
		return s.held == nil
	}
	return l.chosen != nil && !slices.ContainsFunc(l.chosen, func(id string) bool {
		step := s.plan.Step(id)
		return step == nil || !s.states.Of(step).Settled()
	})
}
