package markdown

import (
	"slices"
	"strings"
	"testing"
)

func TestOrdinaryFrontMatter(t *testing.T) {
	for _, c := range []struct{ text, json, body string }{
		{"\n \n--- \t\na: 1\n---  \nb", `{"a":1}`, "b"},
		{"---\na: 1\n...\nb", `{"a":1}`, "b"},
		{"---\na: 1\n---", `{"a":1}`, ""},
		{"---\n---\nb", `{}`, "b"},
		{"---\n# why\n\na: 1\n---\n", `{"a":1}`, ""},
		{"---\nTitle: x\nDue date: y\n---\n", `{"Title":"x","Due date":"y"}`, ""},
		{"---\n# why\n\nTitle: x\nneeds: []\n---\n", `{"Title":"x","needs":[]}`, ""},
		{"---\n\n标题: x\n---\n", `{"标题":"x"}`, ""},
		{"---\n{\"a\": 1}\n---\n", `{"a":1}`, ""},
		{"---\na: |\n  x\n  ---\n  y\nb: 2\n---\nc", `{"a":"x\n---\ny\n","b":2}`, "c"},
		{"---\na: [010, 1.10, 0x1F, +.5, 1_000, .inf, True, ~, yes, 2024-01-02, 123456789012345678901234567890]\n---\n",
			`{"a":[10,1.10,31,0.5,1000,".inf",true,null,"yes","2024-01-02",123456789012345678901234567890]}`, ""},
		{"---\nx: &x {a: 1, b: 2}\ny: *x\n<<: [*x]\nb: 3\n---\n", `{"x":{"a":1,"b":2},"y":{"a":1,"b":2},"b":3,"a":1}`, ""},
		{"+++\nz = 0x10\nd = 2024-01-02\na.b = [true, {c = 'x'}]\n[[t]]\nk = 1\n[[t]]\n[t.u]\n+++\nb", `{"z":16,"d":"2024-01-02","a":{"b":[true,{"c":"x"}]},"t":[{"k":1},{"u":{}}]}`, "b"},
	} {
		d := parse(c.text)
		if got := string(d.Front.JSON()); got != c.json || d.Text[d.Body:] != c.body || len(d.Problems) > 0 {
			t.Errorf("%q: got %s, body %q, %v", c.text, got, d.Text[d.Body:], d.Problems)
		}
	}
}

func TestAnOpeningRuleIsNotFrontMatter(t *testing.T) {
	for _, text := range []string{
		"---\n# T\n---\n",
		"---\n# T\n\nNote: read this first.\n\n---\n",
		"---\n\nSome prose: with a colon.\n\n# T\n",
		"---\nJust prose.\n\n# T\n\nkey: value\n---\n",
		"---\n# T\nhttps://example.com\n",
		"---\n# T\n```yaml\na: 1\n```\n---\n",
		"---\n- a: 1\n\n---\n# T",
		"---\n说明：先读这个\n\n# T\n",
	} {
		d := parse(text)
		if title, _ := d.Title(); d.Front != nil || d.Body != 0 || len(d.Problems) > 0 || title != "T" {
			t.Errorf("%q: title %q, front %s, %v", text, title, d.Front.JSON(), d.Problems)
		}
	}
}

