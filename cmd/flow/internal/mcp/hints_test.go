package mcp

import "testing"

func TestHintsNameToolsUnlessAPersonIsToAct(t *testing.T) {
	for hint, want := range map[string]string{
		"`flow why a` traces the cause, and `flow next` shows what":       "`show {\"id\":\"a\"}` traces the cause, and `status {\"next\":true}` shows what",
		"`flow verify a --update` runs it":                                "`verify {\"steps\":[\"a\"],\"update\":true}` runs it",
		"reopen it with `flow set a status=todo`":                         "reopen it with `edit {\"action\":\"set\",\"set\":[\"status=todo\"],\"step\":\"a\"}`",
		"give it: flow done a --output true":                              "give it: `done {\"output\":\"true\",\"step\":\"a\"}`",
		"reject it instead: flow review d --reject -m WHY":                "reject it instead: `draft {\"action\":\"reject\",\"draft\":\"d\",\"message\":\"WHY\"}`",
		"`flow review d --run --commit` starts them":                      "`draft {\"action\":\"run\",\"commit\":true,\"draft\":\"d\"}` starts them",
		"record why not: flow note --kind decision 'V1 is not: …'":        "record why not: `note {\"kind\":\"decision\",\"text\":\"V1 is not: …\"}`",
		"`flow propose --amend d --base r --put PATH=FILE`":               "`propose {\"amend\":\"d\",\"base\":\"r\",\"put\":[{\"path\":\"PATH\",\"text\":\"TEXT\"}]}`",
		"give --put PATH=FILE, --delete PATH or --patch FILE":             "give put, delete or patch",
		"give --base with it (`flow show` prints one), or send a --patch": "give base with it (`show` prints one), or send a patch",
		"take another with `flow claim`; a person can `flow release a`":   "take another with `claim`; a person can `flow release a`",
		"until the reviewer runs `flow review d --approve --commit`":      "",
		"ask a person or another agent to run `flow review d`":            "",
		"so does `flow confirm`":                                          "",
		"send the output of `git diff --cached`":                          "",
		"close it with a line of ---":                                     "",
		"`flow  `":                                                        "",
	} {
		if want == "" {
			want = hint
		}
		if got := asCalls(hint); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", hint, got, want)
		}
	}
}
