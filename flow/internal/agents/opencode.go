package agents

import (
	"cmp"
	_ "embed" // the plugin
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

//go:embed opencode.js
var openCodePlugin string

func openCode() Driver {
	// A title saves the model call that would make one.
	launch := func(flags string, isolated bool, env ...string) Launch {
		return Launch{Line: `opencode run --format json --title ` + flags, Env: env, Isolated: isolated,
			Files: map[string]string{"events.js": openCodePlugin}, FilesEnv: withOpenCodePlugin, NoisePrefix: `{"type":"flow_alive"`}
	}
	return Driver{
		Reviewer: launch("review", true, `OPENCODE_PERMISSION={"*":"deny"}`),
		Inspector: func(folder string) Launch {
			pattern, _ := json.Marshal(filepath.Join(folder, "*")) // a string always can be
			return launch("review", true, `OPENCODE_PERMISSION={"*":"deny","read":"allow","grep":"allow","glob":"allow","external_directory":{`+string(pattern)+`:"allow"}}`)
		},
		Worker: func(Workplace) Launch { return launch("work --auto --thinking", false) },
		Reader: &openCodeReader{},
	}
}

// withOpenCodePlugin adds the plugin to the settings that the user may have in the same variable.
func withOpenCodePlugin(folder string) []string {
	const variable = "OPENCODE_CONFIG_CONTENT"
	var settings map[string]any
	if json.Unmarshal([]byte(cmp.Or(os.Getenv(variable), "{}")), &settings) != nil || settings == nil {
		return nil
	}
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(folder), "/") + "/events.js"}
	others, _ := settings["plugin"].([]any)
	settings["plugin"] = append(others, file.String())
	text, _ := json.Marshal(settings) // it was JSON a moment ago
	return []string{variable + "=" + string(text)}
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
			Text, Tool, CallID string
			State              struct {
				Status, Output, Error string
				Metadata              struct{ Exit int }
				Input                 any
			}
			Cost   float64
			Tokens *struct {
				Total, Input, Output, Reasoning int64
				Cache                           struct{ Read, Write int64 }
			}
		}
		Error openCodeError
		// These are from flow's plugin. The wait is in milliseconds.
		Message string
		Wait    float64
	}
	if !r.decodeEvent(text, &e) {
		return
	}
	switch r.Retrying = e.Type == "flow_retry"; e.Type {
	case "flow_limit":
		r.Problem, r.RetryAfter = &Problem{Message: e.Message, Kind: "rate_limit"}, time.Duration(e.Wait)*time.Millisecond
	case "step_start":
		o.said, r.Finished = nil, false
	case "text":
		o.said.Add([]byte(e.Part.Text + "\n"))
		r.story.add(said, e.Part.Text)
	case "reasoning":
		r.story.add(thought, e.Part.Text)
	case "tool_use":
		state := e.Part.State
		r.story.tool(e.Part.CallID, e.Part.Tool, state.Input).end(cmp.Or(state.Error, state.Output), state.Status == "error" || state.Metadata.Exit != 0)
	case "flow_retry":
		r.story.complain(e.Message)
	case "step_finish":
		// It has summarised the conversation, and gone on.
		if r.Finished = true; r.Problem != nil && r.Problem.Kind == "ContextOverflowError" {
			r.Problem, r.Recovered = nil, true
		}
		fallthrough
	case "flow_subagent_step":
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
