package agents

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

func gemini() Driver {
	return Driver{
		Judge: Launch{
			Line:  `gemini -p "Answer as the text above asks." -o stream-json --skip-trust --approval-mode default --extensions none --allowed-mcp-server-names none --policy policy.toml`,
			Files: map[string]string{"policy.toml": geminiPolicy}, Isolated: true,
		},
		Worker: func(at Workplace) Launch {
			// With --skip-trust instead, it would have passed over the project's settings by the time it read the flag.
			l := Launch{Line: `gemini -p "Do as the text above asks." -o stream-json --approval-mode yolo`, Env: []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}}
			// These folders are shown to the model as places to work in, so they are named only for a sandbox.
			if sandbox := os.Getenv("GEMINI_SANDBOX"); sandbox != "" && sandbox != "false" && sandbox != "0" {
				l.Args = repeatFlag("--include-directories", at.Writable)
			}
			return l
		},
		Reader: &geminiReader{},
	}
}

type geminiReader struct {
	said      TextTail
	complaint string
}

func (g *geminiReader) Line(text []byte, r *Report) {
	var e struct {
		Type, Role, Content, Status, Message string
		Error                                struct{ Message string }
		Stats                                struct {
			Tokens *int64 `json:"total_tokens"`
		}
	}
	if !r.decodeEvent(text, &e) {
		return
	}
	switch e.Type {
	case "message":
		if e.Role == "assistant" {
			g.said.Add([]byte(e.Content))
		}
	case "tool_use":
		g.said = nil
	case "error":
		g.complaint = e.Message
	case "result":
		r.Usage.Raise(Usage{Tokens: e.Stats.Tokens})
		if r.Finished = true; e.Status != "success" {
			r.Problem = &Problem{Message: cmp.Or(e.Error.Message, g.complaint), StatusIsExit: true}
		}
	}
}

func (g *geminiReader) End(r *Report) { r.Text = string(g.said) }
