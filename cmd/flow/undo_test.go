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

// flow is killed before each git command of an undo in turn. Without -soak it is every third, after those that only read.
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
			first, stride, outcomes := 10, 3, map[bool]int{}
			if *fullSoak {
				first, stride = 1, 1
			}
			for n := first; ; n += stride {
				r.git("reset", "-q", "--hard", landed)
				r.write(done)
				r.git("add", "mine")
				r.check(os.RemoveAll(filepath.Join(r.home, "acted")))
				r.check(os.RemoveAll(filepath.Join(r.home, "calls")))
				r.check(writeProgram(filepath.Join(shims, "git"), fmt.Sprintf(gitShim, n, r.dir, os.Getenv("PATH"), "kill -9 $FLOW", realGit)))
				undo := r.command("flow", "undo", "a", "-m", "Wrong.")
				undo.Env = append(undo.Env, "PATH="+shims+":"+os.Getenv("PATH"))
				output, err := undo.CombinedOutput()
				if _, missing := os.Stat(filepath.Join(r.home, "acted")); missing != nil {
					if t.Log(outcomes); err != nil || outcomes[false] == 0 || *fullSoak && outcomes[true] == 0 {
						t.Fatalf("kills that left it undone, and not: %v; then %v: %s", outcomes, err, output)
					}
					return
				}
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
		})
	}
}
