package setup

import (
	"cmp"
	_ "embed" // the plugin
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/cmd/flow/internal/hooks"
	"github.com/flow/flow/cmd/flow/internal/skill"
	"github.com/flow/flow/flow/plan"
)

//go:embed opencode.js
var openCodePlugin string

// An agentSetup is what `flow setup` does for one agent.
type agentSetup struct {
	name string
	// places lists what is written for it, besides the skills.
	places func(j *job, w wiring) []place
	// skills is the folder from which it reads skills.
	skills string
	// next is what is left for the user to do, because only they can grant trust.
	next string
	// acp is the command that starts it on the Agent Client Protocol, if it has no preset.
	acp string
	// The agent ignores a settings file, without a word, that has comments or trailing commas, or a byte order mark.
	rejectsComments, rejectsBOM bool
}

// agentSetups has a row for each preset in plan.Agents, and for some agents that flow cannot start.
func agentSetups() []agentSetup {
	return []agentSetup{
		{name: "claude", places: claudePlaces, skills: ".claude/skills/", rejectsComments: true,
			next: `Start Claude Code in this folder, trust the folder, and approve the MCP server "flow".`},
		{name: "codex", places: codexPlaces, skills: ".agents/skills/", rejectsComments: true, rejectsBOM: true,
			next: "Start Codex in this folder and trust it, then trust flow's hooks with /hooks: until then Codex skips them."},
		{name: "gemini", places: geminiPlaces, skills: ".agents/skills/",
			next: "Start Gemini CLI in this folder and trust it: until then it loads none of this."},
		{name: "opencode", places: openCodePlaces, skills: ".agents/skills/",
			next: "Start OpenCode in this folder."},
		{name: "dsh", places: dshPlaces, skills: ".agents/skills/",
			next: "Start DeepSeek Harness in this folder with `dsh web --patch .dsh/flow.yml`: without the patch it has no server and no hooks."},
		{name: "cursor", places: cursorPlaces, acp: "agent acp", skills: ".agents/skills/",
			next: `Open this folder in Cursor, trust it, and turn the MCP server "flow" on.`},
		{name: "copilot", places: copilotPlaces, acp: "copilot --acp", skills: ".agents/skills/",
			next: "Start Copilot CLI in this folder and trust it: until then it loads neither the server nor the hooks."},
	}
}

// Agents returns the names of the agents that can be set up.
func Agents() (names []string) {
	for _, s := range agentSetups() {
		names = append(names, s.name)
	}
	return names
}

// Presets returns those of the Agents that a role can name. Each has the name of its program.
func Presets() []string {
	return slices.DeleteFunc(Agents(), func(name string) bool {
		return !slices.ContainsFunc(plan.Agents(), func(a plan.Agent) bool { return a.Preset == name })
	})
}

func setupOf(agent string) agentSetup {
	for _, s := range agentSetups() {
		if s.name == agent {
			return s
		}
	}
	return agentSetup{}
}

// A place is where a part goes: the first of these files that exists, or else the first.
type place struct {
	files []string
	part  part
}

func at(part part, files ...string) place { return place{files, part} }

// wiring is how an agent calls flow. The commands name no path, so they work in every clone.
type wiring struct {
	serverArgs    string // of the MCP server, as the items of a JSON array
	hookCommand   string
	recordPrompts bool
}

// server is flow's MCP server, as most agents' settings have it.
func (w wiring) server() jsonEntry {
	return jsonEntry{path: []string{"mcpServers"}, key: "flow", value: `{"command":"flow","args":[` + w.serverArgs + `]}`}
}

// places lists all that is written for an agent.
func (j *job) places(agent string, recordPrompts bool) []place {
	s := setupOf(agent)
	places := s.places(j, wiring{fmt.Sprintf(`"mcp","--as",%q`, hooks.Caller(agent)), "flow setup hook " + agent, recordPrompts})
	files := skill.Files()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		places = append(places, at(wholeFile{text: files[name]}, s.skills+name))
	}
	return places
}

