package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func hookCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "hook install|uninstall",
		Short: "Run \"flow check --staged\" before each git commit",
		Long: `Install git's pre-commit hook, or remove it again. A hook that is already there keeps
running, and is put back by uninstall, which only a person can run. core.hooksPath and
worktrees are honoured.`,
		Example: `  flow hook install
  flow hook uninstall`,
		Args:              takes(1, 1),
		ValidArgsFunction: oneOf("install", "uninstall"),
		RunE: a.do(func(ctx context.Context, args []string) (*view, error) {
			var hook *flow.Hook
			var err error
			switch args[0] {
			case "install":
				program, _ := os.Executable() // without it, the hook looks only on the PATH
				hook, err = flow.InstallHook(ctx, a.start(), program)
			case "uninstall":
				hook, err = flow.UninstallHook(ctx, a.start(), a.actor())
			default:
				err = usage("use install or uninstall", "hook has no action %q", args[0])
			}
			return show(hook, printHook), err
		}),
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
}
