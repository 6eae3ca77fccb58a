package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

const lspSearch = "steps/search/STEP.md"

func lspPlan(t *testing.T) *rig {
	t.Parallel()
	return newRig(t, sample.Files{
		"WORKFLOW.md":          "# Blog\n\n- [schema](steps/schema/STEP.md)\n",
		"GOAL.md":              "# Goal\n\n- R1: Find posts.\n",
		"IMPLEMENTATION.md":    "---\nreview: {by: [critic]}\nroles:\n  critic: {agent: claude}\n---\n",
		"steps/schema/STEP.md": "---\ncheck: exit 0\n---\n# The schema\n",
		"steps/索引😀/STEP.md":    "---\nneeds: [schema]\n---\n# Index\n",
		lspSearch:              "---\nneeds: [索引😀, schema]\nserves: [R1]\nrole: critic\n---\n# Search\n\n满足R1. See [the schema](../schema/STEP.md).\n\n- [ ] works\n",
	})
}

func TestLSPChecksUnsavedTextAcrossFiles(t *testing.T) {
	e := lspPlan(t).editor()
	e.put("GOAL.md", "# Goal\n\n- R2: Find posts.\n")
	e.sees("GOAL.md:3 R2 [unserved-requirement]", lspSearch+":3 R1 [unknown-requirement]")
	e.put("GOAL.md", "# Goal\n\n- R1: Find posts.\n")
	e.sees()

	e.put(lspSearch, "---\nneeds: [索引😀, shema, new]\nserves: R1\n---\n")
	e.sees(lspSearch+":2 shema [unknown-step]", lspSearch+":2 new [unknown-step]")
	if d := e.shown[e.uri(lspSearch)][0]; d.Severity != 1 || d.Message != "\"shema\" is not a step\ndid you mean \"schema\"?" || e.versions[e.uri(lspSearch)] != e.serial {
		t.Errorf("got %+v, for version %d", d, e.versions[e.uri(lspSearch)])
	}
	e.put("steps/new/STEP.md", "---\nstatus: soon\n---\n")
	e.sees(lspSearch+":2 shema [unknown-step]", "steps/new/STEP.md:2 soon [bad-status]")
	e.close("steps/new/STEP.md")
	e.close(lspSearch)
	e.sees()
	if _, err := os.Stat(filepath.Join(e.dir, ".flow")); err == nil {
		t.Error("the server recorded something")
	}
}

func TestLSPFollowsWhatOtherProgramsDo(t *testing.T) {
	r := lspPlan(t)
	r.commitToGit()
	e := r.editor()
	e.at("GOAL.md", "")
	e.write(sample.Files{"steps/late/STEP.md": "---\nneeds: gone\n---\n"})
	e.sees("steps/late/STEP.md:2 gone [unknown-step]")
	e.check(os.RemoveAll(filepath.Join(e.dir, "steps/late")))
	e.write(sample.Files{"steps/schema/STEP.md": "# No check\n"})
	e.sees("steps/schema/STEP.md:1 # No check [unconfirmed]")
	// This touches no file of the plan.
	e.git("commit", "-qam", "drop the check")
	e.sees()
}

func TestLSPKeepsPlansApart(t *testing.T) {
	r := lspPlan(t)
	const broken = "---\nneeds: [schema, own]\n---\n"
	r.write(sample.Files{"sub/GOAL.md": "", "sub/steps/own/STEP.md": "", "a b+(c)%41#/.agent/workflow.md": "[x](x/step.md)", "steps/own/GOAL.md": ""})
	e := r.editor()
	for _, stray := range []string{"README.md", "notes/PROGRESS.md", "notes/x/STEP.md", "../STEP.md", ".flow/x/STEP.md"} {
		var list any
		if e.call("textDocument/completion", e.put(stray, "---\nneeds: [‸\n"), &list); list != nil {
			t.Errorf("%s is offered %v", stray, list)
		}
	}
	e.put("sub/steps/b/STEP.md", broken)
	e.put("steps/own/STEP.md", "---\nneeds: [schema, b]\n---\n")
	e.put("a b+(c)%41#/.agent/x/step.md", broken)
	e.sees("sub/steps/b/STEP.md:2 schema [unknown-step]", "steps/own/STEP.md:2 b [unknown-step]",
		"a b+(c)%41#/.agent/x/step.md:2 schema [unknown-step]", "a b+(c)%41#/.agent/x/step.md:2 own [unknown-step]")
	if e.shown[e.uri("a b+(c)%41#/.agent/x/step.md")] == nil {
		t.Error("an open file's URI was spelled another way")
	}
}

func TestLSPTakesUpAPlanOnceItIsSaved(t *testing.T) {
	t.Parallel()
	e := newRig(t, nil).editor()
	e.put("steps/a/STEP.md", "---\nneeds: b\n---\n")
	e.call("textDocument/hover", e.put("WORKFLOW.md", "# New\n"), nil)
	e.write(sample.Files{"WORKFLOW.md": "# New\n"})
	e.notify("textDocument/didSave", e.at("WORKFLOW.md", ""))
	e.sees("steps/a/STEP.md:2 b [unknown-step]")
}

func TestLSPNamesFilesByTheLinkThatTheEditorTook(t *testing.T) {
	r := lspPlan(t)
	link := filepath.Join(t.TempDir(), "link")
	if os.Symlink(r.dir, link) != nil {
		t.Skip("no symbolic links here")
	}
	r.dir = link
	e := r.editor()
	e.put("GOAL.md", "")
	e.sees(lspSearch + ":3 R1 [unknown-requirement]")
}

func TestLSPSaysWhenItCannotCheck(t *testing.T) {
	r := lspPlan(t)
	r.flow("status")
	r.write(sample.Files{".flow/format": "999\n"})
	e := r.editor()
	e.at("GOAL.md", "")
	e.sees("GOAL.md:1 # Goal [newer-format]")
}

