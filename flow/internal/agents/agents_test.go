package agents

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestEveryAgentIsRecognisedAndCanBeStarted(t *testing.T) {
	for _, agent := range All() {
		if agent.Markers == nil || (agent.Preset == "") != (agent.NewDriver == nil) {
			t.Fatalf("%s needs a marker, and a driver exactly if it has a preset", agent.Name)
		}
		for _, marker := range agent.Markers {
			if got, variable := Detect(func(name string) string { return map[string]string{marker: "1", commonMarker: "1"}[name] }); got != agent.Name || variable != marker {
				t.Errorf("%s is taken for %q, and belongs to %s", marker, got, agent.Name)
			}
		}
		if agent.Preset == "" {
			continue
		}
		if d := agent.NewDriver(); d.Reviewer.Line == "" || !d.Reviewer.Isolated || d.Worker == nil || d.Worker(Workplace{}).Line == "" || d.Reader == nil {
			t.Errorf("%s needs an isolated reviewer, a worker and a reader", agent.Name)
		}
	}
}

// The events are cut down from those that OpenCode gives a plugin.
func TestOpenCodesPluginShowsThatASubagentIsAliveAndEndsALongWait(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not installed")
	}
	out, _ := exec.CommandContext(t.Context(), "node", "--input-type=module", "-e", openCodePlugin+`
		const { event } = await FlowEvents()
		await event({ event: { type: "message.part.delta", properties: { sessionID: "subagent" } } })
		await event({ event: { type: "session.status", properties: { status: { type: "retry", next: Date.now() + 7200000 } } } })`).CombinedOutput()
	if !strings.HasPrefix(string(out), `{"type":"flow_alive"}`+"\n"+`{"type":"flow_limit"`) {
		t.Errorf("it printed %s", out)
	}
}

func TestEveryAgentIsInTheManual(t *testing.T) {
	for _, agent := range All() {
		named := map[string][]string{"commands.md": agent.Markers, "mcp.md": {agent.Name}}
		if agent.Preset != "" {
			named["roles.md"] = []string{agent.Preset}
		}
		for page, words := range named {
			text, err := os.ReadFile("../../../docs/reference/" + page)
			if err != nil {
				t.Fatal(err)
			}
			for _, word := range words {
				if !strings.Contains(string(text), "`"+word+"`") {
					t.Errorf("docs/reference/%s does not mention `%s`", page, word)
				}
			}
		}
	}
}
