package role

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"

	"github.com/flow/flow/flow/internal/agents"
)

// plainReader reads a role that is a command: any text, among which are lines that report its usage.
type plainReader struct{ kept agents.TextTail }

func (p *plainReader) Line(text []byte, r *agents.Report) {
	if !bytes.Contains(text, []byte(`"usage"`)) { // decoding every line of a large output would be slow
		p.kept.Add(text)
		return
	}
	if usage, ok := usageIn(text); ok {
		r.Usage.Raise(usage)
		var fields map[string]json.RawMessage
		if decode(text, &fields) && len(fields) == 1 {
			return
		}
	}
	p.kept.Add(text)
}

func (p *plainReader) End(r *agents.Report) {
	r.Text, r.Finished = string(p.kept), true
	// A verdict that holds the usage may run over several lines.
	_, object := lastObject(strings.TrimSpace(lastBytes(r.Text, maxAnswer)))
	if usage, ok := usageIn([]byte(object)); ok {
		r.Usage.Raise(usage)
	}
}

// usageIn reads {"usage": {"tokens": N, "usd": X}}, of which either number may be left out.
func usageIn(object []byte) (usage Usage, ok bool) {
	var line struct {
		Usage struct{ Tokens, USD *float64 }
	}
	if !decode(object, &line) {
		return Usage{}, false
	}
	if usage.USD = line.Usage.USD; line.Usage.Tokens != nil {
		// The bound keeps a sum of many reports from overflowing.
		usage.Tokens = new(int64(math.Max(math.Min(*line.Usage.Tokens, 1e15), -1)))
	}
	return usage, usage != Usage{}
}

// decode reads a line that is a JSON object of this shape.
func decode(line []byte, into any) bool {
	line = bytes.TrimLeft(line, "\ufeff \t")
	return len(line) > 0 && line[0] == '{' && json.Unmarshal(line, into) == nil
}