func TestLSPPositionsInEveryEncoding(t *testing.T) {
	r := lspPlan(t)
	const line = "needs: [索引😀, 没有]"
	r.write(sample.Files{"steps/marked/STEP.md": "\ufeff---\r\n" + line + "\r\n---\r\n"})
	for offered, want := range map[string]string{``: "utf-16 {{1 14} {1 16}} {{0 6} {0 8}}", `"utf-7", "utf-8", "utf-16"`: "utf-8 {{1 20} {1 26}} {{0 8} {0 10}}", `"utf-32"`: "utf-32 {{1 13} {1 15}} {{0 6} {0 8}}"} {
		e := r.startServer()
		var reply struct {
			Capabilities struct{ PositionEncoding string }
		}
		e.call("initialize", json.RawMessage(`{"capabilities": {"general": {"positionEncodings": [`+offered+`]}}}`), &reply)
		e.put("GOAL.md", "\ufeff1. **R2** x\r\n1. R1: y")
		for len(e.shown) < 2 {
			e.receive(func() string { return "two files' diagnostics" })
		}
		if got := fmt.Sprint(reply.Capabilities.PositionEncoding, " ", e.shown[e.uri("steps/marked/STEP.md")][0].Range, " ", e.shown[e.uri("GOAL.md")][0].Range); got != want {
			t.Errorf("offered %s: got %s, want %s", offered, got, want)
		}
	}
}

func TestLSPAppliesEditsInOrder(t *testing.T) {
	e := lspPlan(t).editor()
	text := "---\r\nserves: R1\r\nneeds: [索引😀, ]\r\n---\r\n"
	e.put(lspSearch, text)
	typed := ""
	for i := range 2000 {
		at, letter := lspPosition{2, 14 + i}, string(rune('一'+i))
		e.notify("textDocument/didChange", lspObject{"textDocument": lspObject{"uri": e.uri(lspSearch), "version": e.serial + i + 1},
			"contentChanges": []lspObject{{"range": lspRange{at, at}, "text": letter}}})
		typed += letter
	}
	e.buffers[lspSearch] = strings.Replace(text, "]", typed+"]", 1)
	e.sees(lspSearch + ":3 " + typed + " [unknown-step]")
	if message := e.shown[e.uri(lspSearch)][0].Message; !strings.Contains(message, typed[:3*72]) {
		t.Errorf("the server has %s", message)
	}
}

func TestLSPOutlivesBadMessages(t *testing.T) {
	e := lspPlan(t).startServer()
	refused := func(code, method string, params any) {
		t.Helper()
		if got := e.try(method, params, nil); !strings.HasPrefix(got, code) {
			t.Errorf("%s %v: got %q, want %s", method, params, got, code)
		}
	}
	refused("-32002", "textDocument/hover", lspObject{})
	refused("-32602", "initialize", []int{1})
	e.call("initialize", lspObject{}, nil)
	refused("-32600", "initialize", lspObject{})
	refused("-32601", "textDocument/formatting", lspObject{})
	refused("-32602", "textDocument/hover", lspObject{"position": lspObject{"line": -1}})
	at := e.at(lspSearch, "")
	document := `"textDocument": {"uri": "` + e.uri(lspSearch) + `", "version": 9}`
	for _, body := range []string{"{", "null", "[]", "[1]", "\xff", `{"jsonrpc": "2.0"}`, `{"jsonrpc": "2.0", "id": 77, "result": 1}`, strings.Repeat("[", 1e6)} {
		e.frame(body)
	}
	for _, params := range []string{`null`, `7`, `{}`, `{"id": {}}`, `{"textDocument": {"uri": "::"}}`, `{"textDocument": {"uri": "untitled:GOAL.md"}}`,
		`{"textDocument": {"uri": "file:///c%3A/No/Such/GOAL.md"}}`, `{"textDocument": {"uri": "file://host/a%00/GOAL.md"}}`, `{` + document + `, "contentChanges": [null, {}]}`,
		`{` + document + `, "contentChanges": [{"text": "\ud83d ` + "\xff" + `"}, {"range": {"start": {"line": 4294967295, "character": 9}, "end": {"line": 0, "character": 99}}, "text": "x"}]}`} {
		for _, method := range []string{"textDocument/didOpen", "textDocument/didChange", "textDocument/didSave", "$/cancelRequest", "textDocument/hover", "no/such"} {
			e.frame(`{"jsonrpc": "2.0", "method": "` + method + `", "params": ` + params + `}`)
		}
	}
	_, err := io.WriteString(e.in, "noise\r\n\r\nContent-Length: -1\r\n\r\nContent-Length: 99999999999999\r\n\r\n{}")
	e.check(err)
	at["position"], at["newName"] = lspPosition{1 << 30, 1 << 30}, "x"
	for _, method := range []string{"completion", "hover", "definition", "references", "prepareRename", "codeAction"} {
		e.call("textDocument/"+method, at, nil)
	}
	e.put(lspSearch, "---\nserves: R1\nneeds: x\n---\n")
	e.sees(lspSearch + ":3 x [unknown-step]")
	e.call("shutdown", nil, nil)
	refused("-32600", "textDocument/hover", at)
	e.notify("exit", nil)
	e.check(e.server.Wait())
}

func TestLSPEndsWhenTheEditorGoesAway(t *testing.T) {
	e := lspPlan(t).editor()
	e.call("textDocument/hover", e.at(lspSearch, ""), nil)
	e.check(e.in.Close())
	if err := e.server.Wait(); e.server.ProcessState.ExitCode() != 1 {
		t.Errorf("got %v, want exit 1, since there was no shutdown", err)
	}
}
