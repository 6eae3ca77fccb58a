package markdown

import "testing"

// Each of these files is misread by adrg/frontmatter when it is called with its defaults.
func TestFrontMatterThatTheLibraryAloneWouldMisread(t *testing.T) {
	for _, c := range []struct{ name, text, json, body string }{
		{"a byte order mark", "\uFEFF---\na: 1\n---\nb", `{"a":1}`, "b"},
		{"CR line ends", "---\ra: |\r  x\r  y\r---\rb", `{"a":"x\ny\n"}`, "b"},
		{"an indented ---", "---\na: |\n  ---\n  ----\nz: 2\n---\nb", `{"a":"---\n----\n","z":2}`, "b"},
		{"an indented --- and CRLF", "---\r\na: |\r\n  ---\r\nz: 2\r\n---\r\nb", `{"a":"---\n","z":2}`, "b"},
		{"an indented ...", "---\na: |\n  ...\nz: 2\n...\nb", `{"a":"...\n","z":2}`, "b"},
		{"an indented +++", "+++\na = '''\n +++\n'''\nz = 2\n+++\nb", `{"a":" +++\n","z":2}`, "b"},
		{"an indented --- in TOML", "---toml\na = '''\n\u00a0---\n'''\n---\nb", "{\"a\":\"\u00a0---\\n\"}", "b"},
		{"numbers, for the quick reader", "---yaml\na: 010\nz: 1.10\n---\nb", `{"a":10,"z":1.10}`, "b"},
		{"numbers, for yaml", "---\na:\n  y: 010\n  z: 1.10\n---\nb", `{"a":{"y":10,"z":1.10}}`, "b"},
		{"a heading between rules", "---\n# T\n---\nb", "null", "---\n# T\n---\nb"},
	} {
		d := parse(c.text)
		if got := string(d.Front.JSON()); got != c.json || d.Text[d.Body:] != c.body || len(d.Problems) > 0 {
			t.Errorf("%s: got %s, body %q, %v", c.name, got, d.Text[d.Body:], d.Problems)
		}
	}
}

// The library reports none of these, and yaml counts lines from the block and columns in runes.
func TestFrontMatterErrorsThatTheLibraryAloneWouldMiss(t *testing.T) {
	for _, c := range []struct{ name, text, at string }{
		{"never closed", "---\na: 1\n", "1:1"},
		{"closed only by an indented ---", "---\na: 1\n ---\n", "1:1"},
		{"a repeated key, below blank lines", "\n\n---\na: 1\na: 2\n---\n", "5:1"},
		{"a repeated key, after wide characters", "---\na: {é: 完成, é: 2}\n---\n", "2:12"},
		{"a repeated key, below an indented ---", "---\na: |\n  ---\na: 2\n---\n", "4:1"},
	} {
		if d := parse(c.text); located(d, BadFrontMatter) != c.at || d.Front != nil {
			t.Errorf("%s: got %q, want %s", c.name, located(d, BadFrontMatter), c.at)
		}
	}
}
