package flow

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/gates"
)

// The variables that name the JSON files of a step's command or worker.
const (
	inputsVariable = "FLOW_INPUTS"
	itemVariable   = "FLOW_ITEM"
	outputVariable = "FLOW_OUTPUT"
)

// inputsOf returns, as a JSON object by id, the outputs of a step's sources and the values of the gates among them.
func inputsOf(p *plan.Plan, states *plan.States, step *plan.Step) json.RawMessage {
	inputs := map[string]json.RawMessage{}
	for _, source := range p.Sources(step) {
		if value := states.Value(source); value != nil {
			inputs[source.ID] = strconv.AppendBool(nil, *value)
		} else if source.Status == plan.MarkedDone && source.Output != nil {
			inputs[source.ID] = source.Output
		}
	}
	return toJSON(inputs)
}

// toJSON is for values that were JSON already, and so cannot fail.
func toJSON(value any) json.RawMessage {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(b.Bytes())
}

// elementsOf returns the array that an `each` step goes through. A source that was skipped or dropped has none.
func elementsOf(p *plan.Plan, states *plan.States, step *plan.Step) ([]json.RawMessage, error) {
	source, err := findStep(p, step.Each.Step)
	switch {
	case err != nil:
		return nil, err
	case !states.Of(source).Settled():
		return nil, refuse(NotAllowed, "not-ready", "finish that first, and list it under needs", "%s goes through the output of %s, which is %s", step.ID, source.ID, states.Of(source))
	case states.Of(source) != plan.Done:
		return nil, nil
	}
	var output any
	decoder := json.NewDecoder(bytes.NewReader(source.Output))
	decoder.UseNumber()
	_ = decoder.Decode(&output) // no output is no array
	field, _ := gates.Field(output, step.Each.Field)
	array, isArray := field.([]any)
	if !isArray {
		return nil, refuse(Invalid, "missing-output", "mend `each`, or reopen "+source.ID+" and give it an array; a run step's own JSON is under data",
			"%s goes through %s, and that is not an array", step.ID, step.Each)
	}
	elements := make([]json.RawMessage, len(array))
	for i, element := range array {
		elements[i] = toJSON(element)
	}
	return elements, nil
}

// A handout is JSON for a command, by the variable that will name its file. It never goes on a shell line.
type handout map[string]json.RawMessage

// write puts the files in a new folder, which the caller removes, and returns the variables.
func (h handout) write() (dir string, env []string, err error) {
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

func sameJSON(a, b json.RawMessage) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}
