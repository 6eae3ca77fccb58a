package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func hookCommand(a *app) *cobra.Command {
	var mergeOnly bool
	cmd := &cobra.Command{
		Use:   "hook install|uninstall",
		Short: "Have git check the plan before each commit",
		Long: `Install a pre-commit hook that runs "flow check --staged", and a merge driver
that lets git merge the plan's files. Each clone needs this once.

A hook that is already there keeps running. uninstall puts it back, and only a
person can run that. core.hooksPath and worktrees are honoured.`,
		Example: `  flow hook install
  flow hook install --merge-only
  flow hook uninstall`,
		Args:              takes(1, 1),
		ValidArgsFunction: oneOf("install", "uninstall"),
		RunE: a.do(func(ctx context.Context, args []string) (*view, error) {
			var hook *flow.Hook
			var err error
			program, _ := os.Executable() // without it, git looks only on the PATH
			switch action := args[0]; {
			case mergeOnly && action != "install":
				err = usage("leave it out", "{--merge-only} goes with install")
			case mergeOnly:
				hook, err = flow.InstallMergeDriver(ctx, a.startDir(), program)
				return show(hook, printMerges), err
			case action == "install":
				hook, err = flow.InstallHook(ctx, a.startDir(), program)
			case action == "uninstall":
				hook, err = flow.UninstallHook(ctx, a.startDir(), a.actor())
			default:
				err = usage("use install or uninstall", "hook has no action %q", args[0])
			}
			return show(hook, printHook), err
		}),
	}
	cmd.Flags().BoolVar(&mergeOnly, "merge-only", false, "install only the merge driver, and leave the hooks alone")
	cmd.AddCommand(&cobra.Command{
		Use:     "merge BASE OURS THEIRS PATH",
		Short:   "Merge one file of a plan, for git",
		Example: `  flow hook merge -- %O %A %B %P`,
		Hidden:  true,
		Args:    takes(4, 4),
		RunE: a.do(func(_ context.Context, args []string) (*view, error) {
			if err := flow.MergeForGit(args[0], args[1], args[2], args[3]); err != nil {
				return nil, err
			}
			return &view{map[string]string{"merged": args[3]}, func(*terminal.Printer) {}}, nil
		}),
	})
	return cmd
}

func printMerges(p *terminal.Printer, h *flow.Hook) {
	if len(h.Merges) == 1 && h.Merges[0] == "." {
		p.Line("git will use flow to merge the plan's files")
	} else if h.Merges != nil {
		p.Line("git will use flow to merge the files of the plans in: %s", strings.Join(h.Merges, ", "))
	}
}

func printHook(p *terminal.Printer, h *flow.Hook) {
	switch {
	case h.Installed && h.Changed:
		p.Line("installed %s", h.Path)
	case h.Installed:
		p.Line("%s is installed already", h.Path)
	case h.Changed:
		p.Line("removed flow's hook from %s", h.Path)
	default:
		p.Line("flow's hook was not installed")
	}
	if h.Kept != "" && h.Installed {
		p.Line("The hook that was there runs too: %s", h.Kept)
	} else if h.Kept != "" && h.Changed {
		p.Line("The hook that was there before is back.")
	}
	printMerges(p, h)
}
