package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func reportCommand(a *app) *cobra.Command {
	var format string
	opts := flow.AccountOptions{Look: true}
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Show what needs you, what is new, and what it cost",
		Long: `Catch up on the work. The report has four parts:
  Needs you        questions, drafts and steps that wait for you
  Deserves a look  weak evidence, agents' doubts, and flaky checks
  New              what was finished and decided
  Cost             time, tokens and money

It works during a run too. --since leaves out what is older, unless that still
needs you.`,
		Example: `  flow report
  flow report --since last
  flow report --since 2d --format markdown`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			if format != "text" && format != "markdown" {
				return nil, usage("use text or markdown", "%q is not a format", format)
			}
			account, err := p.AccountWith(ctx, opts)
			return show(account, func(p *terminal.Printer, account *flow.Account) {
				if format == "markdown" {
					p.Block("", account.Markdown())
				} else {
					printAccount(p, account, opts.Since)
				}
			}), err
		}),
	}
	cmd.Flags().StringVar(&opts.Since, "since", "", "a `time`: last (your last report), 8h, 2d, yesterday, 18:30 or 2026-03-01")
	cmd.Flags().StringVar(&format, "format", "text", "text, or markdown for a pull request")
	completeFlag(cmd, "since", oneOf("last", "today", "yesterday"))
	completeFlag(cmd, "format", oneOf("text", "markdown"))
	return cmd
}
