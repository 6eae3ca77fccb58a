package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func verifyCommand(a *app) *cobra.Command {
	var update, archived bool
	cmd := &cobra.Command{
		Use:   "verify [ID...]",
		Short: "Run the checks of finished steps again",
		Long: `Run the checks of finished steps, and those in STANDARDS.md, again, to see that
they still pass. A command that several steps share runs once. It exits with 1
if one fails.

It writes nothing unless you give --update.`,
		Example: `  flow verify
  flow verify search --update`,
		Args:              takes(0, -1),
		ValidArgsFunction: a.complete(stepIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			v, err := p.Verify(ctx, flow.VerifyOptions{Steps: args, Update: update, Archived: archived, Stream: a.stream()})
			return show(v, func(p *terminal.Printer, v *flow.Verification) {
				printChecks(p, v.Checks)
				for _, step := range v.Steps {
					if step.Update != "" {
						p.Line("%s %s", terminal.State(step.Update), step.ID)
					} else if step.Result == "unchecked" {
						p.Line("%s %s has no check to run again", terminal.State(step.Result), step.ID)
					}
				}
				if v.OK {
					p.Line("%s %s, revision %s", terminal.Green.Of("ok:"), plural(len(v.Steps), "finished step"), v.Revision)
				}
			}), err
		}),
	}
	cmd.Flags().BoolVar(&update, "update", false, "renew the proofs that pass, and reopen the steps that fail")
	cmd.Flags().BoolVar(&archived, "archived", false, "run the checks of archived steps too")
	return cmd
}
