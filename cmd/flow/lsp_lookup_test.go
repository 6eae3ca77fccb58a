package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

type lspCompletions struct {
	IsIncomplete bool
	Items        []struct {
		Label, Detail string
		TextEdit      lspTextEdit
	}
}

func TestLSPCompletesHalfTypedFrontMatter(t *testing.T) {
	r := lspPlan(t)
	r.write(sample.Files{"steps/a, b/STEP.md": ""})
	e := r.editor()
	const steps, rules = "schema|a, b|索引😀", "IMPLEMENTATION.md"
	// Each case has what is typed, all that is offered, and the text after taking the first.
	for _, c := range []struct{ file, typed, offered, taken string }{
		{lspSearch, "---\nneeds: [sc‸", steps, "---\nneeds: [schema"},
		{lspSearch, "---\r\nneeds: [索引😀, s‸ch]\r\n---\r\n", "schema|a, b", "---\r\nneeds: [索引😀, schema]\r\n---\r\n"},
		{lspSearch, "---\nneeds: [schema,‸]\n---\n", "a, b|索引😀", "---\nneeds: [schema,\"a, b\"]\n---\n"},
		{lspSearch, "---\nneeds: ['‸]\n---\n", steps, "---\nneeds: ['schema]\n---\n"},
		{lspSearch, "---\nneeds: [\n  schema,\n  ‸\n]\n---\n", "a, b|索引😀", ""},
		{lspSearch, "---\nneeds:\n- schema\n- ‸\n---\n", "a, b|索引😀|step|field|is", ""},
		{lspSearch, "---\nneeds:\n  - step: a\n    is: falsy\n  - step: b\n    ‸\n---\n", "field|is", ""},
		{lspSearch, "---\nneeds: [{step: a, is: ‸\n---\n", "truthy|falsy|nonEmpty", ""},
		{lspSearch, "---\nneeds: [a, {\nserves: ‸\n---\n", "R1", "---\nneeds: [a, {\nserves: R1\n---\n"},
		{lspSearch, "---\nloop: {max: 3, ‸}\n---\n", "to", "---\nloop: {max: 3, to: }\n---\n"},
		{lspSearch, "---\nloop:\n  t‸: a\n  max: 3\n---\n", "to", "---\nloop:\n  to: a\n  max: 3\n---\n"},
		{lspSearch, "---\nloop:\n  to: ‸ # back\n---\n", steps, "---\nloop:\n  to: schema # back\n---\n"},
		{lspSearch, "\ufeff---\nstatus: d‸\n", "todo|blocked|done|dropped", ""},
		{lspSearch, "---\nrole: ‸\n", "critic", ""},
		{lspSearch, "---\nneeds: []\nse‸\ncheck: x\nrun: y\n---\n", "serves|timeout|watch|status|output|kind|gate|loop|each|role|evidence|parent|priority|labels|found_in", "---\nneeds: []\nserves: \ncheck: x\nrun: y\n---\n"},
		{lspSearch, "+++\nneeds = [‸]\n+++\n", steps, "+++\nneeds = [\"schema\"]\n+++\n"},
		{lspSearch, "+++\n[loop]\nmax = 3\n‸\n+++\n", "to", "+++\n[loop]\nmax = 3\nto = \n+++\n"},
		{lspSearch, "---\nrun: |\n  echo ‸\n---\n", "", ""},
		{lspSearch, "---\ncheck: |\n  make\n  ‸\n---\n", "", ""},
		{lspSearch, "---\ncheck:\n  - go ‸\n---\n", "", ""},
		{lspSearch, "---\ncheck:\n  - run: >-\n      make\n    ‸\n---\n", "expect|tests|count", ""},
		{lspSearch, "---\nneeds: [] ‸\n---\n", "", ""},
		{lspSearch, "---\n# needs: ‸\n---\n", "", ""},
		{lspSearch, "---\nneeds: []\n---\nneeds: ‸", "", ""},
		{"GOAL.md", "---\n‸\n---\n", "", ""},
		{rules, "---\nroles: {critic: x}\nreview:\n  by: [‸]\n---\n", "critic|person", ""},
		{rules, "---\nroles:\n  critic:\n    agent: ‸\n", "claude|codex|gemini|opencode|dsh|acp", ""},
		{rules, "---\nroles:\n  a: {advisory: ‸", "true|false", ""},
		{rules, "---\nbudget:\n  step: {usd: 5}\n  run:\n    ‸\n", "time|tokens|usd", ""},
	} {
		var list lspCompletions
		at := e.put(c.file, c.typed)
		e.call("textDocument/definition", at, nil) // unlike completion, this waits for the check
		e.call("textDocument/completion", at, &list)
		var offered []string
		for _, item := range list.Items {
			offered = append(offered, item.Label)
		}
		if got := strings.Join(offered, "|"); got != c.offered {
			t.Errorf("%q is offered %s, want %s", c.typed, got, c.offered)
		} else if c.taken != "" && lspEdited(e.text(c.file), list.Items[0].TextEdit) != c.taken {
			t.Errorf("%q becomes %q", c.typed, lspEdited(e.text(c.file), list.Items[0].TextEdit))
		}
	}
}

