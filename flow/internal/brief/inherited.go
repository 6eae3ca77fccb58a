package brief

import (
	"strings"

	"github.com/flow/flow/flow/plan"
)

// inherited is what the plan takes from the plans that it extends, besides their decisions.
func (w *writer) inherited() part {
	if len(w.Plan.Ancestors()) == 0 {
		return part{}
	}
	var b strings.Builder
	b.WriteString("This plan extends another, and all that follows holds here too. Commands run in the project's folder")
	if w.Folder != "" && !w.Dispatched {
		b.WriteString("; from there, add `-C " + w.path("") + "` to each flow command")
	}
	b.WriteString(".\n")
	for _, r := range w.Plan.Items(plan.GoalFile) {
		if r.Inherited() {
			b.WriteString("\nMust not, " + word(r.ID) + ":\n" + w.quoteWhole(r.Text, word(r.ID)))
		}
	}
	for _, role := range []plan.Role{plan.StandardsFile, plan.RulesFile} {
		for _, f := range w.Plan.Inherited(role) {
			if text := w.quoteWhole(withoutComments(w.Texts[f.Path]), w.path(f.Path)); text != "" {
				b.WriteString("\nFrom " + w.path(f.Path) + ":\n" + text)
			}
		}
	}
	return titled("inherited", "Inherited rules", b.String())
}
