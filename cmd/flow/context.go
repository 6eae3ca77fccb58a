package main

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func contextCommand(a *app) *cobra.Command {
	budget := tokenBudget(flow.DefaultBudget)
	var explain bool
	cmd := &cobra.Command{
		Use:   "context [ID]",
		Short: "Print the brief: what an agent needs to know",
		Long: `Print the brief for a step, or with no ID for the whole plan: what an agent
needs to know, within a budget of tokens.

The goal, standards, rules, the step and its decisions are always there in full.
Outputs, lessons, the last failure and notes follow while there is room.`,
		Example: `  flow context
  flow context search --budget 4000
  flow context search --explain`,
		Args:              takes(0, 1),
		ValidArgsFunction: a.completeFirst(stepIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			opts := flow.ContextOptions{Budget: int(budget)}
			if len(args) > 0 {
				opts.Step = args[0]
			}
			brief, err := p.Context(ctx, opts)
			return show(brief, func(p *terminal.Printer, brief *flow.Brief) {
				if p.Block("", brief.Text); explain {
					printSections(p, brief)
				}
			}), err
		}),
	}
	cmd.Flags().Var(&budget, "budget", "the most `tokens` that the brief should take")
	cmd.Flags().BoolVar(&explain, "explain", false, "after the brief, show the tokens of each section")
	return cmd
}

// A tokenBudget refuses 0, which the engine would take for the default.
type tokenBudget int

func (b *tokenBudget) String() string { return strconv.Itoa(int(*b)) }
func (b *tokenBudget) Type() string   { return "int" }

func (b *tokenBudget) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n <= 0 {
		return errors.New("the budget must be a number of tokens above 0, such as 8000")
	}
	*b = tokenBudget(n)
	return nil
}

func printSections(p *terminal.Printer, brief *flow.Brief) {
	rows := [][]any{{terminal.Dim.Of("section"), terminal.Dim.Of("tokens")}}
	for _, s := range brief.Sections {
		remark := ""
		if s.Fixed {
			remark = "never cut"
		} else if s.LeftOut > 0 {
			remark = strconv.Itoa(s.LeftOut) + " left out"
		}
		rows = append(rows, []any{s.Name, s.Tokens, remark})
	}
	p.Line("")
	p.Table("", append(rows, []any{terminal.Bold.Of("total"), brief.Tokens, "of a budget of " + strconv.Itoa(brief.Budget)}))
}
