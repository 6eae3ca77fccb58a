package checks

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/flow/flow/flow/plan"
)

// The variables that name the JSON files of a step's command or worker.
const (
	InputsVariable = "FLOW_INPUTS"
	ItemVariable   = "FLOW_ITEM"
	OutputVariable = "FLOW_OUTPUT"
)

// InputsOf returns, as a JSON object by id, the outputs of a step's sources and the values of the gates among them.
func InputsOf(p *plan.Plan, states *plan.States, step *plan.Step) json.RawMessage {
	inputs := map[string]json.RawMessage{}
	for _, source := range p.Sources(step) {
		if value := states.Value(source); value != nil {
			inputs[source.ID] = strconv.AppendBool(nil, *value)
		} else if source.Status == plan.MarkedDone && source.Output != nil {
			inputs[source.ID] = source.Output
		}
	}
	return ToJSON(inputs)
}

// ToJSON is for values that were JSON already, and so cannot fail.
func ToJSON(value any) json.RawMessage {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(b.Bytes())
}

// Files holds the JSON for a command, by the variable that will name its file. The JSON is never put on a command line.
type Files map[string]json.RawMessage

// Write puts the files in a new folder, which the caller removes, and returns the variables.
func (h Files) Write() (dir string, env []string, err error) {
	if dir, err = os.MkdirTemp("", "flow-"); err != nil {
		return "", nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(h)) {
		file := filepath.Join(dir, name+".json")
		if err := os.WriteFile(file, h[name], 0o600); err != nil {
			return dir, nil, err
		}
		env = append(env, name+"="+file)
	}
	return dir, env, nil
}
