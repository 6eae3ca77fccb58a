package agents

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func codex() Driver {
	// Codex calls -c deprecated, and has nothing else for most settings: a --profile must be a file in the user's home, and yields to the
	// project's config.toml. Unlike --disable, -c passes over a feature that this version does not have. The sandbox and the shell,
	// which matter most, have flags of their own. Without -c, Codex would refuse to start, which stops the run.
	const reviewer = `codex exec --json --sandbox read-only --skip-git-repo-check --ephemeral -c web_search=disabled` +
		` -c features.view_image=false -c features.multi_agent=false -c features.goals=false -c features.apps=false -c features.plugins=false`
	return Driver{
		Reviewer: Launch{Isolated: true, Line: reviewer + ` --disable shell_tool`},
		// It reads files with its shell.
		Inspector: func(string) Launch { return Launch{Isolated: true, Line: reviewer + ` -c approval_policy=never`} },
		Worker:    codexWorker,
		Reader:    &codexReader{},
	}
}

// codexWorker names flow's variables, since Codex hides them from servers, and may be set to hide them from commands.
func codexWorker(at Workplace) Launch {
	var names, settings []string
	for _, entry := range at.Env {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, "FLOW_") {
			continue
		}
		names = append(names, "'"+name+"'")
		// Only a literal string of TOML gets through cmd.exe. What it cannot hold is left to be inherited.
		if !strings.ContainsAny(value, "'\r\n") {
			settings = append(settings, "shell_environment_policy.set."+name+"='"+value+"'")
		}
	}
	settings = append(settings, "mcp_servers.flow.command=flow", "mcp_servers.flow.args=['mcp']",
		"mcp_servers.flow.env_vars=["+strings.Join(names, ",")+"]", "mcp_servers.flow.default_tools_approval_mode=approve")
	// Without the network it cannot listen on a port, even of its own machine, as many tests do. The user's own choice stands.
	own, _ := os.ReadFile(filepath.Join(codexHome(), "config.toml"))
	if at.UsesProduct || !regexp.MustCompile(`(?m)^[^#\n]*\bnetwork_access\s*=`).Match(own) {
		settings = append(settings, "sandbox_workspace_write.network_access=true")
	}
	return Launch{
		Line:   `codex exec --json --sandbox workspace-write --skip-git-repo-check -c approval_policy=never`,
		Args:   append(repeatFlag("--config", settings), repeatFlag("--add-dir", slices.Concat(at.Writable, buildCaches()))...),
		Prompt: func(prompt string) string { return prompt + codexNote },
	}
}

const codexNote = `
# Your sandbox

Your commands can write only this workspace, the temporary folder and the usual build caches, and may have no network.
If that stops a build or a test, point its cache at the temporary folder. If it still cannot run, do not change the project to suit
the sandbox: say so under Doubts. flow runs the checks outside it.
`

func codexHome() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
}

// codexReader also follows the session's file, since Codex prints its usage only after a turn that succeeds.
type codexReader struct {
	thread, session string
	offset          int64
}

// codexUsage has the cached tokens within the input, and the reasoning within the output.
type codexUsage struct {
	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
}

func (u *codexUsage) addTo(r *Report) {
	if u != nil {
		r.Usage.Raise(Usage{Tokens: new(u.Input + u.Output)})
	}
}

type codexItem struct {
	ID, Type, Text, Message, Status string
	Command, Tool, Query            string
	Output                          string `json:"aggregated_output"`
	Arguments, Result, Error        any
	Changes                         []struct{ Path string }
}

func (item codexItem) tell(s *Story, completed bool) {
	var call *Part
	switch item.Type {
	case "command_execution":
		call = s.tool(item.ID, "shell", item.Command)
	case "mcp_tool_call":
		call = s.tool(item.ID, item.Tool, item.Arguments)
	case "web_search":
		call = s.tool(item.ID, item.Type, item.Query)
	case "file_change":
		var paths []string
		for _, change := range item.Changes {
			paths = append(paths, change.Path)
		}
		call = s.tool(item.ID, "edit", strings.Join(paths, "\n"))
	}
	switch {
	case !completed:
	case item.Type == "agent_message":
		s.add(said, item.Text)
	case item.Type == "reasoning":
		s.add(thought, item.Text)
	case item.Type == "error":
		s.complain(item.Message)
	default:
		call.end(cmp.Or(item.Output, textIn(item.Result), textIn(item.Error)), item.Status == "failed" || item.Status == "declined")
	}
}

func (c *codexReader) Line(text []byte, r *Report) {
	var e struct {
		Type, Message string
		Thread        string `json:"thread_id"`
		Item          codexItem
		Error         struct{ Message string }
		Usage         *codexUsage
	}
	if !r.decodeEvent(text, &e) {
		return
	}
	e.Item.tell(r.story, e.Type == "item.completed")
	switch r.Retrying = e.Type == "error"; e.Type {
	case "error":
		r.story.complain(e.Message)
	case "thread.started":
		if r.story == nil { // a story needs no usage
			c.thread = e.Thread
		}
	case "item.completed":
		if e.Item.Type == "agent_message" {
			r.Text = e.Item.Text
		}
		c.follow(r)
	case "turn.completed":
		r.Finished = true
		e.Usage.addTo(r)
	case "turn.failed":
		r.Problem = &Problem{Message: e.Error.Message}
	}
}

func (c *codexReader) End(r *Report) { c.follow(r) }

// follow reads the lines that are new in the session's file. Without that file, usage stays unknown.
func (c *codexReader) follow(r *Report) {
	if c.session == "" && c.thread != "" {
		home := codexHome()
		if found, _ := fs.Glob(os.DirFS(home), "sessions/*/*/*/rollout-*-"+c.thread+".jsonl"); len(found) == 1 {
			c.session = filepath.Join(home, found[0])
		}
	}
	file, err := os.Open(c.session)
	if err != nil {
		return
	}
	defer file.Close()
	for lines := bufio.NewReader(io.NewSectionReader(file, c.offset, MaxOutput)); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		c.offset += int64(len(line))
		var record struct {
			Payload struct {
				Info struct {
					Total *codexUsage `json:"total_token_usage"`
				}
			}
		}
		if bytes.Contains(line, []byte(`"token_count"`)) && json.Unmarshal(line, &record) == nil {
			record.Payload.Info.Total.addTo(r)
		}
	}
}
