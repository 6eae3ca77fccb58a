//go:build unix

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// gitSnippet returns the first block of code after these words in docs/git.md.
func gitSnippet(t *testing.T, after string) string {
	t.Helper()
	doc, err := os.ReadFile("../../docs/git.md")
	_, rest, _ := strings.Cut(string(doc), after)
	parts := strings.SplitN(rest, "```", 3)
	if err != nil || len(parts) < 3 {
		t.Fatalf("no code follows %q: %v", after, err)
	}
	_, code, _ := strings.Cut(parts[1], "\n")
	return code
}

func needProgram(t *testing.T, name string) {
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(name + " is not on PATH")
	}
}

func teamsRig(t *testing.T) *rig {
	needProgram(t, "git")
	r := newRig(t, sample.Files{"WORKFLOW.md": "# Plan\n", "steps/a/STEP.md": "---\ncheck: grep -q good work\n---\n", "work": "good"})
	r.flow("done", "a")
	r.commitToGit()
	return r
}

func TestTheCIRecipePassesActionlint(t *testing.T) {
	needProgram(t, "actionlint")
	r := newRig(t, sample.Files{"plan.yml": gitSnippet(t, ".github/workflows/plan.yml")})
	if output, err := r.command("actionlint", "plan.yml").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestTheCIRecipeCatchesWhatSkippedTheHook(t *testing.T) {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	r := teamsRig(t)
	r.check(yaml.Unmarshal([]byte(gitSnippet(t, ".github/workflows/plan.yml")), &workflow))
	script := "GITHUB_BASE_REF=main\n"
	for _, step := range workflow.Jobs["plan"].Steps {
		if strings.HasPrefix(step.Run, "flow ") {
			script += step.Run + "\n"
		}
	}
	r.git("update-ref", "refs/remotes/origin/main", "HEAD")
	for _, pull := range []struct {
		files  sample.Files
		passes bool
		says   string
	}{
		{sample.Files{"work": "still good"}, true, "1 finished step"},
		{sample.Files{"work": "bad"}, false, "grep -q good work"},
		{sample.Files{"steps/b/STEP.md": "---\ncheck: exit 1\nstatus: done\n---\n"}, false, "::error file=steps/b/STEP.md"},
		{sample.Files{"steps/a/STEP.md": "# No check\n"}, true, "::warning file=steps/a/STEP.md"},
	} {
		r.git("checkout", "-q", "--detach", "origin/main")
		r.write(pull.files)
		r.git("add", "-A")
		r.git("commit", "-qm", "pull request")
		if output, err := r.command("sh", "-ec", script).CombinedOutput(); (err == nil) != pull.passes || !strings.Contains(string(output), pull.says) {
			t.Errorf("%q: %v: %s", pull.files, err, output)
		}
	}
}

func TestTheLinesForHookManagersStopABrokenPlan(t *testing.T) {
	for file, install := range map[string][]string{".husky/pre-commit": {"husky"}, "lefthook.yml": {"lefthook", "install"}} {
		t.Run(install[0], func(t *testing.T) {
			needProgram(t, install[0])
			r := teamsRig(t)
			r.write(sample.Files{file: gitSnippet(t, "`"+file+"`")})
			r.check(r.command(install[0], install[1:]...).Run())
			r.flow("hook", "install", "--merge-only")
			r.flow("add", "b")
			r.git("add", "-A")
			r.git("commit", "-qm", "good")
			r.write(sample.Files{"steps/b/STEP.md": "---\nneeds: [nothing]\n---\n"})
			if output, err := r.command("git", "commit", "-qam", "bad").CombinedOutput(); err == nil || !strings.Contains(string(output), "unknown-step") {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
}