func TestBrokenFrontMatterSaysWhereAndWhy(t *testing.T) {
	yaml := func(s string) string { return "---\n" + s + "\n---\n# T\n" }
	for _, c := range []struct{ text, at, says string }{
		{"---\nneeds: [a]\n# T\n", "1:1", "never closed"},
		{"\n---\n# why\nneeds: [a]\n ---\n", "2:1", "never closed"},
		{"+++\nneeds = []\n", "1:1", "+++"},
		{"----\nneeds: [a]\n----\n", "1:1", "three hyphens"},
		{" ---\nneeds: [a]\n---\n", "1:1", "three hyphens"},
		{"---\nneeds: [a]\n# T\n\nProse here.\n\nMore prose.\n\n---\n", "5:1", "closing ---"},
		{yaml("needs:\n\t- a"), "3:1", "tab"},
		{yaml("a: 1\n\tb: 2"), "3:1", "tab"},
		{yaml("check: echo é: b"), "2:14", `": "`},
		{yaml("a: 1\nb: 2\ncheck: echo a: b\nc: 3"), "4:14", `": "`},
		{yaml("a: 1\nwatch: *.go"), "3:8", "single quotes"},
		{yaml("a: 1\nwatch: *go\nb: 1"), "3:8", "single quotes"},
		{yaml("watch: [a, **/*.go]"), "2:12", "single quotes"},
		{yaml("check:\n  - a\n  - `make`"), "4:5", "backtick"},
		{yaml("a: 1\nb: 2\ncheck: [ -f x ] && make\nc: 1"), "4:8", "command"},
		{yaml("check: ! grep TODO x"), "2:8", "tag"},
		{yaml("check: \"a\" && b"), "2:8", "quotes close"},
		{yaml("check: \"grep \\d\""), "2:14", "backslash"},
		{yaml("a: 1\nb: 'x\nc: 2"), "3:4", "never closed"},
		{yaml("a: 1\nneeds: [a, b\nc: 2"), "3:8", "never closed"},
		{yaml("title: “a: b”"), "2:8", "curly"},
		{yaml("status：done"), "2:7", "full-width"},
		{yaml("a: 1\nstatus：done"), "3:7", "full-width"},
		{yaml("check：echo a: b"), "2:6", "full-width"},
		{yaml("needs:[a]\nstatus: done"), "2:6", "no space"},
		{yaml("status:done"), "2:7", "no space"},
		{yaml("needs [a]\nstatus: done"), "2:1", "key: value"},
		{yaml("\nneeds [a]\n\nstatus: done"), "3:1", "key: value"},
		{yaml("status:\u00a0done"), "2:8", "non-breaking"},
		{yaml("loop:\n\u00a0\u00a0to: a"), "3:1", "non-breaking"},
		{yaml("status = 'done'"), "2:8", "+++"},
		{yaml("a:\n    b: 1\n    c: 1\n  d: 2\ne: 1"), "5:3", "line up"},
		{yaml("a: 1\nb: x\x1by"), "3:5", "control"},
		{yaml("a: 1\n--- x\nneeds: [a]"), "3:1", "delimiter"},
		{yaml("a: &a [*a]"), "2:8", "alias"},
		{yaml("a: {{name}}"), "2:5", "single quotes"},
		{yaml("a: 1\nb: {c: 1, c: 2}\na: 2"), "3:11 4:1", "twice"},
		{yaml("a: `x`\nb: 1\nc: x: y\nd:e"), "2:4 4:5 5:2", "backtick"},
		{"+++\na = 1\nb = oops\n+++\n", "3:5", "TOML"},
		{"+++\na = 1\na = 2\n+++\n", "3:1", "twice"},
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			d := parse(withLineEnds(c.text, end))
			if got := located(d, BadFrontMatter); got != c.at || d.Front != nil || !strings.Contains(d.Problems[0].asError().Error(), c.says) {
				t.Errorf("%q: got %s %v, want %s %q", d.Text, got, d.Problems, c.at, c.says)
			}
		}
	}
}

func TestSpansOfKeysAndValues(t *testing.T) {
	for text, want := range map[string][]string{
		"---\né: &x [ 'a''b', \"c\\\"\" ] # d\n# e\nb: >-\n  x\n\n  y\n\nc:\nd: one\n  two\n---\n": {
			`é|[ 'a''b', "c\"" ]|é: &x [ 'a''b', "c\"" ] # d` + "\n", "b|>-\n  x\n\n  y|b: >-\n  x\n\n  y\n", "c||c:\n", "d|one\n  two|d: one\n  two\n"},
		"---\na: \"x\u2028y\"\nb: !!str 1\n---\n":        {"a|\"x\u2028y\"|a: \"x\u2028y\"\n", "b|1|b: !!str 1\n"},
		"+++\n'a' = [\n [], # ]\n] # c\n[t]\nx = 1\n+++": {"'a'|[\n [], # ]\n]|'a' = [\n [], # ]\n] # c\n", "t|t|[t]\nx = 1\n"},
	} {
		var got []string
		for _, f := range parse(text).Front.Fields {
			got = append(got, f.KeySpan.of(text)+"|"+f.Value.Span.of(text)+"|"+f.Lines.of(text))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestParseValue(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "null",
		"done":                        `"done"`,
		"[a, {b: 1.10}]":              `["a",{"b":1.10}]`,
		`"\ud83d\ude42\/\u0000<"`:     `"🙂/\u0000<"`,
		"{\t\"a\"\n:1e999,\"<<\":-0}": `{"a":1e999,"<<":-0}`,
		`{"a":1,"b":[],"a":2}`:        `{"a":2,"b":[]}`,
		"[a":                          "",
		"a\n---\nb":                   "",
		strings.Repeat("[", 65) + strings.Repeat("]", 65): "",
	} {
		v, err := ParseValue(text)
		if (err != nil) != (want == "") || err == nil && string(v.JSON()) != want {
			t.Errorf("%q: got %s, %v; want %s", text, v.JSON(), err, want)
		}
	}
	if v := (*Value)(nil).Get("a").Get("b"); v != nil {
		t.Errorf("Get on nil gave %v", v)
	}
}
