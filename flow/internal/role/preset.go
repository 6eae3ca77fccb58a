package role

import (
	"bytes"
	"encoding/json"
	"errors"
	"runtime"
)

// A preset starts a coding agent with as few tools as it allows, no earlier session, and the packet as its prompt.
type preset struct {
	line  string
	env   []string
	files map[string]string // put in its working folder
	// read takes the model's last message out of standard output.
	read func(stdout []byte) (string, error)
}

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

func presetFor(agent string) preset {
	switch agent {
	case "claude":
		return preset{
			line: `claude -p --output-format json --tools "" --strict-mcp-config --disable-slash-commands --no-session-persistence`,
			// Even with no tools, "@path" in a draft would attach that file. Safe mode leaves out the user's hooks and memory.
			env:  []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_SAFE_MODE=1"},
			read: readClaude,
		}
	case "codex":
		// Unlike --disable, -c passes over a feature that this version does not have.
		return preset{
			line: `codex exec --json --sandbox read-only --skip-git-repo-check --ephemeral -c web_search=disabled -c features.shell_tool=false` +
				` -c features.view_image=false -c features.multi_agent=false -c features.goals=false -c features.apps=false -c features.plugins=false`,
			read: readCodex,
		}
	case "gemini":
		return preset{
			line:  `gemini -p "Answer as the text above asks." -o json --skip-trust --approval-mode default --extensions none --allowed-mcp-server-names none --policy policy.toml`,
			files: map[string]string{"policy.toml": geminiPolicy},
			read:  readGemini,
		}
	case "opencode":
		return preset{line: `opencode run --format json --title review`, env: []string{`OPENCODE_PERMISSION={"*":"deny"}`}, read: readOpenCode}
	}
	return preset{read: func(stdout []byte) (string, error) { return string(stdout), nil }}
}

func (p preset) commandLine(withModel bool) string {
	switch {
	case !withModel:
		return p.line
	case runtime.GOOS == "windows":
		return p.line + ` --model "%FLOW_MODEL%"`
	}
	return p.line + ` --model "$FLOW_MODEL"`
}

var (
	errReported = errors.New("reported an error")
	errFormat   = errors.New("printed no finished answer in the form that flow knows for this agent")
)

// events decodes the lines that are JSON of this shape. Agents print warnings among them.
func events[T any](stdout []byte) (all []T) {
	for line := range bytes.Lines(stdout) {
		var event T
		if json.Unmarshal(line, &event) == nil {
			all = append(all, event)
		}
	}
	return all
}

func readClaude(stdout []byte) (string, error) {
	type message struct {
		Type, Result string
		IsError      bool `json:"is_error"`
	}
	messages := events[message](stdout)
	// With verbose set in the user's settings, it prints the whole conversation as a list.
	for _, list := range events[[]message](stdout) {
		messages = append(messages, list...)
	}
	for _, m := range messages {
		if m.Type == "result" && m.IsError {
			return "", errReported
		} else if m.Type == "result" {
			return m.Result, nil
		}
	}
	return "", errFormat
}

func readCodex(stdout []byte) (text string, err error) {
	err = errFormat
	for _, e := range events[struct {
		Type string
		Item struct{ Type, Text string }
	}](stdout) {
		switch {
		case e.Type == "item.completed" && e.Item.Type == "agent_message":
			text = e.Item.Text
		case e.Type == "turn.completed":
			err = nil
		case e.Type == "turn.failed":
			return "", errReported
		}
	}
	return text, err
}

func readGemini(stdout []byte) (string, error) {
	var result struct {
		Response *string
		Error    any
	}
	if !bytes.HasPrefix(stdout, []byte("{")) {
		stdout = stdout[bytes.Index(stdout, []byte("\n{"))+1:]
	}
	switch err := json.NewDecoder(bytes.NewReader(stdout)).Decode(&result); {
	case result.Error != nil:
		return "", errReported
	case err != nil || result.Response == nil:
		return "", errFormat
	}
	return *result.Response, nil
}

func readOpenCode(stdout []byte) (text string, err error) {
	err = errFormat
	for _, e := range events[struct {
		Type string
		Part struct{ Text string }
	}](stdout) {
		switch e.Type {
		case "step_start":
			text, err = "", errFormat
		case "text":
			text += e.Part.Text + "\n"
		case "step_finish":
			err = nil
		case "error":
			return "", errReported
		}
	}
	return text, err
}
