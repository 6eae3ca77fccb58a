package engine

import (
	"slices"

	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/plan"
)

// reopenParents takes back the finish of each step above a part that is being finished, so that
// its own check and boxes are tried on the new work. One that is outdated is offered again anyway.
func (ed *edit) reopenParents(part *plan.Step) error {
	for _, parent := range part.Ancestors() {
		if parent.Status != plan.MarkedDone || parent.FinishesWithParts() || parent.Proof != nil && parent.Proof.Asked != "" && !ed.plan.Proven(parent) {
			continue
		}
		ed.logResult(parent.ID, "Reopened: its part "+part.ID+" was finished after it.")
		if err := ed.reopen(parent); err != nil {
			return err
		}
	}
	return nil
}

// parentTexts returns the text of each step above a part, nearest first.
func (tx *planTx) parentTexts(part *plan.Step) (texts []string) {
	for _, parent := range part.Ancestors() {
		text, _ := tx.briefText(parent.Path) // the plan's errors name a file that cannot be read
		texts = append(texts, text)
	}
	return texts
}

// releaseSplit frees each step that is claimed here and has just got a part. Its holder goes on to
// those, and the claim would keep the step from being offered after them. A run releases its own.
func (tx *planTx) releaseSplit(table lease.Table, after *plan.Plan) {
	for id, l := range table {
		was, step := tx.plan.Step(id), after.Step(id)
		if was != nil && step != nil && len(step.Parts()) > len(was.Parts()) && l.Proof == "" && l.Checkout == tx.dir && l.Holder != RunName {
			delete(table, id)
		}
	}
}

// PendingChange returns a draft that would undo work on a step, and is neither rejected nor invalid; or "".
// That is one in which a role gives the step new parts, or the planner rewrites it.
func (v *View) PendingChange(step *plan.Step, policy plan.Policy) string {
	open, _ := v.openDrafts() // without them, the step is merely worked on as it is
	for _, d := range open {
		byRole := slices.ContainsFunc(d.Authors, func(a Actor) bool { return a.Agent && policy.Role(a.Name) != nil })
		byPlanner := slices.ContainsFunc(d.Authors, func(a Actor) bool { return a.Agent && a.Name == policy.Run.Planner })
		if len(d.Diagnostics) == 0 && (byRole && d.addsPartOf(step.ID) || byPlanner && d.Files[step.Path] != nil) {
			if r, _ := v.tx.ruleOnVerdicts(d); r.state != DraftRejected {
				return d.ID
			}
		}
	}
	return ""
}

func (d *draft) addsPartOf(step string) bool {
	for file, c := range d.Files {
		if c.Old == nil && c.New != nil && plan.RoleOf(file) == plan.StepFile && plan.Parse(file, c.New).Step.Parent.ID == step {
			return true
		}
	}
	return false
}
