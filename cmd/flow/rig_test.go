package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// A rig runs real processes in a plan's folder, for tests that need more control over them than a script has.
type rig struct {
	t         *testing.T
	dir, home string
	// env is added to the environment of its processes.
	env []string
}

// A rigReply holds the fields of flow's JSON that these tests read.
type rigReply struct {
	Digest                                    string
	Revision, Base, Draft, State, Text, Entry string
	Drafts, Revisions, Entries                []rigReply
	Diagnostics                               []struct{ Code, File, Message string }
}

func newRig(t *testing.T, files sample.Files) *rig {
	r := &rig{t: t, dir: t.TempDir(), home: t.TempDir()}
	t.Cleanup(func() { outlastRecovery(filepath.Dir(r.dir)) })
	r.write(files)
	return r
}

// outlastRecovery waits for the process that a killed flow leaves to recover its landing. That names
// the plan's folder on its command line, and would write there while the test's folders are removed.
func outlastRecovery(folder string) {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if running, _ := exec.Command("ps", "-A", "-ww", "-o", "args=").Output(); !bytes.Contains(running, []byte(folder)) {
			return
		}
	}
}

func underRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return info != nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// rigThinned reports whether to do less: in a short run, or under the race detector.
func rigThinned() bool { return testing.Short() || underRaceDetector() }

// skipsWholeRuns reports whether to leave out the tests of `flow run`, which take most of the time.
// The race detector keeps them, since that is where things happen side by side.
func skipsWholeRuns() bool { return testing.Short() && !underRaceDetector() }

func takesWholeRuns(t *testing.T) {
	if skipsWholeRuns() {
		t.Skip("a short run leaves out whole runs")
	}
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) write(files sample.Files) {
	r.t.Helper()
	r.check(files.Write(r.dir))
}

// read returns "" for a file that is not there.
func (r *rig) read(file string) string {
	data, _ := os.ReadFile(filepath.Join(r.dir, file))
	return string(data)
}

func (r *rig) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = r.dir, slices.Concat(testEnv(r.home), []string{"PATH=" + os.Getenv("PATH")}, r.env)
	return cmd
}

func (r *rig) git(args ...string) string {
	r.t.Helper()
	output, err := r.command("git", args...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %s: %v: %s", args, err, output)
	}
	return string(output)
}

func (r *rig) commitToGit() {
	r.t.Helper()
	r.git("init", "-q", "-b", "main")
	r.git("add", "-A")
	r.git("commit", "-qm", "plan")
}

// try runs flow with --json, and may be called from any goroutine.
func (r *rig) try(exit int, args ...string) (reply rigReply, ok bool) {
	r.t.Helper()
	var stderr bytes.Buffer
	cmd := r.command("flow", append(args, "--json")...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if ok = cmd.ProcessState.ExitCode() == exit && json.Unmarshal(output, &reply) == nil; !ok {
		r.t.Errorf("flow %s: %v, want exit %d: %.2000s%.2000s", strings.Join(args, " "), err, exit, output, &stderr)
	}
	return reply, ok
}

// flow is try for a command that must succeed before the test can go on.
func (r *rig) flow(args ...string) rigReply {
	r.t.Helper()
	reply, ok := r.try(0, args...)
	if !ok {
		r.t.FailNow()
	}
	return reply
}
