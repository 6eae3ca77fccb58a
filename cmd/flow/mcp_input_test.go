package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An mcpWire speaks to the server line by line, with no SDK to tidy up.
type mcpWire struct {
	*testing.T
	server *exec.Cmd
	in     io.WriteCloser
	out    io.ReadCloser
	lines  *bufio.Reader
}

func (p mcpProject) dial() *mcpWire {
	w := &mcpWire{T: p.T, server: p.command("flow", "mcp", "--json")}
	w.in, _ = w.server.StdinPipe()
	w.out, _ = w.server.StdoutPipe()
	w.lines, w.server.Stderr = bufio.NewReader(w.out), os.Stderr
	if err := w.server.Start(); err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() {
		w.in.Close()
		_ = w.server.Wait() // the tests that care have waited already
	})
	w.ask(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}}`).
		has("result.instructions", "claim a step")
	w.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return w
}

func (w *mcpWire) send(line string) {
	w.Helper()
	if _, err := io.WriteString(w.in, line+"\n"); err != nil {
		w.Fatal(err)
	}
}

func (w *mcpWire) receive() mcpResult {
	w.Helper()
	line, err := w.lines.ReadBytes('\n')
	if err != nil {
		w.Fatal(err)
	}
	return mcpParse(w.T, line).is("jsonrpc", "2.0")
}

func (w *mcpWire) ask(line string) mcpResult {
	w.Helper()
	w.send(line)
	return w.receive()
}

func TestMCPAnswersMalformedMessagesAndKeepsServing(t *testing.T) {
	w := mcpNewProject(t, mcpPlan("")).dial()
	huge := strings.Repeat("x", 65<<20)
	for _, tc := range []struct{ line, id, code string }{
		{`hello`, "null", "-32700"},
		{"\xff\x00", "null", "-32700"},
		{`{"jsonrpc":"2.0","id":7,"method":"tools/ca`, "7", "-32700"},
		{strings.Repeat("[", 100_000), "null", "-32700"},
		{`[]`, "null", "-32600"},
		{`[{"jsonrpc":"2.0","id":1,"method":"ping"}]`, "null", "-32600"},
		{`42`, "null", "-32600"},
		{`{}`, "null", "-32600"},
		{`{"jsonrpc":"1.0","id":"a","method":"ping"}`, "a", "-32600"},
		{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, "null", "-32600"},
		{`{"jsonrpc":"2.0","id":2,"method":"nothing"}`, "2", "-32601"},
		{`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"nothing"}}`, "3", "-32602"},
		{`{"jsonrpc":"2.0","id":4,"method":"tools/call"}`, "4", "-32600"},
		{`{"method":"tools/call","params":{"id":1,"text":"` + huge + `"},"jsonrpc":"2.0","id":5}`, "5", "-32600"},
	} {
		w.ask(tc.line).is("id", tc.id).is("error.code", tc.code)
	}
	w.send("\r")
	w.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":[]}}`)
	w.ask(`{"jsonrpc":"2.0","id":8,"method":"resources/list"}`).is("result.resources.length", 3)
	w.ask(`{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":"status"}}`+"\r").is("result.structuredContent.steps.0.id", "a")
	w.in.Close()
	if rest, _ := io.ReadAll(w.lines); len(rest) > 0 {
		t.Errorf("after the last answer it wrote %q", rest)
	}
	if err := w.server.Wait(); err != nil {
		t.Error(err)
	}
}

func TestMCPRefusesMalformedArguments(t *testing.T) {
	p := mcpNewProject(t, mcpPlan("check: git --version"))
	c := p.connect("builder")
	before := c.call("status", `{"dir": null, "state": "", "next": false}`).get("revision")
	for _, tc := range [][3]string{
		{"status", `[1]`, "must be an object"},
		{"status", `{"Next": true}`, `no parameter "Next"`},
		{"status", `{"values": "[1]"}`, "not a JSON object"},
		{"status", `{"cursor": "steps:-1:"}`, "not a cursor"},
		{"status", `{"cursor": "counts:1:"}`, "not a cursor"},
		{"show", `{}`, "nothing to show"},
		{"done", `{"step": null}`, "step is missing"},
		{"tick", `{"step": "a", "boxes": "1"}`, "boxes must be array, not string"},
		{"tick", `{"step": "a", "boxes": [1.5]}`, "boxes must be integer"},
		{"draft", `{"draft": "d", "action": ""}`, "action cannot be"},
		{"draft", `{"draft": "d", "action": "discard", "commit": true}`, "commit does not go with discard"},
		{"edit", `{"action": "set", "step": "a", "checks": ["true"]}`, "checks does not go with set"},
		{"edit", `{"action": "set", "step": "a", "set": ["status"]}`, "not KEY=VALUE"},
		{"edit", `{"action": "rename", "step": "a"}`, "missing"},
		{"note", `{"text": "x", "retract": "E-1", "restore": "E-1"}`, "does not go with"},
		{"propose", `{"message": "m", "put": [{"path": "GOAL.md"}]}`, "text is missing"},
		{"propose", `{"message": "m", "put": [null]}`, "path is missing"},
		{"propose", `{"message": "m", "put": [{"path": "GOAL.md", "text": ""}, {"path": "GOAL.md", "text": "b"}]}`, "twice"},
	} {
		c.refused("usage", tc[0], tc[1]).has("error.message", tc[2])
	}
	c.refused("bad-value", "done", `{"step": "a", "output": "plain words"}`)
	c.refused("no-step", "show", `{"id": %q}`, strings.Repeat("\x01", 100_000))
	c.refused("invalid-draft", "propose", `{"message": "m", "put": [{"path": "steps/b/STEP.md", "text": %q}]}`, strings.Repeat("x", 17<<20)).
		is("diagnostics.0.code", "too-large")
	c.call("status", `{}`).is("revision", before)
	c.call("done", `{"step": "a", "output": {"n": 12345678901234567890}}`)
	if !strings.Contains(p.read("steps/a/STEP.md"), "12345678901234567890") {
		t.Errorf("the output was changed:\n%s", p.read("steps/a/STEP.md"))
	}
}

