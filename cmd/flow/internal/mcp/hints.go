package mcp

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// The engine's hints name command lines. A model that has only the tools is given the same advice as calls.

// hintFor returns a refusal's hint in terms of the tools.
func hintFor(refusal *flow.Error) string {
	switch {
	case refusal.Code == "no-plan" && strings.Contains(refusal.Hint, "flow init"):
		return "start one with `init`, or give its folder as dir; `list {\"what\":\"plans\"}` shows the plans there are"
	case refusal.Code == "bad-value" && strings.HasPrefix(refusal.Hint, "give JSON"):
		return `give output a string that holds JSON, such as true or {"ok": true}; text needs quotes of its own`
	case refusal.Code == "usage" && strings.Contains(refusal.Hint, "standard input"):
		return "give it as text"
	}
	return asCalls(refusal.Hint)
}

// reword does the same for the advice inside a result.
func (f fields) reword() {
	var diagnostics []plan.Diagnostic
	if json.Unmarshal(f["diagnostics"], &diagnostics) == nil && len(diagnostics) > 0 {
		for i := range diagnostics {
			diagnostics[i].Hint = asCalls(diagnostics[i].Hint)
		}
		f["diagnostics"] = encode(diagnostics)
	}
	var notes []string
	if json.Unmarshal(f["notes"], &notes) == nil && len(notes) > 0 {
		for i := range notes {
			notes[i] = asCalls(notes[i])
		}
		f["notes"] = encode(notes)
	}
}

type patterns struct {
	term, person, word *regexp.Regexp
	parameters         *strings.Replacer
}

// hintPatterns are compiled on first use, so that other commands do not pay for them.
var hintPatterns = sync.OnceValue(func() patterns {
	return patterns{
		person: regexp.MustCompile(`\b(a person( or another agent)?|the reviewer|them|the user) (can|runs?|to run)\b`),
		word:   regexp.MustCompile(`'[^']*'|\S+`),
		parameters: strings.NewReplacer("--reject -m WHY", "give a message", "--reply ROLE -m TEXT", "give a message",
			"--option A --option B", `options ["A", "B"]`, "--role", "roles", "--put PATH=FILE", "put", "--delete PATH", "delete", "--patch FILE", "patch", "--", "", "-m", "message"),
		term: regexp.MustCompile("`[^`]+`|: flow [^`]+$|" + `--reject -m WHY|--reply ROLE -m TEXT|--option A --option B|--(put|delete|patch) [A-Z=]+|\B(--[a-z]+|-m)\b`),
	}
})

// asCalls leaves alone what a person is to type, and commands that have no tool.
func asCalls(hint string) string {
	if !strings.Contains(hint, "flow ") && !strings.Contains(hint, "--") && !strings.Contains(hint, " -m ") {
		return hint
	}
	p := hintPatterns()
	clauses := strings.Split(hint, "; ")
	for i, clause := range clauses {
		ours, theirs := clause, ""
		if at := p.person.FindStringIndex(clause); at != nil {
			ours, theirs = clause[:at[0]], clause[at[0]:]
		}
		clauses[i] = p.term.ReplaceAllStringFunc(ours, p.reword) + theirs
	}
	return strings.Join(clauses, "; ")
}

// reword takes a flag, a command that ends a hint, or anything in backquotes.
func (p patterns) reword(term string) string {
	if term[0] != '`' && term[0] != ':' {
		return p.parameters.Replace(term)
	}
	command, isFlow := strings.CutPrefix(strings.Trim(term, "`: "), "flow ")
	switch call := asCall(p.word.FindAllString(command, -1)); {
	case !isFlow || call == "":
		return term
	case term[0] == ':':
		return ": `" + call + "`"
	default:
		return "`" + call + "`"
	}
}

// routeOf gives a command's tool, then the parameters that the command fixes (NAME=VALUE) and those that take its arguments.
func routeOf(command string) []string {
	return strings.Fields(map[string]string{
		"status": "status", "next": "status next=true", "eval": "status", "graph": "status graph=mermaid",
		"show": "show id", "why": "show id", "diff": "show draft", "review": "show draft",
		"drafts": "list what=drafts", "entries": "list what=entries search", "log": "list what=revisions",
		"check": "check", "doctor": "check doctor=true", "context": "context step",
		"claim": "claim step", "release": "claim release=true step", "tick": "tick step boxes", "done": "done step", "verify": "verify steps",
		"note": "note text", "retract": "note retract", "restore": "note restore", "ask": "ask text", "vote": "vote text",
		"init": "init dir", "propose": "propose",
		"add": "edit action=add step", "set": "edit action=set step set", "rename": "edit action=rename step to",
		"remove": "edit action=remove step", "revert": "edit action=revert to", "compact": "edit action=compact",
		"commit": "draft action=commit draft", "rebase": "draft action=rebase draft", "discard": "draft action=discard draft",
	}[command])
}

// asCall writes a command's words as a tool's name and arguments, or returns "".
func asCall(words []string) string {
	if len(words) == 0 || len(routeOf(words[0])) == 0 {
		return ""
	}
	route := routeOf(words[0])
	name, args := route[0], map[string]any{}
	var open []string
	for _, part := range route[1:] {
		switch key, value, fixed := strings.Cut(part, "="); {
		case !fixed:
			open = append(open, key)
		case value == "true":
			args[key] = true
		default:
			args[key] = value
		}
	}
	for rest := words[1:]; len(rest) > 0; rest = rest[1:] {
		flag, isFlag := strings.CutPrefix(rest[0], "-")
		flag = strings.TrimPrefix(flag, "-")
		switch {
		case !isFlag && len(open) > 0 && (open[0] == "boxes" || open[0] == "steps" || open[0] == "set"):
			list, _ := args[open[0]].([]any)
			if open[0] == "boxes" && json.Valid([]byte(rest[0])) {
				args[open[0]] = append(list, json.RawMessage(rest[0]))
			} else {
				args[open[0]] = append(list, strings.Trim(rest[0], "'"))
			}
		case !isFlag && len(open) > 0:
			args[open[0]], open = strings.Trim(rest[0], "'"), open[1:]
		case !isFlag:
		case words[0] == "review" && (flag == "approve" || flag == "reject" || flag == "run" || flag == "reply"):
			name, args["action"] = "draft", flag
			if flag == "reply" && len(rest) > 1 {
				args["roles"], rest = rest[1:2], rest[1:]
			}
		case len(rest) == 1 || rest[1][0] == '-' || flag == "update":
			args[flag] = true
		case flag == "put":
			args[flag], rest = []file{{"PATH", "TEXT"}}, rest[1:]
		case flag == "option" || flag == "role":
			list, _ := args[flag+"s"].([]string)
			args[flag+"s"], rest = append(list, rest[1]), rest[1:]
		default:
			args[parameterOf(name, flag)], rest = strings.Trim(rest[1], "'"), rest[1:]
		}
	}
	if len(args) == 0 {
		return name
	}
	return name + " " + string(encode(args))
}

func parameterOf(tool, flag string) string {
	switch {
	case flag == "C":
		return "dir"
	case flag == "m" && tool == "note":
		return "text"
	case flag == "m":
		return "message"
	}
	return flag
}
