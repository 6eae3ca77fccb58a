package agents

import (
	"cmp"
	"fmt"
	"os"
	"strings"
)

// geminiPolicy denies all tools but a list of them.
const geminiPolicy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = [%s]
decision = "allow"
priority = 999
`

// escapeAt keeps Gemini CLI from attaching the files that match each @word. It passes the backslashes on, so the model is told of them.
func escapeAt(prompt string) string {
	if !strings.Contains(prompt, "@") {
		return prompt
	}
	return "In this message a backslash was put before every at sign. It is no part of the text: leave it out of whatever you write.\n\n" +
		strings.ReplaceAll(prompt, "@", `\@`)
}

func gemini() Driver {
	reviewer := func(tools string, prompt func(string) string) Launch {
		return Launch{
			Line:  `gemini -p "Answer as the text above asks." -o stream-json --skip-trust --approval-mode default --extensions none --allowed-mcp-server-names none --policy policy.toml`,
			Files: map[string]string{"policy.toml": fmt.Sprintf(geminiPolicy, tools)}, Isolated: true, Prompt: prompt,
		}
	}
	return Driver{
		// It keeps one harmless tool, or Gemini CLI would send the model an empty list of functions.
		Reviewer: reviewer(`"list_directory"`, nil),
		// It would take a GEMINI.md in the project's folder, which a worker can write, for its own instructions.
		Inspector: func(string) Launch { return reviewer(`"read_file", "grep_search", "glob", "list_directory"`, escapeAt) }, ReadsOwnFolder: true,
		Worker: func(at Workplace) Launch {
			// With --skip-trust instead, it would have passed over the project's settings by the time it read the flag.
			l := Launch{Line: `gemini -p "Do as the text above asks." -o stream-json --approval-mode yolo`, Env: []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}, Prompt: escapeAt}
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
		Tool                                 string `json:"tool_name"`
		Call                                 string `json:"tool_id"`
		Parameters                           any
		Output                               string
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
			r.story.extend(said, e.Content)
		}
	case "tool_use":
		g.said = nil
		r.story.tool(e.Call, e.Tool, e.Parameters)
	case "tool_result":
		r.story.tool(e.Call, "", nil).end(cmp.Or(e.Error.Message, e.Output), e.Status != "success")
	case "error":
		g.complaint = e.Message
		r.story.complain(e.Message)
	case "result":
		r.Usage.Raise(Usage{Tokens: e.Stats.Tokens})
		if r.Finished = true; e.Status != "success" {
			r.Problem = &Problem{Message: cmp.Or(e.Error.Message, g.complaint), StatusIsExit: true}
		}
	}
}

func (g *geminiReader) End(r *Report) { r.Text = string(g.said) }
