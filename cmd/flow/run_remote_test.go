//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// A teamRig is a plan, a bare repository, and clones of it. Scripts stand in for the roles, and find the folder that all share in $TEAM.
type teamRig struct {
	*rig
	top string
}

// A teamRun is `flow run` in one clone.
type teamRun struct {
	*rig
	cmd    *exec.Cmd
	output *bytes.Buffer
}

func newTeamRig(t *testing.T, policy, worker string, files sample.Files) *teamRig {
	takesWholeRuns(t)
	needProgram(t, "git")
	files["WORKFLOW.md"] = "# Plan\n"
	files["IMPLEMENTATION.md"] = "---\nclaims: {remote: origin}\n" + policy +
		"roles:\n  implementer: {run: sh worker.sh}\n  reviewer: {run: sh reviewer.sh}\n---\n"
	files["worker.sh"] = "set -e\necho $FLOW_STEP >>$TEAM/started\n" + worker + "\n"
	files["reviewer.sh"] = `echo '{"verdict": "approve", "reason": "it does what is asked"}'` + "\n"
	team := &teamRig{newRig(t, files), t.TempDir()}
	team.commitToGit()
	team.git("clone", "-q", "--bare", "--template=", ".", filepath.Join(team.top, "hub"))
	return team
}

func (team *teamRig) clone(name string, options ...string) *rig {
	dir := filepath.Join(team.top, name)
	team.git(slices.Concat([]string{"clone", "-q", "--template="}, options, []string{filepath.Join(team.top, "hub"), dir})...)
	return &rig{t: team.t, dir: dir, home: team.home}
}

func (team *teamRig) hub(args ...string) string {
	return team.git(append([]string{"-C", filepath.Join(team.top, "hub")}, args...)...)
}

func (team *teamRig) shared(file string) string {
	data, _ := os.ReadFile(filepath.Join(team.top, file))
	return string(data)
}

func (team *teamRig) letGo() {
	team.check(os.WriteFile(filepath.Join(team.top, "go"), []byte("go"), 0o666))
}

