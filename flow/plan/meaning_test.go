package plan

import (
	"testing"
)

func TestMeaningLeavesOutOnlyTheFormatting(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"Title\n=====\n* *a* __b__\n1) c\n1) d", "# Title\n\n- _a_ **b**\n\n1. c\n2. d", true},
		{"one two\nthree", "one\ntwo three", true},
		{"See https://a.example 2 * 3", `See <https://a.example> 2 \* 3`, true},
		{"```js\nf('a')\n```", "```js\nf(\"a\");\n```", true},
		{"It works.", "It works!", false},
		{"It works", "it works", false},
		{"now here", "nowhere", false},
		{"x < 5", "x > 5", false},
		{"at -1", "at 1", false},
		{"-1 is allowed", "1 is allowed", false},
		{"1.5 seconds", "2.5 seconds", false},
		{"a * b", "a b", false},
		{"keep it", "~~keep it~~", false},
		{"keep it", "<!-- keep it -->", false},
		{"`rm -r / tmp`", "`rm -r /tmp`", false},
		{"`a_b`", "`a*b`", false},
		{"```sh\necho 'a'\n```", "```sh\necho \"a\"\n```", false},
		{"```sh\na\nb\n```", "```sh\na b\n```", false},
		{"```js\na + b\n```", "```js\na - b\n```", false},
		{"[a]\n\n[a]: one", "[a]\n\n[a]: two", false},
		{"[Note]: keep it short", "[Note]: make it long", false},
	} {
		if same := sumMeaning(c.a) == sumMeaning(c.b); same != c.same {
			t.Errorf("%q and %q: same is %t", c.a, c.b, same)
		}
	}
}
