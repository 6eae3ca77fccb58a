package main

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/skill"
)

// mcpNotForAgents gives the reason why a command or a flag is in no tool.
func mcpNotForAgents() map[string]string {
	return map[string]string{
		"answer":                    "a person's decision",
		"confirm":                   "a person's decision",
		"undo":                      "a person's decision",
		"archive":                   "a person's decision",
		"verify --archived":         "it is for CI; an agent names the archived steps",
		"say":                       "a person's own words",
		"setup":                     "an agent must not change what guards it",
		"hook":                      "an agent must not change what guards it",
		"import":                    "a person moves a plan in once, from any path on the machine",
		"export":                    "it is for other programs; an agent reads with status and show",
		"mcp":                       "it is the server",
		"lsp":                       "it serves an editor",
		"serve":                     "it is a page for a person, and never ends",
		"watch":                     "it never ends; an agent calls check",
		"run":                       "it starts agents, and lasts for hours",
		"report --format":           "results are structured",
		"start":                     "it records a person's own words, and starts a run",
		"stop":                      "a person starts runs, and stops them",
		"doctor --agents":           "it starts agents, and costs tokens",
		"doctor --clear-workspaces": "they are a run's, and a person starts runs",
		"check --format":            "it is for a terminal or CI; results are structured",
		"status --all":              "a result is never folded",
		"context --explain":         "a result always has the sections",
	}
}

// mcpRoutes gives each command's tool, then what selects the command (NAME=VALUE) and what takes its arguments.
// A flag is listed if its parameter has another name. A command that is not listed has a tool of its own name.
func mcpRoutes() map[string]string {
	return map[string]string{
		"next": "status next", "eval": "status", "graph": "status", "graph --format": "graph",
		"show": "show id", "why": "show id", "diff": "show draft id diff", "report": "list what=report", "doctor": "check doctor",
		"drafts": "list what=drafts", "log": "list what=revisions", "entries": "list what=entries search",
		"context": "context step", "claim": "claim step", "release": "claim release step",
		"tick": "tick step boxes", "done": "done step", "verify": "verify steps",
		"note": "note text", "ask": "ask text", "init": "init dir",
		"retract": "note retract", "retract --message": "text", "restore": "note restore", "restore --message": "text",
		"vote": "vote text", "vote --option": "options", "vote --role": "roles",
		"add": "edit action=add step", "add --check": "checks", "add --box": "boxes", "add --label": "labels",
		"set": "edit action=set step set", "rename": "edit action=rename step to", "remove": "edit action=remove step",
		"revert": "edit action=revert to", "compact": "edit action=compact",
		"commit": "draft action=commit draft", "rebase": "draft action=rebase draft", "discard": "draft action=discard draft",
		"review": "draft draft", "review --approve": "action=approve", "review --reject": "action=reject",
		"review --run": "action=run", "review --reply": "action=reply", "review --role": "roles",
	}
}

