package flow_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flow/flow/flow"
)

func editsCode(err error) string {
	if refusal, ok := errors.AsType[*flow.Error](err); ok {
		return refusal.Code
	}
	return ""
}

func editsRead(e *flow.Engine, file string) string {
	data, _ := os.ReadFile(filepath.Join(e.Dir(), file))
	return string(data)
}

func TestEditsChangeOnlyWhatTheyMeanAndAsTheSketchSaid(t *testing.T) {
	const b = "steps/b/STEP.md"
	for name, c := range map[string]struct {
		was, want string
		edits     []flow.Edit
	}{
		"an edge keeps the one that the list implied": {"# B\n", "---\nneeds: [a, c]\n---\n# B\n", []flow.Edit{{Op: "connect", Step: "b", From: "c"}}},
		"an implied edge is cut":                      {"# B\n", "---\nneeds: []\n---\n# B\n", []flow.Edit{{Op: "disconnect", Step: "b", From: "a"}}},
		"a BOM, CRLF and a comment stay": {"\ufeff---\r\nneeds: a # why\r\n---\r\n# B", "\ufeff---\r\nneeds: [a, c] # why\r\n---\r\n# B",
			[]flow.Edit{{Op: "connect", Step: "b", From: "c"}, {Op: "connect", Step: "b", From: "c"}}},
		"one of two edges from a step is cut": {"---\ngate: or\nneeds: [c, {step: a, field: x}, {step: a, field: z}]\n---\n", "---\ngate: or\nneeds: [c, {step: a, field: z}]\n---\n",
			[]flow.Edit{{Op: "disconnect", Step: "b", From: "a", Field: "x"}}},
		"a removed step takes its edges and loops": {"---\nneeds: [a, c]\nloop: {to: c, max: 2}\n---\n", "---\nneeds: [a]\n---\n", []flow.Edit{{Op: "remove", Step: "c"}}},
		"an edit sees the ones before it":          {"---\nneeds: []\n---\n", "---\nneeds: [新]\n---\n", []flow.Edit{{Op: "add", Step: "新"}, {Op: "connect", Step: "b", From: "新"}}},
		"typed text keeps other lines' bytes": {"\ufeff# B\r\n\r\nbad \xff\n\r\nold\r\n", "\ufeff# B\r\n\r\nbad \xff\n\r\nnew\r\nmore\r\n",
			[]flow.Edit{{Op: "write", Path: b, Was: "# B\n\nbad \ufffd\n\nold\n", Text: "# B\n\nbad \ufffd\n\nnew\nmore\n"}}},
		"a field keeps the values that it does not change, and one saved since": {"---\ncheck:\n  - saved\n  - {run: x, tests: 2} # why\n---\n", "---\ncheck:\n  - saved\n  - {run: x, tests: 2} # why\n  - typed\n---\n",
			[]flow.Edit{{Op: "field", Path: b, Key: "check", Was: `{"run":"x","tests":2}`, Text: `{"run":"x","tests":2}` + "\n\n typed "}}},
		"boxes keep their ticks, lines and places": {"# B\r\n\r\n* [x] one\r\n  goes on\r\n* [x] two\r\n* [x] gone\r\n  too\r\n\r\nText.\r\n\r\n- [x] last", "# B\r\n\r\n* [x] one\r\n  goes on\r\n* [ ] second\r\n\r\nText.\r\n\r\n- [x] last\r\n- [ ] new\r\n",
			[]flow.Edit{{Op: "field", Path: b, Key: "boxes", Was: "one\ntwo\ngone\nlast", Text: "one\nsecond\nlast"}, {Op: "field", Path: b, Key: "boxes", Was: "one\nsecond\nlast", Text: "one\nsecond\nlast\nnew"}}},
		"a title stays text":               {"## B ##\r\n\r\nText.", "## \\*New\\* ##\r\n\r\nText.", []flow.Edit{{Op: "field", Path: b, Key: "title", Was: "B", Text: "*New*"}}},
		"a title goes into a bare heading": {"#\n", "# New\n", []flow.Edit{{Op: "field", Path: b, Key: "title", Was: "b", Text: "New"}}},
		"a title goes above a text that has none": {"---\r\nrole: x\r\n---\r\nText.\r\n", "---\r\nrole: x\r\n---\r\n# New\r\n\r\nText.\r\n",
			[]flow.Edit{{Op: "field", Path: b, Key: "title", Was: "b", Text: "New"}}},
		"a step is renamed and renamed back": {"# B\n", "---\nrole: x\n---\n# B\n",
			[]flow.Edit{{Op: "rename", Step: "b", Value: "d"}, {Op: "rename", Step: "d", Value: "b"}, {Op: "set", Step: "b", Key: "role", Value: "x"}}},
		"typed text keeps a save made since": {"# Saved\n\none\n\ntwo\n", "# Saved\n\none\n\ntyped\n",
			[]flow.Edit{{Op: "write", Path: b, Was: "# B\n\none\n\ntwo\n", Text: "# B\n\none\n\ntyped\n"}}},
	} {
		t.Run(name, func(t *testing.T) {
			e := memoryPlan(t, t.TempDir(), map[string]string{"WORKFLOW.md": "1. [A](steps/a/STEP.md)\n2. [B](steps/b/STEP.md)\n", "steps/a/STEP.md": "# A\n", "steps/c/STEP.md": "# C\n", b: c.was})
			sketch, err := e.Sketch(t.Context(), flow.SketchOptions{Edits: c.edits})
			memoryOK(t, err)
			if drafts, _ := e.Drafts(t.Context()); string(sketch.Files[b]) != c.want || editsRead(e, b) != c.was || len(drafts) > 0 {
				t.Fatalf("the sketch has %q and failures %v, or wrote something", sketch.Files[b], sketch.Failed)
			}
			draft, err := e.Propose(t.Context(), flow.Proposal{Message: name, Base: sketch.Revision, Edits: c.edits})
			memoryOK(t, err)
			_, err = e.Commit(t.Context(), draft.ID, flow.CommitOptions{})
			if memoryOK(t, err); editsRead(e, b) != c.want {
				t.Errorf("got %q, want %q", editsRead(e, b), c.want)
			}
		})
	}
}

