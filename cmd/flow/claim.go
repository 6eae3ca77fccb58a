package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func claimCommand(a *app) *cobra.Command {
	var labels []string
	cmd := &cobra.Command{
		Use:   "claim [ID]",
		Short: "Take a step, so that nobody else does",
		Long: `Take a step, so that nobody else works on it. With no ID, take the one that
"flow next" lists first.

The claim expires unless you keep using flow. All worktrees of the repository
see it, and so do other clones if IMPLEMENTATION.md has claims: {remote:
origin}.

If there is no step to take, flow exits with 0 and says why:
  finished      no step is left, and every requirement is met
  wait          the steps that are left wait for work that is under way
  needs-person  a person has to answer, approve or fix something`,
		Example: `  flow claim --as builder
  flow claim search --as builder`,
		Args:              takes(0, 1),
		ValidArgsFunction: a.completeFirst(stepIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			claim, err := p.WithLabels(labels...).Claim(ctx, strings.Join(args, ""))
			return show(claim, func(p *terminal.Printer, c *flow.Claim) {
				if c.Step == nil {
					p.Line("nothing to claim: %s (%s)", terminal.Bold.Of(c.Reason), c.Detail)
					return
				}
				p.Line("claimed %s: %s", terminal.Bold.Of(*c.Step), c.Title)
				p.Line("  %s", terminal.Dim.Of(c.Reason+"; yours until "+c.Expires.Local().Format(time.DateTime)+", or longer if you keep using flow"))
			}), err
		}),
	}
	labelFlag(cmd, &labels)
	return cmd
}
