package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func logCommand(a *app) *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List the plan's revisions, newest first",
		Long: `List the plan's revisions, newest first. Each change to the plan makes one, hand
edits too. "flow show PATH --at REV" reads an old file, and "flow revert REV"
goes back.`,
		Example:           `  flow log -n 10`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			revisions, err := p.Log(ctx, limit)
			if revisions == nil {
				return nil, err
			}
			return &view{map[string]any{"revisions": revisions}, func(p *terminal.Printer) {
				var rows [][]any
				for _, r := range revisions {
					detail := ""
					if len(r.Approvers) > 0 {
						detail = "approved by " + strings.Join(r.Approvers, ", ")
					} else if r.Author == "" {
						detail = headline(strings.Join(r.Files, ", "))
					}
					rows = append(rows, []any{terminal.Yellow.Of(r.Revision), r.Time.Local().Format(time.DateTime), r.Author, headline(r.Message), terminal.Dim.Of(detail)})
				}
				p.Table("", rows)
			}}, err
		}),
	}
	cmd.Flags().IntVarP(&limit, "limit", "n", 0, "only the newest `N`")
	return cmd
}
