package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/cmd/flow/internal/worker"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// An app is one run of the program.
type app struct {
	stdin    io.Reader
	stdout   io.Writer
	out, log *terminal.Printer
	getenv   func(string) string

	dir, as  string
	asGiven  bool
	json     bool
	planDir  string // once the plan is found
	result   *view
	readText bool // standard input has been used
	// answered is set by whoever prints the result: the command, or main when it gives up waiting for that.
	answered atomic.Bool
}

// A view is a command's result: data for --json, or text.
type view struct {
	data any
	text func(*terminal.Printer)
}

// show makes the view of a result, which a failed call may not have.
func show[T any](result *T, text func(*terminal.Printer, *T)) *view {
	if result == nil {
		return nil
	}
	return &view{data: result, text: func(p *terminal.Printer) { text(p, result) }}
}

func newApp(stdin io.Reader, stdout, stderr io.Writer, getenv func(string) string) *app {
	return &app{stdin: stdin, stdout: stdout, out: terminal.NewPrinter(stdout, getenv), log: terminal.NewPrinter(stderr, getenv), getenv: getenv}
}

func (a *app) start() string { return cmp.Or(a.dir, a.getenv("FLOW_PLAN"), ".") }

func (a *app) actor() flow.Actor {
	// An empty name, from a variable that was not set, must not pass for a person.
	if a.asGiven {
		return flow.Actor{Name: a.as, Agent: true}
	}
	return flow.DetectActor(a.getenv)
}

func (a *app) open() (*flow.Engine, error) {
	engine, err := flow.Find(context.Background(), worker.Plan(context.Background(), a.start(), a.getenv), a.actor())
	if err == nil {
		a.planDir = engine.Dir()
		// Whoever names a folder in plans/ means a plan there.
		if named, _ := filepath.Abs(a.dir); a.dir != "" && filepath.Base(filepath.Dir(named)) == "plans" && filepath.Base(named) != filepath.Base(a.planDir) && filepath.Base(a.planDir) != ".agent" && !a.json {
			a.log.Line("note: %s is no plan, so this is the plan in %s", a.dir, a.planDir)
		}
	}
	return engine, err
}

type runner = func(*cobra.Command, []string) error

// do runs a command that needs no plan.
func (a *app) do(fn func(ctx context.Context, args []string) (*view, error)) runner {
	return func(cmd *cobra.Command, args []string) (err error) {
		a.getenv = flow.RestoreEnv(a.start(), a.getenv)
		a.asGiven = cmd.Flags().Changed("as")
		a.result, err = fn(cmd.Context(), args)
		return err
	}
}

// withPlan runs a command on the plan.
func (a *app) withPlan(fn func(ctx context.Context, p *flow.Engine, args []string) (*view, error)) runner {
	return a.do(func(ctx context.Context, args []string) (*view, error) {
		engine, err := a.open()
		if err != nil {
			return nil, err
		}
		return fn(ctx, engine, args)
	})
}

// stream shows what commands print. A reader that goes away must not kill flow and leave them running.
func (a *app) stream() io.Writer {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return a.log.Stream()
}

func usage(hint phrase.Text, template string, values ...any) error {
	return flow.NewError(flow.Usage, "usage", hint, template, values...)
}

// readInput reads a file, or standard input for "-".
func (a *app) readInput(name string) ([]byte, error) {
	// A patch may hold several files, each as large as the limit.
	const most = 8 * plan.MaxFileSize
	from := a.stdin
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return nil, usage("name a file that can be read, or - for standard input", "%v", err)
		}
		defer f.Close()
		from = f
	} else if a.readText {
		return nil, usage("put the other text in a file", "standard input can be read only once")
	}
	a.readText = a.readText || name == "-"
	data, err := io.ReadAll(io.LimitReader(from, most+1))
	switch {
	case err != nil:
		return nil, usage("name a file that can be read, or - for standard input", "%v", err)
	case len(data) > most:
		return nil, flow.NewError(flow.Invalid, "too-large", "keep large text in a file outside the plan, and link to it", "%s is far larger than the limit of 16 MiB for a plan file", name)
	}
	return data, nil
}

// textArg returns an argument, or for "-" standard input without its final line end.
func (a *app) textArg(arg string) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	data, err := a.readInput(arg)
	return strings.TrimSuffix(strings.TrimSuffix(string(data), "\n"), "\r"), err
}