func TestLSPNarrowsALongListOfSteps(t *testing.T) {
	t.Parallel()
	e := newRig(t, sample.Chain(300)).editor()
	var all, few lspCompletions
	e.call("textDocument/completion", e.put(lspSearch, "---\nneeds: ‸\n"), &all)
	e.call("textDocument/completion", e.put(lspSearch, "---\nneeds: 299‸\n"), &few)
	if !all.IsIncomplete || len(all.Items) != 200 || len(few.Items) != 1 || few.Items[0].Label != sample.ID(299) {
		t.Errorf("got %d of all, and for 299 %+v", len(all.Items), few)
	}
}

func TestLSPHoverGivesStateAndWhy(t *testing.T) {
	e := lspPlan(t).editor()
	hover := func(on, want string) {
		t.Helper()
		var got struct{ Contents struct{ Kind, Value string } }
		if e.call("textDocument/hover", e.at(lspSearch, on), &got); got.Contents.Value != want || want != "" && got.Contents.Kind != "plaintext" {
			t.Errorf("on %s: got %q, want %q", on, got.Contents, want)
		}
	}
	hover("Search", "search · waiting · 0/1 ticked\n\nSearch\n\n- search waits for 索引😀, schema\n  - 索引😀 waits for schema\n    - schema is ready to be worked on")
	hover("R1.", "R1 · open\n\nFind posts.\n\n- served by search, waiting")
	hover("critic", "critic · role\n\nclaude")
	hover("serves", "The requirements in GOAL.md that this step delivers.")
	hover("works", "")
	e.flow("claim", "schema", "--as", "builder")
	var got struct{ Contents struct{ Value string } }
	if e.call("textDocument/hover", e.at(lspSearch, "ema]"), &got); !strings.HasPrefix(got.Contents.Value, "schema · doing") || !strings.Contains(got.Contents.Value, "builder") {
		t.Errorf("a claimed step: %q", got.Contents.Value)
	}
}

func TestLSPFindsDefinitionsAndReferences(t *testing.T) {
	e := lspPlan(t).editor()
	e.put("steps/again/STEP.md", "+++\nneeds = [\"索引😀\"]\neach = {step = \"schema\"}\n[loop]\nto = \"schema\"\nmax = 2\n+++\n")
	const schema = "steps/schema/STEP.md:4 The schema"
	uses := []string{schema, "WORKFLOW.md:3 steps/schema/STEP.md", `steps/again/STEP.md:3 "schema"`, `steps/again/STEP.md:5 "schema"`, lspSearch + ":2 schema", "steps/索引😀/STEP.md:2 schema"}
	for _, c := range []struct {
		file, on string
		want     []string // the definition first
	}{
		{lspSearch, "schema]", uses},
		{lspSearch, "../schema", uses},
		{"WORKFLOW.md", "schema]", uses},
		{"steps/again/STEP.md", "ema\"\nmax", uses},
		{"steps/schema/STEP.md", "The", uses},
		{lspSearch, "R1]", []string{"GOAL.md:3 R1", lspSearch + ":3 R1"}},
		{"GOAL.md", "R1", []string{"GOAL.md:3 R1", lspSearch + ":3 R1"}},
		{lspSearch, "critic", []string{"IMPLEMENTATION.md:4 critic", "IMPLEMENTATION.md:2 critic", lspSearch + ":4 critic"}},
	} {
		for method, want := range map[string][]string{"definition": c.want[:1], "references": c.want} {
			var locations []struct {
				URI   string
				Range lspRange
			}
			e.call("textDocument/"+method, e.at(c.file, c.on), &locations)
			var got []string
			for _, l := range locations {
				got = append(got, e.place(l.URI, l.Range))
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s of %q in %s:\n%q, want\n%q", method, c.on, c.file, got, want)
			}
		}
	}
}
