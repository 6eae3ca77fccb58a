//go:build unix

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// readOnly takes the right to write from the plan's owner, and returns a way to run flow as that
// owner. Permissions do not bind root, so under root the plan is given to another user.
func (r *rig) readOnly() func(exit int, says string, args ...string) {
	const nobody = 65534
	program, err := exec.LookPath("flow")
	r.check(err)
	var as *syscall.Credential
	if os.Getuid() == 0 {
		as = &syscall.Credential{Uid: nobody, Gid: nobody}
		// That user cannot reach the program where it is.
		r.check(exec.Command("cp", program, r.home).Run())
		program = filepath.Join(r.home, "flow")
		for _, file := range []string{program, r.home, filepath.Dir(r.home)} {
			r.check(os.Chmod(file, 0o755))
		}
	}
	chmod := func(mode fs.FileMode) {
		r.check(filepath.WalkDir(r.dir, func(file string, _ fs.DirEntry, err error) error {
			if err == nil && as != nil {
				err = os.Lchown(file, nobody, nobody)
			}
			if err != nil {
				return err
			}
			return os.Chmod(file, mode)
		}))
	}
	chmod(0o555)
	r.t.Cleanup(func() { chmod(0o755) })
	return func(exit int, says string, args ...string) {
		r.t.Helper()
		cmd := r.command(program, args...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: as}
		output, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != exit || !strings.Contains(string(output), says) {
			r.t.Errorf("flow %s: %v, want exit %d and %q: %.1000s", args, err, exit, says, output)
		}
	}
}

func TestReadOnlyCloneCanBeRead(t *testing.T) {
	for _, used := range []bool{false, true} {
		// Enough steps that flow would like to write a cache.
		r := newRig(t, sample.Chain(100))
		r.commitToGit()
		inLog := ""
		if used {
			r.flow("note", "It was used.")
			r.write(sample.Files{sample.Path(sample.ID(1)): "# First, and edited since\n"})
			inLog = "It was used."
		}
		revision := r.flow("check").Revision
		if !used {
			r.check(os.RemoveAll(filepath.Join(r.dir, ".flow")))
		}
		flow := r.readOnly()
		flow(0, "ok: 100 steps, revision "+revision, "check", "--strict")
		flow(0, revision, "status", "--json")
		flow(0, "# First", "show", sample.ID(1))
		flow(0, "unblocks 99 steps", "next")
		flow(0, `"revisions":[`, "log", "--json")
		flow(0, inLog, "log")
		flow(0, sample.ID(100), "graph")
		flow(5, "permission denied", "note", "This cannot be written.")
	}
}

func TestReadOnlyCloneWithAnInterruptedCommitIsRefused(t *testing.T) {
	r, _ := crashMidway(t)
	r.readOnly()(5, `"code":"interrupted-commit"`, "status", "--json")
}
