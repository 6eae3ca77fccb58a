//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flow/flow/flow"
)

func TestAgentsTranscriptsAreRetold(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) { p.leaveATranscript(t, p.name, p.name) })
	agentEachACP(t, func(t *testing.T, p *agentProject, role string) {
		p.leaveATranscript(t, "acp-"+p.name, role[len("{agent: "):len(role)-1])
	})
}

// leaveATranscript copies the transcript to the folder FLOW_TEST_RECORD, if that is set. flow/internal/agents/testdata was made so.
func (p *agentProject) leaveATranscript(t *testing.T, name, agent string) {
	note := p.claim
	note.tool, note.args = strings.Replace(note.tool, "claim", "note", 1), agentObject{"text": "Noted over MCP."}
	m := agentStartModel(t, agentApproval, p.write("search.txt"), p.shell("cat nothing.txt"), p.shell("flow tick search 1 && seq 20"), note, agentTurn{text: "It is done."})
	p.name = agent
	p.hire(m)
	p.json("run").is("finished", true)
	logs, _ := filepath.Glob(filepath.Join(p.dir, ".flow/run/logs/*-implementer.log"))
	e, err := flow.Open(p.dir, flow.Actor{Name: "sam"})
	if err != nil || len(logs) != 1 {
		t.Fatal(logs, err)
	}
	log := ".flow/run/logs/" + filepath.Base(logs[0])
	if folder := os.Getenv("FLOW_TEST_RECORD"); folder != "" {
		p.put(filepath.Join(folder, name+".log"), strings.ReplaceAll(p.read(log), filepath.Dir(p.dir), "/tmp/blog"))
	}
	transcript, err := e.ReadTranscript(log)
	if err != nil {
		t.Fatal(err)
	}
	told := agentJSON(transcript.Parts)
	for _, want := range []string{"search.txt", "cat nothing.txt", "No such file", `"kind":"said","text":"It is done.`} {
		if !strings.Contains(told, want) {
			t.Errorf("%q is not in %s", want, told)
		}
	}
}
