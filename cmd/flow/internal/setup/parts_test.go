package setup

import (
	"encoding/json"
	"strings"
	"testing"
)

func server() jsonPart {
	return jsonPart{{path: []string{"servers"}, key: "flow", value: `{"a":1}`}}
}

// roundTrip adds a part, wants a second run to change nothing and undoing to give the same bytes, and returns what it added.
func roundTrip(t *testing.T, p part, original string) string {
	t.Helper()
	r, _ := parseRecord(nil)
	r.Agents = []string{"gemini"}
	j, f := &job{record: r, own: map[*file]bool{}, result: &Result{}}, &file{name: "f", new: []byte(original)}
	if err := j.add(f, p); err != nil {
		t.Fatalf("%q: %v", original, err)
	}
	added, stored := string(f.new), r.bytes(nil)
	if err := j.add(f, p); err != nil || string(f.new) != added || string(r.bytes(nil)) != string(stored) {
		t.Errorf("a second run made %q of %q (%v)", f.new, added, err)
	}
	j.record, _ = parseRecord(stored)
	if err := j.remove(f, p); err != nil || f.new == nil || string(f.new) != original {
		t.Errorf("undoing %q gave %q, want %q (%v)", added, f.new, original, err)
	}
	return added
}

func wantMerges(t *testing.T, part func() part, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got := roundTrip(t, part(), c[0]); got != c[1] {
			t.Errorf("%q became\n%q, want\n%q", c[0], got, c[1])
		}
	}
}

func TestJSONKeepsItsCommentsAndLayout(t *testing.T) {
	const fresh = "{\n  \"servers\": {\n    \"flow\": {\n      \"a\": 1\n    }\n  }\n}"
	wantMerges(t, func() part { return server() }, [][2]string{
		{"", fresh + "\n"},
		{"{}", fresh},
		{"{\n}\n", fresh + "\n"},
		{"{\n  \"servers\": {}\n}", fresh},
		{`{"z":1, "servers":{"b":2}}`, `{"z":1, "servers":{"b":2, "flow": {"a":1}}}`},
		{`{"servers":1, "servers":{"b":2,}}`, `{"servers":1, "servers":{"b":2, "flow": {"a":1},}}`},
		{
			bom + "// top\r\n{\r\n\t\"servers\": {\r\n\t\t\"b\": 2 // two\r\n\t\t/* end */\r\n\t}\r\n}",
			bom + "// top\r\n{\r\n\t\"servers\": {\r\n\t\t\"b\": 2, // two\r\n\t\t/* end */\r\n\t\t\"flow\": {\r\n\t\t\t\"a\": 1\r\n\t\t}\r\n\t}\r\n}",
		},
		{"{\"servers\": { // none\n}}", "{\"servers\": { // none\n  \"flow\": {\n    \"a\": 1\n  }\n}}"},
	})
}

func TestUndoKeepsWhatWasAddedBesideFlowsEntries(t *testing.T) {
	const ours = `{"type":"command","command":"flow setup hook claude","timeout":5}`
	for before, want := range map[string]string{
		`{"hooks":{"Stop":[{"hooks":[` + ours + `,{"command":"mine"}]}]}}`:              `{"hooks":{"Stop":[{"hooks":[{"command":"mine"}]}]}}`,
		`{"hooks":{"Stop":[{"hooks":[` + ours + `]},{"hooks":[]}]}}`:                    `{"hooks":{"Stop":[{"hooks":[]}]}}`,
		"{\"a\":1, // mine\n\"hooks\":{\"Stop\":[{\"hooks\":[" + ours + "]}]},\"b\":2}": "{\"a\":1, // mine\n\"b\":2}",
	} {
		if got, err := commonHooks("flow setup hook claude", "Bash", false).remove([]byte(before)); err != nil || string(got) != want {
			t.Errorf("%s became %s (%v), want %s", before, got, err, want)
		}
	}
}

func TestTheRecordHoldsNoneOfTheUsersText(t *testing.T) {
	original := []byte(`{"hooks":{"Stop":[]},"token":"hunter2","servers":{ }}`)
	p := append(server(), commonHooks("flow setup hook claude", "Bash", false)...)
	added, _ := p.add(original)
	left, _ := p.remove(added)
	m := newRestoration(left, original)
	if string(m.apply(left)) != string(original) {
		t.Fatalf("it restores %s", m.apply(left))
	}
	for _, edit := range m.Edits {
		if strings.Contains(string(edit.Add), "hunter") {
			t.Errorf("it holds %q", edit.Add)
		}
	}
}

