package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestTitle(t *testing.T) {
	for text, want := range map[string]string{
		"text":                            "",
		"```\n# code\n```\n## A ##\n# B":  "A",
		"<!--\n# hidden\n-->\nA\nB\n===":  "A B",
		"---\n# comment\na: 1\n---\n# A":  "A",
		"-\t# A":                          "A",
		"# \\*a\\&amp; &lt;&#65;&nope; b": "*a&amp; <A&nope; b",
		"# `a\\*` C#":                     "`a\\*` C#",
	} {
		if got, _ := parse(text).Title(); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestBoxes(t *testing.T) {
	for text, want := range map[string]string{
		"- [x] a\n* [X] b\n+ [ ] c\n- [] d\n- [~] e\n- [-] f\n- [/] g\n- [ x] h\n- [✔️] i": "+a +b -c -d -e -f -g -h -i",
		"- [x](link.md)\n- [x][ref]\n- [1] cited\n- [P] tag\n- \\[ ] a\n- b [ ]\n\n[ ] c":  "",
		"- [ ][a](b)\n- [ ]任务\n- [ ]":                                                      "-[a](b) -任务 -",
		"```\n- [ ] a\n```\n\n    - [ ] b\n\n<!--\n\n- [ ] c\n-->\n<PRE>\n- [ ] d\n</pre>": "",
		"<details>\n- [ ] a\n\n</details>":                                                 "-a",
		"1. [ ] a\n\t- [x] b\n\t\t-\t[ ] c\n\n> - [ ] d\n>   e\tf\n>\n>   g":               "-a +b -c -d e f",
		"- [ ] a\n  ---\n-\n  [x] b":                                                       "-a +b",
	} {
		var got []string
		for _, b := range parse(text).Boxes() {
			got = append(got, map[bool]string{true: "+", false: "-"}[b.Ticked]+b.Text)
			if line := b.Span.of(text); !strings.HasPrefix(line, "["+b.Mark.of(text)+"]") || b.Span.End != lineEnd(text, b.Span.Start) {
				t.Errorf("%q: span %q", text, line)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestItems(t *testing.T) {
	const text = "## R1 head #\n\na\n### sub\n```\nR0\n```\n\n## other\n- [x] R2: a\n  b\n\t- R3 c\n\n- no\n\n" +
		"id | text\n-- | --\n|  R4 | d |\nR5 | e\n\nR0 prose\n\nR6\n---\n> f\n"
	var got []string
	for _, item := range parse(text).Items(func(line string) bool { return strings.HasPrefix(line, "R") }) {
		got = append(got, item.Head.of(text), item.Span.of(text))
		if item.Text != text[item.Head.Start:item.Span.End] {
			t.Errorf("Text is %q", item.Text)
		}
	}
	want := []string{
		"R1 head", "## R1 head #\n\na\n### sub\n```\nR0\n```",
		"R2: a", "- [x] R2: a\n  b\n\t- R3 c",
		"R3 c", "- R3 c",
		"R4 | d |", "|  R4 | d |",
		"R5 | e", "R5 | e",
		"R6", "R6\n---\n> f",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestLinks(t *testing.T) {
	for text, want := range map[string]string{
		`[a](b "t") [c]( <d e> ) [f](g\(%20&amp;%) [h]()`:                       "a>b c>d e f>g( &% h>",
		"[a][R] [r][] [r] [b][no]\n\n[r]: <x> 't'\n[r]: y":                      "a>x r>x r>x",
		"![a](b) `[c](d)` <!-- [e](f) --> \\[g](h) <a b='[i](j)'> ![[k](l)](m)": "",
		"[![a](b)](c) [d [e](f)](g) ` [h](i)":                                   "![a](b)>c e>f h>i",
		"> [a](\n> b)\n# [c](d)\n```\n[e](f)\n```":                              "a>b c>d",
		"| ` | [a](b) |\n|-|-|\n| ` | [c](d) |":                                 "a>b c>d",
	} {
		var got []string
		for _, l := range parse(text).Links() {
			got = append(got, l.Text.of(text)+">"+l.Dest)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestLinksKnowTheirNumberedList(t *testing.T) {
	lists := map[int]int{0: 0}
	var got []string
	for _, l := range parse("1. [a](a)\n1. none\n1. [b](b)\n   - [c](c)\n     1. [d](d)\n\n- [e](e)\n\n7) [f](f)").Links() {
		if _, seen := lists[l.List]; !seen {
			lists[l.List] = len(lists)
		}
		got = append(got, fmt.Sprint(l.Dest, lists[l.List], l.Item))
	}
	if want := "a1 0,b1 2,c1 2,d2 0,e0 0,f3 0"; strings.Join(got, ",") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEscapeChangesNoMoreThanNeeded(t *testing.T) {
	for _, text := range []string{"Fix snake_case, C# & 2 * 3 < 7 (a|b)!", `C:\dir ~1.5 #12`, "-v 1.10", "完成"} {
		if got := Escape(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
	for text, want := range map[string]string{
		"# a #":       `\# a \#`,
		"- [x] a":     `\- \[x\] a`,
		"1. *a* _b_":  `1\. \*a\* \_b\_`,
		"a\n# b ":     "a&#10;# b&#32;",
		"a <b> &amp;": `a \<b> \&amp;`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
