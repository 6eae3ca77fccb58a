package brief

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// parents quotes the steps that this one is a part of, from the top down, and names the parts beside it.
func (w *writer) parents() string {
	var b strings.Builder
	for i, parent := range slices.Backward(w.Step.Ancestors()) {
		b.WriteString("\n### It is a part of " + word(parent.ID) + "\n\n")
		if i < len(w.ParentTexts) {
			b.WriteString(w.quoteWhole(withoutComments(w.ParentTexts[i]), "the text of "+word(parent.ID)))
		}
		for _, check := range parent.Checks {
			b.WriteString("Once all its parts are done, this must pass:\n" + quote(check.Run))
		}
	}
	if parent := w.Step.PartOf(); parent != nil {
		b.WriteString("\nDo only your part. The boxes and checks of " + word(parent.ID) + " are not yours to meet.\n")
		if others := slices.DeleteFunc(slices.Clone(parent.Parts()), func(s *plan.Step) bool { return s.ID == w.Step.ID }); len(others) > 0 {
			b.WriteString("Its other parts:\n" + w.stepLines(others, parent))
		}
	}
	return b.String()
}

func (w *writer) parts() string {
	if len(w.Step.Parts()) == 0 {
		return ""
	}
	lead := "These do its work. What is left for this step is to make the whole meet its acceptance, which may take no change.\n"
	if w.Step.FinishesWithParts() {
		lead = "It finishes with these, and has no work of its own.\n"
	}
	return "\n### Its parts\n\n" + lead + w.stepLines(w.Step.Parts(), w.Step)
}

// inheritedInputs lists what the step's parents need.
func (w *writer) inheritedInputs() string {
	parent := w.Step.PartOf()
	if parent == nil {
		return ""
	}
	return w.stepLines(slices.DeleteFunc(w.Plan.WaitsFor(w.Step), func(s *plan.Step) bool {
		return s.PartOf() == w.Step || slices.ContainsFunc(w.Step.Needs, func(n plan.Need) bool { return n.Step == s.ID })
	}), parent)
}

// stepLines lists steps, and refers to another step for those that are too many.
func (w *writer) stepLines(steps []*plan.Step, of *plan.Step) string {
	var b strings.Builder
	for _, step := range steps[:min(len(steps), mostInputs)] {
		b.WriteString(w.stepLine(step))
	}
	if len(steps) > mostInputs {
		b.WriteString(phrase.Of("- and %d more: `{flow show %s}`\n", len(steps)-mostInputs, visible(of.ID)).String())
	}
	return b.String()
}