func TestTypingCannotForgeAProofAfterAnEditThatRenewedIt(t *testing.T) {
	e := memoryPlan(t, t.TempDir(), map[string]string{"WORKFLOW.md": "# Plan\n", "steps/a/STEP.md": "---\ncheck: echo ok\n---\n# A\n"})
	_, err := e.Done(t.Context(), "a", flow.DoneOptions{})
	memoryOK(t, err)
	opts := flow.SketchOptions{Edits: []flow.Edit{{Op: "rename", Step: "a", Value: "b"}}, Show: "steps/b/STEP.md"}
	renamed, err := e.Sketch(t.Context(), opts)
	if memoryOK(t, err); len(renamed.Review.Diagnostics) > 0 {
		t.Fatalf("the rename alone has errors: %v", renamed.Review.Diagnostics)
	}
	opts.Edits = append(opts.Edits, flow.Edit{Op: "write", Path: opts.Show, Was: renamed.Text, Text: strings.Replace(renamed.Text, "checked", "proven", 1)})
	forged, err := e.Sketch(t.Context(), opts)
	if memoryOK(t, err); len(forged.Review.Diagnostics) != 1 || forged.Review.Diagnostics[0].Code != "proof-written" {
		t.Errorf("got %v, want proof-written", forged.Review.Diagnostics)
	}
}

func TestAnEditThatDoesNotFitIsLeftOutOfASketchAndRefusesAProposal(t *testing.T) {
	e := memoryPlan(t, t.TempDir(), map[string]string{"WORKFLOW.md": "# Plan\n", "steps/a/STEP.md": "# Saved\n"})
	for code, edit := range map[string]flow.Edit{
		"conflict":      {Op: "write", Path: "steps/a/STEP.md", Was: "# A\n", Text: "# Typed\n"},
		"no-step":       {Op: "connect", Step: "a", From: "gone"},
		"proof-written": {Op: "set", Step: "a", Key: "proof", Value: "{by: me}"},
		"usage":         {Op: "paint"},
	} {
		edits := []flow.Edit{edit, {Op: "add", Step: "b"}}
		sketch, err := e.Sketch(t.Context(), flow.SketchOptions{Edits: edits})
		if memoryOK(t, err); len(sketch.Failed) != 1 || sketch.Failed[0].Code != code || len(sketch.Files) != 1 {
			t.Errorf("%s: failed %v, with %d files", code, sketch.Failed, len(sketch.Files))
		}
		if _, err := e.Propose(t.Context(), flow.Proposal{Message: "m", Edits: edits}); editsCode(err) != code {
			t.Errorf("%s: proposing gave %v", code, err)
		}
	}
}

