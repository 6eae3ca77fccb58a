package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func doneCommand(a *app) *cobra.Command {
	var output, message string
	cmd := &cobra.Command{
		Use:   "done ID",
		Short: "Run a step's checks, and finish it if they pass",
		Long: `Run a step's checks and those in STANDARDS.md. If they pass, mark the step as
done and write a proof of that into its file. If not, flow exits with 1.

Tick the step's boxes first, with "flow tick". What the checks print goes to
standard error and to a log. The message is for later steps; its lines may start
with "Doubts:" or "Follow-ups:".`,
		Example: `  flow done search
  flow done search -m 'Posts are indexed on save.'
  flow done triage --output '{"urgent": true}'`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(stepIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			opts := flow.DoneOptions{Stream: a.stream()}
			if message == "-" && output == "-" {
				return nil, usage("give one of them as text", "{--message} and {--output} cannot both come from standard input")
			}
			var err error
			if opts.Message, err = a.textArg(message); err != nil {
				return nil, err
			}
			if output != "" {
				text, err := a.textArg(output)
				if err != nil {
					return nil, err
				}
				opts.Output = json.RawMessage(text)
			}
			attempt, err := p.Done(ctx, args[0], opts)
			return show(attempt, func(p *terminal.Printer, attempt *flow.Attempt) {
				if printChecks(p, attempt.Checks); attempt.Draft != nil {
					if attempt.Evidence != "" {
						p.Line("%s %s", terminal.Bold.Of(attempt.Evidence+":"), attempt.Because)
					}
					printDraft(p, attempt.Draft, err == nil)
				}
			}), err
		}),
	}
	cmd.Flags().StringVar(&output, "output", "", "the step's result as `JSON`, or - for standard input")
	cmd.Flags().StringVarP(&message, "message", "m", "", "a summary of the work, or - for standard input")
	return cmd
}

func printChecks(p *terminal.Printer, checks []flow.CheckResult) {
	var rows [][]any
	for _, c := range checks {
		verdict, detail := terminal.State("passed"), fmt.Sprintf("%.1fs", c.Seconds)
		switch {
		case !c.OK:
			verdict, detail = terminal.State("failed"), c.Problem
		case c.Exit != 0:
			verdict, detail = terminal.Yellow.Of("ran"), c.Problem+", which a gate reads"
		case c.Tests > 0:
			detail = plural(c.Tests, "test") + ", " + detail
		}
		rows = append(rows, []any{verdict, c.Of, headline(c.Command), terminal.Dim.Of(detail)})
	}
	p.Table("", rows)
}
