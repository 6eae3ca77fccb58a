package markdown

import (
	"strings"
	"testing"
)

// checkEdit makes an edit in every encoding and line end. No result means an error.
func checkEdit(t *testing.T, before, after string, edit func(*Document) ([]byte, error)) {
	t.Helper()
	for _, name := range encodings {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			if end != "\n" && !strings.Contains(before, "\n") {
				continue
			}
			got, err := edit(Parse(encodeAs(name, withLineEnds(before, end))))
			if want := withLineEnds(after, end); (err != nil) != (after == "") || err == nil && string(got) != string(encodeAs(name, want)) {
				t.Errorf("%s %q:\n got %q, %v\nwant %q", name, before, Decode(got), err, want)
				return
			}
		}
	}
}

// framed puts front matter between delimiters: TOML's if it holds a " = ".
func framed(front string) string {
	switch {
	case front == "":
		return ""
	case strings.Contains(front, " = "):
		return "+++\n" + front + "\n+++\nbody"
	}
	return "---\n" + front + "\n---\nbody"
}

func TestSet(t *testing.T) {
	for _, c := range []struct{ before, value, after string }{
		{"a:   x  # why\nb: 1", "y", "a:   y  # why\nb: 1"},
		{"a: 'x'", "it's", "a: 'it''s'"},
		{`a: "x"`, "y", `a: "y"`},
		{"a: [ x ,y ]", "[x, y]", "a: [ x ,y ]"},
		{`a: ["x"]`, "[x, y]", `a: ["x", "y"]`},
		{"a: x", `["01", 01, "true", "no", "a, b", "", "x\n---\ny", {"k: ": ~}]`, `a: ["01", 01, "true", "no", "a, b", "", "x\n---\ny", {"k: ": null}]`},
		{"a:\nb: 1", "y", "a: y\nb: 1"},
		{"a: # why", "y", "a: y # why"},
		{"a: !!str 1", "2", "a: 2"},
		{"a: | # why\n  x\n  ---\n\nb: 1", "y", "a: y # why\n\nb: 1"},
		{"a: # why\n  k: 1\n  l: 2\n# next\nb: 1", "{k: 2}", "a: {k: 2} # why\n# next\nb: 1"},
		{"a: [\n  x,\n] # why", "[y]", "a: [y] # why"},
		{"a:\n  - x # one\n  # two\n  - y\n  - 'z'\nb: 1", "[x, z, w]", "a:\n  - x # one\n  # two\n  - 'z'\n  - w\nb: 1"},
		{"a:\n- k: 1\n  l: 2\n- y # why", "[y, {k: 1, l: 2}]", "a:\n- y # why\n- k: 1\n  l: 2"},
		{"a: # why\n  - x\nb: 1", "[]", "a: [] # why\nb: 1"},
		{"b: |+\n  x\n\n# end", "y", "b: |+\n  x\n\n# end\na: y"},
		{"  b: 1", "y", "  b: 1\n  a: y"},
		{`{"b": 1}`, "x, y", `{"b": 1, a: "x, y"}`},
		{"# why\n{}", "y", "# why\na: y"},
		{"<<: {a: 1}", "2", "<<: {a: 1}\na: 2"},
		{"a: &x 1\nb: *x", "2", ""},
		{"a: [", "2", ""},
		{"a = 'x' # why\nb = 1", "y", "a = 'y' # why\nb = 1"},
		{"b = 1\n\n# about t\n[t]\na = 1", "{k: [1, x]}", "b = 1\na = {k = [1, \"x\"]}\n\n# about t\n[t]\na = 1"},
		{"b = 1\n[a]\nk = 1\n[t]\n[a.u]", "2", "b = 1\na = 2\n[t]"},
		{"a = 1", "null", ""},
	} {
		v, err := ParseValue(c.value)
		if err != nil {
			t.Fatal(err)
		}
		checkEdit(t, framed(c.before), framed(c.after), func(d *Document) ([]byte, error) { return d.Set("a", v) })
	}
}

func TestSetCreatesFrontMatter(t *testing.T) {
	set := func(d *Document) ([]byte, error) { return d.Set("a", &Value{Kind: Number, Text: "1"}) }
	for _, text := range []string{"", "# T\n", "---\n# T\n---\n", "\nprose"} {
		checkEdit(t, text, "---\na: 1\n---\n"+text, set)
	}
	checkEdit(t, "---\nb: 1\n# T\n", "", set)
	checkEdit(t, "<<<<<<< a\n---\nb: 1\n---\n=======\n>>>>>>> b\n", "", set)
}

func TestSetRefusesWhatWouldReadDifferently(t *testing.T) {
	loop := &Value{Kind: List}
	loop.Items = []*Value{loop}
	for _, v := range []*Value{loop, {Kind: Number, Text: "1\nb: 2"}, {Kind: Bool, Text: "maybe"}, {Kind: String, Text: "\xff"}, {Kind: String, Text: strings.Repeat("x", maxFrontSize)}} {
		if got, err := parse(framed("a: 1")).Set("a", v); err == nil {
			t.Errorf("wrote %.80q", got)
		}
	}
}

