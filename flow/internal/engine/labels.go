package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

// WithLabels returns an engine whose Status, Next and Claim look only at the steps that have all these labels.
func (e *Engine) WithLabels(labels ...string) *Engine {
	other := *e
	other.labels = nil
	for _, label := range labels {
		if label = strings.TrimSpace(label); label != "" {
			other.labels = append(other.labels, label)
		}
	}
	return &other
}

// selects reports whether a step has the labels that the caller asked for.
func (e scope) selects(step *plan.Step) bool {
	return !slices.ContainsFunc(e.labels, func(label string) bool { return !step.HasLabel(label) })
}

func (tx *planTx) selectedSteps() []*plan.Step {
	if tx.labels == nil {
		return tx.plan.Steps
	}
	return slices.DeleteFunc(slices.Clone(tx.plan.Steps), func(step *plan.Step) bool { return !tx.selects(step) })
}

// selectedRequirements leaves out those that no selected step serves.
func (tx *planTx) selectedRequirements(all []plan.Requirement) []plan.Requirement {
	if tx.labels == nil {
		return all
	}
	return slices.DeleteFunc(all, func(r plan.Requirement) bool {
		return !slices.ContainsFunc(r.Steps, func(id string) bool { return tx.selects(tx.plan.Step(id)) })
	})
}

// idleForLabels is idle for the selected steps. They may wait for steps that are not selected.
func (tx *planTx) idleForLabels(states *plan.States, inReview map[string]string) (reason, detail string) {
	selected := tx.selectedSteps()
	if len(selected) == 0 {
		return "needs-person", tx.noneSelected()
	}
	open := slices.DeleteFunc(selected, func(step *plan.Step) bool { return states.Of(step).Settled() })
	if slices.ContainsFunc(open, func(step *plan.Step) bool {
		return states.Of(step).Offered() && inReview[step.ID] == "" && tx.mayDo(step)
	}) {
		return "", ""
	}
	reason, detail, settled := tx.idleAmong(tx.plan.WithNeeds(open), states, inReview)
	switch {
	case settled:
		return "finished", "every step with " + tx.labelWords() + " is done, skipped or dropped"
	case reason == "":
		waiting := slices.IndexFunc(open, func(step *plan.Step) bool { return states.Of(step) == plan.Waiting })
		return "wait", states.Reason(open[max(waiting, 0)]) + "; the steps that can be done now do not have " + tx.labelWords()
	}
	return reason, detail
}

func (e scope) labelWords() string {
	if len(e.labels) == 1 {
		return fmt.Sprintf("the label %q", e.labels[0])
	}
	return "the labels " + words.List(e.labels)
}

// noneSelected names the labels that there are, since the likely cause is a typo.
func (tx *planTx) noneSelected() string {
	known := map[string]bool{}
	for _, step := range tx.plan.Steps {
		for _, label := range step.Labels {
			known[label] = true
		}
	}
	return "no step has " + tx.labelWords() + "; the plan has " + cmp.Or(words.List(slices.Sorted(maps.Keys(known))), "no labels")
}