// mcpPages follows a field's cursors to the end. args has a %q for the cursor.
func mcpPages(c mcpClient, tool, args, field, path string) (pages []string) {
	c.Helper()
	for cursor := ""; cursor != "<missing>"; {
		page := c.try(tool, args, cursor)
		pages, cursor = append(pages, page.get(path)), page.get("more.field="+field+".cursor")
	}
	if len(pages) < 2 {
		c.Fatalf("%s came in one page", field)
	}
	return pages
}

func TestMCPPagesJoinUpExactly(t *testing.T) {
	files, ids := map[string]string{"GOAL.md": "# Goal\n\n" + strings.Repeat("索引 \"\\ 🙂", 5000) + strings.Repeat("\na line", 3000)}, []string{}
	for i := range 300 {
		ids = append(ids, fmt.Sprintf("s%03d", i))
		files["steps/"+ids[i]+"/STEP.md"] = "---\nneeds: [missing]\n---\n"
	}
	p := mcpNewProject(t, files)
	c := p.connect("builder")
	if got := mcpPages(c, "status", `{"cursor": %q}`, "steps", "steps.*.id"); strings.Join(got, ",") != strings.Join(ids, ",") {
		t.Errorf("the steps are %v", got)
	}
	if got := mcpPages(c, "check", `{"cursor": %q}`, "diagnostics", "diagnostics.*.code"); strings.Count(strings.Join(got, ","), "unknown-step") != len(ids) {
		t.Errorf("the diagnostics are %v", got)
	}
	if got := mcpPages(c, "show", `{"id": "GOAL.md", "cursor": %q}`, "text", "text"); strings.Join(got, "") != files["GOAL.md"] {
		t.Error("the pages are not the file")
	}
	id := c.call("propose", `{"message": "m", "put": [{"path": "STANDARDS.md", "text": %q}]}`, strings.Repeat("a rule\n", 9000)).get("draft")
	if got := mcpPages(c, "show", `{"draft": "`+id+`", "cursor": %q}`, "diff", "diff"); strings.Join(got, "") != p.flow("review", id).get("diff") {
		t.Error("the pages are not the diff")
	}
	listed := map[string]bool{}
	for resource, err := range c.Resources(t.Context(), nil) {
		if err != nil || listed[resource.URI] {
			t.Fatal(resource, err)
		}
		listed[resource.URI] = true
	}
	if len(listed) != len(files) {
		t.Errorf("%d of %d files are resources", len(listed), len(files))
	}

	cursor := c.call("show", `{"id": "GOAL.md"}`).get("more.0.cursor")
	p.write("GOAL.md", "One more line.\n"+files["GOAL.md"])
	c.refused("stale", "show", `{"id": "GOAL.md", "cursor": %q}`, cursor)
}

func TestMCPBoundsWhatIsHuge(t *testing.T) {
	files := mcpPlan("")
	files["PROGRESS.md"] = strings.Repeat(strings.Repeat("word ", 200)+"\n\n", 10_000)
	files["steps/a/STEP.md"] = "# A\n\n" + strings.Repeat("- [ ] a box that is open\n", 2000)
	c := mcpNewProject(t, files).connect("builder")
	c.call("show", `{"id": "PROGRESS.md"}`).is("more.0.total", len(files["PROGRESS.md"]))
	c.call("show", `{"id": "a"}`).is("clipped", `["step"]`).is("step.boxes", 2000)
	c.refused("open-boxes", "done", `{"step": "a"}`).is("more.0.total", 2000).is("more.0.cursor", "<missing>")
	if _, err := c.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "flow://plan/PROGRESS.md"}); err == nil || !strings.Contains(err.Error(), "show tool") {
		t.Errorf("reading it as a resource: %v", err)
	}
}
