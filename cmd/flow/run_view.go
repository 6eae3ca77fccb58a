package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func outcomeView(o *flow.Outcome, err error) (*view, error) {
	return show(o, func(p *terminal.Printer, o *flow.Outcome) { printOutcome(p, o, err == nil) }), err
}

func printOutcome(p *terminal.Printer, o *flow.Outcome, succeeded bool) {
	const most = 20
	p.Line("")
	var rows [][]any
	for _, r := range o.Left[:min(len(o.Left), most)] {
		rows = append(rows, []any{terminal.State(r.State), r.Text})
	}
	if p.Table("", rows); len(o.Left) > most {
		p.Line("and %s more: flow status", len(o.Left)-most)
	}
	if len(o.Unmet) > 0 {
		p.Line("%s %s", terminal.Yellow.Of("unmet:"), someOf(o.Unmet))
	}
	for _, id := range slices.Sorted(maps.Keys(o.Outputs)) {
		p.Line("%s %s", terminal.Bold.Of(id+":"), string(o.Outputs[id]))
	}
	p.Table("", weakRows(o.Weak))
	verdict := terminal.Yellow.Of("not finished:")
	if o.Finished {
		verdict = terminal.Green.Of("finished:")
	} else if succeeded {
		verdict = terminal.Green.Of("done as asked:")
	}
	p.Line("%s %s done in this run, in %s", verdict, plural(len(o.Done), "step"), costText(o.Cost))
}

// weakRows puts the steps that are weak for the same reason in one row, so that a long run's list stays short.
func weakRows(weak []flow.WeakFinish) (rows [][]any) {
	for len(weak) > 0 {
		first := weak[0]
		var ids []string
		weak = slices.DeleteFunc(slices.Clone(weak), func(w flow.WeakFinish) bool {
			alike := w.Evidence == first.Evidence && w.Why == first.Why
			if alike {
				ids = append(ids, w.Step)
			}
			return alike
		})
		rows = append(rows, []any{terminal.Yellow.Of(gradeText(first.Evidence, first.TestsChanged)), strings.Join(ids, ", ") + ": " + first.Why})
	}
	return rows
}

func printRehearsal(p *terminal.Printer, r *flow.Rehearsal) {
	for _, note := range r.Notes {
		p.Line("%s", note)
	}
	for _, cause := range r.Causes {
		p.Line("the planner is needed, since %s", cause)
	}
	if len(r.Steps) == 0 && len(r.Causes) == 0 {
		p.Line("no step is left, so a run would only run the checks again")
	}
	var rows [][]any
	for i, step := range r.Steps {
		how := map[string]string{"command": "runs " + step.Command, "input": "takes its value", "gather": "gathers its inputs", "person": "waits for a person"}[step.By]
		if step.Role != "" {
			how = "by " + step.Role + ", reviewed by " + strings.Join(step.Reviewers, ", ")
		}
		row := []any{terminal.Dim.Of(i + 1), terminal.Bold.Of(step.ID), terminal.State(step.State), how}
		if step.Obstacle != nil {
			row[3] = terminal.Yellow.Of(step.Obstacle.Message)
		}
		rows = append(rows, row)
	}
	p.Table("", rows)
	if i := slices.IndexFunc(r.Steps, func(s flow.Rehearsed) bool { return s.Obstacle != nil }); i >= 0 {
		printNotes(p, []string{r.Steps[i].Obstacle.Hint})
	}
	leftOut := 0
	for _, step := range r.Steps {
		if step.Brief != "" {
			p.Line("\n%s", terminal.Dim.Of("── the brief for "+step.ID))
			p.Block("", step.Brief)
		} else if step.By == "worker" {
			leftOut++
		}
	}
	if leftOut > 0 {
		p.Line("\n%s", terminal.Dim.Of("── with --json, it also has the briefs of "+plural(leftOut, "later step")))
	}
}
