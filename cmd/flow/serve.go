package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/cmd/flow/internal/web"
	"github.com/flow/flow/flow"
)

func serveCommand(a *app) *cobra.Command {
	var addr string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "See, edit and review the plan in a browser",
		Long: `Print the address of a page on which you can see, edit and review the plan, and
serve that page until Ctrl-C. Only this machine can reach it.

Keep the address to yourself: it holds a secret token, and whoever has that can
act as you.`,
		Example: `  flow serve
  flow serve --addr 127.0.0.1:8080 --json   # one line: {"url": ...}`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.do(func(ctx context.Context, _ []string) (*view, error) {
			p, err := a.open()
			// The page switches between plans, so any of those below will do to start with.
			if hasCode(err, "no-plan") {
				if below, _ := flow.Plans(ctx, a.startDir()); len(below) > 0 {
					p, err = flow.Open(below[0], a.actor())
				}
			}
			if err != nil {
				return nil, err
			}
			return nil, web.Serve(ctx, p, a.actor(), addr, func(url string) {
				a.finish(&view{map[string]string{"url": url}, func(p *terminal.Printer) {
					p.Line("%s", url)
					a.log.Line("%s", terminal.Dim.Of("Open this address in a browser, and keep it to yourself. Ctrl-C stops the server."))
				}}, nil, "flow serve")
			})
		}),
	}
	cmd.Flags().StringVar(&addr, "addr", "", "listen on this loopback `address` (default: "+web.UsualAddress+", or a free port)")
	return cmd
}
