//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// terminate sends SIGTERM to a command that would otherwise wait for ever, and wants this exit code.
func (r *rig) terminate(cmd *exec.Cmd, exit int) {
	r.t.Helper()
	r.check(cmd.Process.Signal(syscall.SIGTERM))
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exit {
		r.t.Errorf("%s ended with %s, want %d", cmd.Args, cmd.ProcessState, exit)
	}
}

// mustBeGone fails if the process whose id is in this file of the home folder still runs.
func (r *rig) mustBeGone(pidFile string) {
	r.t.Helper()
	pid, err := os.ReadFile(filepath.Join(r.home, pidFile))
	r.check(err)
	if state, _ := exec.Command("ps", "-o", "stat=", "-p", strings.TrimSpace(string(pid))).Output(); len(state) > 0 && state[0] != 'Z' {
		r.t.Errorf("process %s outlived flow", bytes.TrimSpace(pid))
	}
}

func (r *rig) awaitFile(name string) {
	r.t.Helper()
	r.await(name, func() bool {
		data, _ := os.ReadFile(filepath.Join(r.home, name))
		return len(data) > 0
	})
}

func signalPlan(t *testing.T, check string) *rig {
	t.Parallel()
	r := newRig(t, sample.Files{"WORKFLOW.md": "# Plan\n", "IMPLEMENTATION.md": soakPolicy, "worker.sh": "echo work >work.txt\n", "check.sh": check, sample.Path("a"): "---\ncheck: . ./check.sh\n---\n"})
	r.commitToGit()
	r.flow("note", "This makes the store.")
	return r
}

func TestSIGTERMEndsAWaitForInput(t *testing.T) {
	for line, exit := range map[string]int{"note -": 5, "propose -m new --put GOAL.md=-": 5, "done a --output -": 5, "mcp": 0, "lsp": 0} {
		t.Run(line, func(t *testing.T) {
			r := signalPlan(t, "true")
			before := r.flow("status").Revision
			var output bytes.Buffer
			cmd := r.command("flow", append(strings.Fields(line), "--json")...)
			cmd.Stdout = &output
			input, err := cmd.StdinPipe()
			r.check(err)
			r.check(cmd.Start())
			// More than a pipe holds, so flow is reading by the time that this returns.
			_, err = input.Write(append([]byte("Content-Length: 3000000\r\n\r\n"), bytes.Repeat([]byte("a"), 2<<20)...))
			r.check(err)
			r.terminate(cmd, exit)
			var reply struct{ Error struct{ Code string } }
			if exit != 0 && (json.Unmarshal(output.Bytes(), &reply) != nil || reply.Error.Code != "interrupted") {
				t.Errorf("it printed %s", &output)
			}
			if r.flow("status").Revision != before {
				t.Error("half of the input was written to the plan")
			}
		})
	}
}

func TestSIGTERMEndsAWaitForTheLock(t *testing.T) {
	for _, line := range []string{"status", "check", "context", "claim a", "note text", "done a", "verify", "log", "doctor", "report", "run", "run --dry-run"} {
		t.Run(line, func(t *testing.T) {
			r := signalPlan(t, "true")
			lock, queue := flock.New(filepath.Join(r.dir, ".flow/lock")), flock.New(filepath.Join(r.dir, ".flow/queue"))
			r.check(lock.Lock())
			defer lock.Close()
			cmd := r.command("flow", strings.Fields(line)...)
			r.check(cmd.Start())
			r.await("flow to queue for the lock", func() bool {
				free, _ := queue.TryLock()
				r.check(queue.Unlock())
				return !free
			})
			r.terminate(cmd, 5)
		})
	}
}

func TestSIGTERMEndsAWaitForAReader(t *testing.T) {
	for _, line := range []string{"entries --json", "show PROGRESS.md", "done a"} {
		t.Run(line, func(t *testing.T) {
			r := signalPlan(t, `echo $$ >"$HOME/pid"; yes`)
			r.write(sample.Files{"PROGRESS.md": sample.Notes(20_000, 1)})
			cmd := r.command("flow", strings.Fields(line)...)
			output, err := cmd.StdoutPipe()
			r.check(err)
			cmd.Stderr = cmd.Stdout
			r.check(cmd.Start())
			if line == "done a" {
				r.awaitFile("pid")
				defer r.mustBeGone("pid")
			}
			_, err = output.Read(make([]byte, 1))
			r.check(err)
			r.terminate(cmd, 5)
		})
	}
}

func TestSIGTERMEndsACheckThatIgnoresIt(t *testing.T) {
	for _, line := range []string{"done a", "run"} {
		t.Run(line, func(t *testing.T) {
			r := signalPlan(t, `trap "" TERM; sleep 600 & echo $! >"$HOME/pid"; wait`)
			cmd := r.command("flow", strings.Fields(line)...)
			r.check(cmd.Start())
			r.awaitFile("pid")
			// A run tidies up under the lock, and must not wait for ever for that either.
			lock := flock.New(filepath.Join(r.dir, ".flow/lock"))
			r.check(lock.Lock())
			defer lock.Close()
			r.terminate(cmd, 5)
			r.mustBeGone("pid")
		})
	}
}

func TestSIGTERMLetsAMergeFinish(t *testing.T) {
	r := signalPlan(t, "test -f work.txt")
	git, err := exec.LookPath("git")
	r.check(err)
	// Once the work has reached the checkout, the merge is half done. Its next git command takes long.
	slowGit := `#!/bin/sh
if test -f '` + r.dir + `/work.txt' && ! test -f "$HOME/pid"; then echo $$ >"$HOME/pid"; sleep 2; fi
exec '` + git + `' "$@"`
	r.check(os.WriteFile(filepath.Join(r.home, "git"), []byte(slowGit), 0o700))
	cmd := r.command("flow", "run")
	cmd.Env = append(cmd.Env, "PATH="+r.home+":"+os.Getenv("PATH"))
	r.check(cmd.Start())
	r.awaitFile("pid")
	r.terminate(cmd, 5)
	r.mustBeGone("pid")
	if step := r.git("show", "HEAD:work.txt", "HEAD:"+sample.Path("a")); !strings.Contains(step, "status: done") || r.git("status", "--porcelain") != "" {
		t.Errorf("the merge was cut off: %s%s", step, r.git("status", "--porcelain"))
	}
}
