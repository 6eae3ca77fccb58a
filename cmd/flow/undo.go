package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func undoCommand(a *app) *cobra.Command {
	var message string
	cmd := &cobra.Command{
		Use:   "undo STEP",
		Short: "Take back a step's code, and reopen the step (a person only)",
		Long: `Make a new git commit that takes back the code that a run committed for a step,
and reopen the step. Say why with -m: the agent that does it again is told.

If later work conflicts with that, nothing changes. It is safe during a run.`,
		Example:           `  flow undo search -m 'Use the index that we have, not a new one.'`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(stepIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			reason, err := a.textArg(message)
			if err != nil {
				return nil, err
			}
			undone, err := p.Undo(ctx, args[0], reason)
			return show(undone, printUndone), err
		}),
	}
	cmd.Flags().StringVarP(&message, "message", "m", "", "tell the step's next agent `why`")
	return cmd
}

func printUndone(p *terminal.Printer, u *flow.Undone) {
	if len(u.Files) == 0 {
		p.Line("reopened %s; it has no code to take back", terminal.Bold.Of(u.Step))
	} else {
		p.Line("reopened %s; commit %s takes back its changes to %s", terminal.Bold.Of(u.Step), shortCommit(u.Commit), someOf(u.Files))
	}
	if len(u.Dependents) > 0 {
		p.Line("%s %s", terminal.Yellow.Of("finished steps that depended on it:"), someOf(u.Dependents))
		p.Line("  they keep their code; `flow verify --update` reopens those that now fail")
	}
	printNotes(p, u.Notes)
}
