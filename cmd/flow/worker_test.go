package main

import (
	"path/filepath"
	"strings"
	"testing"
)

// workerIn returns a project, and the same as a role sees it from a worktree.
func workerIn(t *testing.T, commit ...string) (project, role mcpProject) {
	files := mcpPlan("")
	files["example/WORKFLOW.md"] = "# Another plan\n"
	project = mcpNewProject(t, files)
	role = project.with("FLOW_ROLE=builder", "FLOW_AGENT=builder", "FLOW_PLAN="+project.dir)
	role.dir = filepath.Join(t.TempDir(), "worktree")
	project.run("git", "init", "-q")
	project.run(append([]string{"git", "add"}, commit...)...)
	project.run("git", "commit", "-qm", "start")
	project.run("git", "worktree", "add", "-q", role.dir)
	return project, role
}

func TestAWorkerWritesToThePlanBeingRun(t *testing.T) {
	for name, commit := range map[string]string{"with a copy": ".", "with none": "example"} {
		t.Run(name, func(t *testing.T) {
			project, role := workerIn(t, commit)
			server := role.connect("claude-code", "--as", "claude-code")
			role.flow("note", "plain")
			role.flow("note", "-C", ".", "with a folder")
			server.call("note", `{"text": "over MCP"}`).is("author", "builder")
			server.call("note", `{"text": "with dir", "dir": %q}`, role.dir)
			role.flow("note", "-C", "example", "elsewhere")
			project.connect("reader").call("list", `{"what": "entries"}`).is("entries.length", 4)
			if other := role.read("example/PROGRESS.md"); !strings.Contains(other, "elsewhere") {
				t.Errorf("the other plan holds %q", other)
			}
			draft := server.try("edit", `{"action": "add", "step": "b"}`).get("draft")
			role.flow("review", draft, "--approve").is("error.code", "own-draft")
		})
	}
}

func TestAWorkersCommitIsCheckedInItsWorktree(t *testing.T) {
	_, role := workerIn(t, ".")
	role.write("steps/b/STEP.md", "---\nneeds: [nothing]\n---\n")
	role.run("git", "add", ".")
	role.flow("check", "--staged").is("diagnostics.severity=error.code", "unknown-step")
}
