package engine

import "github.com/flow/flow/flow/plan"

// stepVariable names the step that a run has started a role for.
const stepVariable = "FLOW_STEP"

// foundIn returns the step that a new one should remember, or nil: the one that the caller names, or else
// the only one that an agent has claimed. A part of that step needs no second link to it.
func (tx *planTx) foundIn(step NewStep) *plan.Step {
	origin := tx.plan.Step(step.FoundIn)
	if origin == nil && tx.actor.Agent {
		if held, _ := tx.claims().Held(); len(held) == 1 { // without the claims, the step is added all the same
			origin = tx.plan.Step(held[0])
		}
	}
	if origin == nil || origin.ID == step.Parent {
		return nil
	}
	return origin
}
