package main

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func initCommand(a *app) *cobra.Command {
	var template string
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Create an empty plan, to write yourself",
		Long: `Create a plan in this folder, or in DIR: GOAL.md for what you want, and
WORKFLOW.md for the steps. It never overwrites a file. The templates feature and
team also bring standards, rules and first steps.

A plan that is created inside another one takes that plan's rules.`,
		Example: `  flow init
  flow init .agent --template feature
  flow init plans/search`,
		Args:              takes(0, 1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: a.do(func(ctx context.Context, args []string) (*view, error) {
			dir := a.startDir()
			if len(args) > 0 {
				if dir = args[0]; !filepath.IsAbs(dir) {
					dir = filepath.Join(a.dir, dir)
				}
			}
			created, err := flow.Init(ctx, dir, template, a.actor())
			if err != nil {
				return nil, err
			}
			return show(created, func(p *terminal.Printer, c *flow.Created) {
				p.Line("started a plan in %s", c.Dir)
				for _, file := range c.Files {
					p.Line("  created %s", file)
				}
				for _, file := range c.Kept {
					p.Line("  kept    %s", file)
				}
				if c.Extends != "" {
					p.Line("It extends the plan in %s: it takes that plan's rules, and runs its commands there. To make it stand alone, remove extends from IMPLEMENTATION.md.", c.Extends)
					p.Line("Work on it from its own folder, or with -C %s", dir)
				}
				printSources(p, c.Sources)
				p.Line("Write the goal in GOAL.md, then add steps with: flow add ID --check COMMAND")
				p.Line("Or have your coding agent plan it with you: flow setup AGENT")
				p.Line("Commit the plan to git: from then on, only a person can loosen it.")
				p.Line(nextIsStart)
			}), nil
		}),
	}
	cmd.Flags().StringVar(&template, "template", "minimal", strings.Join(flow.Templates(), ", ")+", or the folder of a plan to copy")
	completeFlag(cmd, "template", cobra.FixedCompletions(flow.Templates(), cobra.ShellCompDirectiveDefault))
	return cmd
}
