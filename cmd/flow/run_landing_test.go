//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// The shim counts flow's git commands once the step is approved, and acts before one of them.
const gitShim = `#!/bin/sh
if [ -e "$HOME/approved" ] && [ ! -e "$HOME/acted" ]; then
	echo >>"$HOME/calls"
	if [ "$(wc -l <"$HOME/calls")" -ge %d ] && mkdir "$HOME/acted" 2>/dev/null; then
		(cd %q && env -i PATH=%q HOME="$HOME" GIT_CONFIG_GLOBAL="$GIT_CONFIG_GLOBAL" FLOW=$PPID sh -c '%s') >"$HOME/acted/output" 2>&1 </dev/null 3>&-
		echo $? >"$HOME/acted/exit"
	fi
fi
exec %q "$@"
`

const landingPolicy = `---
roles:
  implementer: {run: sh worker.sh}
  reviewer: {run: 'echo ''{"verdict": "approve", "reason": "Fine."}''; touch "$HOME/approved"'}
---
`

const landingWorker = "echo new | tee changed >added; rm gone; flow tick a 1; flow note --step a mine; flow note --step b other\n"

const asUser = "git -c user.name=sam -c user.email=sam@example.com "

// Each interruption comes before each git command of a landing in turn.
func TestALandingSurvivesAnInterruptionAtEveryPoint(t *testing.T) {
	t.Parallel()
	for name, action := range map[string]string{
		"the user commits":          asUser + "commit -qm mine mine",
		"the user commits as it is": "git add mine && " + asUser + "commit -qm mine",
		"the user switches":         "git switch -qc side",
		"flow is killed":            "kill -9 $FLOW",
		"all of flow is killed":     "kill -9 $FLOW",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stride, points := 1, 0
			if rigThinned() {
				stride = 9
			}
			for n := 1 + len(name)%stride; interruptLanding(t, name, action, n); n += stride {
				points++
			}
			if t.Log(points, "points"); points*stride < 9 {
				t.Errorf("the shim saw only %d commands", points)
			}
		})
	}
}

// interruptLanding reports whether the run had as many as n git commands after the review.
func interruptLanding(t *testing.T, name, action string, n int) bool {
	r := newRig(t, sample.Files{"WORKFLOW.md": "# Plan\n", "IMPLEMENTATION.md": landingPolicy, "worker.sh": landingWorker, "changed": "old\n", "gone": "old\n", "mine": "old\n",
		sample.Path("a"): "---\ncheck: test -f added\n---\n- [ ] It is there\n", sample.Path("b"): "---\nstatus: dropped\n---\n"})
	r.commitToGit()
	r.write(sample.Files{"mine": "edited\n"})
	realGit, _ := exec.LookPath("git")
	shims := filepath.Join(r.home, "shims")
	r.check(os.Mkdir(shims, 0o777))
	r.check(writeProgram(filepath.Join(shims, "git"), fmt.Sprintf(gitShim, n, r.dir, os.Getenv("PATH"), action, realGit)))
	run := r.command("flow", "run")
	run.Env = append(run.Env, "PATH="+shims+":"+os.Getenv("PATH"))
	unguarded := name == "all of flow is killed"
	if unguarded { // under another name it leaves nothing behind that would recover at once
		r.check(os.Link(run.Path, filepath.Join(filepath.Dir(run.Path), "unguarded"+strconv.Itoa(n))))
		run.Path = filepath.Join(filepath.Dir(run.Path), "unguarded"+strconv.Itoa(n))
		defer os.Remove(run.Path)
	}
	output, _ := run.CombinedOutput()
	if _, err := os.Stat(filepath.Join(r.home, "acted")); err != nil {
		return false
	}
	var exit []byte
	r.await("the interruption", func() bool { exit, _ = os.ReadFile(filepath.Join(r.home, "acted", "exit")); return len(exit) > 0 })
	said, _ := os.ReadFile(filepath.Join(r.home, "acted", "output"))
	fail := func(format string, args ...any) {
		t.Helper()
		t.Fatalf("before command %d: %s\nthe user saw: %s\nthe run said: %s", n, fmt.Sprintf(format, args...), said, output)
	}
	if string(exit) != "0\n" && !strings.Contains(string(said), ".lock") {
		fail("the user's command failed, and not for a lock")
	}
	if killed := strings.Contains(action, "kill"); killed && !unguarded {
		// With no further run, git is usable, and the step is done in all places or in none.
		r.await("the landing to be recovered", func() bool {
			left, _ := filepath.Glob(filepath.Join(r.dir, ".git", "flow", "move-*"))
			locks, _ := filepath.Glob(filepath.Join(r.dir, ".git", "*.lock"))
			return left == nil && locks == nil
		})
		if landed := strings.Contains(r.git("log", "--format=%B"), "Flow-Step: a"); landed != strings.Contains(r.read(sample.Path("a")), "status: done") || landed != (r.read("added") != "") {
			fail("the commit is on the branch: %v; git has\n%s", landed, r.git("status", "--short"))
		}
	} else if !killed && name != "the user switches" && run.ProcessState.ExitCode() != 0 {
		fail("the run ended with %s", run.ProcessState)
	}
	if r.git("branch", "--show-current") == "side\n" {
		if left := r.git("status", "--porcelain", "--", "added", "changed", "gone") + r.git("diff", "--cached", "--name-only"); left != "" {
			fail("the other branch has\n%s", left)
		}
		r.git("switch", "-q", "main")
	}
	if again, err := r.command("flow", "run").CombinedOutput(); err != nil {
		fail("the next run: %v: %s", err, again)
	}
	commits := strings.Fields(r.git("log", "--format=%H", "--grep=^Flow-Step: a$"))
	if len(commits) != 1 {
		fail("the step has %d commits", len(commits))
	}
	if files := r.git("show", "--format=", "--name-only", commits[0]); files != "PROGRESS.md\nadded\nchanged\ngone\nsteps/a/STEP.md\n" {
		fail("its commit has\n%s", files)
	}
	if patch := r.git("show", commits[0]); strings.Contains(patch, "+> other") || !strings.Contains(patch, "+status: done") {
		fail("its commit is\n%s", patch)
	}
	want := " M mine\n"
	if own := strings.TrimSpace(r.git("log", "--format=%H", "--grep=^mine$")); own != "" {
		if want = ""; r.git("show", "--format=", "--name-only", own) != "mine\n" {
			fail("the user's commit is\n%s", r.git("show", "--stat", own))
		}
	} else if r.git("diff", "--cached", "--name-only") == "mine\n" && strings.HasPrefix(action, "git add") {
		want = "M  mine\n"
	}
	if left := r.git("status", "--porcelain"); left != want || r.read("mine") != "edited\n" || r.read("changed") != "new\n" {
		fail("git has\n%s", left)
	}
	r.flow("check", "--strict")
	return true
}

// writeProgram has another process write the file. One that this process had open could be busy, in a child that another test is starting.
func writeProgram(name, text string) error {
	cmd := exec.Command("sh", "-c", `cat >"$0" && chmod +x "$0"`, name)
	cmd.Stdin = strings.NewReader(text)
	return cmd.Run()
}
