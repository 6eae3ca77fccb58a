package role

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/flow/flow/flow/internal/shell"
)

// A preset starts a coding agent with no earlier session, and reads what it prints.
type preset struct {
	judge  launch // with as few tools as the agent allows
	worker func(Job) launch
	reader func() reader
}

// A launch is one way to start an agent.
type launch struct {
	line string
	env  []string
	// apart starts it in a folder of its own, with these files. In the project's, it
	// would load instructions, hooks and servers that a draft's author can write.
	apart bool
	files map[string]string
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
	whole := func(read func([]byte) (string, error)) func() reader {
		return func() reader { return &wholeReader{read: read} }
	}
	with := func(line string, env ...string) func(Job) launch {
		return func(Job) launch { return launch{line: line, env: env} }
	}
	switch agent {
	case "claude":
		return preset{
			judge: launch{
				line: `claude -p --output-format json --tools "" --strict-mcp-config --disable-slash-commands --no-session-persistence`,
				// Even with no tools, "@path" in a draft would attach that file. Safe mode leaves out the user's hooks and memory.
				env: []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_SAFE_MODE=1"}, apart: true,
			},
			worker: with(`claude -p --output-format stream-json --verbose --permission-mode acceptEdits --allowedTools Bash`),
			reader: whole(readClaude),
		}
	case "codex":
		// Unlike --disable, -c passes over a feature that this version does not have.
		return preset{
			judge: launch{apart: true, line: `codex exec --json --sandbox read-only --skip-git-repo-check --ephemeral -c web_search=disabled -c features.shell_tool=false` +
				` -c features.view_image=false -c features.multi_agent=false -c features.goals=false -c features.apps=false -c features.plugins=false`},
			worker: with(`codex exec --json --sandbox workspace-write --skip-git-repo-check`),
			reader: whole(readCodex),
		}
	case "gemini":
		return preset{
			judge: launch{
				line:  `gemini -p "Answer as the text above asks." -o json --skip-trust --approval-mode default --extensions none --allowed-mcp-server-names none --policy policy.toml`,
				files: map[string]string{"policy.toml": geminiPolicy}, apart: true,
			},
			worker: with(`gemini -p "Do as the text above asks." -o json --skip-trust --approval-mode yolo`),
			reader: whole(readGemini),
		}
	case "opencode":
		return preset{
			judge:  launch{line: `opencode run --format json --title review`, env: []string{`OPENCODE_PERMISSION={"*":"deny"}`}, apart: true},
			worker: with(`opencode run --format json --title work`, `OPENCODE_PERMISSION={"*":"allow"}`),
			reader: whole(readOpenCode),
		}
	}
	return preset{worker: with(""), reader: func() reader { return &plainReader{} }}
}

// prepare makes a command start the agent. It returns a folder to remove afterwards.
func (l launch) prepare(command *shell.Command, model string) (scratch string, err error) {
	command.Line, command.Env = l.line, l.env
	if model != "" && runtime.GOOS == "windows" {
		command.Line += ` --model "%FLOW_MODEL%"`
	} else if model != "" {
		command.Line += ` --model "$FLOW_MODEL"`
	}
	if !l.apart {
		return "", nil
	}
	command.Dir, err = os.MkdirTemp("", "flow-role-")
	for name, text := range l.files {
		if err == nil {
			err = os.WriteFile(filepath.Join(command.Dir, name), []byte(text), 0o600)
		}
	}
	return command.Dir, err
}

type wholeReader struct {
	read func([]byte) (string, error)
	all  []byte
}

func (w *wholeReader) line(text []byte, _ *report) { w.all = append(w.all, text...) }

func (w *wholeReader) end(r *report) {
	text, err := w.read(w.all)
	if r.text, r.finished = text, err == nil; errors.Is(err, errReported) {
		r.problem = err.Error()
	}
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
