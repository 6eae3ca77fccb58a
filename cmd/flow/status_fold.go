package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// A status has at most screenRows steps and requirements. Of those, the requirements can always have requirementRows.
const (
	screenRows      = 32
	requirementRows = 8
)

// A stepRow is a step in the tree of parents and parts.
type stepRow struct {
	*flow.Step
	parent *stepRow
	parts  []*stepRow
	depth  int
}

// stepTree lists the steps with each part under its parent. A part whose parent is not among them stands alone.
func stepTree(steps []flow.Step) []*stepRow {
	byID := make(map[string]*stepRow, len(steps))
	for i := range steps {
		byID[steps[i].ID] = &stepRow{Step: &steps[i]}
	}
	for _, step := range steps {
		if row, parent := byID[step.ID], byID[step.Parent]; parent != nil {
			row.parent, parent.parts = parent, append(parent.parts, row)
		}
	}
	var rows []*stepRow
	var add func(row *stepRow, depth int)
	add = func(row *stepRow, depth int) {
		row.depth, rows = depth, append(rows, row)
		for _, part := range row.parts {
			add(part, depth+1)
		}
	}
	for _, step := range steps {
		if row := byID[step.ID]; row.parent == nil {
			add(row, 0)
		}
	}
	return rows
}

// foldSteps keeps at most room rows. First the parts of finished steps go, then all that is finished, and then
// the open steps that least need a look. A step that stays keeps its parents.
func foldSteps(rows []*stepRow, room int) (shown, folded []*stepRow) {
	keep := map[*stepRow]bool{}
	candidates := slices.Clone(rows)
	for _, fold := range []func(*stepRow) bool{
		func(row *stepRow) bool { return row.State.Settled() && row.parent != nil && row.parent.State.Settled() },
		func(row *stepRow) bool { return row.State.Settled() },
	} {
		if len(candidates) > room {
			candidates = slices.DeleteFunc(candidates, fold)
		}
	}
	order := []plan.State{plan.Doing, plan.Blocked, plan.Outdated, plan.Ready, plan.Waiting}
	slices.SortStableFunc(candidates, func(a, b *stepRow) int {
		return cmp.Or(cmp.Compare(uint(slices.Index(order, a.State)), uint(slices.Index(order, b.State))), a.Priority.Compare(b.Priority))
	})
	for _, row := range candidates {
		if len(keep) >= room {
			break
		}
		for ; row != nil; row = row.parent {
			keep[row] = true
		}
	}
	for _, row := range rows {
		if keep[row] {
			shown = append(shown, row)
		} else {
			folded = append(folded, row)
		}
	}
	return shown, folded
}

// foldedText counts the steps that are not shown. It gives the grades, so that a weak finish is not hidden.
func foldedText(folded []*stepRow) string {
	counts, grades := map[plan.State]int{}, map[string]int{}
	for _, row := range folded {
		counts[row.State]++
		if grades[string(row.Evidence)]++; row.TestsChanged {
			grades["tests-changed"]++
		}
	}
	text := countsText(counts, stateOrder...)
	if evidence := countsText(grades, "proven", "checked", "reviewed", "claimed", "tests-changed"); evidence != "" {
		done := fmt.Sprint(counts[plan.Done], " ", plan.Done)
		text = strings.Replace(text, done, done+" ("+evidence+")", 1)
	}
	return text
}

// foldRequirements keeps at most room requirements. Those that are met go first.
func foldRequirements(all []plan.Requirement, room int) (shown []plan.Requirement, folded string) {
	if len(all) <= room {
		return all, ""
	}
	counts := map[string]int{}
	for _, r := range all {
		if r.State != "met" && r.State != "must-not" && len(shown) < room {
			shown = append(shown, r)
		} else {
			counts[r.State]++
		}
	}
	return shown, countsText(counts, "met", "must-not", "open", "unserved")
}

var stateOrder = []plan.State{plan.Done, plan.Outdated, plan.Doing, plan.Ready, plan.Blocked, plan.Waiting, plan.Skipped, plan.Dropped}

// countsText gives, for example, "3 done, 1 ready".
func countsText[K ~string](counts map[K]int, order ...K) string {
	var parts []string
	for _, key := range order {
		if counts[key] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[key], key))
		}
	}
	return strings.Join(parts, ", ")
}
