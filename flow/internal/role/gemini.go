package role

import (
	"cmp"
	"os"
)

// geminiPolicy leaves one harmless tool, or Gemini CLI would send the model an empty list of functions.
const geminiPolicy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = "list_directory"
decision = "allow"
priority = 999
`

func gemini() preset {
	return preset{
		judge: launch{
			line:  `gemini -p "Answer as the text above asks." -o stream-json --skip-trust --approval-mode default --extensions none --allowed-mcp-server-names none --policy policy.toml`,
			files: map[string]string{"policy.toml": geminiPolicy}, apart: true,
		},
		worker: func(job Job) launch {
			// With --skip-trust instead, it would have passed over the project's settings by the time it read the flag.
			l := launch{line: `gemini -p "Do as the text above asks." -o stream-json --approval-mode yolo`, env: []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}}
			// These folders are shown to the model as places to work in, so they are named only for a sandbox.
			if sandbox := os.Getenv("GEMINI_SANDBOX"); sandbox != "" && sandbox != "false" && sandbox != "0" {
				l.args = each("--include-directories", job.Writable)
			}
			return l
		},
		reader: &geminiReader{},
	}
}

type geminiReader struct {
	said      lastText
	complaint string
}

func (g *geminiReader) line(text []byte, r *report) {
	var e struct {
		Type, Role, Content, Status, Message string
		Error                                struct{ Message string }
		Stats                                struct {
			Tokens *int64 `json:"total_tokens"`
		}
	}
	if !r.event(text, &e) {
		return
	}
	switch e.Type {
	case "message":
		if e.Role == "assistant" {
			g.said.add([]byte(e.Content))
		}
	case "tool_use":
		g.said = nil
	case "error":
		g.complaint = e.Message
	case "result":
		r.usage.raise(Usage{Tokens: e.Stats.Tokens})
		if r.finished = true; e.Status != "success" {
			r.problem = &problem{words: cmp.Or(e.Error.Message, g.complaint), statusIsExit: true}
		}
	}
}

func (g *geminiReader) end(r *report) { r.text = string(g.said) }