func TestTheBlockFitsAnyInstructionFile(t *testing.T) {
	block := blockText + blockEnd + "\n"
	example := "```\n" + blockBegin + " -->\n```\n"
	wantMerges(t, func() part { return instructions{} }, [][2]string{
		{"", block},
		{"# A", "# A\n\n" + block},
		{"# A\n\n", "# A\n\n" + block},
		{bom + "# A\r\n", bom + "# A\r\n\r\n" + strings.ReplaceAll(block, "\n", "\r\n")},
		{example, example + "\n" + block},
		{"```\nopen", "```\nopen\n```\n\n" + block},
	})
	if got := roundTrip(t, instructions{}, "\xff\xfeA\x00\n\x00"); !strings.Contains(got, "f\x00l\x00o\x00w\x00") {
		t.Errorf("UTF-16 became %q", got)
	}
	if got, _ := (instructions{}).add([]byte("a\n" + blockBegin + " -->\nold\n" + blockEnd + "\nb\n")); string(got) != "a\n"+block+"b\n" {
		t.Errorf("an older block became %q", got)
	}
}

func TestTOMLGetsOneTableAtItsEnd(t *testing.T) {
	wantMerges(t, func() part { return codexServer{} }, [][2]string{
		{"", codexTable},
		{"a = 1 # one", "a = 1 # one\n\n" + codexTable},
		{bom + "[mcp_servers.b]\r\n", bom + "[mcp_servers.b]\r\n\r\n" + strings.ReplaceAll(codexTable, "\n", "\r\n")},
	})
	if _, err := (codexServer{}).add([]byte("mcp_servers = {b = {}}\n")); err == nil || isKept(err) {
		t.Errorf("an inline table gave %v", err)
	}
	tuned := "[b]\n\n" + codexTable + "enabled = false\n"
	if got, err := (codexServer{}).remove([]byte(tuned)); string(got) != tuned || !isKept(err) {
		t.Errorf("a table with the user's keys became %q (%v)", got, err)
	}
}

func TestThePolicyIsMerged(t *testing.T) {
	const both = "roles: {reviewer: {agent: codex}}\nreview: {by: [reviewer]}\n"
	wantMerges(t, func() part { return policyPart{"codex", &addedPolicy{}} }, [][2]string{
		{rulesHeading, "---\n" + both + "---\n" + rulesHeading},
		{"---\nlease: 2h # long\n---\nText", "---\nlease: 2h # long\n" + both + "---\nText"},
		{"---\nroles:\nreview: {}\n---\n", "---\n" + both + "---\n"},
		{
			"---\r\nroles:\r\n    a:\r\n        run: 'x' # y\r\n\r\n# why\r\nreview: {done: true}\r\n---\r\n",
			"---\r\nroles:\r\n    a:\r\n        run: 'x' # y\r\n    reviewer: {agent: codex}\r\n\r\n# why\r\nreview: {done: true, by: [reviewer]}\r\n---\r\n",
		},
		{"---\nroles: {reviewer: {run: mine}}\n---\n", "---\nroles: {reviewer: {run: mine}}\nreview: {by: [reviewer]}\n---\n"},
		{"---\n" + both + "---\n", "---\n" + both + "---\n"},
	})
	if got := roundTrip(t, policyPart{"codex", &addedPolicy{}}, "+++\n[roles.a]\nrun = \"x\"\n+++\n"); !reviewerRole("codex").holds([]byte(got)) || !reviewBy().holds([]byte(got)) {
		t.Errorf("TOML became %q", got)
	}
}

func TestAnOlderSkillIsReplaced(t *testing.T) {
	skill := wholeFile{text: "new\n", written: digest([]byte("old\n"))}
	if got, err := skill.add([]byte("old\r\n")); string(got) != "new\n" || err != nil {
		t.Errorf("it became %q (%v)", got, err)
	}
}

func FuzzJSONComesBackAsItWas(f *testing.F) {
	for _, seed := range []string{`{"a":1 ,}`, "{\"hooks\":{\"Stop\":[/**/],\"x\":[]\n},\"servers\":{\"b\"//\n:2/**/,//\n}}", `{"hooks":{"Stop":[1 ]} }`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, original string) {
		p := append(server(), commonHooks("flow setup hook claude", "Bash", true)...)
		if _, err := p.add([]byte(original)); err != nil || strings.Contains(original, "flow") {
			t.Skip()
		}
		if added := roundTrip(t, p, original); json.Valid([]byte(original)) && !json.Valid([]byte(added)) {
			t.Errorf("plain JSON became %q", added)
		}
	})
}
