package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/mcp"
	"github.com/flow/flow/cmd/flow/internal/worker"
)

func mcpCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the plan to a coding agent over MCP",
		Long: `Serve the Model Context Protocol on standard input and output. A coding agent
starts this itself, once "flow setup" has registered it. It works before there
is a plan, too.

The caller always counts as an agent. Its name comes from --as, $FLOW_AGENT or
the client.`,
		Example: `  flow mcp
  flow mcp -C ~/blog --as builder`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.do(func(ctx context.Context, _ []string) (*view, error) {
			a.json = false // standard output is the protocol's alone
			name := a.getenv("FLOW_AGENT")
			// A role keeps its name, since the project's settings give --as for the agent that it runs in.
			if a.asGiven && worker.Name(a.getenv) == "" {
				if name = strings.TrimSpace(a.as); name == "" {
					return nil, usage("give a name, or leave out {--as}", "the caller's name is empty")
				}
			}
			// Writing to a client that has gone would kill the server before it had stopped its checks.
			// Ignoring the signal would not do: the checks would inherit that.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return nil, mcp.Serve(ctx, a.stdin, a.stdout, mcp.Options{Dir: a.startDir(), Agent: name, Getenv: a.getenv, Version: version(), Log: os.Stderr})
		}),
	}
}
