package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// windowsPlan has a step for each id and front matter, in a folder whose name cmd.exe would misread.
func windowsPlan(t *testing.T, steps map[string]string) *rig {
	r := newRig(t, nil)
	r.dir = filepath.Join(r.dir, "my 计划 (1) & %OS%")
	files := sample.Files{"GOAL.md": "# Goal\r\n"}
	for id, front := range steps {
		files["steps/"+id+"/STEP.md"] = strings.ReplaceAll("---\n"+front+"\n---\n# "+id+"\n", "\n", "\r\n")
	}
	r.write(files)
	return r
}

func (r *rig) says(exit int, want string, args ...string) {
	r.t.Helper()
	cmd := r.command("flow", args...)
	if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != exit || !strings.Contains(string(output), want) {
		r.t.Errorf("flow %s exited with %d, want %d and %q:\n%s", args, cmd.ProcessState.ExitCode(), exit, want, output)
	}
}

func (r *rig) soon(what string, done func() bool) {
	r.t.Helper()
	for end := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			r.t.Fatal("waited in vain until " + what)
		}
	}
}

func TestWindowsChecksRunInCmd(t *testing.T) {
	r := windowsPlan(t, map[string]string{
		"quotes":  `check: {run: 'type "GOAL.md" && echo "a & b" %OS%', expect: '^"a & b" Windows_NT'}`,
		"fails":   "check: exit 3",
		"missing": "check: no-such-program",
		"line":    "check: |\n  exit 0",
		"lines":   "check: |\n  echo one\n  exit 1",
	})
	cmd := r.command("flow", "done", "quotes")
	cmd.Env = append(cmd.Env, "OS=Windows_NT")
	r.check(cmd.Run())
	r.says(0, "passed", "done", "line")
	r.says(1, "exited with 3", "done", "fails")
	r.says(1, "was not found", "done", "missing")
	r.says(1, "cmd.exe takes one line", "done", "lines")
}

// A program that is running cannot be deleted, which shows that it lives.
func TestWindowsEndsAllThatACheckStarted(t *testing.T) {
	const check = `check: start /b cmd /c "child\flow.exe watch >said.txt" & flow watch`
	for _, killed := range []bool{true, false} {
		r := windowsPlan(t, map[string]string{"a": check + map[bool]string{false: "\ntimeout: 5s"}[killed]})
		program, err := os.ReadFile(os.Args[0])
		r.check(err)
		r.write(sample.Files{"child/flow.exe": string(program)})
		child := filepath.Join(r.dir, "child", "flow.exe")
		flow := r.command("flow", "done", "a")
		r.check(flow.Start())
		r.soon("the check has started", func() bool { return r.read("said.txt") != "" })
		if killed {
			if os.Remove(child) == nil {
				t.Error("a running program was deleted")
			}
			r.check(flow.Process.Kill())
		}
		_ = flow.Wait()
		r.soon("the check's child has ended", func() bool { return os.Remove(child) == nil })
	}
}

func TestWindowsLosesNothingToAFileHeldOpen(t *testing.T) {
	r := windowsPlan(t, map[string]string{"a": "status: todo", "b": "needs: [a]"})
	before := r.flow("status").Revision
	held, err := os.Open(filepath.Join(r.dir, "steps", "b", "STEP.md"))
	r.check(err)
	r.says(5, "close the program", "rename", "a", "first")
	if r.flow("status").Revision != before {
		t.Error("a part of the rename was written")
	}
	r.check(held.Close())
	r.flow("rename", "a", "first")
	r.flow("check", "--strict")
}

func TestWindowsGivesAClaimToOneOfMany(t *testing.T) {
	r, exits := windowsPlan(t, map[string]string{"a": "status: todo"}), make(chan int)
	for i := range 6 {
		go func() {
			cmd := r.command("flow", "claim", "a", "--as", fmt.Sprint("agent", i))
			_ = cmd.Run()
			exits <- cmd.ProcessState.ExitCode()
		}()
	}
	counts := map[int]int{}
	for range 6 {
		counts[<-exits]++
	}
	if counts[0] != 1 || counts[3] != 5 {
		t.Errorf("the exit codes were %v", counts)
	}
}

func TestWindowsPaths(t *testing.T) {
	r := windowsPlan(t, map[string]string{"a": "status: todo"})
	r.says(0, "# a", "show", `.\steps\a\STEP.md`)
	r.write(sample.Files{"new.md": "# New\n"})
	r.says(0, "added", "propose", "-m", "new", "--put", `steps\new\STEP.md=.\new.md`)
	r.says(1, "NUL", "propose", "-m", "device", "--put", "steps/NUL/STEP.md=new.md")
	// A change of letter case alone is refused, and takes two renames.
	r.says(1, "would overwrite", "rename", "a", "A")
	r.flow("rename", "a", "b")
	r.flow("rename", "b", "A")
	if names, _ := os.ReadDir(filepath.Join(r.dir, "steps")); len(names) != 1 || names[0].Name() != "A" {
		t.Errorf("the steps are %v", names)
	}
	deep := filepath.Join(t.TempDir(), strings.Repeat("a long name", 14), strings.Repeat("another", 20))
	r.flow("init", deep)
	r.flow("add", "far", "-C", deep)
	r.says(0, "far", "next", "-C", deep)
}

func TestWindowsOutputThatNobodyReadsIsNoError(t *testing.T) {
	r := windowsPlan(t, map[string]string{"a": "status: todo"})
	reader, writer, err := os.Pipe()
	r.check(err)
	defer writer.Close()
	r.check(reader.Close())
	cmd := r.command("flow", "status")
	cmd.Stdout = writer
	r.check(cmd.Run())
}

func TestWindowsRunsCommandsAndAWorker(t *testing.T) {
	r := windowsPlan(t, map[string]string{
		"a": "run: echo one> a.txt\ncheck: type a.txt",
		"b": "check: type b.txt",
		"c": "needs: [a, b]\nrun: type a.txt b.txt > c.txt\ncheck: {run: type c.txt, expect: two}",
	})
	r.write(sample.Files{"IMPLEMENTATION.md": "---\nroles:\n  implementer: echo two> b.txt\n  reviewer: 'echo {\"verdict\": \"approve\", \"reason\": \"fine\"}'\n---\n"})
	r.commitToGit()
	r.says(0, "", "run", "--jobs", "2")
	r.says(0, "3 finished steps", "verify")
	if trees := r.git("worktree", "list"); strings.Count(trees, "\n") != 1 || r.git("ls-files", "b.txt") == "" {
		t.Errorf("the worker's file was not merged, or its worktree is left: %s", trees)
	}
}