func TestAnImprovementIsTheRolesDraft(t *testing.T) {
	const file, was = "steps/a/STEP.md", "---\r\ncheck: make\r\n---\r\n# A\r\n"
	improve := func(t *testing.T, caller flow.Actor, script string) (*flow.Engine, *flow.Draft, error) {
		dir := memoryPlan(t, t.TempDir(), map[string]string{"WORKFLOW.md": "# Plan\n", "IMPLEMENTATION.md": "---\nroles: {writer: {run: sh role.sh}}\n---\n", "role.sh": "cat >given\n" + script, file: was}).Dir()
		e, err := flow.Open(dir, caller)
		memoryOK(t, err)
		draft, err := e.Improve(t.Context(), file, flow.ImproveOptions{Wish: "be brief"})
		return e, draft, err
	}
	sam, says := flow.Actor{Name: "sam"}, func(text string) string { return `printf '%s\n' '{"text": "` + text + `", "reason": "Shorter."}'` }

	e, draft, err := improve(t, sam, says(`# B`))
	if memoryOK(t, err); draft.Author != "writer" || draft.State != flow.DraftPending || draft.Class != "protected" || editsRead(e, file) != was {
		t.Errorf("a rewrite that drops the check gave %+v", draft)
	}
	if given := editsRead(e, "given"); !strings.Contains(given, "be brief") || !strings.Contains(given, "| check: make\n") {
		t.Errorf("the role was given %s", given)
	}
	if _, err = e.Approve(t.Context(), draft.ID, flow.ReviewOptions{Commit: true}); err != nil || editsRead(e, file) != "# B\r\n" {
		t.Errorf("accepting gave %v and %q", err, editsRead(e, file))
	}

	e, draft, err = improve(t, flow.Actor{Name: "builder", Agent: true}, says(`---\ncheck: make\n---\n# B`))
	memoryOK(t, err)
	if _, err = e.Approve(t.Context(), draft.ID, flow.ReviewOptions{}); editsCode(err) != "own-draft" {
		t.Errorf("the agent that asked for it approved it: %v", err)
	}

	e, draft, err = improve(t, sam, "echo '# Saved' >"+file+"\n"+says(`# B`))
	if memoryOK(t, err); draft.State != flow.DraftStale || editsRead(e, file) != "# Saved\n" {
		t.Errorf("with a save meanwhile, the draft is %s", draft.State)
	}

	for script, code := range map[string]string{"exit 1": "role-failed", "echo Looks good": "role-failed", "cat given": "role-failed", says(`---\ncheck: make\n---\n# A`): "no-change"} {
		if _, _, err := improve(t, sam, script); editsCode(err) != code {
			t.Errorf("%s gave %v, want %s", script, err, code)
		}
	}
}

func TestAnEdgeGivenAndTakenAgainChangesNothing(t *testing.T) {
	for _, text := range []string{"# B\n", "---\nrole: x\n---\n# B\n", "---\nneeds: []\n---\n# B\n", "---\nneeds:\n  - c\n---\n# B\n"} {
		e := memoryPlan(t, t.TempDir(), map[string]string{"WORKFLOW.md": "# Plan\n", "steps/a/STEP.md": "# A\n", "steps/b/STEP.md": text, "steps/c/STEP.md": "# C\n"})
		sketch, err := e.Sketch(t.Context(), flow.SketchOptions{Edits: []flow.Edit{{Op: "connect", Step: "b", From: "a"}, {Op: "disconnect", Step: "b", From: "a"}}, Show: "steps/b/STEP.md"})
		if memoryOK(t, err); sketch.Text != text || sketch.Review != nil {
			t.Errorf("%q became %q", text, sketch.Text)
		}
	}
}
