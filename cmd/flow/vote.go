package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func voteCommand(a *app) *cobra.Command {
	var opts flow.VoteOptions
	cmd := &cobra.Command{
		Use:   "vote QUESTION",
		Short: "Have the plan's reviewers decide a question",
		Long: `Ask each of the plan's reviewers separately, and record the option with the most
votes as a decision, with everyone's reasons. A tie, or too few votes, is
recorded as a note, and flow exits with 4.`,
		Example:           `  flow vote 'What should we do next?' --option search --option export`,
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			question, err := a.textArg(args[0])
			if err != nil {
				return nil, err
			}
			opts.Stream = a.stream()
			result, err := p.Vote(ctx, question, opts)
			return show(result, printVote), err
		}),
	}
	cmd.Flags().StringArrayVar(&opts.Options, "option", nil, "a `choice`; give two or more")
	cmd.Flags().StringSliceVar(&opts.Roles, "role", nil, "ask the role of this `name` instead; may be repeated")
	cmd.Flags().StringVar(&opts.Step, "step", "", "the `id` of the step that it concerns")
	completeFlag(cmd, "step", a.complete(stepIDs))
	return cmd
}

func printVote(p *terminal.Printer, r *flow.VoteResult) {
	for _, b := range r.Ballots {
		if b.Advisory {
			p.Line("%s (advisory) would choose %s", b.Role, terminal.Bold.Of(b.Option))
		} else {
			p.Line("%s votes for %s", b.Role, terminal.Bold.Of(b.Option))
		}
		p.Block("    ", cmp.Or(b.Statement, b.Message))
	}
	printMissing(p, r.Missing)
	p.Line("")
	var rows [][]any
	for _, t := range r.Tally {
		rows = append(rows, []any{plural(t.Votes, "vote"), t.Option})
	}
	p.Table("  ", rows)
	if r.Winner != "" && r.Entry != "" {
		p.Line("%s %s, recorded as %s", terminal.Green.Of("decided:"), terminal.Bold.Of(r.Winner), r.Entry)
	}
}
