package main

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

// briefsShown is more briefs than a person reads. Thousands would take seconds, and fill a hundred megabytes.
const briefsShown = 50

func runCommand(a *app) *cobra.Command {
	var opts flow.WorkOptions
	var inputs []string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "run [STEP...]",
		Short: "Have agents work through the plan, unattended",
		Long: `Work through the plan until every step is done, every requirement is met, and
every check passes once more. With steps or --label, do only those and what they
need.

An agent, the implementer, does each step in a workspace of its own. Its work is
merged once the checks pass and a second agent, the reviewer, approves. A step
that has a "run" command needs no agent, and runs in this checkout. If the plan
has no agents yet, use "flow start", which chooses them.

It exits with 4 if something needs you, and "flow report" says what. However a
run ends, the next one carries on from there.`,
		Example: `  flow run
  flow run --dry-run
  flow run --jobs 4 --wait
  flow run --branch night
  flow run search --label ui
  flow run --input 'topic="search"'`,
		Args:              takes(0, -1),
		ValidArgsFunction: a.complete(stepIDs),
	}
	cmd.RunE = a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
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
	})
	cmd.Flags().IntVarP(&opts.Jobs, "jobs", "j", 1, "work on up to `N` steps at once")
	cmd.Flags().BoolVar(&opts.Wait, "wait", false, "wait for your answers and approvals, and do not exit")
	cmd.Flags().StringVar(&opts.Branch, "branch", "", "work on the branch `name`, and leave your checkout alone")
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
