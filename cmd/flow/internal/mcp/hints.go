package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/flow/flow/flow/phrase"
)

// The engine's hints suggest commands. A model that has only the tools is given the same advice as calls.

// toolHints replace the hints whose advice is different over MCP, by their templates.
var toolHints = map[phrase.Text]string{
	"start one with `{flow init}`, or name its folder with {-C}":             "start one with `init`, or give its folder as dir; `list {\"what\":\"plans\"}` shows the plans there are",
	`give JSON, such as '{"ok": true}'; text needs its own quotes: '"text"'`: `give output a string that holds JSON, such as true or {"ok": true}; text needs quotes of its own`,
	"give the text as an argument, or - to read it from standard input":      "give it as text",
	"tell the author what to change: {--reject -m WHY}":                      "tell the author what to change: give a message",
	"say why the draft should go ahead: {--reply ROLE -m TEXT}":              "say why the draft should go ahead: give a message",
	"give each choice once, as one short line: {--option A --option B}":      `give each choice once, as one short line: options ["A", "B"]`,
}

// forTools returns a hint in terms of the tools. One that an earlier release stored has no wording, and stays as it is.
func forTools(hint string, wording phrase.Text) string {
	if wording == "" {
		return hint
	}
	return cmp.Or(toolHints[wording], wording.Render(asCall))
}

// reword does the same for the hints and notes in a result, and drops their wording, which a model would pay for and not use.
func (f fields) reword() {
	var hint string
	var wording phrase.Wording
	if json.Unmarshal(f["hint"], &hint) == nil && json.Unmarshal(f["wording"], &wording) == nil {
		f["hint"] = encode(forTools(hint, wording.Hint))
	}
	var notes []string
	var texts []phrase.Text
	if json.Unmarshal(f["notes"], &notes) == nil && json.Unmarshal(f["notes_wording"], &texts) == nil {
		for _, text := range texts {
			if i := slices.Index(notes, text.String()); i >= 0 {
				notes[i] = text.Render(asCall)
			}
		}
		f["notes"] = encode(notes)
	}
	delete(f, "wording")
	delete(f, "notes_wording")
	var update fields
	if json.Unmarshal(f["update"], &update) == nil { // the draft of a verify
		update.reword()
		f["update"] = encode(update)
	}
	// Other fields may hold the user's own JSON, which must stay as it is.
	for _, name := range []string{"diagnostics", "findings", "drafts"} {
		var list []fields
		if bytes.Contains(f[name], []byte(`wording"`)) && json.Unmarshal(f[name], &list) == nil {
			for _, item := range list {
				item.reword()
			}
			f[name] = encode(list)
		}
	}
}

// A route leads from a command to its tool.
type route struct {
	tool string
	// fixed are the parameters that select the command within the tool.
	fixed map[string]any
	// args are the parameters that take the command's arguments, in order.
	args []string
}

func routeOf(command string) (r route, ok bool) {
	type is = map[string]any
	switch command {
	case "status", "check", "propose":
		return route{tool: command}, true
	case "context", "claim", "done":
		return route{command, nil, []string{"step"}}, true
	case "note", "ask", "vote":
		return route{command, nil, []string{"text"}}, true
	case "add", "remove", "compact":
		return route{"edit", is{"action": command}, []string{"step"}}, true
	case "commit", "rebase", "discard":
		return route{"draft", is{"action": command}, []string{"draft"}}, true
	case "retract", "restore":
		return route{"note", nil, []string{command}}, true
	}
	r, ok = map[string]route{
		"next":    {"status", is{"next": true}, nil},
		"eval":    {"status", nil, nil},
		"graph":   {"status", is{"graph": "mermaid"}, nil},
		"show":    {"show", nil, []string{"id"}},
		"why":     {"show", nil, []string{"id"}},
		"diff":    {"show", nil, []string{"draft"}},
		"review":  {"show", nil, []string{"draft"}},
		"drafts":  {"list", is{"what": "drafts"}, nil},
		"entries": {"list", is{"what": "entries"}, []string{"search"}},
		"report":  {"list", is{"what": "report"}, nil},
		"log":     {"list", is{"what": "revisions"}, nil},
		"doctor":  {"check", is{"doctor": true}, nil},
		"release": {"claim", is{"release": true}, []string{"step"}},
		"tick":    {"tick", nil, []string{"step", "boxes"}},
		"verify":  {"verify", nil, []string{"steps"}},
		"init":    {"init", nil, []string{"dir"}},
		"set":     {"edit", is{"action": "set"}, []string{"step", "set"}},
		"rename":  {"edit", is{"action": "rename"}, []string{"step", "to"}},
		"revert":  {"edit", is{"action": "revert"}, []string{"to"}},
	}[command]
	return r, ok
}

// asCall writes an action as a tool's name and arguments, and flags alone as the names of their parameters.
// It returns "" for what a person is to type, and for a command that has no tool.
func asCall(action phrase.Action) string {
	if action.Command == "" {
		var names []string
		for _, flag := range slices.Sorted(maps.Keys(action.Flags)) {
			names = append(names, parameterOf("", flag))
		}
		return strings.Join(names, " and ")
	}
	r, ok := routeOf(action.Command)
	if !ok || action.Person {
		return ""
	}
	call := arguments{}
	maps.Copy(call, r.fixed)
	for i, arg := range action.Args {
		if len(r.args) > 0 {
			call.add(r.args[min(i, len(r.args)-1)], arg)
		}
	}
	for flag, values := range action.Flags {
		name := parameterOf(r.tool, flag)
		if action.Command == "review" && slices.Contains([]string{"approve", "reject", "run", "reply"}, name) {
			r.tool, call["action"], name = "draft", name, "roles"
		} else if len(values) == 0 && name != "json" {
			call[name] = true
		}
		for _, value := range values {
			call.add(name, value)
		}
	}
	if len(call) == 0 {
		return r.tool
	}
	return r.tool + " " + string(encode(call))
}

// arguments are those of a call, by parameter.
type arguments map[string]any

// add gives a word of a command line the type that its parameter has.
func (a arguments) add(parameter, word string) {
	list, _ := a[parameter].([]any)
	switch n, err := strconv.Atoi(word); {
	case parameter == "boxes" && err == nil:
		a[parameter] = append(list, n)
	case parameter == "put":
		path, _, _ := strings.Cut(word, "=")
		a[parameter] = append(list, file{path, "TEXT"})
	case slices.Contains([]string{"boxes", "steps", "set", "roles", "options", "delete"}, parameter):
		a[parameter] = append(list, word)
	default:
		a[parameter] = word
	}
}

func parameterOf(tool, flag string) string {
	switch {
	case flag == "-C":
		return "dir"
	case flag == "-m" && tool == "note":
		return "text"
	case flag == "-m":
		return "message"
	case flag == "--role", flag == "--option":
		return flag[2:] + "s"
	}
	return strings.TrimPrefix(flag, "--")
}