func claudePlaces(j *job, w wiring) []place {
	const tools = "Write|Edit|MultiEdit|Bash"
	hooks := commonHooks(w.hookCommand, tools+"|Monitor", w.recordPrompts)
	hooks[1].former = commonHooks(w.hookCommand, tools, false)[1].value
	return []place{
		at(jsonPart{w.server()}, ".mcp.json"),
		at(hooks, ".claude/settings.json"),
		at(instructions{imports: j.hiddenFromClaude()}, "CLAUDE.md", ".claude/CLAUDE.md"),
	}
}

func codexPlaces(j *job, w wiring) []place {
	places := []place{
		at(codexServer{}, ".codex/config.toml"),
		at(commonHooks(w.hookCommand, "apply_patch|Bash", w.recordPrompts), ".codex/hooks.json"),
		at(instructions{}, "AGENTS.md"),
	}
	if j.exists("AGENTS.override.md") { // Codex then reads it instead
		places = append(places, at(instructions{}, "AGENTS.override.md"))
	}
	return places
}

func geminiPlaces(j *job, w wiring) []place {
	// Gemini CLI takes most exit codes as a refusal, so a colleague without flow could not even send a prompt.
	hook := func(event, matcher string) jsonEntry {
		return hookEntry(event, matcher, w.hookCommand+"; exit 0", 30_000)
	}
	// A check may take an hour, and Gemini CLI would give a call ten minutes.
	server := w.server()
	server.former, server.value = server.value, strings.TrimSuffix(server.value, "}")+`,"timeout":7200000}`
	return []place{
		at(jsonPart{
			server, hook("SessionStart", ""), hook("BeforeTool", "^(write_file|replace|run_shell_command)$"),
			hook("BeforeAgent", ""), hook("AfterTool", ""), hook("AfterAgent", ""),
		}, ".gemini/settings.json"),
		at(instructions{}, j.geminiContextFiles()...),
	}
}

func openCodePlaces(_ *job, w wiring) []place {
	server := jsonEntry{path: []string{"mcp"}, key: "flow", value: `{"type":"local","command":["flow",` + w.serverArgs + `]}`}
	// OpenCode writes $schema into a file that lacks it, which would then be the user's change.
	schema := jsonEntry{key: "$schema", value: `"https://opencode.ai/config.json"`, filler: true}
	return []place{
		at(jsonPart{schema, server}, "opencode.json", "opencode.jsonc"),
		at(wholeFile{text: openCodePlugin}, ".opencode/plugins/flow.js"),
		at(instructions{}, "AGENTS.md", "CLAUDE.md"), // a new AGENTS.md would hide CLAUDE.md from it
	}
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

func cursorPlaces(_ *job, w wiring) []place {
	hook := func(event, more string) jsonEntry {
		return jsonEntry{path: []string{"hooks", event}, value: fmt.Sprintf(`{"command":%q,%s"timeout":30}`, w.hookCommand, more)}
	}
	prompt := hook("beforeSubmitPrompt", "")
	prompt.unwanted = !w.recordPrompts
	return []place{
		at(jsonPart{w.server()}, ".cursor/mcp.json"),
		at(jsonPart{hooksVersion(), hook("sessionStart", ""), hook("preToolUse", `"matcher":"Shell|Write|Delete",`), hook("stop", ""), prompt}, ".cursor/hooks.json"),
		at(instructions{}, "AGENTS.md"),
	}
}

func copilotPlaces(_ *job, w wiring) []place {
	// With these names for the events, it sends what Claude Code does. It takes a hook that fails as a refusal,
	// so a colleague without flow could use no tool.
	hook := func(event string) jsonEntry {
		return jsonEntry{path: []string{"hooks", event}, value: fmt.Sprintf(`{"type":"command","command":%q,"timeoutSec":30}`, w.hookCommand+"; exit 0")}
	}
	prompt := hook("UserPromptSubmit")
	prompt.unwanted = !w.recordPrompts
	// .mcp.json, which it reads too, is Claude Code's.
	return []place{
		at(jsonPart{w.server()}, ".github/mcp.json"),
		at(jsonPart{hooksVersion(), hook("SessionStart"), hook("PreToolUse"), hook("Stop"), prompt}, ".github/hooks/flow.json"),
		at(instructions{}, "AGENTS.md"),
	}
}

func hooksVersion() jsonEntry { return jsonEntry{key: "version", value: "1", filler: true} }
