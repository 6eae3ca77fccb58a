package main

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func evalCommand(a *app) *cobra.Command {
	var values string
	cmd := &cobra.Command{
		Use:   "eval --values JSON",
		Short: "Show what would happen if steps gave certain outputs",
		Long: `Show the states that all steps would have if some of them finished with the
given outputs. Use it to see which way each gate would go. It writes nothing.`,
		Example:           `  flow eval --values '{"test": {"ok": false}}'`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			text, err := a.textArg(values)
			if err != nil {
				return nil, err
			}
			var outputs map[string]json.RawMessage
			if err := json.Unmarshal([]byte(text), &outputs); err != nil {
				return nil, usage(`give each step's output by its id: '{"test": {"ok": true}}'`, "{--values} is not a JSON object")
			}
			status, err := p.Eval(ctx, outputs)
			return show(status, statusPrinter{all: true}.print), err
		}),
	}
	cmd.Flags().StringVar(&values, "values", "{}", "a `JSON` object of outputs by step id, or - for standard input")
	return cmd
}
