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
		Short: "Serve an editor: errors as you type, completion, hover, rename",
		Long: `Serve the Language Server Protocol on standard input and output. An editor starts this for
Markdown files. Each file's plan is found from where the file is, and other Markdown is left alone.
docs/editors.md has the lines for Neovim, Helix and others.`,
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
