package main

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

// briefsShown is more briefs than a person reads. Thousands would take seconds, and fill a hundred megabytes.
const briefsShown = 50

func runCommand(a *app) *cobra.Command {
	var opts flow.WorkOptions
	var inputs []string
	var dryRun bool
	var cmd *cobra.Command
	cmd = &cobra.Command{
		Use:   "run [STEP...]",
		Short: "Work through the plan unattended",
		Long: `Work through the plan until every requirement is met, every step is settled and every check passes again.

A step with a command runs in this checkout. Any other goes to the implementer role, in a
workspace of its own, and is merged once its checks pass and the reviewer role approves.
With steps or --label, it does only those and what they need. However a run ends,
the next one carries on from there.`,
		Example: `  flow run --dry-run
  flow run --jobs 4 --wait
  flow run --branch night
  flow run search --label ui
  flow run --input 'topic="search"'`,
		Args:              takes(0, -1),
		ValidArgsFunction: a.complete(stepIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			if opts.Steps = args; opts.Label == "" && cmd.Flags().Changed("label") {
				return nil, usage("give a label that a step has", "{--label} cannot be empty")
			}
			if opts.Jobs < 1 {
				return nil, usage("give a number from 1 up", "{--jobs} cannot be %d", opts.Jobs)
			}
			if opts.Branch == "" && cmd.Flags().Changed("branch") {
				return nil, usage("give a name such as night", "{--branch} cannot be empty")
			}
			opts.Inputs = map[string]json.RawMessage{}
			for _, input := range inputs {
				id, value, found := strings.Cut(input, "=")
				if !found || opts.Inputs[id] != nil {
					return nil, usage(`give each input once, as ID=JSON: {--input} 'topic="search"'`, "cannot use {--input} %q", input)
				}
				opts.Inputs[id] = json.RawMessage(value)
			}
			if dryRun {
				if !a.json {
					opts.MaxBriefs = briefsShown
				}
				rehearsal, err := p.Rehearse(ctx, opts)
				return show(rehearsal, printRehearsal), err
			}
			return outcomeView(a.showRun(ctx, p, opts))
		}),
	}
	cmd.Flags().IntVarP(&opts.Jobs, "jobs", "j", 1, "work on up to this `many` steps at once")
	cmd.Flags().BoolVar(&opts.Wait, "wait", false, "stay up for answers and approvals")
	cmd.Flags().StringVar(&opts.Branch, "branch", "", "work on the branch of this `name`, and leave the checkout alone")
	cmd.Flags().StringVar(&opts.Label, "label", "", "do only the steps with this `label`, and what they need")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the order and the briefs, and start nothing")
	cmd.Flags().StringArrayVar(&inputs, "input", nil, "give an input step its value, as `ID=JSON`")
	return cmd
}

// showRun shows a run as it goes.
func (a *app) showRun(ctx context.Context, p *flow.Engine, opts flow.WorkOptions) (*flow.Outcome, error) {
	progress := a.followRun()
	defer progress.close()
	opts.Events = progress.event
	return p.Run(ctx, opts)
}

func outcomeView(o *flow.Outcome, err error) (*view, error) {
	return show(o, func(p *terminal.Printer, o *flow.Outcome) { printOutcome(p, o, err == nil) }), err
}

func printOutcome(p *terminal.Printer, o *flow.Outcome, didItsPart bool) {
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
	printWeak(p, o.Weak)
	verdict := terminal.Yellow.Of("not finished:")
	if o.Finished {
		verdict = terminal.Green.Of("finished:")
	} else if didItsPart {
		verdict = terminal.Green.Of("done as asked:")
	}
	p.Line("%s %s done in this run, in %s", verdict, plural(len(o.Done), "step"), costText(o.Cost))
}

// printWeak gives the steps that have one reason a line together, so that a long run's list stays short.
func printWeak(p *terminal.Printer, weak []flow.WeakFinish) { p.Table("", weakRows(weak)) }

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
		p.Line("no step is left; a run would only verify")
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
