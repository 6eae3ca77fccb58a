package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/lsp"
)

func lspCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Give your editor errors as you type, completion and rename",
		Long: `Serve the Language Server Protocol on standard input and output. Have your
editor start this for Markdown files. flow finds each file's plan from where the
file is, and leaves other Markdown alone.

docs/editors.md has the settings for Neovim, Helix and others.`,
		Example:           `  flow lsp`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.do(func(ctx context.Context, _ []string) (*view, error) {
			a.json = false // standard output is the protocol's alone
			return nil, lsp.Serve(ctx, a.stdin, a.stdout, lsp.Options{Actor: a.actor(), Version: version(), Log: os.Stderr})
		}),
	}
	cmd.Flags().Bool("stdio", true, "changes nothing; some editors pass it to every server")
	return cmd
}