func TestMCPToolsAndSkillHaveEveryCommandAndFlag(t *testing.T) {
	list := mcpNewProject(t, nil).dial().ask(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	guide, routes, excused := skill.Files()["flow/SKILL.md"], mcpRoutes(), mcpNotForAgents()
	seen := map[string]bool{}
	inTool := func(what, tool string, parameters ...string) {
		for _, parameter := range parameters {
			name, value, selects := strings.Cut(parameter, "=")
			schema := list.get("result.tools.name=" + tool + ".inputSchema.properties." + name)
			if schema == "<missing>" || selects && !strings.Contains(schema, `"`+value+`"`) {
				t.Errorf("flow %s: the tool %s has no %s; add it, or say here why an agent does not need it", what, tool, parameter)
			}
		}
	}
	route := func(key, otherwise string) []string {
		if routes[key] == "" {
			return []string{otherwise}
		}
		return strings.Fields(routes[key])
	}
	flagPattern := regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`)
	for _, cmd := range rootCommand(newApp(nil, io.Discard, io.Discard, func(string) string { return "" })).Commands() {
		name := cmd.Name()
		if seen[name] = true; excused[name] != "" || cmd.Hidden {
			continue
		}
		if cmd.HasSubCommands() || routes[name] == "" && strings.Contains(cmd.Use, " ") && name != "propose" {
			t.Errorf("flow %s: say here which parameters take its arguments", cmd.Use)
		}
		tool := route(name, name)[0]
		inTool(name, tool, append(route(name, name)[1:], "dir")...)
		// In the skill, a command's flags are what follows it in its tool's row, up to the next command.
		row := regexp.MustCompile("(?m)^\\| `" + tool + "` \\|.*").FindString(guide)
		taught := ""
		for part := range strings.SplitSeq(row, "`flow ") {
			if strings.HasPrefix(part, name+" ") || strings.HasPrefix(part, name+"`") {
				taught = part
			}
		}
		if taught == "" {
			t.Errorf("flow %s is not in the skill's row for %s", name, tool)
		}
		for _, found := range flagPattern.FindAllStringSubmatch(cmd.LocalFlags().FlagUsages(), -1) {
			key := name + " " + found[1]
			if seen[key] = true; excused[key] != "" {
				continue
			}
			inTool(key, tool, route(key, strings.ReplaceAll(found[1][2:], "-", "_"))...)
			if !regexp.MustCompile(found[1] + "[ `]").MatchString(taught) {
				t.Errorf("flow %s is not in the skill", key)
			}
		}
		for _, flag := range regexp.MustCompile(`--[\w-]+`).FindAllString(taught, -1) {
			if !seen[name+" "+flag] {
				t.Errorf("the skill teaches flow %s %s, which does not exist", name, flag)
			}
		}
	}
	for _, table := range []map[string]string{routes, excused} {
		for key := range table {
			if !seen[key] {
				t.Errorf("flow %s does not exist", key)
			}
		}
	}
}

func TestMCPToolListIsSmallAndPortable(t *testing.T) {
	// The newest protocol has the longest envelope.
	list := mcpNewProject(t, nil).dial().ask(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":` +
		`{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`)
	if t.Logf("%s tools in %d bytes", list.get("result.tools.length"), len(list.text)); len(list.text) >= 8000 {
		t.Errorf("the list takes %d bytes", len(list.text))
	}
	list.is("result.nextCursor", "<missing>")
	var portable func(path string, schema map[string]any)
	portable = func(path string, schema map[string]any) {
		for keyword := range schema {
			if !slices.Contains([]string{"type", "description", "enum", "items", "properties", "required"}, keyword) {
				t.Errorf("%s uses %s", path, keyword)
			}
		}
		switch schema["type"] {
		case "string", "integer", "boolean":
		case "array":
			portable(path, schema["items"].(map[string]any))
		case "object":
			for name, property := range schema["properties"].(map[string]any) {
				portable(path+"."+name, property.(map[string]any))
			}
		default:
			t.Errorf("%s has the type %v", path, schema["type"])
		}
	}
	var readOnly []string
	for _, tool := range list.value.(map[string]any)["result"].(map[string]any)["tools"].([]any) {
		name := follow(tool, []string{"name"})
		portable(name, tool.(map[string]any)["inputSchema"].(map[string]any))
		if follow(tool, []string{"annotations", "readOnlyHint"}) == "true" {
			readOnly = append(readOnly, name)
		}
	}
	if got := strings.Join(readOnly, " "); got != "check context list show status" {
		t.Errorf("the tools that pass for read-only are %s", got)
	}
}

func TestMCPSkillsAreWellFormedAndTheirStepIsValid(t *testing.T) {
	for path, text := range skill.Files() {
		if !regexp.MustCompile("^---\nname: " + strings.TrimSuffix(path, "/SKILL.md") + "\ndescription: [^:#\n]{40,1000}\n---\n").MatchString(text) {
			t.Errorf("%s has no front matter that every agent can read", path)
		}
	}
	files := mcpPlan("")
	files["steps/schema/STEP.md"] = "# Schema\n"
	files["steps/search/STEP.md"] = regexp.MustCompile("(?s)```markdown\n(.*?)```").FindStringSubmatch(skill.Files()["flow/SKILL.md"])[1]
	mcpNewProject(t, files).flow("check", "--strict").is("ok", true).is("step_count", 3)
}
