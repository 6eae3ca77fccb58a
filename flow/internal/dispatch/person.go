package dispatch

import (
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/plan"
)

// personsParts lists the steps that wait for a person to do them, or to tick a box.
func (r *run) personsParts(p *plan.Plan) (calls []call) {
	var states *plan.States
	for _, step := range p.Steps {
		ticks := step.Status == plan.MarkedDone && step.AwaitsTick()
		if !ticks && !p.ForPerson(step) {
			continue
		}
		if states == nil {
			states = p.States(plan.Given{})
		}
		switch part := states.PersonsPart(step); {
		case part == nil:
		case !part.Whole:
			calls = append(calls, call{"tick " + step.ID + step.Proof.At, states.Reason(step) + r.whereToAnswer()})
		default:
			calls = append(calls, call{"do " + step.ID + p.Asked(step), engine.LeftToPerson(step).Error() + r.whereToAnswer()})
		}
	}
	return calls
}

func (r *run) whereToAnswer() string {
	if r.worktree == nil {
		return ""
	}
	return "; run that in " + r.agent.Dir() + ", which has the run's branch"
}
