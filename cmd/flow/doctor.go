package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func doctorCommand(a *app) *cobra.Command {
	var clearWorkspaces, tryAgents bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that flow is set up and working",
		Long: `Check flow's own data in .flow/, git's hook and the settings, and say how to fix
what is wrong. It also says whether flow takes you for a person or an agent.

Before a long run, --agents shows whether each agent can start and do its job.`,
		Example: `  flow doctor
  flow doctor --agents
  flow doctor --clear-workspaces`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			if clearWorkspaces {
				if err := p.ClearWorkspaces(ctx); err != nil {
					return nil, err
				}
			}
			findings, err := p.Doctor(ctx)
			if findings == nil {
				return nil, err
			}
			if tryAgents {
				roles, failure := p.TryRoles(ctx, a.stream())
				findings, err = append(findings, roles...), cmp.Or(failure, err)
			}
			return &view{map[string]any{"ok": err == nil, "findings": findings}, func(p *terminal.Printer) {
				var rows [][]any
				for _, f := range findings {
					if rows = append(rows, []any{terminal.State(f.Status), f.Part, f.Message}); f.Hint != "" {
						rows = append(rows, []any{"", "", terminal.Dim.Of(f.Hint)})
					}
				}
				p.Table("", rows)
			}}, err
		}),
	}
	cmd.Flags().BoolVar(&clearWorkspaces, "clear-workspaces", false, "first delete the workspaces that runs keep for reuse")
	cmd.Flags().BoolVar(&tryAgents, "agents", false, "also give each role a tiny task, which costs tokens")
	return cmd
}
