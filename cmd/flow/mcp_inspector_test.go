package main

import (
	"errors"
	"os/exec"
	"testing"
)

// The Inspector is the protocol's reference client. Each of its calls is a new connection. It needs Node 22.19 or later:
//
//	npm install --global @modelcontextprotocol/inspector@2.12.0
func TestMCPInspectorTakesAPlanToAFinishedStep(t *testing.T) {
	if _, err := exec.LookPath("mcp-inspector"); err != nil {
		t.Skip("mcp-inspector is not on PATH; npm has it as @modelcontextprotocol/inspector")
	}
	p := mcpNewProject(t, nil)
	inspect := func(args ...string) mcpResult {
		t.Helper()
		cmd := p.command(append([]string{"mcp-inspector", "--cli", "flow", "mcp", "--method"}, args...)...)
		out, err := cmd.Output()
		if exit, failed := errors.AsType[*exec.ExitError](err); failed {
			t.Fatalf("%v: %v\n%s%s", args, err, out, exit.Stderr)
		}
		return mcpParse(t, out)
	}
	call := func(tool string, args ...string) mcpResult {
		t.Helper()
		if len(args) > 0 {
			args = append([]string{"--tool-arg"}, args...)
		}
		return mcpParse(t, []byte(inspect(append([]string{"tools/call", "--tool-name", tool}, args...)...).get("structuredContent"))).is("error", "<missing>")
	}
	inspect("tools/list", "--strict").is("tools.name=status.annotations.readOnlyHint", true)
	call("init")
	draft := call("propose", "message=add a step", `put=[{"path": "steps/a/STEP.md", "text": "---\ncheck: git --version\n---\n# A\n\n- [ ] It works\n"}]`).
		is("state", "pending").get("draft")
	p.flow("review", draft, "--approve").is("state", "approved")
	call("draft", "action=commit", "draft="+draft).is("state", "committed")
	call("claim").is("step", "a")
	call("tick", "step=a", "boxes=[1]")
	call("done", "step=a").is("state", "committed").is("checks.0.ok", true)
	p.flow("status").is("steps.0.state", "done")
}
