package web

import (
	"bytes"
	"html"
	"regexp"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// render turns Markdown into HTML that can do nothing. What would take too long stays plain text.
func render(text string) string {
	source := []byte(text)
	md := goldmark.New(
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.Strikethrough, extension.TaskList),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inert{}, 1))),
	)
	var out bytes.Buffer
	if !affordable(source) || md.Convert(source, &out) != nil {
		return "<pre>" + html.EscapeString(text) + "</pre>"
	}
	return allowed().SanitizeReader(&out).String()
}

// allowed is the second fence: inert should leave it nothing to remove.
func allowed() *bluemonday.Policy {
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

// inert renders HTML, and links that are not to a page or a file, as the text that was written. An image is a link, so that nothing is loaded.
type inert struct{}

func (inert) RegisterFuncs(reg renderer.NodeRendererFuncRegisterer) {
	reg.Register(ast.KindRawHTML, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			for segments, i := n.(*ast.RawHTML).Segments, 0; i < segments.Len(); i++ {
				segment := segments.At(i)
				_, _ = w.Write(util.EscapeHTML(segment.Value(source)))
			}
		}
		return ast.WalkSkipChildren, nil
	})
	reg.Register(ast.KindHTMLBlock, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		if block := n.(*ast.HTMLBlock); entering {
			text := string(block.Lines().Value(source))
			if block.HasClosure() {
				text += string(block.ClosureLine.Value(source))
			}
			_, _ = w.WriteString("<pre>" + html.EscapeString(text) + "</pre>")
		}
		return ast.WalkSkipChildren, nil
	})
	reg.Register(ast.KindLink, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		return link(w, n.(*ast.Link).Destination, entering)
	})
	reg.Register(ast.KindImage, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		return link(w, n.(*ast.Image).Destination, entering)
	})
}

func link(w util.BufWriter, destination []byte, entering bool) (ast.WalkStatus, error) {
	// One definition can stand behind thousands of links, so a long one is not repeated in full.
	const longest = 2000
	target := string(util.URLEscape(destination[:min(len(destination), longest)], true))
	scheme, _, hasScheme := strings.Cut(strings.ToLower(target), ":")
	safe := !hasScheme || strings.ContainsAny(scheme, "/?#") || scheme == "http" || scheme == "https" || scheme == "mailto"
	open, end := `<a href="`+html.EscapeString(target)+`">`, "</a>"
	if !safe || len(destination) > longest {
		open, end = "[", "]("+html.EscapeString(string(destination[:min(len(destination), 200)]))+")"
	}
	if !entering {
		open = end
	}
	_, err := w.WriteString(open)
	return ast.WalkContinue, err
}
