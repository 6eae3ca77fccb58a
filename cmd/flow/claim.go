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
		Long: `Take a step, or with no ID the one that ranks first. A claim is a lease that all
worktrees of the repository share, and all clones if the policy has
claims: {remote: origin}. With nothing to hand out, it says why: finished,
wait or needs-person.`,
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
				p.Line("  %s", terminal.Dim.Of(c.Reason+"; yours until "+c.Expires.Local().Format(time.DateTime)+", and your commands renew that"))
			}), err
		}),
	}
	labelFlag(cmd, &labels)
	return cmd
}
