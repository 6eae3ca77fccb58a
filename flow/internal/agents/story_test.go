package agents

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func retold(log string) string {
	var b strings.Builder
	for _, p := range Retell(strings.NewReader(log)).Parts {
		b.WriteString(p.Kind + ": " + p.Text)
		if p.Output != nil {
			b.WriteString(" => " + *p.Output)
		}
		b.WriteString(";")
	}
	return b.String()
}

// The real programs printed these, in TestAgentsTranscriptsAreRetold.
func TestRecordedTranscriptsAreRetold(t *testing.T) {
	want := regexp.MustCompile(`(?s)tool: (Writing to )?search.txt => [^;]*;tool: [^;]*cat nothing.txt[^;]*No such file[^;]*;tool: [^;]*seq 20[^;]*19\s+20\s*;tool: [^;]*Noted over MCP.*;said: It is done\.`)
	logs, _ := filepath.Glob("testdata/*.log")
	if len(logs) == 0 {
		t.Fatal("there is no recording")
	}
	for _, log := range logs {
		data, _ := os.ReadFile(log)
		if got := retold(string(data)); !want.MatchString(got) {
			t.Errorf("%s reads:\n%s", log, got)
		}
	}
}

func TestRetellingKeepsErrorsAndWaitsForWholeEvents(t *testing.T) {
	for _, c := range []struct{ agent, log, want string }{
		{"claude", `{"type":"assistant","message":{"content":[{"type":"thinking","thinking":"Hm."},{"type":"text","text":"No credit"}]}}
{"type":"result","is_error":true,"result":"No credit"}
{"type":"assis`, "thought: Hm.;error: No credit;"},
		{"codex", `{"type":"error","message":"Lost"}
{"type":"turn.failed","error":{"message":"Lost"}}
Killed`, "error: Lost;printed: Killed;"},
		{"gemini", `{"type":"message","role":"assistant","content":"y"}
{"type":"message","role":"assistant","content":"es"}
{"type":"tool_use","tool_id":"1","parameters":{"n":1}}
`, `said: yes;tool: {"n":1};`},
		{"dsh", `{"dsh":"tool/call","data":{"callId":"1","name":"bash","arguments":"{\"command\":\"ls\"}"}}
{"dsh":"tool/result","data":{"message":{"content":[{"toolCallId":"1","content":[{"text":"a.txt"}]}]}}}
`, "tool: ls => a.txt;"},
		{ACP, `{"verdict": "approve"}
{"jsonrpc":"2.0","id":4,"error":{"code":429,"message":"Too many"}}
`, `said: {"verdict": "approve"};error: Too many;`},
		{"unknown", "text\n", ""},
	} {
		if got := retold(Heading(c.agent) + c.log); got != c.want {
			t.Errorf("%s reads %q, want %q", c.agent, got, c.want)
		}
	}
}
