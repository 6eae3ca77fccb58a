package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func stopCommand(a *app) *cobra.Command {
	var now bool
	cmd := &cobra.Command{
		Use:   "stop",
		Short: "Stop the run, once the steps under way are finished",
		Long: `Tell the run to start nothing new. It finishes the steps under way, and then
exits with 4. With --now it stops those too, and keeps their work.

"flow run" carries on from there.`,
		Example: `  flow stop
  flow stop --now`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			stopping, err := p.Stop(ctx, now)
			return show(stopping, func(p *terminal.Printer, s *flow.Stopping) {
				switch {
				case !s.Found:
					p.Line("no run is at work")
				case s.Ended:
					p.Line("the run has stopped; `flow run` carries on from there")
				default:
					p.Line("the run starts nothing new, and ends once the steps under way are finished; `flow stop --now` does not wait for them")
				}
			}), err
		}),
	}
	cmd.Flags().BoolVar(&now, "now", false, "stop the steps under way too, and keep their work")
	return cmd
}
