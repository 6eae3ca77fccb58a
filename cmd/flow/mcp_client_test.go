package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An mcpProject is a folder in which the real program runs, from an empty environment.
type mcpProject struct {
	*testing.T
	dir string
	env []string
}

func mcpNewProject(t *testing.T, files map[string]string) mcpProject {
	t.Parallel()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := mcpProject{t, filepath.Join(top, "project"), append(testEnv(top), "PATH="+os.Getenv("PATH"))}
	if err := os.Mkdir(p.dir, 0o777); err != nil {
		t.Fatal(err)
	}
	for path, text := range files {
		p.write(path, text)
	}
	return p
}

// mcpPlan has one step, a, with this front matter.
func mcpPlan(front string) map[string]string {
	return map[string]string{"WORKFLOW.md": "# Plan\n", "GOAL.md": "# Goal\n\n- R1: It works.\n", "steps/a/STEP.md": "---\n" + front + "\n---\n# A\n"}
}

func (p mcpProject) with(env ...string) mcpProject {
	p.env = append(env, p.env...)
	return p
}

func (p mcpProject) write(path, text string) {
	p.Helper()
	path = filepath.Join(p.dir, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		p.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		p.Fatal(err)
	}
}

func (p mcpProject) read(path string) string {
	data, _ := os.ReadFile(filepath.Join(p.dir, path))
	return string(data)
}

func (p mcpProject) command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

func (p mcpProject) run(args ...string) {
	p.Helper()
	if out, err := p.command(args...).CombinedOutput(); err != nil {
		p.Fatalf("%v: %v\n%s", args, err, out)
	}
}

// flow runs a command, which may fail, as the person unless the environment says otherwise.
func (p mcpProject) flow(args ...string) mcpResult {
	p.Helper()
	out, _ := p.command(append([]string{"flow", "--json"}, args...)...).Output()
	return mcpParse(p.T, out)
}

type mcpClient struct {
	*testing.T
	*sdk.ClientSession
}

func (p mcpProject) connect(name string, flags ...string) mcpClient {
	return p.connectWith(nil, name, flags...)
}

func (p mcpProject) connectWith(opts *sdk.ClientOptions, name string, flags ...string) mcpClient {
	p.Helper()
	cmd := p.command(append([]string{"flow", "mcp"}, flags...)...)
	cmd.Stderr = os.Stderr
	session, err := sdk.NewClient(&sdk.Implementation{Name: name, Version: "1"}, opts).Connect(p.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	if err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() {
		if err := session.Close(); err != nil {
			p.Errorf("the server did not end cleanly: %v", err)
		}
	})
	return mcpClient{p.T, session}
}

// try calls a tool with JSON arguments, in which each %q is filled with a JSON string.
func (c mcpClient) try(tool, args string, texts ...string) mcpResult {
	c.Helper()
	for _, text := range texts {
		quoted, _ := json.Marshal(text)
		args = strings.Replace(args, "%q", string(quoted), 1)
	}
	got, err := c.CallTool(c.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		c.Fatalf("%s: %v", tool, err)
	}
	r := mcpParse(c.T, []byte(got.Content[0].(*sdk.TextContent).Text))
	if follow(got.StructuredContent, nil) != follow(r.value, nil) || got.IsError != (r.get("error") != "<missing>") {
		c.Fatalf("%s: the text, the structure and isError disagree: %.500s", tool, r.text)
	}
	if strings.Contains(r.text, `wording":`) {
		c.Fatalf("%s sends the model a message twice: %.500s", tool, r.text)
	}
	if most := map[bool]int{false: 24_000, true: 36_000}[tool == "context"]; len(r.text) > most {
		c.Fatalf("%s gave %d bytes", tool, len(r.text))
	}
	return r
}

func (c mcpClient) call(tool, args string, texts ...string) mcpResult {
	c.Helper()
	return c.try(tool, args, texts...).is("error", "<missing>")
}

func (c mcpClient) refused(code, tool, args string, texts ...string) mcpResult {
	c.Helper()
	r := c.try(tool, args, texts...).is("error.code", code)
	if r.get("error.message") == "" || r.get("error.hint") == "" {
		c.Fatalf("the refusal does not say what to do: %s", r.text)
	}
	return r
}

type mcpResult struct {
	t     *testing.T
	text  string
	value any
}

func mcpParse(t *testing.T, data []byte) mcpResult {
	t.Helper()
	r := mcpResult{t: t, text: string(data)}
	if err := json.Unmarshal(data, &r.value); err != nil {
		t.Fatalf("%v: %.500s", err, data)
	}
	return r
}

func (r mcpResult) get(path string) string { return follow(r.value, strings.Split(path, ".")) }

func (r mcpResult) is(path string, want any) mcpResult {
	r.t.Helper()
	if got := r.get(path); got != fmt.Sprint(want) {
		r.t.Fatalf("%s is %.500s, want %.500v\n%.1500s", path, got, want, r.text)
	}
	return r
}

func (r mcpResult) has(path, part string) mcpResult {
	r.t.Helper()
	if got := r.get(path); !strings.Contains(got, part) {
		r.t.Fatalf("%s is %.500s, which lacks %s", path, got, part)
	}
	return r
}
