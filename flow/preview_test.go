package flow_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func TestAPreviewGivesWhatACheckGivesAfterSaving(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string][]byte
		code  string
	}{
		"as it is":         {nil, "unserved-requirement"},
		"a slip":           {map[string][]byte{"steps/b/STEP.md": []byte("---\nneeds: [aa]\n---\n# B\n")}, "unknown-step"},
		"a new step":       {map[string][]byte{"steps/c/step.md": []byte("---\nneeds: [c]\n---\n")}, "cycle"},
		"a deleted step":   {map[string][]byte{"steps/a/STEP.md": nil}, "unknown-step"},
		"an emptied goal":  {map[string][]byte{"GOAL.md": {}}, "unknown-requirement"},
		"a check left out": {map[string][]byte{"steps/a/STEP.md": []byte("---\nserves: [R1]\n---\n# A\n")}, "unconfirmed"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			e := memoryPlan(t, dir, map[string]string{"WORKFLOW.md": "# Plan\n", "GOAL.md": "- R1: one\n- R2: two\n",
				"steps/a/STEP.md": "---\nserves: [R1]\ncheck: \"true\"\n---\n# A\n", "steps/b/STEP.md": "---\nneeds: [a]\n---\n# B\n"})
			for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=sam", "-c", "user.email=sam@example.com", "commit", "-m", "plan"}} {
				git := exec.CommandContext(t.Context(), "git", args...)
				git.Dir, git.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
				memoryOK(t, git.Run())
			}
			before, _ := e.Check(t.Context(), flow.CheckOptions{})
			preview, err := e.Preview(t.Context(), c.files)
			memoryOK(t, err)
			if _, err := os.Stat(filepath.Join(dir, ".flow")); err == nil || preview.Revision != before.Revision {
				t.Errorf("the preview recorded something, or gave a revision that is not the disk's")
			}
			for file, data := range c.files {
				if data == nil {
					memoryOK(t, os.Remove(filepath.Join(dir, file)))
				} else {
					memoryPlan(t, dir, map[string]string{file: string(data)})
				}
			}
			after, _ := e.Check(t.Context(), flow.CheckOptions{})
			if !slices.Equal(preview.Diagnostics, after.Diagnostics) || !slices.ContainsFunc(after.Diagnostics, func(d plan.Diagnostic) bool { return d.Code == c.code }) {
				t.Errorf("the preview gave\n%v\nand the check, which should have %s,\n%v", preview.Diagnostics, c.code, after.Diagnostics)
			}
		})
	}
}

func TestAPreviewKnowsClaimsAndTakesOnlyPlanFiles(t *testing.T) {
	e := memoryPlan(t, t.TempDir(), map[string]string{"WORKFLOW.md": "# Plan\n", "steps/a/STEP.md": "# A\n"})
	_, err := e.Claim(t.Context(), "a")
	memoryOK(t, err)
	preview, err := e.Preview(t.Context(), map[string][]byte{"steps/a/STEP.md": []byte("# New\n")})
	memoryOK(t, err)
	if a := preview.Plan.Step("a"); a.Title != "New" || preview.States.Of(a) != plan.Doing {
		t.Errorf("a is %q and %s", a.Title, preview.States.Of(a))
	}
	for _, file := range []string{"../GOAL.md", "README.md", ".flow/a/STEP.md"} {
		if _, err := e.Preview(t.Context(), map[string][]byte{file: {}}); err == nil {
			t.Errorf("%s was taken for a plan file", file)
		}
	}
}