func TestDelete(t *testing.T) {
	for before, after := range map[string]string{
		"# top\na:\n  - x # gone\n# next\nb: 1": "# top\n# next\nb: 1",
		"b: 1":                                  "b: 1",
		"# why\na: 1":                           "# why\n{}",
		"{a: 1, b: 2}":                          "{b: 2}",
		"{b: 2, a: 1}":                          "{b: 2}",
		"a.x = 1\nb = 2\n[a.y]\nz = 3":          "b = 2",
		"a: &x 1\nb: *x":                        "",
		"<<: {a: 1}":                            "",
	} {
		checkEdit(t, framed(before), framed(after), func(d *Document) ([]byte, error) { return d.Delete("a") })
	}
}

func TestReplace(t *testing.T) {
	for _, c := range []struct{ before, text, after string }{
		{"a: [é, x] # why", "y", "a: [é, y] # why"},
		{"a: [é, 'x']", "y", "a: [é, 'y']"},
		{"a: [é, x]", "y, z", `a: [é, "y, z"]`},
		{"a: [é, x]", "null", `a: [é, "null"]`},
		{"a: [é, 01]", "02", "a: [é, 02]"},
		{"a:\n- é\n- x # why", "y, z", "a:\n- é\n- y, z # why"},
		{"b: &b x\na: [é, *b]", "y", "b: &b x\na: [é, y]"},
		{"a = ['é', 'x']", "it's", `a = ['é', "it's"]`},
		{"a: [é, [x]]", "y", ""},
	} {
		checkEdit(t, framed(c.before), framed(c.after), func(d *Document) ([]byte, error) { return d.Replace(d.Front.Get("a").Items[1], c.text) })
	}
}

func TestTick(t *testing.T) {
	for _, c := range []struct {
		before, after string
		ticked        bool
	}{{"é\n\n- [ ] a", "é\n\n- [x] a", true}, {"- [] a", "- [x] a", true}, {"- [X] a", "- [X] a", true}, {"- [X] a", "- [ ] a", false}, {"- [~] a", "- [~] a", false}} {
		checkEdit(t, c.before, c.after, func(d *Document) ([]byte, error) { return d.Tick(d.Boxes()[0], c.ticked), nil })
	}
}

func TestRetarget(t *testing.T) {
	for before, after := range map[string]string{
		"[a](b 't')\n":  "[a](新%20\\(1\\)%2541 't')\n",
		"[a](<b>)":      "[a](<新 (1)%2541>)",
		"[a]\n\n[a]: b": "[a]\n\n[a]: 新%20\\(1\\)%2541",
	} {
		checkEdit(t, before, after, func(d *Document) ([]byte, error) { return d.Retarget(d.Links()[0], "新 (1)%41"), nil })
	}
}

func TestUnlink(t *testing.T) {
	for before, after := range map[string]string{
		"1. [a](b) first\n   more\n2. c\n":     "2. c\n",
		"- c\n- [ ] **[a](b)**":                "- c",
		"> - [a](b)\n> - c":                    "> - c",
		"Steps:\n1. [a](b)\n2. c\n":            "Steps:\n1. c\n",
		"- see [a](b)\n":                       "- see a\n",
		"- [a](b), [c](d)\n":                   "- a, [c](d)\n",
		"- [a](b)\n  - c\n":                    "- a\n  - c\n",
		"- [a](b)\n\n  [c]: d\n\n[c]":          "- a\n\n  [c]: d\n\n[c]",
		"- - [a](b)\n":                         "- - a\n",
		"| h |\n|---|\n| [a](b) | c |\n| d |":  "| h |\n|---|\n| d |",
		"| [a](b) |\n|---|\n":                  "| a |\n|---|\n",
		"| h | i |\n|-|-|\n| c | [a](b) |\n\n": "| h | i |\n|-|-|\n| c | a |\n\n",
	} {
		checkEdit(t, before, after, func(d *Document) ([]byte, error) { return d.Unlink(d.Links()[0]), nil })
	}
}

func TestUnlinkAll(t *testing.T) {
	unlink := func(d *Document) ([]byte, error) {
		return d.UnlinkAll(func(l Link) bool { return l.Dest == "x" }), nil
	}
	for before, after := range map[string]string{
		"Steps:\n1. [a](x)\n2. [b](x)\n3. [c](y)\n": "Steps:\n1. [c](y)\n",
		"- [a](y), [b](x)\n- [c](x)\n- [d](x)":      "- [a](y), b",
	} {
		checkEdit(t, before, after, unlink)
	}
	// Each of these would take minutes if it took quadratic time.
	for _, line := range []string{"- [a](x)\n", "| [a](x) |\n"} {
		if got, _ := unlink(parse("# T\n" + strings.Repeat(line, 50_000))); string(got) != "# T\n" {
			t.Errorf("%q left %.80q", line, got)
		}
	}
}

func TestAppend(t *testing.T) {
	for before, gap := range map[string]string{
		"":                     "",
		"a":                    "\n\n",
		"a\n":                  "\n",
		"a\n\n":                "",
		"````go\n```\n\n":      "````\n\n",
		"~~~\n<!--\n~~~":       "\n\n",
		"<!-- a":               "\n-->\n\n",
		"<!-- a -->\n":         "\n",
		"a <!-- b\n":           "\n",
		" ```\n":               "```\n\n",
		"- a\n  ```\n  b\n":    "\n",
		"---\na: '\n```'\n---": "\n\n",
	} {
		checkEdit(t, before, before+gap+"## E\n\ntext\n", func(d *Document) ([]byte, error) { return d.Append("## E\n\ntext"), nil })
	}
}
