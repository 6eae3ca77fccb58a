package mcp

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/templates"
	"github.com/flow/flow/flow/phrase"
)

func TestHintsNameToolsUnlessAPersonIsToAct(t *testing.T) {
	for hint, want := range map[phrase.Text]string{
		"`{flow why a}` traces the cause, and `{flow next}` shows what":             "`show {\"id\":\"a\"}` traces the cause, and `status {\"next\":true}` shows what",
		"`{flow verify a --update}` runs it":                                        "`verify {\"steps\":[\"a\"],\"update\":true}` runs it",
		"reopen it with `{flow set a status=todo}`":                                 "reopen it with `edit {\"action\":\"set\",\"set\":[\"status=todo\"],\"step\":\"a\"}`",
		"give it: {flow done a --output true}":                                      "give it: `done {\"output\":\"true\",\"step\":\"a\"}`",
		"reject it instead: {flow review d --reject -m WHY}":                        "reject it instead: `draft {\"action\":\"reject\",\"draft\":\"d\",\"message\":\"WHY\"}`",
		"`{flow review d --run --commit}` starts them":                              "`draft {\"action\":\"run\",\"commit\":true,\"draft\":\"d\"}` starts them",
		"record why not: {flow note --kind decision 'V1 is not: …'}":                "record why not: `note {\"kind\":\"decision\",\"text\":\"V1 is not: …\"}`",
		"`{flow propose --amend d --base r --put PATH=FILE}`":                       "`propose {\"amend\":\"d\",\"base\":\"r\",\"put\":[{\"path\":\"PATH\",\"text\":\"TEXT\"}]}`",
		"give {--put PATH=FILE}, {--delete PATH} or {--patch FILE}":                 "give put, delete or patch",
		"give {--base} with it (`{flow show}` prints one), or send a {--patch}":     "give base with it (`show` prints one), or send a patch",
		"take another with `{flow claim}`; a person can `{person: flow release a}`": "take another with `claim`; a person can `flow release a`",
		"so does `{flow confirm}`":                                                  "so does `flow confirm`",
		"send the output of `git diff --cached`":                                    "send the output of `git diff --cached`",
		"close it with a line of ---":                                               "close it with a line of ---",
		phrase.Of("tick it: {flow tick %s %d}", "-it's; `a` b", 2):                  "tick it: `tick {\"boxes\":[2],\"step\":\"-it's; `a` b\"}`",
	} {
		if got := forTools(hint.String(), hint); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", hint, got, want)
		}
	}
}

func TestEveryCallInAHintHasRealParameters(t *testing.T) {
	all, err := templates.List()
	if err != nil {
		t.Fatal(err)
	}
	schemas := map[string]*schema{}
	for _, tool := range tools() {
		schemas[tool.Name] = tool.InputSchema.(*schema)
	}
	for _, template := range all {
		for _, action := range template.Actions("1") {
			name, args, hasArgs := strings.Cut(asCall(action), " ")
			if action.Command == "" || !hasArgs || action.Flags["--help"] != nil {
				continue
			}
			// A hint may leave required parameters to the reader.
			partial := schema{Properties: schemas[name].Properties}
			if err := partial.checkNames(json.RawMessage(args), "the arguments"); err != nil {
				t.Errorf("%s: %s %s: %v", template.At, name, args, err)
			}
		}
	}
	for hint := range toolHints {
		if !slices.ContainsFunc(all, func(t templates.Template) bool {
			return phrase.Text(t.Text) == hint && !strings.HasSuffix(t.At.Filename, "hints.go")
		}) {
			t.Errorf("the engine no longer has the hint %q", string(hint))
		}
	}
}
