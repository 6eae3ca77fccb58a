package markdown

import (
	"strings"
	"testing"
)

func TestCommentsAreFoundOutsideCode(t *testing.T) {
	for text, want := range map[string]string{
		"# a <!--1-->\r\n\r\n<!--2\r\n\r\n--> b <!--3-->":             "<!--1-->|<!--2\r\n\r\n-->|<!--3-->",
		"- a\n  <!--1-->\n> b <!--2-->":                               "<!--1-->|<!--2-->",
		"`<!--a-->` \\<!--b-->\n\n    <!--c-->\n\n~~~\n<!--d-->\n~~~": "",
		"<pre>\n<!--a-->\n</pre>\n\n<!-- open":                        "",
	} {
		var got []string
		for _, c := range Parse([]byte(text)).Comments() {
			got = append(got, text[c.Start:c.End])
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q has %q, want %q", text, got, want)
		}
	}
}
