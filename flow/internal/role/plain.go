package role

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
)

// plainReader reads a role that is a command: any text, among which are lines that report its usage.
type plainReader struct{ kept lastText }

func (p *plainReader) line(text []byte, r *report) {
	if !bytes.Contains(text, []byte(`"usage"`)) { // spares a flood the decoding
		p.kept.add(text)
		return
	}
	if usage, ok := usageIn(text); ok {
		r.usage.raise(usage)
		var fields map[string]json.RawMessage
		if decode(text, &fields) && len(fields) == 1 {
			return
		}
	}
	p.kept.add(text)
}

func (p *plainReader) end(r *report) {
	r.text, r.finished = string(p.kept), true
	// A verdict that holds the usage may run over several lines.
	_, object := lastObject(strings.TrimSpace(lastBytes(r.text, maxAnswer)))
	if usage, ok := usageIn([]byte(object)); ok {
		r.usage.raise(usage)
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
