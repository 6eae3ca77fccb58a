package phrase

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"
	"pgregory.net/rapid"
)

func TestTextReadsAsWritten(t *testing.T) {
	for text, want := range map[Text]string{
		"100%% of {agent: claude}":                          "100% of {agent: claude}",
		Of("%s and %s", Count(1, "step"), Count(2, "gate")): "1 step and 2 gates",
		Of("`{flow why %s}`", "步骤"):                         "`flow why 步骤`",
		Of("`{flow why %s}`", "write docs"):                 "`flow why 'write docs'`",
		Of("{flow why %s}", "it's"):                         `flow why 'it'\''s'`,
		Of("{flow verify %s --update}", "-x"):               "flow verify --update -- -x",
		Of("{flow done %s --output true}", "-x y"):          "flow done --output true -- '-x y'",
		Of("{person: flow release %s}", "a"):                "flow release a",
		Of("%[1]s: {flow note --kind fact '%[1]s'}", "a"):   "a: flow note --kind fact 'a'",
		Of("give {--put %s=-}", "a b"):                      "give --put 'a b=-'",
		Of("%s is a name", "{flow done %s}"):                "{flow done %s} is a name",
	} {
		if got := text.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnyValueSurvivesJSONAndPrintsAsFmtDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, n := rapid.String().Draw(t, "s"), rapid.Int().Draw(t, "n")
		text := Of("%s, %q, %d, %v", s, s, n, Of("<%s>", s))
		if want := fmt.Sprintf("%s, %q, %d, <%[1]s>", s, s, n); text.String() != want {
			t.Fatalf("got %q, want %q", text, want)
		}
		var back Text
		if data, err := json.Marshal(text); err != nil || json.Unmarshal(data, &back) != nil || back != text {
			t.Fatalf("%s came back as %q: %v", data, back, err)
		}
	})
}

func TestAShellReadsAnyValueAsOneArgument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.StringOf(rapid.RuneFrom([]rune("ab-= '\"`$*?~#!;&|<>(){}[],\\%é　"))).Draw(t, "id")
		want := []string{"flow", "verify", id, "--update"}
		if strings.HasPrefix(id, "-") {
			want = []string{"flow", "verify", "--update", "--", id}
		}
		line := Of("{flow verify %s --update}", id).String()
		if got, err := shell.Fields(line, nil); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s is read as %q: %v", line, got, err)
		}
	})
}
