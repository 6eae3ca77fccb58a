package role

import (
	"cmp"
	"time"
)

func openCode() preset {
	return preset{
		judge: launch{line: `opencode run --format json --title review`, env: []string{`OPENCODE_PERMISSION={"*":"deny"}`}, apart: true},
		// A title saves the model call that would make one.
		worker: func(Job) launch { return launch{line: `opencode run --format json --title work --auto --thinking`} },
		reader: &openCodeReader{},
	}
}

// openCodeReader sums the usage of each model call.
type openCodeReader struct {
	said   lastText
	tokens int64
	usd    float64
}

type openCodeError struct {
	Name string
	Data struct {
		Message         string
		StatusCode      int
		IsRetryable     bool
		ResponseHeaders map[string]string
	}
}

func (o *openCodeReader) line(text []byte, r *report) {
	var e struct {
		Type string
		Part struct {
			Text   string
			Cost   float64
			Tokens *struct {
				Total, Input, Output, Reasoning int64
				Cache                           struct{ Read, Write int64 }
			}
		}
		Error openCodeError
	}
	if !r.event(text, &e) {
		return
	}
	switch e.Type {
	case "step_start":
		o.said, r.finished = nil, false
	case "text":
		o.said.add([]byte(e.Part.Text + "\n"))
	case "step_finish":
		r.finished = true
		if t := e.Part.Tokens; t != nil {
			o.tokens += cmp.Or(t.Total, t.Input+t.Output+t.Reasoning+t.Cache.Read+t.Cache.Write)
			r.usage.raise(Usage{Tokens: new(o.tokens)})
		}
		// It also says 0 for a model whose price it does not know.
		if o.usd += e.Part.Cost; o.usd > 0 {
			r.usage.raise(Usage{USD: new(o.usd)})
		}
	case "error":
		// What follows the first error says only that something went wrong.
		if data := e.Error.Data; r.problem == nil {
			r.problem = &problem{words: cmp.Or(data.Message, e.Error.Name), kind: e.Error.Name, status: data.StatusCode, retryable: data.IsRetryable}
			r.retryAfter = retryAfter(data.ResponseHeaders["retry-after"])
		}
	}
}

func (o *openCodeReader) end(r *report) { r.text = string(o.said) }

// retryAfter reads the HTTP header of that name.
func retryAfter(header string) time.Duration {
	wait, _ := time.ParseDuration(header + "s") // 0 if it is a date, or missing
	if at, err := time.Parse(time.RFC1123, header); err == nil {
		wait = time.Until(at)
	}
	return max(wait, 0)
}
