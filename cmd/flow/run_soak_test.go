//go:build unix

package main

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

var fullSoak = flag.Bool("soak", false, "kill a run of 200 steps 20 times, which takes minutes")

const soakPolicy = `---
roles:
  implementer: {run: . ./worker.sh}
  reviewer: {run: 'echo ''{"verdict": "approve", "reason": "Fine."}'''}
---
`

// The worker notes when it is started on a finished step. Those whose id ends in 0 share one file, and so conflict.
const soakWorker = `if grep -q '^status: done' "$FLOW_PLAN/steps/$FLOW_STEP/STEP.md"; then echo "$FLOW_STEP" >>"$HOME/repeated"; fi
mkdir -p out
echo "$FLOW_STEP" >"out/$FLOW_STEP"
case $FLOW_STEP in *0) list=$(echo "$FLOW_STEP" | cat - shared.txt | grep '^s' | sort -u) && echo "$list" >shared.txt ;; esac
`

func TestARunThatIsKilledAtRandomMergesEachStepOnce(t *testing.T) {
	takesWholeRuns(t)
	t.Parallel()
	steps, kills := 60, 8
	if *fullSoak {
		steps, kills = 200, 20
	} else if rigThinned() {
		steps, kills = 20, 3
	}
	const seed = 7
	random := rand.New(rand.NewPCG(seed, 0))
	files := sample.Files{"WORKFLOW.md": "# Soak\n", "IMPLEMENTATION.md": soakPolicy, "worker.sh": soakWorker, "shared.txt": "", "mine.txt": "committed\n"}
	id := func(i int) string { return fmt.Sprintf("s%03d", i) }
	for i := range steps {
		front := "check: test -s out/" + id(i)
		if i > 10 && random.IntN(2) == 0 {
			need := id(random.IntN(i))
			front += " -a -s out/" + need + "\nneeds: [" + need + "]"
		}
		files[sample.Path(id(i))] = "---\n" + front + "\n---\n# " + id(i) + "\n"
	}
	r := newRig(t, files)
	r.commitToGit()
	r.write(sample.Files{"mine.txt": "uncommitted\n"})
	merged := func() int {
		out, _ := os.ReadDir(filepath.Join(r.dir, "out"))
		return len(out)
	}
	for kill := range kills {
		var output bytes.Buffer
		run := r.command("flow", "run", "--jobs", "4")
		run.Stdout, run.Stderr, run.SysProcAttr = &output, &output, &syscall.SysProcAttr{Setpgid: true}
		r.check(run.Start())
		ended := make(chan error, 1)
		go func() { ended <- run.Wait() }()
		// Spread over the whole run however fast the machine is. Some come while it is still recovering from the last.
		for target := (kill - kill%4/3) * (steps - 16) / kills; merged() < target && len(ended) == 0; {
			time.Sleep(2 * time.Millisecond)
		}
		time.Sleep(time.Duration(random.IntN(150_000)) * time.Microsecond)
		// Half the time the git that it has started dies with it, as in a power cut.
		_ = syscall.Kill(run.Process.Pid*(1-2*random.IntN(2)), syscall.SIGKILL)
		if <-ended; run.ProcessState.Exited() && !rigThinned() {
			t.Fatalf("run %d ended before it was killed:\n%s", kill, lastOf(output.String()))
		}
	}
	if output, err := r.command("flow", "run", "--jobs", "4").CombinedOutput(); err != nil {
		t.Fatalf("the last run: %v\n%s", err, lastOf(string(output)))
	}

	trailers, progress := r.git("log", "--format=%(trailers:key=Flow-Step,valueonly)"), r.git("show", "HEAD:PROGRESS.md")
	for i := range steps {
		commits, entries := strings.Count(trailers, id(i)+"\n"), strings.Count(progress, "step "+id(i)+"\n")
		shared := strings.Count(r.read("shared.txt"), id(i))
		if commits != 1 || entries != 1 || r.read("out/"+id(i)) != id(i)+"\n" || i%10 == 0 && shared != 1 {
			t.Errorf("%s has %d commits and %d entries, and is %d times in the shared file", id(i), commits, entries, shared)
		}
	}
	if repeated, _ := os.ReadFile(filepath.Join(r.home, "repeated")); repeated != nil {
		t.Errorf("workers were started on finished steps: %s", repeated)
	}
	if left := r.git("status", "--porcelain") + r.git("branch", "--format=%(refname)") + r.read("mine.txt"); left != " M mine.txt\nrefs/heads/main\nuncommitted\n" {
		t.Errorf("git has:\n%s", left)
	}
	r.mustHaveNoWorktree()
	r.git("fsck", "--no-dangling")
	r.flow("check", "--strict", "--against", "HEAD~"+strconv.Itoa(steps))
}

func lastOf(output string) string { return output[max(len(output)-3000, 0):] }

func (r *rig) mustHaveNoWorktree() {
	r.t.Helper()
	folders, _ := filepath.Glob(filepath.Join(r.home, ".cache", "flow", "workspaces", "*", "private", "*", "step"))
	if list := r.git("worktree", "list"); strings.Count(list, "\n") != 1 || folders != nil {
		r.t.Errorf("worktrees, or workspaces with work that is on no branch, are left: %s%s", list, folders)
	}
}

func TestAStoppedRunLeavesNoWorkerAndLosesNoWork(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			const worker = `test -f half && exec touch whole
				touch half; echo '{"usage": {"tokens": 40}}'; sleep 600 & echo $! >"$HOME/pid.new"; mv "$HOME/pid.new" "$HOME/pid"; wait`
			r := newRig(t, sample.Files{"WORKFLOW.md": "# Plan\n", "IMPLEMENTATION.md": soakPolicy, "worker.sh": worker, sample.Path("a"): "---\ncheck: test -f whole\n---\n"})
			r.commitToGit()
			run := r.command("flow", "run")
			r.check(run.Start())
			var pid []byte
			r.await("the worker to start", func() bool {
				pid, _ = os.ReadFile(filepath.Join(r.home, "pid"))
				return pid != nil && strings.Contains(r.read(".flow/run/journal.jsonl"), `"tokens":40`)
			})
			r.check(run.Process.Signal(signal))
			if _ = run.Wait(); signal == syscall.SIGINT {
				if r.mustHaveNoWorktree(); run.ProcessState.ExitCode() != 5 {
					t.Errorf("it ended with %s", run.ProcessState)
				}
			}
			r.await("the worker's child to end", func() bool {
				state, _ := exec.Command("ps", "-o", "stat=", "-p", strings.TrimSpace(string(pid))).Output()
				return len(state) == 0 || state[0] == 'Z'
			})
			r.flow("run")
			r.git("show", "HEAD:half", "HEAD:whole")
			r.mustHaveNoWorktree()
			if report, _ := r.command("flow", "report", "--json").Output(); !bytes.Contains(report, []byte(`"rounds":1,`)) || !bytes.Contains(report, []byte(`"tokens":40,"usd":null,"partial":true},"undelivered"`)) {
				t.Errorf("the report is %s", report)
			}
		})
	}
}

func (r *rig) await(what string, happened func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("waited in vain for %s", what)
		}
	}
}
