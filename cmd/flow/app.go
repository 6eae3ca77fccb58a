package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/cmd/flow/internal/worker"
	"github.com/flow/flow/flow"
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

// startDir is the folder from which the plan is looked for.
func (a *app) startDir() string { return cmp.Or(a.dir, a.getenv("FLOW_PLAN"), ".") }

func (a *app) actor() flow.Actor {
	// An empty name, from a variable that was not set, must not pass for a person.
	if a.asGiven {
		return flow.Actor{Name: a.as, Agent: true}
	}
	return flow.DetectActor(a.getenv)
}

func (a *app) open() (*flow.Engine, error) {
	engine, err := flow.Find(context.Background(), worker.Plan(context.Background(), a.startDir(), a.getenv), a.actor())
	if err == nil {
		a.planDir = engine.Dir()
		// Whoever names a folder in plans/ means a plan there.
		if named, _ := filepath.Abs(a.dir); a.dir != "" && filepath.Base(filepath.Dir(named)) == "plans" && filepath.Base(named) != filepath.Base(a.planDir) && filepath.Base(a.planDir) != ".agent" && !a.json {
			a.log.Line("note: there is no plan in %s, so this uses the plan in %s", a.dir, a.planDir)
		}
	}
	return engine, err
}

type runner = func(*cobra.Command, []string) error

// do runs a command that needs no plan.
func (a *app) do(fn func(ctx context.Context, args []string) (*view, error)) runner {
	return func(cmd *cobra.Command, args []string) (err error) {
		a.getenv = flow.RestoreEnv(a.startDir(), a.getenv)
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
