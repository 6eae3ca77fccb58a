//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// flow is killed before each git command of an undo in turn. Without -soak it is the last five, around the move of the branch.
func TestAnUndoThatIsKilledHappensWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	for name, ignored := range map[string]string{"git has the plan": "", "git ignores the plan": "*.md\n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, sample.Files{"WORKFLOW.md": "# Plan\n", "IMPLEMENTATION.md": landingPolicy, "worker.sh": landingWorker, "changed": "old\n", "gone": "old\n", "mine": "old\n",
				".gitignore": ignored, sample.Path("a"): "---\ncheck: test -f added\n---\n- [ ] It is there\n", sample.Path("b"): "---\nstatus: dropped\n---\n"})
			r.commitToGit()
			r.flow("run")
			landed, done := strings.TrimSpace(r.git("rev-parse", "HEAD")), sample.Files{sample.Path("a"): r.read(sample.Path("a")), "PROGRESS.md": r.read("PROGRESS.md"), "mine": "edited\n"}
			realGit, _ := exec.LookPath("git")
			shims := filepath.Join(r.home, "shims")
			r.check(os.Mkdir(shims, 0o777))
			undoKilledAt := func(n int) (output []byte, err error) {
				r.git("reset", "-q", "--hard", landed)
				r.write(done)
				r.git("add", "mine")
				r.check(os.RemoveAll(filepath.Join(r.home, "acted")))
				r.check(os.RemoveAll(filepath.Join(r.home, "calls")))
				r.check(writeProgram(filepath.Join(shims, "git"), fmt.Sprintf(gitShim, n, r.dir, os.Getenv("PATH"), "kill -9 $FLOW", realGit)))
				undo := r.command("flow", "undo", "a", "-m", "Wrong.")
				undo.Env = append(undo.Env, "PATH="+shims+":"+os.Getenv("PATH"))
				return undo.CombinedOutput()
			}
			if output, err := undoKilledAt(1000); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			calls, _ := os.ReadFile(filepath.Join(r.home, "calls"))
			first, outcomes := len(calls)-4, map[bool]int{}
			if *fullSoak {
				first = 1
			}
			for n := first; n <= len(calls); n++ {
				_, _ = undoKilledAt(n)
				r.await("the undo to be recovered", func() bool {
					left, _ := filepath.Glob(filepath.Join(r.dir, ".git", "flow", "move-*"))
					locks, _ := filepath.Glob(filepath.Join(r.dir, ".git", "*.lock"))
					return left == nil && locks == nil
				})
				undone := strings.Contains(r.git("log", "--format=%B"), "Flow-Undo: a")
				outcomes[undone]++
				for what, is := range map[string]bool{
					"the code is gone": r.read("added") == "" && r.read("gone") != "", "the step is open": strings.Contains(r.read(sample.Path("a")), "status: todo"),
					"its box is open": strings.Contains(r.read(sample.Path("a")), "[ ]"), "the reason is recorded": strings.Contains(r.read("PROGRESS.md"), "Wrong."),
				} {
					if is != undone {
						t.Fatalf("killed before command %d, the commit is on the branch: %v, and %s: %v", n, undone, what, is)
					}
				}
				if status := r.git("status", "--porcelain"); status != "M  mine\n" {
					t.Fatalf("killed before command %d, git has\n%s", n, status)
				}
			}
			if t.Log(outcomes); len(outcomes) != 2 {
				t.Errorf("the kills were all on one side of the commit: %v", outcomes)
			}
		})
	}
}
