// Command flow keeps the plan of a long job in Markdown files, and lets people and coding agents share it safely.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/flow/flow/flow"
)

func main() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		collectLate()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// After the first signal, a second one ends the program at once.
	context.AfterFunc(ctx, stop)
	a, exit := newApp(os.Stdin, os.Stdout, os.Stderr, os.Getenv), 0
	if err := flow.UntilStopped(ctx, func(ctx context.Context) { exit = a.run(ctx, os.Args[1:]) }); err != nil {
		// The command still has its printers, and may be stuck on the very pipe that this goes to.
		time.AfterFunc(100*time.Millisecond, func() { os.Exit(int(flow.IO)) })
		last := newApp(nil, os.Stdout, os.Stderr, os.Getenv)
		last.json = !a.answered.Swap(true) && wantsJSON(os.Args[1:])
		os.Exit(last.finish(nil, err, "flow"))
	}
	os.Exit(exit)
}

// collectLate collects garbage first at 64 MB, then seldom until memory nears what the largest plan may
// take. Most commands live for milliseconds and keep what they allocate, so collecting sooner only costs time.
func collectLate() {
	debug.SetGCPercent(1600) // of the runtime's least heap, 4 MB
	debug.SetMemoryLimit(420e6)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, 400)
}
