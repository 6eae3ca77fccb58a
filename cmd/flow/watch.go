package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func watchCommand(a *app) *cobra.Command {
	var opts flow.CheckOptions
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Check the plan again on each save",
		Long: `Run "flow check" now, and again each time that a file of the plan is saved,
until Ctrl-C.`,
		Example: `  flow watch
  flow watch --json   # one object a line`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			return nil, p.Watch(ctx, opts, func(report *flow.Report, err error) error {
				if !a.json {
					a.out.Line("%s", terminal.Dim.Of("── "+time.Now().Format(time.TimeOnly)))
				}
				a.finish(a.reportView(report, "text"), err, "flow watch")
				return a.out.Flush()
			})
		}),
	}
	cmd.Flags().BoolVar(&opts.Strict, "strict", false, "fail on warnings too")
	return cmd
}
