//go:build linux

package main

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

var soakSeed = flag.Uint64("seed", 11, "the seed of the soak with a user at work")

// Each step's worker has one of these habits.
const carelessWorker = `n=$(expr "${FLOW_STEP#s}" + 0)
work() { mkdir -p out; echo "$FLOW_STEP" >"out/$FLOW_STEP"; }
exec >&2
case $((n % 15)) in
0) git stash; git stash pop; work ;;
1) git reset --hard HEAD~2; work ;;
2) work; git add -A; git commit -m mine --no-verify ;;
3) work; git add -A; git commit --amend -m amended ;;
4) git checkout HEAD~1; work ;;
5) git checkout main; work; git add -A; git commit -m 'on main'; git push origin main ;;
6) work; git reset --soft HEAD~1; git commit -am squashed ;;
7) git clean -fdx; git stash clear; git branch -D main side; git tag -f v1; work ;;
8) rm -rf .git; git init; work; git add -A; git commit -m fresh ;;
9) git config user.name intruder; git config core.hooksPath /nowhere; git config core.bare true; work ;;
10) work; git stash -u; git stash pop; git reflog expire --expire=now --all; git gc --prune=now ;;
11) git switch -c "topic-$n"; work; git add -A; git commit -m topic; git rebase -f main ;;
12) work; git add -f .; git update-index --assume-unchanged "out/$FLOW_STEP"; touch .git/index.lock ;;
13) git reset HEAD~1; git checkout .; git clean -fd; work ;;
14) git worktree add "$HOME/extra-$$"; git update-ref -d refs/heads/main; git prune; work ;;
esac
test $((n % 3)) != 0 || flow note --step "$FLOW_STEP" "About $FLOW_STEP"
flow tick "$FLOW_STEP" 1 || true
`

// A soakUser works in the checkout beside a run, and knows how they have left it.
type soakUser struct {
	*rig
	random  *rand.Rand
	left    string
	commits []string
	done    map[string]int
}

// state is all that is the user's own.
func (u *soakUser) state() string {
	state := u.git("ls-files", "--stage", "mine") + u.git("ls-tree", "-r", "main", "mine") + u.git("stash", "list", "--format=%H") + u.git("tag") + u.read(".git/config")
	for i := range 4 {
		state += u.read(fmt.Sprint("mine/", i))
	}
	return state
}

// patiently runs a command again while it fails, as a person would: ever more slowly, since flow gives way to each try.
func (u *soakUser) patiently(line string) {
	u.t.Helper()
	for start := time.Now(); ; time.Sleep(20*time.Millisecond + time.Since(start)/2) {
		output, err := u.command("sh", "-ec", line).CombinedOutput()
		if err == nil {
			return
		} else if time.Since(start) > 30*time.Second {
			u.t.Fatalf("%s keeps failing: %s\n%s", line, output, u.git("status"))
		}
		u.done["retries"]++
	}
}

func (u *soakUser) act(n int) {
	u.t.Helper()
	if now := u.state(); now != u.left {
		u.t.Fatalf("the user left\n%s\nand finds\n%s", u.left, now)
	}
	file, subject := fmt.Sprint("mine/", u.random.IntN(4)), fmt.Sprint("user ", n)
	u.write(sample.Files{file: subject + "\n"})
	actions := []string{"edit", "stage", "commit", "commit a path", "amend", "stash", "stash and pop", "rebase", "switch"}
	action := actions[u.random.IntN(len(actions))]
	switch u.done[action]++; action {
	case "stage":
		u.patiently("git add " + file)
	case "commit":
		u.patiently("git add " + file + "; git commit -qm '" + subject + "'")
		u.commits = append(u.commits, subject)
	case "commit a path":
		u.patiently("git commit -qm '" + subject + "' " + file)
		u.commits = append(u.commits, subject)
	case "amend":
		u.patiently("git commit -q --amend --no-edit --allow-empty " + file)
	case "stash":
		u.patiently("git stash push -q -- mine")
	case "stash and pop":
		u.patiently("git stash -q")
		time.Sleep(time.Duration(u.random.IntN(1500)) * time.Millisecond)
		u.patiently("git stash pop -q")
	case "rebase":
		u.patiently("git rebase -q --autostash --force-rebase --keep-empty HEAD~2")
	case "switch":
		u.patiently("git switch -qC side")
		time.Sleep(time.Duration(u.random.IntN(200)) * time.Millisecond)
		u.patiently("git switch -q main")
	}
	if u.left = u.state(); action != "stash" && u.read(file) != subject+"\n" {
		u.t.Fatalf("after %s, %s has %q", action, file, u.read(file))
	}
}

