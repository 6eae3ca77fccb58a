package main

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

const crashIntent = ".flow/work/intent"

// crashPlan differs from the one before in several folders, by changes, a create and a delete. Every check
// is replaced, so a baseline that did not move with the files would call them unconfirmed.
func crashPlan(n int) sample.Files {
	files := sample.Files{"WORKFLOW.md": fmt.Sprintf("# Plan %d\n", n)}
	for _, id := range []string{"a", "b", "c", "d", fmt.Sprint("only-", n)} {
		files[sample.Path(id)] = fmt.Sprintf("---\ncheck: echo %d\n---\n# %s\n", n, id)
	}
	return files
}

// crashDraft proposes the change from one plan to another.
func (r *rig) crashDraft(from, to sample.Files) string {
	r.t.Helper()
	r.check(to.Write(r.home))
	args := []string{"propose", "-m", "next"}
	for file := range to {
		args = append(args, "--put", file+"="+filepath.Join(r.home, file))
	}
	for file := range from {
		if to[file] == "" {
			args = append(args, "--delete", file)
		}
	}
	return r.flow(args...).Draft
}

func (r *rig) planOnDisk() sample.Files {
	files := sample.Files{"WORKFLOW.md": r.read("WORKFLOW.md")}
	folders, _ := os.ReadDir(filepath.Join(r.dir, "steps"))
	for _, folder := range folders {
		if file := sample.Path(folder.Name()); r.read(file) != "" {
			files[file] = r.read(file)
		}
	}
	return files
}

// killCommit kills `flow commit` a while after due first holds. It reports whether the commit had been acknowledged.
func (r *rig) killCommit(draft string, due func() bool, after time.Duration) (acknowledged bool) {
	r.t.Helper()
	var output bytes.Buffer
	cmd := r.command("flow", "commit", draft, "--json")
	cmd.Stdout = &output
	r.check(cmd.Start())
	ended := make(chan bool, 1)
	go func() { ended <- cmd.Wait() == nil }()
	for len(ended) == 0 && !due() {
		time.Sleep(50 * time.Microsecond)
	}
	time.Sleep(after)
	_ = cmd.Process.Kill() // it may have ended
	<-ended
	return strings.Contains(output.String(), `"state":"committed"`)
}

func TestKilledCommitIsWholeOrAbsent(t *testing.T) {
	kills := 25
	if rigThinned() {
		kills = 6
	}
	for _, inGit := range []bool{true, false} {
		t.Run(fmt.Sprint("git=", inGit), func(t *testing.T) {
			t.Parallel()
			r, random := newRig(t, crashPlan(0)), rand.New(rand.NewPCG(1, 2))
			if inGit {
				r.commitToGit()
			}
			revision, undone, finished := r.flow("check").Revision, 0, 0
			window := float64(4 * time.Millisecond) // follows the time from the intent to the commit point
			for n := 1; n <= kills || undone == 0 && n < 10*kills; n++ {
				before, after := crashPlan(n-1), crashPlan(n)
				draft := r.crashDraft(before, after)
				acknowledged := r.killCommit(draft, func() bool { return r.read(crashIntent) != "" }, time.Duration(random.Float64()*window))
				interrupted := r.read(crashIntent) != ""

				found, files := r.flow("check", "--strict").Revision, r.planOnDisk()
				open, head := r.flow("drafts").Drafts, r.flow("log", "-n", "1").Revisions[0]
				isOld := maps.Equal(files, before) && found == revision && len(open) == 1 && open[0].State == "approved" && !acknowledged
				isNew := maps.Equal(files, after) && found != revision && len(open) == 0 && head.Draft == draft
				if !isOld && !isNew || head.Revision != found {
					t.Fatalf("kill %d, acknowledged %t: revision %s after %s, head %+v, open drafts %+v, files %q", n, acknowledged, found, revision, head, open, files)
				}
				if revision = r.flow("commit", draft).Revision; isNew && revision != found || !maps.Equal(r.planOnDisk(), after) {
					t.Fatalf("kill %d: committing again gave %s after %s, with the files %q", n, revision, found, r.planOnDisk())
				}
				if log := r.flow("log").Revisions; len(log) != n+1 || log[0].Revision != revision {
					t.Fatalf("kill %d: the history is %+v", n, log)
				}
				if isOld {
					undone, window = undone+1, window*1.2
				} else if window *= 0.8; interrupted {
					finished++
				}
			}
			if t.Logf("recovery undid %d commits and finished %d", undone, finished); undone == 0 {
				t.Error("no kill came before the commit point")
			}
			r.flow("check", "--strict")
			r.flow("doctor")
		})
	}
}

// crashMidway leaves a draft's commit cut off after it has replaced a file, and before the commit point.
func crashMidway(t *testing.T) (r *rig, draft string) {
	for range 50 {
		r = newRig(t, crashPlan(2))
		r.commitToGit()
		r.git("branch", "other")
		r.git("rm", "-rq", ".")
		r.write(crashPlan(0))
		r.commitToGit()
		draft = r.crashDraft(crashPlan(0), crashPlan(1))
		head := r.read(".flow/head")
		r.killCommit(draft, func() bool { return r.read("WORKFLOW.md") == crashPlan(1)["WORKFLOW.md"] }, 0)
		if r.read(crashIntent) != "" && r.read(".flow/head") == head {
			return r, draft
		}
	}
	t.Fatal("no kill came in the middle of a commit")
	return nil, ""
}

func TestGitCheckoutBetweenCrashAndRecovery(t *testing.T) {
	t.Run("another branch", func(t *testing.T) {
		r, draft := crashMidway(t)
		r.git("checkout", "-qf", "other")
		report := r.flow("check")
		for file, want := range crashPlan(2) {
			if got := r.read(file); got != want {
				t.Errorf("recovery changed %s to %q", file, got)
			}
		}
		if got := r.read(sample.Path("only-1")); got != "" {
			t.Errorf("the interrupted commit left a step behind: %q", got)
		}
		copies, _ := filepath.Glob(filepath.Join(r.dir, ".flow", "rescued", "*WORKFLOW.md"))
		if len(copies) != 1 || r.read(".flow/rescued/"+filepath.Base(copies[0])) != crashPlan(0)["WORKFLOW.md"] {
			t.Errorf("the displaced WORKFLOW.md was not kept: %q", copies)
		}
		if !strings.Contains(fmt.Sprint(report.Diagnostics), "rescued WORKFLOW.md") {
			t.Errorf("check does not say what was set aside: %+v", report.Diagnostics)
		}
		r.try(3, "commit", draft)
		r.flow("doctor")
	})
	t.Run("the same files again", func(t *testing.T) {
		r, draft := crashMidway(t)
		r.git("checkout", "-q", ".")
		if r.flow("check", "--strict"); r.git("status", "--porcelain") != "" {
			t.Errorf("recovery left changes: %s", r.git("status", "--porcelain"))
		}
		if r.flow("commit", draft); !maps.Equal(r.planOnDisk(), crashPlan(1)) || len(r.flow("log").Revisions) != 2 {
			t.Errorf("committing again gave %q", r.planOnDisk())
		}
	})
}
