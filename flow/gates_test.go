package flow_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/flow/flow/flow"
)

func writePlan(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// samples returns the optional folder of what other people wrote.
func samples(t *testing.T) string {
	dir := os.Getenv("FLOW_TEST_SAMPLES")
	if dir == "" {
		t.Skip("FLOW_TEST_SAMPLES is not set")
	}
	return dir
}

func TestGatesAgreeWithCasesWorkedByHand(t *testing.T) { compareGates(t, "testdata") }

// The expected values were computed by DeepSeek Flow 0.4.2.
func TestGatesAgreeWithAnotherEngine(t *testing.T) { compareGates(t, samples(t)) }

func compareGates(t *testing.T, dir string) {
	cases, err := os.ReadFile(filepath.Join(dir, "gate-cases.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for line := range bytes.Lines(cases) {
		var c struct {
			Outputs, Gates map[string]json.RawMessage
			Want           map[string]bool
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		files := map[string]string{"WORKFLOW.md": ""}
		for id, output := range c.Outputs {
			files["steps/"+id+"/STEP.md"] = "---\nstatus: done\noutput: " + string(output) + "\n---\n"
		}
		for id, gate := range c.Gates {
			var keys struct{ Gate, Needs json.RawMessage }
			if err := json.Unmarshal(gate, &keys); err != nil {
				t.Fatal(err)
			}
			files["steps/"+id+"/STEP.md"] = "---\ngate: " + string(keys.Gate) + "\nneeds: " + string(keys.Needs) + "\n---\n"
		}
		p := exampleMust(flow.Open(writePlan(t, files), person))
		// Once with the outputs in the files, and once as "what if".
		for _, given := range []map[string]json.RawMessage{nil, c.Outputs} {
			status, err := p.Eval(t.Context(), given)
			if err != nil {
				t.Fatal(err)
			}
			for _, step := range status.Steps {
				if want, isGate := c.Want[step.ID]; isGate {
					if compared++; step.Value == nil || *step.Value != want {
						t.Errorf("%s is not %v in %s", step.ID, want, line)
					}
				}
			}
		}
	}
	if compared == 0 {
		t.Error("no gate was compared")
	}
	t.Logf("%d gate values agree", compared/2)
}

func TestExactlyOneClaimWins(t *testing.T) {
	dir := writePlan(t, map[string]string{"WORKFLOW.md": "", "steps/a/STEP.md": "", "steps/b/STEP.md": ""})
	var wg sync.WaitGroup
	won := make(chan string, 16)
	for i := range cap(won) {
		wg.Go(func() {
			claim, err := exampleMust(flow.Open(dir, flow.Actor{Name: string(rune('A' + i)), Agent: true})).Claim(t.Context(), "")
			if err != nil {
				t.Error(err)
			} else if claim.Step != nil {
				won <- *claim.Step
			}
		})
	}
	wg.Wait()
	close(won)
	claims := map[string]int{}
	for step := range won {
		claims[step]++
	}
	if !maps.Equal(claims, map[string]int{"a": 1, "b": 1}) {
		t.Errorf("the steps were handed out like this: %v", claims)
	}
}
