package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
	"github.com/flow/flow/flow/plan"
)

// TestLimitsMeter is the process that starts flow for bounded. A child's peak memory starts from
// its parent's, and so the parent must be a small one.
func TestLimitsMeter(t *testing.T) {
	args := os.Getenv("FLOW_TEST_METER")
	if args == "" {
		t.Skip("it only serves other tests")
	}
	cmd := exec.Command("flow", strings.Split(args, "\n")...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stdout
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	fmt.Fprintln(os.Stderr, cmd.ProcessState.ExitCode(), sample.Peak(cmd.ProcessState))
}

// bounded runs flow, checks its exit code, its output and its peak memory, and returns the output. The benchmark has the times.
func (r *rig) bounded(exit int, says string, args ...string) string {
	r.t.Helper()
	self, err := os.Executable()
	r.check(err)
	var figures strings.Builder
	cmd := r.command(self, "-test.run=^TestLimitsMeter$")
	cmd.Env, cmd.Stderr = append(cmd.Env, "FLOW_TEST_METER="+strings.Join(args, "\n")), &figures
	output, err := cmd.Output()
	r.check(err)
	var code, peak int
	_, err = fmt.Sscan(figures.String(), &code, &peak)
	r.check(err)
	if code != exit || !strings.Contains(string(output), says) {
		r.t.Errorf("flow %s exited with %d, want %d and %q: %.500s", args, code, exit, says, output)
	}
	if peak > 500e6 {
		r.t.Errorf("flow %s took %d MB", args, peak/1e6)
	}
	return string(output)
}

func limitsSkip(t *testing.T) {
	if rigThinned() {
		t.Skip("it is slow, and the race detector multiplies memory")
	}
	t.Parallel()
}

func TestHardPlansAreJudgedInBoundedMemory(t *testing.T) {
	limitsSkip(t)
	for _, hard := range sample.HardPlans() {
		t.Run(hard.Name, func(t *testing.T) {
			t.Parallel()
			newRig(t, hard.Plan()).bounded(hard.Exit, hard.Says, "check")
		})
	}
}

func TestManyDiagnosticsOnLongLinesFitInJSON(t *testing.T) {
	limitsSkip(t)
	links := sample.Lines(100_000, func(i int) string { return fmt.Sprintf("[a](s%d/STEP.md) ", i) })
	output := newRig(t, sample.Files{"WORKFLOW.md": links}).bounded(1, `"ok":false`, "check", "--json")
	if n := strings.Count(output, `"broken-link"`); n != 100_000 {
		t.Errorf("it reports %d broken links", n)
	}
}

func TestTenMegabytesOfProgressWork(t *testing.T) {
	limitsSkip(t)
	progress, entries := sample.Progress(10e6)
	r := newRig(t, sample.Files{"WORKFLOW.md": "# Plan\n", "PROGRESS.md": progress})
	r.bounded(0, "E-", "note", "It goes on.")
	if added, kept := strings.CutPrefix(r.read("PROGRESS.md"), progress); !kept || !strings.Contains(added, "It goes on.") {
		t.Errorf("the note was not appended: %.200q", added)
	}
	if n := strings.Count(r.bounded(0, "It goes on.", "entries", "--json"), `"id":"E-`); n != entries+1 {
		t.Errorf("it lists %d entries, want %d", n, entries+1)
	}
	r.bounded(0, "ok: 0 steps", "check", "--strict")
}

// The commands get a chain that is quick to write, and the benchmark gives them the longest.
func TestCommandsWorkOnADeepChain(t *testing.T) {
	limitsSkip(t)
	const depth = 3000
	r, first, last := newRig(t, sample.Chain(depth)), sample.ID(1), sample.ID(depth)
	r.bounded(0, fmt.Sprintf("ok: %d steps", depth), "check")
	r.bounded(0, last, "status", "--json")
	r.bounded(0, fmt.Sprintf("unblocks %d steps", depth-1), "next")
	r.bounded(0, first+" is ready", "why", last)
	r.bounded(0, last, "graph")
	r.bounded(1, "[cycle]", "set", first, "needs="+last)
	r.bounded(0, "", "set", first, "status=done")
	r.bounded(0, sample.ID(2)+" is ready", "why", last)
}

func limitsLoad(t *testing.T, files sample.Files) *plan.Plan {
	t.Helper()
	p, err := plan.Load(files)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestTheLongestChainWorks(t *testing.T) {
	limitsSkip(t)
	files, first, last := sample.Chain(plan.MaxSteps), sample.ID(1), sample.ID(plan.MaxSteps)
	p := limitsLoad(t, files)
	if len(p.Steps) != plan.MaxSteps || len(p.Diagnostics) != 0 {
		t.Fatalf("it has %d steps and %d diagnostics", len(p.Steps), len(p.Diagnostics))
	}
	states := p.States(plan.Given{})
	if picks := states.Rank(); len(picks) != 1 || picks[0].Step.ID != first || picks[0].Reason != "unblocks 99999 steps" {
		t.Errorf("it offers %+v", picks)
	}
	if why := states.Why(p.Step(last)); len(why) != plan.MaxSteps || why[len(why)-1].State != plan.Ready {
		t.Errorf("it gives %d reasons, ending with %+v", len(why), why[len(why)-1])
	}

	files[sample.Path(first)] = "---\nneeds: [" + last + "]\n---\n# First\n"
	ring := limitsLoad(t, files)
	if added := ring.Added(p); len(added) != 1 || added[0].Code != "cycle" || len(added[0].Message) > 1000 {
		t.Errorf("closing the chain adds %.2000v", added)
	}
	if effects := plan.Compare(p, ring, plan.Origin{}); len(effects) != 1 || effects[0].Step != first {
		t.Errorf("closing the chain has %d effects", len(effects))
	}

	files[sample.Path("one-more")] = "# One more\n"
	if p = limitsLoad(t, files); len(p.Files) != 1 || len(p.Diagnostics) != 1 || p.Diagnostics[0].Code != "too-large" {
		t.Errorf("with one step more it read %d files, and says %.2000v", len(p.Files), p.Diagnostics)
	}
}

func TestManyReadyStepsAheadOfOneChainAreRanked(t *testing.T) {
	limitsSkip(t)
	const half = 10_000
	files := sample.Chain(half)
	files[sample.Path(sample.ID(1))] = "---\nneeds: [" + sample.Lines(half, func(i int) string { return fmt.Sprint("s", i, ",") }) + "]\n---\n"
	for i := 1; i <= half; i++ {
		files[sample.Path(fmt.Sprint("s", i))] = "# Ready\n"
	}
	picks := limitsLoad(t, files).States(plan.Given{}).Rank()
	if len(picks) != half || picks[0].Reason != "unblocks 10000 steps" || picks[half-1].Reason != picks[0].Reason {
		t.Errorf("it offers %d steps, first %+v", len(picks), picks[:min(len(picks), 1)])
	}
}

func TestAFileOfAnySizeIsRefusedUnread(t *testing.T) {
	limitsSkip(t)
	r := newRig(t, sample.Files{"WORKFLOW.md": "# Plan\n", sample.Path("a"): "# A\n"})
	r.check(os.Truncate(filepath.Join(r.dir, sample.Path("a")), 1<<30))
	r.bounded(1, "larger than 16 MiB", "check")
	r.bounded(1, "larger than 16 MiB", "status")
}
