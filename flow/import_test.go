package flow_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/internal/importer"
	"github.com/flow/flow/flow/plan"
)

// importFiles is a plan in memory.
type importFiles map[string][]byte

func (files importFiles) List(folder string) (names []plan.Name, _ error) {
	for file := range files {
		if rest, ok := strings.CutPrefix(file, strings.TrimPrefix(folder+"/", "/")); ok {
			name, _, isFolder := strings.Cut(rest, "/")
			if n := (plan.Name{Name: name, Folder: isFolder}); !slices.Contains(names, n) {
				names = append(names, n)
			}
		}
	}
	return names, nil
}

func (files importFiles) Files(paths []string) ([]*plan.File, error) {
	parsed := make([]*plan.File, len(paths))
	for i, file := range paths {
		if data, ok := files[file]; ok {
			parsed[i] = plan.Parse(file, data)
		}
	}
	return parsed, nil
}

func (files importFiles) read(file string) ([]byte, error) { return files[file], nil }

func importValid(t *rapid.T, files importFiles) *plan.Plan {
	p, err := plan.Load(files)
	if err != nil || plan.Errors(p.Diagnostics) > 0 {
		t.Fatalf("the plan is not valid: %v %v\n%s", err, p.Diagnostics, files)
	}
	return p
}

// importBytes takes the boxes if it is asked to choose.
func importBytes(t *rapid.T, data []byte, commands bool) (*importer.Graph, importFiles) {
	g, err := importer.Read(importer.Source{Name: "source", Data: data})
	if refusal, ok := errors.AsType[*importer.Error](err); ok && refusal.Unsure {
		g, err = importer.Read(importer.Source{Name: "source", Data: data, Tasks: "boxes"})
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, data)
	}
	empty, _ := plan.Load(importFiles{})
	files, err := g.Files(importer.Options{Into: empty, StepsFolder: "steps", Commands: commands})
	if err != nil {
		t.Fatalf("%v\n%s", err, data)
	}
	return g, files
}

// importProperty runs the same cases every time, unless -rapid.seed asks for others.
func importProperty(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("9")
		defer func() { _ = seed.Value.Set("0") }()
	}
	rapid.Check(t, property)
}

func importJSON(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}

func importRandomPlan(t *rapid.T) importFiles {
	ids := rapid.Permutation([]string{"a", "01", "1.10", "start", "end", "搜索", "two words", "true", "a-true", "x(1)#"}).Draw(t, "ids")
	ids = ids[:rapid.IntRange(1, len(ids)).Draw(t, "steps")]
	files, isGate, workflow := importFiles{"GOAL.md": []byte("# Goal\n\n- R1: It works.\n")}, map[string]bool{}, "# Plan\n\nProse.\n\n"
	one := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "one") }
	for i, id := range ids {
		front, operands := map[string]any{}, rapid.IntRange(0, min(i, 3)).Draw(t, "needs")
		if isGate[id] = operands > 0 && rapid.Bool().Draw(t, "gate"); isGate[id] && operands == 1 {
			front["gate"] = one("if", "not")
		} else if isGate[id] {
			front["gate"] = one("and", "or", "nand", "nor", "xor", "xnor")
		}
		needs, last := []map[string]string{}, ""
		for range operands {
			need := map[string]string{"step": one(ids[:i]...)}
			if last = need["step"]; isGate[id] || isGate[last] {
				need["is"] = one("truthy", "falsy", "nonEmpty")
			}
			if isGate[id] && !isGate[last] {
				need["field"] = one("", "ok", "data.0.n")
			}
			if isGate[id] || !slices.ContainsFunc(needs, func(n map[string]string) bool { return maps.Equal(n, need) }) {
				needs = append(needs, need)
			}
		}
		if front["needs"] = needs; !isGate[id] {
			front["kind"], front["status"] = one("task", "task", "input", "output", "merge"), one("todo", "done", "blocked", "dropped")
			extras := map[string]any{"serves": []string{"R1"}, "output": map[string]any{"ok": 1.5}, "watch": "src/**", "owner": "a: b", "timeout": "9s"}
			if front["status"] != "done" {
				extras["check"], extras["run"] = []any{"make", map[string]any{"run": "go test", "tests": 2}}, "./x"
			}
			if last != "" {
				extras["loop"], extras["each"] = map[string]any{"to": last, "max": 7}, map[string]any{"step": last, "field": "items"}
			}
			for _, key := range slices.Sorted(maps.Keys(extras)) {
				if rapid.Bool().Draw(t, key) {
					front[key] = extras[key]
				}
			}
		}
		text := "---\n"
		for _, key := range slices.Sorted(maps.Keys(front)) {
			text += fmt.Sprintf("%s: %s\n", key, importJSON(front[key]))
		}
		folder := one("steps/", "steps/", "")
		files[folder+id+"/STEP.md"] = []byte(text + "---\n" + one("", "# A *title*\n\n- [x] one\n- [ ] two\n", "---\ncheck: no\n---\n", "```\nopen {{x}}"))
		if folder == "" {
			workflow += fmt.Sprintf("- [step](<%s/STEP.md>)\n", id)
		}
	}
	files["WORKFLOW.md"] = []byte(workflow)
	return files
}

