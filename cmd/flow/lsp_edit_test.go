package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

func (e *editor) rename(at lspObject, id string) (edit lspEdit, refusal string) {
	e.t.Helper()
	at["newName"] = id
	refusal = e.try("textDocument/rename", at, &edit)
	return edit, refusal
}

func TestLSPRenameKeepsProofsAndUnsavedText(t *testing.T) {
	r := lspPlan(t)
	r.write(sample.Files{"steps/索引😀/STEP.md": "\ufeff---\r\nneeds: [schema]\r\ncheck: exit 0\r\n---\r\n# Index\r\n\r\n😀 [schema](../schema/STEP.md)\r\n"})
	r.flow("done", "schema")
	r.flow("done", "索引😀")
	r.commitToGit()
	e := r.editor()
	var prepared struct{ Placeholder string }
	at := e.put(lspSearch, "---\nserves: R1\nneeds:\n  - 索引😀 # unsaved\n  - sch‸ema\n---\n# Search\n\n- [ ] works\n")
	e.call("textDocument/prepareRename", at, &prepared)
	edit, refusal := e.rename(at, "表 😀")
	if prepared.Placeholder != "schema" || refusal != "" || e.git("status", "--porcelain") != "" {
		t.Fatalf("prepared %q, refused %q, and wrote %q", prepared.Placeholder, refusal, e.git("status", "--porcelain"))
	}
	e.apply(edit)
	if _, err := os.Stat(filepath.Join(e.dir, "steps/schema")); err == nil || !strings.Contains(e.read(lspSearch), "# unsaved\n  - 表 😀\n") {
		t.Errorf("the old folder is still there, or the unsaved text is lost: %s", e.read(lspSearch))
	}
	// No broken link, no outdated proof, and nothing for a person to confirm.
	e.flow("check", "--strict")
	if next := e.flow("entries", "--step", "表 😀"); len(next.Entries) != 2 {
		t.Errorf("the step's entries did not follow it: %+v", next.Entries)
	}
	e.flow("claim", "search")
}

func TestLSPRenameLeavesOtherFilesWhereChecksLookForThem(t *testing.T) {
	e := lspPlan(t).editor()
	e.write(sample.Files{"steps/schema/test.sh": "true\n"})
	edit, _ := e.rename(e.at("steps/schema/STEP.md", "check"), "tables")
	e.apply(edit)
	if e.flow("check", "--strict"); e.read("steps/schema/test.sh") == "" || e.read("steps/tables/STEP.md") == "" || len(e.notes) != 1 {
		t.Errorf("the notes are %q", e.notes)
	}
}

func TestLSPRefusesARenameThatWouldBreakSomething(t *testing.T) {
	r := lspPlan(t)
	e, plain := r.editor(), r.startServer()
	plain.call("initialize", lspObject{}, nil)
	refused := func(e *editor, at lspObject, id, want string) {
		t.Helper()
		if _, refusal := e.rename(at, id); !strings.Contains(refusal, want) {
			t.Errorf("renaming to %q: got %q, want %q", id, refusal, want)
		}
	}
	refused(e, e.at(lspSearch, "schema]"), "SEARCH", "exists already")
	refused(e, e.at(lspSearch, "schema]"), "../x", "cannot be a step's id")
	refused(e, e.at(lspSearch, "R1]"), "R2", "only steps")
	refused(e, e.put("steps/new/STEP.md", "# N‸ew\n"), "x", "save it first")
	e.put("steps/new/STEP.md", "---\nneeds: [schema\n---\n")
	refused(e, e.at(lspSearch, "schema]"), "x", "steps/new/STEP.md cannot be edited")
	refused(plain, plain.at(lspSearch, "schema]"), "x", "use `flow rename`")
}

func TestLSPQuickFixes(t *testing.T) {
	r := lspPlan(t)
	e := r.editor()
	const step, rules = "steps/x/STEP.md", "IMPLEMENTATION.md"
	// Each case has front matter, the titles of its fixes, and the front matter after the first.
	for _, c := range []struct{ file, front, titles, fixed string }{
		{step, "needs: [索引😀, 'shema'‸] # first", `Change "shema" to "schema"|Create the step "shema"`, "needs: [索引😀, 'schema'] # first"},
		{step, "needs: [{step: ‸serch}]", `Change "serch" to "search"|Create the step "serch"`, "needs: [{step: search}]"},
		{step, "needs: schema, search‸", "Write the ids as a list", "needs: [schema, search]"},
		{step, "needs: [schema，search‸]", "Write the ids as a list", "needs: [schema, search]"},
		{step, "serves: r1‸", `Change "r1" to "R1"`, "serves: R1"},
		{step, "status: blokced‸", `Change "blokced" to "blocked"`, "status: blocked"},
		{step, "depends_on‸: [schema]", `Change "depends_on" to "needs"|Keep it as a key of your own, "x-depends_on"`, "needs: [schema]"},
		{step, "needs: []\nneed‸: [schema]", `Keep it as a key of your own, "x-need"`, "needs: []\nx-need: [schema]"},
		{step, "check:\n  - run: x\n    expcet‸: ok", `Change "expcet" to "expect"`, "check:\n  - run: x\n    expect: ok"},
		{step, "check: x\nstatus: done‸", "Set the status back to todo", "check: x\nstatus: todo"},
		{step, "needs: a/b‸", "", ""},
		{step, "needs: X‸", "", ""}, // the step itself, which would be a cycle
		{step, "needs: [ranking‸]", `Create the step "ranking"`, "needs: [ranking]"},
		{rules, "roles: {critic: {agent: cladue‸}}", `Change "cladue" to "claude"`, "roles: {critic: {agent: claude}}"},
		{rules, "roles: {critic: x}\nreview: {by: critc‸}", `Change "critc" to "critic"`, "roles: {critic: x}\nreview: {by: critic}"},
		{"WORKFLOW.md", "[new](docs/new/STEP.md‸)", `Create the step "new"`, "[new](docs/new/STEP.md)"},
	} {
		var actions []struct {
			Title string
			Edit  lspEdit
		}
		whole := func(front string) string {
			if c.file == "WORKFLOW.md" {
				return front
			}
			return "---\n" + front + "\n---\n"
		}
		e.call("textDocument/codeAction", e.put(c.file, whole(c.front)), &actions)
		var titles []string
		for _, action := range actions {
			titles = append(titles, action.Title)
		}
		if got := strings.Join(titles, "|"); got != c.titles {
			t.Errorf("%q has the fixes %s, want %s", c.front, got, c.titles)
		} else if c.fixed != "" {
			if e.apply(actions[0].Edit); e.read(c.file) != whole(c.fixed) {
				t.Errorf("%q became %q", c.front, e.read(c.file))
			}
			e.flow("check", "--strict")
		}
	}
}
