package web

import (
	"strings"
	"testing"
)

func TestRenderedMarkdownCanDoNothing(t *testing.T) {
	for text, want := range map[string]string{
		"<script>alert(1)</script>":       "<pre>&lt;script&gt;alert(1)&lt;/script&gt;</pre>",
		"a <b onclick=x>b":                "<p>a &lt;b onclick=x&gt;b</p>",
		"[a](javascript:x)":               "<p>[a](javascript:x)</p>",
		"[a](JaVa&#115;cript:x)":          "<p>[a](JaVa&amp;#115;cript:x)</p>",
		"[a][r]\n\n[r]: data:text/html,x": "<p>[a](data:text/html,x)</p>",
		"<javascript:x>":                  "<p>javascript:x</p>",
		"![a](p.png)":                     `<p><a href="p.png">a</a></p>`,
		"[a](https://blog.invalid/)":      `<p><a href="https://blog.invalid/" rel="noreferrer noopener" target="_blank">a</a></p>`,
		"![](p.png)":                      `<p><a href="p.png">p.png</a></p>`,
		"[![a](p.png)](b.md)":             `<p><a href="b.md">[a](p.png)</a></p>`,
		"[a](http://[b)":                  "<p>[a](http://[b)</p>",
		"[a](///b)":                       `<p><a href="///b" rel="noreferrer noopener" target="_blank">a</a></p>`,
		"- [x] **a**":                     "<ul>\n<li><input checked=\"\" disabled=\"\" type=\"checkbox\"> <strong>a</strong></li>\n</ul>",
		"```\" onclick=\"x\n<i>\n```\n":   "<pre><code>&lt;i&gt;\n</code></pre>",
	} {
		if got := strings.TrimSpace(render(text)); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestWhatWouldBeSlowToRenderStaysPlainText(t *testing.T) {
	for _, piece := range []string{"- ", ">", "[a](", "*a_ "} {
		if got := render(strings.Repeat(piece, 20_000)); !strings.HasPrefix(got, "<pre>") {
			t.Errorf("%q was rendered: %.40s", piece, got)
		}
	}
	if got := render("[a]: " + strings.Repeat("b", 2000) + strings.Repeat("\n\n[a]", 3000)); !strings.HasPrefix(got, "<pre>") {
		t.Errorf("links that share a long address gave %d bytes", len(got))
	}
	if got := render(strings.Repeat("Some *prose* with a [link](a.md).\n\n"+strings.Repeat("-", 200)+"\n\n", 1000)); !strings.HasPrefix(got, "<p>") {
		t.Errorf("a long ordinary text was not rendered: %.40s", got)
	}
}

func TestOnlyLoopbackCountsAsThisMachine(t *testing.T) {
	for host, want := range map[string]bool{"127.0.0.1": true, "::1": true, "LocalHost": true, "": false, "0.0.0.0": false, "::": false, "192.0.2.1": false, "localhost.invalid": false} {
		if isLoopback(host) != want {
			t.Errorf("%q: want %t", host, want)
		}
	}
}
