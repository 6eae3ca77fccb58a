package setup

import (
	"cmp"
	_ "embed" // the plugin
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/flow/flow/cmd/flow/internal/hooks"
	"github.com/flow/flow/cmd/flow/internal/skill"
)

//go:embed opencode.js
var openCodePlugin string

// Agents returns the names of the agents that can be set up.
func Agents() []string { return []string{"claude", "codex", "gemini", "opencode"} }

// A place is where a part goes: the first of these files that exists, or else the first.
type place struct {
	files []string
	part  part
}

// next is what is left for the user to do, because only they can grant trust.
func next(agent string) string {
	switch agent {
	case "claude":
		return `Start Claude Code in this folder, trust the folder, and approve the MCP server "flow".`
	case "codex":
		return "Start Codex in this folder and trust it, then trust flow's hooks with /hooks: until then Codex skips them."
	case "gemini":
		return "Start Gemini CLI in this folder and trust it: until then it loads none of this."
	}
	return "Start OpenCode in this folder."
}

// places lists all that is written for an agent. The commands name no path, so they work in every clone.
func (j *job) places(agent string, prompts bool) []place {
	args := fmt.Sprintf(`"mcp","--as",%q`, hooks.Caller(agent))
	server := jsonEntry{path: []string{"mcpServers"}, key: "flow", value: `{"command":"flow","args":[` + args + `]}`}
	command := "flow setup hook " + agent
	at := func(part part, files ...string) place { return place{files, part} }
	var places []place
	skills := ".agents/skills/"
	switch agent {
	case "claude":
		skills = ".claude/skills/"
		places = []place{
			at(jsonPart{server}, ".mcp.json"),
			at(commonHooks(command, "Write|Edit|MultiEdit|Bash", prompts), ".claude/settings.json"),
			at(instructions{imports: j.hiddenFromClaude()}, "CLAUDE.md", ".claude/CLAUDE.md"),
		}
	case "codex":
		places = []place{
			at(codexServer{}, ".codex/config.toml"),
			at(commonHooks(command, "apply_patch|Bash", prompts), ".codex/hooks.json"),
			at(instructions{}, "AGENTS.md"),
		}
		if j.exists("AGENTS.override.md") { // Codex then reads it instead
			places = append(places, at(instructions{}, "AGENTS.override.md"))
		}
	case "gemini":
		// Gemini CLI takes most exit codes as a refusal, so a colleague without flow could not even send a prompt.
		hook := func(event, matcher string) jsonEntry { return hookEntry(event, matcher, command+"; exit 0", 30_000) }
		places = []place{
			at(jsonPart{
				server, hook("SessionStart", ""), hook("BeforeTool", "^(write_file|replace|run_shell_command)$"),
				hook("BeforeAgent", ""), hook("AfterTool", ""), hook("AfterAgent", ""),
			}, ".gemini/settings.json"),
			at(instructions{}, j.geminiContextFiles()...),
		}
	case "opencode":
		server = jsonEntry{path: []string{"mcp"}, key: "flow", value: `{"type":"local","command":["flow",` + args + `]}`}
		// OpenCode writes $schema into a file that lacks it, which would then be the user's change.
		schema := jsonEntry{key: "$schema", value: `"https://opencode.ai/config.json"`, filler: true}
		places = []place{
			at(jsonPart{schema, server}, "opencode.json", "opencode.jsonc"),
			at(wholeFile{text: openCodePlugin}, ".opencode/plugins/flow.js"),
			at(instructions{}, "AGENTS.md", "CLAUDE.md"), // a new AGENTS.md would hide CLAUDE.md from it
		}
	}
	files := skill.Files()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		places = append(places, at(wholeFile{text: files[name]}, skills+name))
	}
	return places
}

func commonHooks(command, tools string, prompts bool) jsonPart {
	prompt := hookEntry("UserPromptSubmit", "", command, 30)
	prompt.unwanted = !prompts
	return jsonPart{hookEntry("SessionStart", "", command, 30), hookEntry("PreToolUse", tools, command, 30), hookEntry("Stop", "", command, 30), prompt}
}

func hookEntry(event, matcher, command string, timeout int) jsonEntry {
	if matcher != "" {
		matcher = fmt.Sprintf(`"matcher":%q,`, matcher)
	}
	return jsonEntry{path: []string{"hooks", event}, value: fmt.Sprintf(`{%s"hooks":[{"type":"command","command":%q,"timeout":%d}]}`, matcher, command, timeout)}
}

// hiddenFromClaude reports whether Claude Code reads AGENTS.md only for want of the CLAUDE.md that flow makes.
func (j *job) hiddenFromClaude() bool {
	hasOwnText := func(name string) bool {
		f, err := j.file(name)
		if err != nil {
			return false
		}
		rest, _ := instructions{}.remove(f.old)
		return len(rest) > 0
	}
	return hasOwnText("AGENTS.md") && !hasOwnText("CLAUDE.md") && !j.exists(".claude/CLAUDE.md")
}

// geminiContextFiles honours the project's context.fileName, which is a name or a list of them.
func (j *job) geminiContextFiles() []string {
	var settings struct {
		Context struct{ FileName json.RawMessage }
	}
	// What cannot be read is reported when the file is edited.
	if f, err := j.file(".gemini/settings.json"); err == nil {
		_ = json.Unmarshal(standard(f.old), &settings)
	}
	var name string
	var names []string
	if json.Unmarshal(settings.Context.FileName, &names) == nil && len(names) > 0 {
		return names
	}
	_ = json.Unmarshal(settings.Context.FileName, &name)
	return []string{cmp.Or(name, "GEMINI.md")}
}
