package agents

import (
	"cmp"
	"time"
)

func openCode() Driver {
	return Driver{
		Judge: Launch{Line: `opencode run --format json --title review`, Env: []string{`OPENCODE_PERMISSION={"*":"deny"}`}, Isolated: true},
		// A title saves the model call that would make one.
		Worker: func(Workplace) Launch {
			return Launch{Line: `opencode run --format json --title work --auto --thinking`}
		},
		Reader: &openCodeReader{},
	}
}

// openCodeReader sums the usage of each model call.
type openCodeReader struct {
	said   TextTail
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

func (o *openCodeReader) Line(text []byte, r *Report) {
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
	if !r.decodeEvent(text, &e) {
		return
	}
	switch e.Type {
	case "step_start":
		o.said, r.Finished = nil, false
	case "text":
		o.said.Add([]byte(e.Part.Text + "\n"))
	case "step_finish":
		r.Finished = true
		if t := e.Part.Tokens; t != nil {
			o.tokens += cmp.Or(t.Total, t.Input+t.Output+t.Reasoning+t.Cache.Read+t.Cache.Write)
			r.Usage.Raise(Usage{Tokens: new(o.tokens)})
		}
		// It also says 0 for a model whose price it does not know.
		if o.usd += e.Part.Cost; o.usd > 0 {
			r.Usage.Raise(Usage{USD: new(o.usd)})
		}
	case "error":
		// What follows the first error says only that something went wrong.
		if data := e.Error.Data; r.Problem == nil {
			r.Problem = &Problem{Message: cmp.Or(data.Message, e.Error.Name), Kind: e.Error.Name, Status: data.StatusCode, Retryable: data.IsRetryable}
			r.RetryAfter = retryAfter(data.ResponseHeaders["retry-after"])
		}
	}
}

func (o *openCodeReader) End(r *Report) { r.Text = string(o.said) }

// retryAfter reads the HTTP header of that name.
func retryAfter(header string) time.Duration {
	wait, _ := time.ParseDuration(header + "s") // 0 if it is a date, or missing
	if at, err := time.Parse(time.RFC1123, header); err == nil {
		wait = time.Until(at)
	}
	return max(wait, 0)
}
