package role

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func codex() preset {
	return preset{
		// Unlike --disable, -c passes over a feature that this version does not have.
		judge: launch{apart: true, line: `codex exec --json --sandbox read-only --skip-git-repo-check --ephemeral -c web_search=disabled -c features.shell_tool=false` +
			` -c features.view_image=false -c features.multi_agent=false -c features.goals=false -c features.apps=false -c features.plugins=false`},
		worker: codexWorker,
		reader: &codexReader{},
	}
}

// codexWorker names flow's variables, since Codex hides them from servers, and may be set to hide them from commands.
func codexWorker(job Job) launch {
	var names, settings []string
	for _, entry := range job.env() {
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
	return launch{
		line: `codex exec --json --sandbox workspace-write --skip-git-repo-check -c approval_policy=never`,
		args: append(each("--config", settings), each("--add-dir", job.Writable)...),
	}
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

func (u *codexUsage) addTo(r *report) {
	if u != nil {
		r.usage.raise(Usage{Tokens: new(u.Input + u.Output)})
	}
}

func (c *codexReader) line(text []byte, r *report) {
	var e struct {
		Type   string
		Thread string `json:"thread_id"`
		Item   struct{ Type, Text string }
		Error  struct{ Message string }
		Usage  *codexUsage
	}
	if !r.event(text, &e) {
		return
	}
	switch r.retrying = e.Type == "error"; e.Type {
	case "thread.started":
		c.thread = e.Thread
	case "item.completed":
		if e.Item.Type == "agent_message" {
			r.text = e.Item.Text
		}
		c.follow(r)
	case "turn.completed":
		r.finished = true
		e.Usage.addTo(r)
	case "turn.failed":
		r.problem = &problem{words: e.Error.Message}
	}
}

func (c *codexReader) end(r *report) { c.follow(r) }

// follow reads the lines that are new in the session's file. Without that file, usage stays unknown.
func (c *codexReader) follow(r *report) {
	if c.session == "" && c.thread != "" {
		home, _ := os.UserHomeDir()
		home = cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
		if found, _ := fs.Glob(os.DirFS(home), "sessions/*/*/*/rollout-*-"+c.thread+".jsonl"); len(found) == 1 {
			c.session = filepath.Join(home, found[0])
		}
	}
	file, err := os.Open(c.session)
	if err != nil {
		return
	}
	defer file.Close()
	for lines := bufio.NewReader(io.NewSectionReader(file, c.offset, maxAgentOutput)); ; {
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
		if bytes.Contains(line, []byte(`"token_count"`)) && decode(line, &record) {
			record.Payload.Info.Total.addTo(r)
		}
	}
}
