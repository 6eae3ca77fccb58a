package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/paths"
)

func confirmCommand(a *app) *cobra.Command {
	var opts flow.ConfirmOptions
	cmd := &cobra.Command{
		Use:   "confirm [PATH...]",
		Short: "Keep or undo hand edits that loosen the plan (a person only)",
		Long: `An edit that loosens the plan, such as removing a check or changing the goal,
could have been made by an agent. So agents cannot finish the steps concerned
until you confirm it.

This keeps the edits to the files, folders or steps that you name, or else to
all files, and prints their diff. With --undo, it puts the files back as they
were last confirmed; the edits stay in the history.`,
		Example: `  flow confirm --dry-run
  flow confirm GOAL.md
  flow confirm steps/search/STEP.md --undo`,
		Args: takes(0, -1),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			for _, typed := range args {
				opts.Paths = append(opts.Paths, a.fromWorkingFolder(typed))
			}
			c, err := p.ConfirmFiles(ctx, opts)
			return show(c, func(p *terminal.Printer, c *flow.Confirmation) { printConfirmation(p, c, opts) }), err
		}),
	}
	cmd.Flags().BoolVar(&opts.Undo, "undo", false, "undo the edits instead")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "only show the edits")
	return cmd
}

// fromWorkingFolder makes a path absolute if it leads to something from where flow was started, as one that the shell completed does.
func (a *app) fromWorkingFolder(typed string) string {
	name := typed
	if !filepath.IsAbs(name) {
		name = filepath.Join(a.startDir(), typed)
	}
	name, _ = filepath.Abs(name)
	// A folder of code may well have the name of a step.
	if info, err := os.Lstat(name); err != nil || typed == "" || info.IsDir() && typed == info.Name() {
		return planPath(typed)
	}
	folder, _ := paths.Resolve(filepath.Dir(name))
	return filepath.Join(folder, filepath.Base(name))
}

func printConfirmation(p *terminal.Printer, c *flow.Confirmation, opts flow.ConfirmOptions) {
	switch {
	case len(c.Files)+len(c.Left) == 0 && (opts.DryRun || opts.Undo):
		p.Line("no hand edit waits to be confirmed")
	case len(c.Files) == 0 && (opts.DryRun || opts.Undo):
		p.Line("nothing was changed; `flow check` says where the edits are")
	case opts.DryRun:
		p.Line("edited by hand: %s", someOf(c.Files))
	case opts.Undo:
		p.Line("took back the hand edits of %s", someOf(c.Files))
		printEffects(p, c.Undone, len(c.Undone))
	case len(opts.Paths) > 0:
		p.Line("confirmed %s at revision %s", someOf(c.Files), c.Revision)
	default:
		p.Line("confirmed the plan at revision %s", c.Revision)
	}
	if printEffects(p, c.Confirmed, len(c.Confirmed)); c.Diff != "" {
		p.Line("")
		p.Diff(c.Diff)
	}
	if c.Before != "" || c.Commit != "" || len(c.Left) > 0 {
		p.Line("")
	}
	if c.Before != "" {
		p.Line("to get the edits back: flow revert %s --only", c.Revision)
	}
	if c.Commit != "" {
		p.Line("to get the edit of a protected file back: git restore --source %s PATH", shortCommit(c.Commit))
	}
	if len(c.Left) > 0 {
		p.Line("not confirmed yet:")
		printEffects(p, c.Left, len(c.Left))
	}
}
