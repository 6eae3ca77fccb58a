package engine

import "github.com/flow/flow/flow/plan"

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
