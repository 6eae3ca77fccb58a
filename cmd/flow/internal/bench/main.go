// Command bench builds flow, times it beside git, find and Backlog.md, and prints each ratio against its target.
//
//	go run ./cmd/flow/internal/bench [-backlog PROGRAM] [-only PARTS] [-rounds N] [-keep FOLDER]
//
// It fails if a command does not do its work, and not if a target is missed.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A bench is one run of the benchmark.
type bench struct {
	dir, flow, backlog string
	rounds             int
}

func main() {
	b := &bench{}
	flag.StringVar(&b.backlog, "backlog", "backlog", "Backlog.md's `program`; that part is left out without it")
	flag.StringVar(&b.dir, "keep", "", "keep the plans in this `folder`, and use those that are there")
	flag.IntVar(&b.rounds, "rounds", 21, "how often each command is timed; slow ones a third as often, and starts ten times")
	only := flag.String("only", "start,check,backlog,scale,history,archive,limits,run,run-large,run-setup,run-long,dry-run", "the `parts` to run")
	flag.Parse()
	if err := b.run(strings.Split(*only, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(only []string) (err error) {
	parts := map[string]func() error{"start": b.start, "check": b.check, "backlog": b.againstBacklog, "scale": b.scale, "history": b.history, "archive": b.archive, "limits": b.limits,
		"run": b.smallRun, "run-large": b.largeRun, "run-setup": b.setupRun, "run-long": b.longRun, "dry-run": b.dryRun}
	if b.rounds < 1 || slices.ContainsFunc(only, func(name string) bool { return parts[name] == nil }) {
		return fmt.Errorf("cannot run %d rounds of %s: see -help", b.rounds, strings.Join(only, ","))
	}
	if b.dir == "" {
		if b.dir, err = os.MkdirTemp("", "flow-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(b.dir)
	}
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(b.dir, "home"), 0o777); err != nil {
		return err
	}
	b.flow = filepath.Join(b.dir, "flow")
	if err := build(b.flow, nil); err != nil {
		return err
	}
	git, err := b.command(b.dir, "git", "--version").Output()
	if err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s, %s", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), git)
	for _, name := range only {
		fmt.Printf("\n== %s%s\n", name, loadAverage())
		if err := parts[name](); err != nil {
			return err
		}
	}
	return nil
}

func build(program string, env []string, flags ...string) error {
	cmd := exec.Command("go", slices.Concat([]string{"build", "-o", program}, flags, []string{"github.com/flow/flow/cmd/flow"})...)
	cmd.Env = append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building flow: %w: %s", err, output)
	}
	return nil
}

func (b *bench) fewRounds() int { return (b.rounds + 2) / 3 }

// loadAverage tells the reader whether the machine was quiet.
func loadAverage() string {
	data, _ := os.ReadFile("/proc/loadavg")
	if minute, _, ok := strings.Cut(string(data), " "); ok {
		return " (load average " + minute + ")"
	}
	return ""
}

func ratio(a, b cost) float64 { return a.wall.Seconds() / b.wall.Seconds() }

func verdict(met bool) string {
	if met {
		return "met   "
	}
	return "MISSED"
}

func atMost(what string, got, target float64, unit string) {
	fmt.Printf("%s %-52s %7.2f%s, at most %g%s\n", verdict(got <= target), what, got, unit, target, unit)
}

func atLeast(what string, got, target float64) {
	fmt.Printf("%s %-52s %7.2f×, at least %g×\n", verdict(got >= target), what, got, target)
}

func detail(what string, c cost) { fmt.Printf("         %-38s %s\n", what, c) }