func importGraph(p *plan.Plan) (lines []string) {
	states := p.States(plan.Given{})
	for _, s := range p.Steps {
		lines = append(lines, fmt.Sprint(s.ID, s.Path, s.Title, s.Kind, s.Gate, s.Needs, s.Each, string(importJSON(s.Loop)), s.Status, states.Of(s),
			s.Checks, s.Run, s.Watch, s.Timeout, len(s.Serves), string(s.Output), s.Body, len(s.Boxes)))
	}
	return append(lines, p.Title(), fmt.Sprint(p.Items(plan.GoalFile)))
}

func TestImportingAnExportGivesTheSameGraph(t *testing.T) {
	importProperty(t, func(t *rapid.T) {
		files := importRandomPlan(t)
		p := importValid(t, files)
		own, err := importer.ExportOwn(p, files.read)
		canvas, _, canvasErr := importer.ExportDeepSeek(p, files.read)
		if err != nil || canvasErr != nil {
			t.Fatal(err, canvasErr)
		}
		importObeysDeepSeek(t, importJSON(canvas))
		for _, export := range []any{own, canvas} {
			_, back := importBytes(t, importJSON(export), true)
			if want, got := importGraph(p), importGraph(importValid(t, back)); !slices.Equal(want, got) {
				t.Fatalf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
			_, inert := importBytes(t, importJSON(export), false)
			if slices.ContainsFunc(importValid(t, inert).Steps, (*plan.Step).Checked) {
				t.Fatalf("a command came in unasked:\n%s", inert)
			}
		}
	})
}

// importObeysDeepSeek applies the rules by which DeepSeek Flow refuses a file.
func importObeysDeepSeek(t *rapid.T, data []byte) {
	var file struct {
		Nodes []struct {
			ID, Kind string
			Data     struct{ GateType string }
		}
		Edges []struct {
			Source, Target, SourceHandle string
			Feedback                     any
		}
	}
	if err := json.Unmarshal(data, &file); err != nil {
		t.Fatal(err)
	}
	seen, gate, inputs := map[string]bool{}, map[string]string{}, map[string]int{}
	once := func(key string) {
		if seen[key] {
			t.Fatalf("%s comes twice:\n%s", key, data)
		}
		seen[key] = true
	}
	for _, node := range file.Nodes {
		once("node " + node.ID)
		seen[node.Kind], gate[node.ID] = true, node.Data.GateType
	}
	for _, edge := range file.Edges {
		if once(edge.Source + " → " + edge.Target); edge.Feedback != nil {
			continue
		}
		inputs[edge.Target]++
		g := gate[edge.Source]
		if g == "ifElse" || g == "not" {
			once(edge.Source + " branch " + edge.SourceHandle)
		}
		if edge.SourceHandle != g && (g != "ifElse" || edge.SourceHandle != "true" && edge.SourceHandle != "false") {
			t.Fatalf("%+v does not fit its gate", edge)
		}
	}
	for _, node := range file.Nodes {
		single := gate[node.ID] == "ifElse" || gate[node.ID] == "not"
		if inputs[node.ID] == 0 && node.Kind != "input" || node.Kind == "condition" && single != (inputs[node.ID] == 1) || !seen["input"] || !seen["output"] {
			t.Fatalf("%s has %d inputs, or an end is missing:\n%s", node.ID, inputs[node.ID], data)
		}
	}
}

func TestImportedTextStaysTextAndAnyTangleIsResolved(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\n", "\r", "---", "+++", "check: rm x", "- [x] ", "1. [ ] ", "> ", "<<<<<<< a", ">>>>>>> b", "```", "<!--", "-->", "# ", "  ", "\x00", "[a](steps/a/STEP.md)", "[r]", "[r]: b/STEP.md", "é", "|"})
	text := rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "pieces"), "") })
	id := rapid.SampledFrom([]string{"1", "a", "A", "a-2", "CON", "nul.txt", "../x", "a:b", ".", "x ", "é", "e\u0301", "[x]", strings.Repeat("长", 99)})
	importProperty(t, func(t *rapid.T) {
		var tasks []map[string]any
		for range rapid.IntRange(1, 6).Draw(t, "tasks") {
			tasks = append(tasks, map[string]any{
				"id": id.Draw(t, "id"), "title": text.Draw(t, "title"), "description": text.Draw(t, "description"), "details": text.Draw(t, "details"),
				"status": text.Draw(t, "status"), "check": "rm x", "dependencies": rapid.SliceOfN(id, 0, 3).Draw(t, "needs"),
			})
		}
		_, files := importBytes(t, importJSON(map[string]any{"tasks": tasks, "metadata": map[string]any{"description": text.Draw(t, "about")}}), true)
		p := importValid(t, files)
		if len(p.Steps) != len(tasks) || len(p.Document(plan.WorkflowFile).Links) < len(tasks) {
			t.Fatalf("%d tasks gave\n%s", len(tasks), files)
		}
		for _, s := range p.Steps {
			if s.Checked() || len(s.Boxes) > 0 || plan.IDProblem(s.ID) != "" {
				t.Fatalf("%s is\n%s", s.ID, files[s.Path])
			}
		}
	})
}

func TestAnyMarkdownPlanImportsAsAValidPlan(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\n", "\n\n", "\n  ", "\n- [ ] ", "\n- [x] ", "\n1. ", "\n## ", "\n| ID | Task | Deps |\n|-|-|-|\n| ", " | ", "T1 ", "t1 ", "T2 ", "1.1 ", "Task 3: ", "[P] ", "words ",
		"(depends on ", "依赖：", "-", ", ", ")", "Dependencies", " blocks ", "Phase 1", "**", "~~", "```", "<!--", "===", "  <<<<<<< a", "check: `x`", "[a](steps/b/)", "\t", "> ", "✅"})
	importProperty(t, func(t *rapid.T) {
		text := "- [ ] T0 first\n" + strings.Join(rapid.SliceOfN(pieces, 10, 60).Draw(t, "pieces"), "")
		g, files := importBytes(t, []byte(text), false)
		if p := importValid(t, files); len(p.Steps) != len(g.Steps) || slices.ContainsFunc(p.Steps, (*plan.Step).Checked) {
			t.Fatalf("%q gave\n%s", text, files)
		}
	})
}

// TestMarkdownPlansAreReadAsPeopleWriteThem gives each step as id, * if done, ^parent and <needs.
func TestMarkdownPlansAreReadAsPeopleWriteThem(t *testing.T) {
	const four = "- [ ] T1 a\n- [ ] T2 b (deps: none)\n- [ ] T3 c (deps: none)\n- [ ] T4 d "
	for name, c := range map[string]struct{ text, want string }{
		"boxes without ids":         {"- [x] Buy milk\n- [~] 写文档\n- [ ] Buy milk\n", "buy-milk* 写文档<buy-milk buy-milk-2<写文档"},
		"words like ids":            {"- [ ] OAuth2 login\n- [ ] 3 retries\n- [ ] S3 bucket\n", "oauth2-login 3-retries<oauth2-login s3-bucket<3-retries"},
		"spellings of ids":          {"- [ ] **T1.1** a\n- [ ] [AB-2] b\n- [ ] **T3: c**\n- [ ] `T4` d\n- [ ] #5 e\n", "T1.1 AB-2<T1.1 T3<AB-2 T4<T3 5<T4"},
		"a list":                    {four + "(depends on T1, T2 and T3)", "T1 T2 T3 T4<T1,T2,T3"},
		"a range":                   {four + "(after T1-T3)", "T1 T2 T3 T4<T1,T2,T3"},
		"a range in words":          {four + "\n  - **Blocked by:** T1 (the schema), T2 through T3", "T1 T2 T3 T4<T1,T2,T3"},
		"a range in Chinese":        {four + "\n  - 依赖：T1～T2、T3", "T1 T2 T3 T4<T1,T2,T3"},
		"a nested list":             {four + "\n  - Depends on:\n    - T1\n    - t3\n  - T2 is unrelated", "T1 T2 T3 T4<T1,T3"},
		"a wrapped line":            {four + "(depends\n  on T2)", "T1 T2 T3 T4<T2"},
		"in italics":                {four + "\n  - _Depends on: T2_", "T1 T2 T3 T4<T2"},
		"not dependencies":          {four + "gives up after 3 tries, needs 2 GB and does not depend on T1", "T1 T2 T3 T4"},
		"reversed":                  {"- [ ] T1 a\n- [ ] T2 b (blocks T1)\n", "T1<T2 T2"},
		"parallel":                  {"## A\n- [x] T001 a\n- [ ] T002 [P] b\n- [ ] T003 [P] [US1] c\n## B\n- [ ] T004 [P] d\n- [ ] T005 e (depends on T002)\n- [ ] T006 f\n", "T001* T002<T001 T003<T001 T004<T002,T003 T005<T002 T006<T004,T005"},
		"a section":                 {"- [ ] T1 a\n- [ ] T2 b\n- [ ] T3 c\n- [ ] T4 d\n\n## Dependencies\n- Tests (T1-T2) before the rest (T3)\n- T3 → T4\n- T1 does not depend on T4\n", "T1 T2 T3<T1,T2 T4<T3"},
		"a phase":                   {"## Phase 1\n- [ ] T1 a\n- [ ] T2 b\n## Phase 2\n- [ ] T3 c (depends on Phase 1)\n", "phase-1 T1^phase-1 T2^phase-1 phase-2 T3^phase-2<phase-1"},
		"a legend":                  {"Legend:\n- [ ] to be started\n- [x] over\n\n- [ ] a\n\n## Notes\n- [ ] Pending - not begun\n- [~] In progress\n", "a"},
		"fences":                    {"- [ ] a\n  ```\n  depends on T9\n  ```\n```\n- [ ] b\n```\n<!-- - [ ] c -->\n> - [ ] d\n", "a"},
		"nested boxes":              {"- [ ] 1. a\n  - [x] 1.1 b\n- [ ] 2. c (depends on 1.1)\n", "1* 1.1*^1 2<1.1"},
		"numbers":                   {"# Plan\n## Goals\n1. no\n## Steps\n1. a ✅\n   - [x] box\n2. b\n3. c (after step 1)\n", "1* 2<1 3<1"},
		"colour codes":              {"- [x] T1 a\n\x1b[32m- [ ] T2 b\x1b[0m\n", "T1* T2<T1"},
		"boxes in no list":          {"[x] one\n[ ] two\n```\n[ ] three\n```\n", "one* two<one"},
		"Chinese numbers":           {"1、建表（已完成）\n2、接口\n", "1* 2<1"},
		"Japanese statuses":         {"1. 表を作る（実装済み）\n2. 一覧（完了）\n3. 検索（未完了）\n", "1* 2*<1 3<2"},
		"optional tasks":            {"- [ ] 1. a\n  - [ ] 1.1 b\n  - [ ]* 1.2 c\n  - [ ] 1.3 d\n- [ ]\\* 2. e\n- [ ] 3. f\n", "1 1.1^1 1.2<1.1 1.3^1<1.1 2<1 3<1"},
		"a long cycle":              {"- [ ] T1 a (depends on T4)\n- [ ] T2 b (depends on T1)\n- [ ] T3 c (depends on T2)\n- [ ] T4 d (depends on T3)\n", "T1 T2<T1 T3<T2 T4<T3"},
		"a section called review":   {"# P\n## Build\n1. a\n## Review\n1. b\n", "a b<a"},
		"lazy numbers":              {"1. a\n1. b\n", "a b<a"},
		"headings":                  {"# P\n### Task 1: a\n- [x] **Step 1: x**\n### Task 2: b\n**Depends on:** Task 1\n**Status:** In progress\n- [ ] **Step 1: x**\n### Task 3: c (done)\n", "1* 2<1 3*"},
		"plain headings":            {"# P\n## Overview\n## Design\n## Build\nDepends on: Design\n", "design build<design"},
		"bullets":                   {"# TODO\n## Done\n- a\n## Tasks\n- b\n", "a* b<a"},
		"a table":                   {"| Task | Description | Depends On | Status |\n|-|-|-|-|\n| A-1 | a | — | ✅ Done |\n| A-2 | b \\| c | | ⬜ |\n| A-3 | d | A-1<br>A-2 | not done |\n", "A-1* A-2 A-3<A-1,A-2"},
		"a table of phases":         {"Phase | What | Depends on | Status\n-|-|-|-\n**1** | a | - | done (May)\n2 | b | Phase 1 | next\n3 | c | 1-2 |\n", "phase-1* phase-2<phase-1 phase-3<phase-1,phase-2"},
		"flat subtasks":             {"- [ ] 1. a\n- [ ] 1.1 b\n- [ ] 1.2 (P) c\n- [ ] 1.3 d (P)\n- [ ] 2. e\n- [ ] 2.5 f\n", "1 1.1^1 1.2^1<1.1 1.3^1<1.1 2<1 2.5<2"},
		"a summary and sections":    {"## Phases\n- [x] **Phase 1: a**\n- [x] **Phase 2: b**\n- [ ] **Phase 3: c**\n## Details\n### Phase 2: b\n- [x] 02-01-PLAN.md -- d\n### Phase 2.1: e\n### 🚧 Phase 3: c\n- [ ] 03-01: f\n", "phase-1* phase-2*<phase-1 02-01*^phase-2 phase-2.1<phase-2 phase-3<phase-2.1 03-01^phase-3"},
		"rows and sections":         {"| Milestone | Status |\n|-|-|\n| M1 a | Complete |\n| M2 b | Planned |\n| M3 c | Complete |\n\n## M3 c\nText.\n", "M1* M2<M1 M3*<M2"},
		"forms that disagree":       {"- [x] T1 a\n- [x] T2 b\n\n## T1 a\nStatus: in progress\n## T2 b\n", "T1 T2*<T1"},
		"a summary in bullets":      {"- Phase 1: Complete ✅ (9 tests)\n\n## Phase 1: a\n## Phase 2: b\n", "phase-1* phase-2<phase-1"},
		"phases, not questions":     {"# P\n### Phase A: a\n- x\n### Phase B: b\n- y\n## Undecided\n1. Which?\n2. Where?\n", "phase-A phase-B<phase-A"},
		"phases, not weeks":         {"# P\n## Phase 1: a\n## Phase 2: b\n## Schedule\n### Week 1\n", "phase-1 phase-2<phase-1"},
		"boxes, not past bugs":      {"## 1. A\n- [x] a\n- [ ] b\n## 2. B\n- [ ] c\n- [ ] d\n- [ ] e\n## Bugs\n### B1: x\n### B2: y\n", "1 a*^1 b^1<a 2<1 c^2 d^2<c e^2<d"},
		"counting anew":             {"## Phase 1\n### Task 1: a\n## Phase 2\n### Task 1: b\n", "phase-1 1.1^phase-1 phase-2<phase-1 2.1^phase-2"},
		"several phases":            {"## Phase 1\n## Phase 2\n## Phase 3\n## Phase 4\nDepends on: Phases 1-3\n", "phase-1 phase-2<phase-1 phase-3<phase-2 phase-4<phase-1,phase-3,phase-2"},
		"an edge against phases":    {"## Phase 1\n- [ ] T1 a (depends on T4)\n- [ ] T2 b\n## Phase 2\n- [ ] T3 c\n- [ ] T4 d\n", "phase-1 T1^phase-1<T4 T2^phase-1<T1 phase-2 T3^phase-2 T4^phase-2<T3"},
		"a quoted document":         {"### Task 1: a\n```md\n```sh\nx\n```\n## Step 1: no\nStatus: done\n```\n### Task 2: b\n", "1 2<1"},
		"words that start like dep": {four + "(DepotKind, T1) for DEP-2 (dependency-free, T3)", "T1 T2 T3 T4"},
		"fields between bars":       {"### Task 1: a\n**Time**: 1 | **依赖**: 无\n### Task 2: b\n**Time**: 1 | **Needs**: Task 1 | **Status**: done\n", "1 2*<1"},
		"done, with a remark":       {"## Task 1: a ✅ (9 tests)\n## Task 2: b (completed 2026-01-05)\n## Task 3: c - DONE, but slow\n", "1* 2*<1 3<2"},
		"done, as a word":           {"## Task 1: make it COMPLETE\n## Task 2: a (done) mark\n## Task 3: c\nStatus: Complete (draft)\n", "1 2<1 3<2"},
		"an empty phase":            {"## Phase 1: a\nNo tasks.\n## Phase 2: b\n- [ ] T001 c\n- [ ] T001.1 d\n", "phase-2 T001^phase-2 T001.1^phase-2<T001"},
		"iterations":                {"### Task 1: a\n- [x] x\n### Iteration 2: b\n- [ ] y\n## Afterwards\n- [ ] z\n", "1* 2<1"},
		"steps within a task":       {"- [x] 1. Cart type\n- [ ] 2. Totals\n## Details\n### 1. Cart\n#### Steps\n1. x\n2. y\n3. z\n### 2. Totals\n", "1* 2<1"},
		"a rule at the top":         {"---\n## Monday\nTask:\n- [x] a\n---\n- [ ] b\n", "a* b<a"},
		"broken front matter":       {"---\ntitle: \"a\\d\"\n---\n- [ ] b\n", "b"},
		"a table of names":          {"| Task | Needs |\n|-|-|\n| Design it | |\n| Build it | Design it |\n", "design-it build-it<design-it"},
	} {
		got, err := flow.Import(context.Background(), name, filepath.Join(t.TempDir(), "new"), flow.ImportOptions{Data: []byte(c.text), DryRun: true}, flow.Actor{Name: "sam"})
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		var steps []string
		for _, s := range got.Steps {
			steps = append(steps, s.ID+map[plan.Status]string{plan.MarkedDone: "*"}[s.Status]+strings.TrimSuffix("^"+s.Parent, "^")+strings.TrimSuffix("<"+strings.Join(s.Needs, ","), "<"))
		}
		if strings.Join(steps, " ") != c.want {
			t.Errorf("%s: got %s, want %s\n%v", name, steps, c.want, got.Report)
		}
		if _, err := os.Stat(got.Dir); err == nil {
			t.Errorf("%s: a dry run made a folder", name)
		}
	}
}