func (team *teamRig) await(what string, is func() bool) {
	team.t.Helper()
	for start := time.Now(); !is(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			team.t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (team *teamRig) awaitFile(file string) {
	team.t.Helper()
	team.await(file, func() bool { return team.shared(file) != "" })
}

func (team *teamRig) start(clone *rig, args ...string) teamRun {
	run := teamRun{clone, clone.command("flow", append([]string{"run"}, args...)...), &bytes.Buffer{}}
	run.cmd.Env, run.cmd.Stdout, run.cmd.Stderr = append(run.cmd.Env, "TEAM="+team.top), run.output, run.output
	team.check(run.cmd.Start())
	limit := time.AfterFunc(4*time.Minute, func() { _ = run.cmd.Process.Kill() })
	team.t.Cleanup(func() { _, _ = limit.Stop(), run.cmd.Process.Kill() })
	return run
}

func (run teamRun) ends(exit int, says string) {
	run.t.Helper()
	if err := run.cmd.Wait(); run.cmd.ProcessState.ExitCode() != exit || !strings.Contains(run.output.String(), says) {
		run.t.Fatalf("the run in %s: %v, want exit %d and %q:\n%s", filepath.Base(run.dir), err, exit, says, run.output)
	}
}

// level wants the remote free of leases, and these clones clean and at its tip.
func (team *teamRig) level(clones ...*rig) {
	team.t.Helper()
	if refs := team.hub("for-each-ref", "refs/flow"); refs != "" {
		team.t.Errorf("leases are left: %s", refs)
	}
	for _, clone := range clones {
		if got := clone.git("status", "--porcelain") + clone.git("rev-parse", "HEAD"); got != team.hub("rev-parse", "main") {
			team.t.Errorf("%s is not at the remote's tip: %s", filepath.Base(clone.dir), got)
		}
		clone.flow("check", "--strict")
	}
}

func (team *teamRig) finishedOnce(steps ...string) {
	team.t.Helper()
	progress := team.hub("show", "main:PROGRESS.md")
	for _, id := range steps {
		if n := strings.Count(progress, "step "+id+"\n\n> Finished"); n != 1 {
			team.t.Errorf("%s was finished %d times", id, n)
		}
	}
}

// A second merge of a step would give its file a second line.
const appendWork = "echo $FLOW_STEP >>$FLOW_STEP.txt"

func workerStep(id, needs string) string {
	return "---\nneeds: [" + needs + "]\ncheck: test \"$(cat " + id + ".txt)\" = " + id + "\n---\n# Do " + id + "\n"
}

func TestEightClonesDoEachStepOnceThoughOneIsKilled(t *testing.T) {
	if rigThinned() {
		t.Skip("the tests below take the same paths with two clones")
	}
	files, steps := sample.Files{}, []string{"last"}
	for i := range 8 {
		id := fmt.Sprint("w", i)
		files["steps/"+id+"/STEP.md"], steps = workerStep(id, "")+"\n- [ ] It is there\n", append(steps, id)
	}
	for i := range 4 {
		id := fmt.Sprint("c", i)
		files["steps/"+id+"/STEP.md"], steps = fmt.Sprintf("---\nneeds: [w%d]\nrun: cat w%d.txt && echo %s >>$TEAM/started\n---\n", i, i, id), append(steps, id)
	}
	files["steps/last/STEP.md"] = workerStep("last", strings.Join(steps[1:], ", ")) + "\n- [ ] It is there\n"
	team := newTeamRig(t, "lease: 15s\n", `
case $FLOW_PLAN in */doomed) echo $FLOW_STEP >$TEAM/orphan; exec sleep 120; esac
flow note "about $FLOW_STEP"; flow tick $FLOW_STEP 1; `+appendWork, files)

	doomed := team.start(team.clone("doomed"))
	team.awaitFile("orphan")
	var runs []teamRun
	var clones []*rig
	for i := range 7 {
		clones = append(clones, team.clone(fmt.Sprint(i)))
		runs = append(runs, team.start(clones[i]))
	}
	team.check(doomed.cmd.Process.Kill())
	doomed.ends(-1, "")
	for _, run := range runs {
		run.ends(0, "finished:")
	}

	team.level(clones...)
	team.finishedOnce(steps...)
	started, log := strings.Fields(team.shared("started")), team.hub("log", "main")
	want := append(slices.Clone(steps), strings.TrimSpace(team.shared("orphan")))
	if slices.Sort(started); !slices.Equal(started, slices.Sorted(slices.Values(want))) {
		t.Errorf("started %v; only %s should be there twice", started, want[len(want)-1])
	}
	for _, id := range steps {
		if n := strings.Count(log, "Flow-Step: "+id+"\n"); id[0] != 'c' && (n != 1 || !strings.Contains(clones[0].read("PROGRESS.md"), "> about "+id+"\n")) {
			t.Errorf("%s was merged %d times, or its note is lost", id, n)
		}
	}
	// The clone that died catches up, and repeats nothing.
	team.start(doomed.rig).ends(0, "0 steps done")
	team.level(doomed.rig)
}

// held is a worker, or a command, that waits in the clone called slow until the test lets it go on.
const held = `case "$FLOW_PLAN $PWD" in */slow*) echo x >$TEAM/held; until [ -e $TEAM/go ]; do sleep 0.05; done; esac; `

func TestAStepIsCheckedAgainOnWhatAnotherClonePushedMeanwhile(t *testing.T) {
	t.Parallel()
	team := newTeamRig(t, "run: {rounds: 1}\n", appendWork, sample.Files{
		// The hook has another clone push b.txt between a's last check and its push.
		"steps/a/STEP.md": "---\ncheck: test -e a.txt && test ! -e b.txt\n---\n",
	})
	one, other := team.clone("one"), team.clone("other")
	other.write(sample.Files{"b.txt": "b"})
	other.git("add", "-A")
	other.git("commit", "-qm", "b")
	one.write(sample.Files{".git/hooks/pre-push": "#!/bin/sh\nunset GIT_DIR GIT_WORK_TREE; git -C ../other push -q; exit 0\n"})
	one.check(os.Chmod(filepath.Join(one.dir, ".git/hooks/pre-push"), 0o777))
	team.start(one).ends(4, "once merged")
	if files := team.hub("ls-tree", "--name-only", "main"); strings.Contains(files, "a.txt") || !strings.Contains(team.hub("show", "main:PROGRESS.md"), "question") {
		t.Errorf("want the question pushed, and not the work: %s", files)
	}
	team.level(one)
}

func TestACloneThatLostItsStepPushesNothingOfIt(t *testing.T) {
	for name, step := range map[string]string{"a worker's": workerStep("a", ""), "a command's": "---\nrun: sh command.sh\n---\n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			team := newTeamRig(t, "", held+appendWork, sample.Files{"steps/a/STEP.md": step, "command.sh": held + `echo "\"$(basename $PWD)\""`})
			slow, quick := team.clone("slow"), team.clone("quick")
			run := team.start(slow)
			team.awaitFile("held")
			quick.flow("release", "a")
			team.start(quick).ends(0, "1 step done")
			tip := team.hub("rev-parse", "main")
			team.letGo()
			run.ends(0, "0 steps done")
			if team.level(slow, quick); team.hub("rev-parse", "main") != tip {
				t.Errorf("the loser pushed: %s", team.hub("show", "main"))
			}
		})
	}
}

func TestWorkThatLostItsStepIsNotMergedWhenTheStepIsReopened(t *testing.T) {
	t.Parallel()
	team := newTeamRig(t, "", held+"touch a.txt", sample.Files{"steps/a/STEP.md": "---\ncheck: test -e a.txt\n---\n"})
	slow, quick := team.clone("slow"), team.clone("quick")
	run := team.start(slow)
	team.awaitFile("held")
	quick.flow("release", "a")
	team.start(quick).ends(0, "1 step done")
	team.letGo()
	run.ends(0, "0 steps done")
	quick.flow("set", "a", "status=todo")
	quick.git("commit", "-qam", "do it again")
	quick.git("push", "-q")
	slow.git("pull", "-q", "--ff-only")
	if team.start(slow).ends(0, "1 step done"); team.shared("started") != "a\na\na\n" {
		t.Errorf("started %q, and want a worker for the reopened step too", team.shared("started"))
	}
}

func TestWorkThatCouldNotBePushedIsPushedByTheNextRun(t *testing.T) {
	t.Parallel()
	team := newTeamRig(t, "", appendWork, sample.Files{"steps/a/STEP.md": workerStep("a", ""), "steps/c/STEP.md": "---\nneeds: [a]\nrun: echo c >>$TEAM/started; git -C $TEAM/hub config receive.hideRefs refs/heads\n---\n"})
	one := team.clone("one")
	start := one.git("rev-parse", "HEAD")
	team.hub("config", "receive.hideRefs", "refs/heads")
	if team.start(one).ends(5, "cannot push"); one.git("rev-parse", "HEAD")+one.git("status", "--porcelain") != start {
		t.Error("the branch or the files moved without a push")
	}
	team.hub("config", "--unset", "receive.hideRefs")
	team.start(one).ends(5, "cannot push")
	team.hub("config", "--unset", "receive.hideRefs")
	if team.start(one).ends(0, "finished:"); team.shared("started") != "a\nc\n" {
		t.Errorf("started %q", team.shared("started"))
	}
	team.finishedOnce("a", "c")
	team.level(one)
}

func TestARunKeepsItsStepThroughABreakInTheNetwork(t *testing.T) {
	t.Parallel()
	team := newTeamRig(t, "", held+appendWork, sample.Files{"steps/a/STEP.md": workerStep("a", "")})
	team.check(os.Mkdir(filepath.Join(team.top, "hub/hooks"), 0o777))
	team.check(os.WriteFile(filepath.Join(team.top, "hub/hooks/post-receive"), []byte("#!/bin/sh\ngrep -c . >>../pushes\n"), 0o777))
	slow := team.clone("slow")
	run := team.start(slow)
	team.awaitFile("held")
	slow.git("remote", "set-url", "origin", "../gone")
	team.letGo()
	team.await("the push to fail", func() bool { return strings.Contains(slow.read(".flow/run/journal.jsonl"), "cannot reach") })
	slow.git("remote", "set-url", "origin", "../hub")
	run.ends(0, "1 step done")
	// One push took the lease, and one released it along with the branch.
	if got := team.shared("started") + team.shared("pushes"); got != "a\n1\n2\n" {
		t.Errorf("the starts, and the refs of each push, are %q", got)
	}
	team.level(slow)
}

func TestAnAnswerInOneCloneReachesARunThatWaitsInAnother(t *testing.T) {
	t.Parallel()
	team := newTeamRig(t, "lease: 10s\n", `[ -e $TEAM/go ] || flow ask --step $FLOW_STEP 'Which colour?'; `+appendWork, sample.Files{
		"steps/a/STEP.md": "---\ncheck: test -e a.txt\n---\n", "steps/old/STEP.md": "---\nneeds: [a]\nrun: exit 1\n---\n",
	})
	one, person := team.clone("one"), team.clone("person")
	run := team.start(one, "--wait", "--jobs", "2")
	team.await("the question", func() bool {
		return strings.Contains(team.hub("log", "-p", "main", "--", "PROGRESS.md"), "Which colour?")
	})
	team.letGo()
	person.git("pull", "-q", "--ff-only")
	_, entry, _ := strings.Cut(person.read("PROGRESS.md"), "### ")
	person.flow("answer", strings.Fields(entry)[0], "Blue")
	// A loosening that a person has pushed needs no second approval in the clone that pulls it.
	person.flow("remove", "old")
	person.git("commit", "-qam", "answer")
	person.git("push", "-q")
	run.ends(0, "1 step done")
	team.level(one)
}

func TestAStoppedRunFreesItsStep(t *testing.T) {
	t.Parallel()
	team := newTeamRig(t, "", held+appendWork, sample.Files{"steps/a/STEP.md": workerStep("a", "")})
	run := team.start(team.clone("slow"))
	team.awaitFile("held")
	team.check(run.cmd.Process.Signal(os.Interrupt))
	run.ends(5, "the run was stopped")
	team.level(run.rig)
}

func TestASharedRunLeavesTheUsersWorkAlone(t *testing.T) {
	t.Parallel()
	team := newTeamRig(t, "", appendWork+"; echo more >>notes.txt", sample.Files{
		"steps/a/STEP.md": "---\ncheck: test -e a.txt\n---\n", "steps/in/STEP.md": "---\nkind: input\n---\n", "notes.txt": "notes\n", "mine.txt": "mine\n",
	})
	one, two := team.clone("one"), team.clone("two", "-c", "core.autocrlf=true")
	team.start(one).ends(4, "in is an input")
	tip := team.hub("rev-parse", "main")

	for file, says := range map[string]string{"notes.txt": "overwrite your uncommitted notes.txt", "WORKFLOW.md": "hand edit that is not committed"} {
		two.write(sample.Files{file: "# Edited\n"})
		if team.start(two).ends(4, says); two.read(file) != "# Edited\n" || two.read("a.txt") != "" {
			t.Errorf("with %s edited, files were written", file)
		}
		two.git("checkout", "--", file)
	}
	two.git("commit", "-q", "--allow-empty", "-m", "private")
	team.start(two).ends(4, "main has commits that origin/main lacks")
	two.git("reset", "-q", "--hard", "HEAD^")
	two.git("remote", "set-url", "origin", "../gone")
	team.start(two).ends(5, "cannot reach")
	two.git("remote", "set-url", "origin", "../hub")
	if team.hub("rev-parse", "main") != tip {
		t.Error("something was pushed")
	}

	// What a person wrote through flow is merged with the pull and pushed, and other work stays as it is.
	two.write(sample.Files{"mine.txt": "edited\n"})
	two.flow("note", "from two")
	two.flow("set", "a", "owner=kim")
	team.start(two, "--input", "in=1").ends(0, "finished:")
	if got := two.git("status", "--porcelain"); got != " M mine.txt\n" {
		t.Errorf("git status: %q", got)
	}
	step := team.hub("show", "main:steps/a/STEP.md")
	if !strings.Contains(step, "owner: kim\n") || !strings.Contains(step, "status: done\n") || !strings.Contains(team.hub("show", "main:PROGRESS.md"), "> from two\n") {
		t.Errorf("the remote lacks one side: %s", step)
	}
	team.finishedOnce("a", "in")
}

func TestAFinishThatWaitsForReviewKeepsItsStep(t *testing.T) {
	t.Parallel()
	team := newTeamRig(t, "review: {done: true, by: person}\n", appendWork, sample.Files{"steps/a/STEP.md": workerStep("a", "")})
	one, two := team.clone("one"), team.clone("two")
	team.start(one).ends(4, "waits for review")
	two.try(3, "claim", "a")
	one.flow("review", one.flow("drafts").Drafts[0].Draft, "--approve", "--commit")
	team.start(one).ends(0, "finished:")
	team.finishedOnce("a")
	team.level(one)
}

func TestARunPushesNoFinishWithoutItsWork(t *testing.T) {
	t.Parallel()
	team := newTeamRig(t, "", appendWork, sample.Files{"steps/a/STEP.md": workerStep("a", "")})
	one := team.clone("one")
	tip := team.hub("rev-parse", "main")
	one.write(sample.Files{"a.txt": "a\n"})
	one.flow("done", "a")
	if team.start(one).ends(4, "without your uncommitted a.txt"); team.hub("rev-parse", "main") != tip {
		t.Errorf("it pushed %s", team.hub("show", "main"))
	}
	one.git("add", "a.txt")
	one.git("commit", "-qm", "a")
	one.git("push", "-q")
	team.start(one).ends(0, "finished:")
	team.finishedOnce("a")
}

func TestARunPushesNoFileThatGitIgnores(t *testing.T) {
	t.Parallel()
	team := newTeamRig(t, "", appendWork, sample.Files{"steps/a/STEP.md": workerStep("a", ""), ".gitignore": "VOICE.md\nsteps/private/\n"})
	one := team.clone("one")
	one.flow("say", "for my eyes only")
	one.flow("add", "private")
	team.start(one).ends(4, "git ignores its steps/private/STEP.md")
	one.flow("remove", "private")
	team.start(one).ends(0, "1 step done")
	if log := team.hub("log", "-p", "main"); strings.Contains(log, "my eyes") || strings.Contains(log, "private/STEP.md") {
		t.Errorf("it pushed %s", log)
	}
	team.finishedOnce("a")
}
