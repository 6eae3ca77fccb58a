package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func draftsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "drafts",
		Short:             "List the open drafts",
		Example:           `  flow drafts`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			drafts, err := p.Drafts(ctx)
			if err != nil {
				return nil, err
			}
			return &view{map[string]any{"drafts": drafts}, func(p *terminal.Printer) {
				var rows [][]any
				for _, d := range drafts {
					rows = append(rows, []any{terminal.Bold.Of(d.ID), terminal.State(d.State), terminal.State(d.Class), d.Author, headline(d.Message), terminal.Dim.Of(d.Branch)})
				}
				if p.Table("", rows); rows == nil {
					p.Line("no open drafts")
				}
			}}, nil
		}),
	}
}
