package web

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// sanitiser allows what the fence does. It and goldmark's extensions are too slow to start for the program, so they judge it here.
func sanitiser() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	p.AllowElements(strings.Fields("h1 h2 h3 h4 h5 h6 p br hr blockquote pre code em strong del ul ol li table thead tbody tr th td")...)
	p.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	p.AllowAttrs("align").Matching(bluemonday.CellAlign).OnElements("th", "td")
	p.AllowAttrs("type").Matching(regexp.MustCompile(`^checkbox$`)).OnElements("input")
	p.AllowAttrs("checked", "disabled").OnElements("input")
	p.AllowAttrs("href").OnElements("a")
	p.AllowURLSchemes("http", "https", "mailto")
	p.AllowRelativeURLs(true)
	p.RequireNoReferrerOnFullyQualifiedLinks(true)
	p.AddTargetBlankToFullyQualifiedLinks(true)
	return p
}

func FuzzRenderAgreesWithTheLibraries(f *testing.F) {
	for _, seed := range []string{
		"| a | b |\n|:--|--:|\n| `x \\| y` | ~~z~~ \\| |\n| short |\n1 | 2 | 3\n\nafter",
		"before\nmore\na | b\n:-: | -\n", "a | b | c\n-|-\n", "> | a |\n> |---|\n> | *b* |\n", "- a|b\n  -|-\n  [x] c\n",
		"- [ ] a\n- [X]\n- [x](b.md)\n- b [x]\n\n3. [y] c\n\n   [x] d\n", "~a~ ~~b~~ ~~~c~~~ ~~d~ *~e*~\n", "`a\\|\nb`  \nc\n***\n# d",
		"<sam@blog.invalid> <https://blog.invalid/?a=1&b='> <ftp://blog.invalid> [a](//blog.invalid) [b]() [b](//) [c](%zz) [d](a/b:c) ![e](data:x)",
		"```go\n<b>\n```\n\n    <i>\n\n<div>\n\na <b> &colon; &#0; \"",
	} {
		f.Add(seed)
	}
	libraries := goldmark.New(
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.Strikethrough, extension.TaskList),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inert{}, 1))),
	)
	policy := sanitiser()
	f.Fuzz(func(t *testing.T, text string) {
		var want bytes.Buffer
		if !affordable([]byte(text)) || libraries.Convert([]byte(text), &want) != nil {
			t.Skip()
		}
		got := render(text)
		if got != want.String() {
			t.Errorf("%q gave\n%q, want\n%q", text, got, &want)
		}
		if clean := policy.Sanitize(got); strings.Count(clean, "<") != strings.Count(got, "<") {
			t.Errorf("%q gave\n%q, of which a sanitiser leaves\n%q", text, got, clean)
		}
	})
}

func TestTheFenceStopsWhatTheRendererShouldNeverWrite(t *testing.T) {
	for _, page := range []string{
		`<script>`, `<img src="a">`, `<p onclick="x">`, `<p `, `<P>`, `<!-- -->`, `<<p>script>`, `<input type="text">`, `<td align="left" style="x">`,
		`<a href="javascript:x">`, `<a href=" javascript:x">`, "<a href=\"java\tscript:x\">", `<a href="javascript&colon;x">`, `<a href="javascript&#58;x">`,
		`<a href="data:text/html,x">`, `<a href="a" onclick="x">`, `<a href=a>`, `<a href="a"` + newTab + ` download>`,
	} {
		if onlyInertTags([]byte("<p>" + page + "</p>")) {
			t.Errorf("%s passed", page)
		}
	}
}
