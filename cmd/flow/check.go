package main

import (
	"cmp"
	"context"
	"path"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/cmd/flow/internal/worker"
	"github.com/flow/flow/flow"
)

func checkCommand(a *app) *cobra.Command {
	var opts flow.CheckOptions
	var staged bool
	var format string
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Find mistakes in the plan's files",
		Long: `Find mistakes in the plan's files, and show each with its line and a hint. It
exits with 1 if there is an error.

It changes nothing, and does not run the steps' checks: "flow verify" does that.
In CI, --against also lists each change that loosens the plan, such as a check
that was removed.`,
		Example: `  flow check
  flow check --staged
  flow check --against origin/main --format github`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.do(func(ctx context.Context, _ []string) (*view, error) {
			if format != "text" && format != "github" {
				return nil, usage("use text or github", "%q is not a format", format)
			}
			if staged {
				dir := a.startDir()
				if worker.Name(a.getenv) != "" {
					dir = cmp.Or(a.dir, ".") // it commits in its worktree, not where its plan is
				}
				report, err := flow.CheckStaged(ctx, dir, a.actor(), opts)
				return a.reportView(report, format), err
			}
			if dir := a.getenv("FLOW_PLAN_COPY"); dir != "" && worker.Name(a.getenv) != "" {
				report, err := worker.CheckCopy(ctx, dir, a.actor())
				return a.reportView(report, format), err
			}
			p, err := a.open()
			if err != nil {
				return nil, err
			}
			report, err := p.Check(ctx, opts)
			return a.reportView(report, format), err
		}),
	}
	cmd.Flags().BoolVar(&staged, "staged", false, "check the files that are staged in git, as the hook does")
	cmd.Flags().StringVar(&opts.Against, "against", "", "also list what has loosened the plan since this git `ref`")
	cmd.Flags().BoolVar(&opts.Strict, "strict", false, "fail on warnings too")
	cmd.Flags().StringVar(&format, "format", "text", "text, or github for annotations in GitHub Actions")
	completeFlag(cmd, "format", oneOf("text", "github"))
	return cmd
}

func (a *app) reportView(report *flow.Report, format string) *view {
	return show(report, func(p *terminal.Printer, r *flow.Report) {
		if format == "github" {
			for _, d := range r.Diagnostics {
				p.Annotation(d, path.Join(r.Prefix, d.File))
			}
		} else {
			a.printDiagnostics(p, r.Dir, r.Diagnostics)
		}
		// A hook that has nothing to say stays silent.
		if !r.OK || r.Plans != nil && len(r.Diagnostics) == 0 {
			return
		}
		warnings := ""
		if len(r.Diagnostics) > 0 {
			warnings = ", " + plural(len(r.Diagnostics), "warning")
		}
		p.Line("%s %s%s, revision %s", terminal.Green.Of("ok:"), plural(r.Steps, "step"), warnings, r.Revision)
		if r.Empty {
			p.Line("%s flow saw no step (steps/ID/STEP.md) and no requirement (R1 in GOAL.md) here.", terminal.Yellow.Of("The plan is empty:"))
		}
		printSources(p, r.Sources)
	})
}
