package brief

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

// archived says that there is finished work out of sight, and quotes the archived requirements that have new steps.
func (w *writer) archived() part {
	steps, ids := w.Plan.Archived()
	if steps+len(ids) == 0 {
		return part{}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Earlier work, %s and %s, is in %s/. `flow show ID` reads any of it, and its ids cannot be used again.",
		words.Plural(steps, "step"), words.Plural(len(ids), "requirement"), w.path("archive"))
	highest := 0
	for _, id := range ids {
		whole, _, _ := strings.Cut(id[1:], ".")
		n, _ := strconv.Atoi(whole)
		highest = max(highest, n)
	}
	if highest > 0 {
		fmt.Fprintf(&b, " The highest archived requirement is R%d.", highest)
	}
	b.WriteString("\n")
	for _, r := range w.Plan.Items(plan.GoalFile) {
		if slices.Contains(ids, r.ID) {
			b.WriteString("\n" + r.ID + " is archived, and has new steps:\n" + w.quoteWhole(r.Text, r.ID))
		}
	}
	return titled("archived", "Archived", b.String())
}