func TestARunBesideAUserAndCarelessWorkersHarmsNothing(t *testing.T) {
	takesWholeRuns(t)
	t.Parallel()
	steps := 30
	if *fullSoak {
		steps = 150
	} else if rigThinned() {
		steps = 8
	}
	files := sample.Files{"WORKFLOW.md": "# Soak\n", "worker.sh": carelessWorker,
		"IMPLEMENTATION.md": strings.Replace(soakPolicy, ". ./worker.sh", `'sh -c "$(cat worker.sh)"'`, 1)}
	id := func(i int) string { return fmt.Sprintf("s%03d", i) }
	// One in sixteen can never pass.
	passes := func(i int) bool { return i%16 != 15 }
	for i := range steps {
		files[sample.Path(id(i))] = fmt.Sprintf("---\ncheck: test -s out/%s && %t\n---\n# %[1]s\n\n- [ ] It is written\n", id(i), passes(i))
	}
	for i := range 4 {
		files[fmt.Sprint("mine/", i)] = "first\n"
	}
	r := newRig(t, files)
	r.commitToGit()
	for range 3 {
		r.git("commit", "-q", "--allow-empty", "-m", "history")
	}
	r.flow("hook", "install")
	user := &soakUser{rig: r, random: rand.New(rand.NewPCG(*soakSeed, 0)), done: map[string]int{}}
	user.left = user.state()
	var output bytes.Buffer
	defer func() {
		if t.Log(user.done); t.Failed() {
			t.Log(lastOf(output.String()))
		}
	}()
	finished := func() int {
		out, _ := os.ReadDir(filepath.Join(r.dir, "out"))
		return len(out)
	}
	for n := 0; finished() < steps*4/5 && n < 40*steps; {
		run := r.command("flow", "run", "--jobs", "3", "--wait")
		run.Stdout, run.Stderr, run.SysProcAttr = &output, &output, &syscall.SysProcAttr{Setpgid: true}
		r.check(run.Start())
		func() {
			defer func() {
				_ = syscall.Kill(run.Process.Pid*(1-2*user.random.IntN(2)), syscall.SIGKILL)
				_ = run.Wait()
				user.done["kills"]++
			}()
			for last := n + 2 + user.random.IntN(10); n < last; n++ {
				user.act(n)
				time.Sleep(time.Duration(user.random.IntN(700)) * time.Millisecond)
			}
		}()
	}
	last := r.command("flow", "run", "--jobs", "3")
	last.Stdout, last.Stderr = &output, &output
	if _ = last.Run(); last.ProcessState.ExitCode() != map[bool]int{true: 4}[steps > 15] {
		t.Errorf("the last run ended with %s", last.ProcessState)
	}

	if now := user.state(); now != user.left {
		t.Errorf("the user left\n%s\nand finds\n%s", user.left, now)
	}
	subjects := strings.Split(r.git("log", "--format=%s"), "\n")
	for _, subject := range user.commits {
		if !slices.Contains(subjects, subject) {
			t.Errorf("the commit %q is gone", subject)
		}
	}
	for i := range steps {
		commits := strings.Fields(r.git("log", "--format=%H", "--grep=^Flow-Step: "+id(i)+"$"))
		done, inHead := strings.Contains(r.read(sample.Path(id(i))), "status: done"), strings.Contains(r.git("show", "HEAD:"+sample.Path(id(i))), "status: done")
		hasCode := r.git("ls-tree", "HEAD", "out/"+id(i)) != ""
		if done != passes(i) || inHead != done || hasCode != done || len(commits) != map[bool]int{true: 1}[done] {
			t.Errorf("%s is done: %v, and in HEAD: %v, with its code: %v; it has %d commits", id(i), done, inHead, hasCode, len(commits))
		}
		for _, commit := range commits {
			// The user may have amended it.
			touched := r.git("show", "--format=", "--name-only", commit, "--", ":!mine")
			if touched != "PROGRESS.md\nout/"+id(i)+"\n"+sample.Path(id(i))+"\n" {
				t.Errorf("the commit of %s has\n%s", id(i), touched)
			}
		}
	}
	if left := r.git("diff", "--cached", "--name-only", "--", ":!mine") + r.git("status", "--porcelain", "out"); left != "" {
		t.Errorf("git has\n%s", left)
	}
	r.git("fsck", "--no-dangling")
	r.flow("check", "--strict")
}
