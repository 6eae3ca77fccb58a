package web

import (
	"html"
	"net/url"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// render turns Markdown into HTML that can do nothing. What would take too long stays plain text.
func render(text string) string {
	source := []byte(text)
	md := goldmark.New(goldmark.WithExtensions(github{}), goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inert{}, 1))))
	var out boundedBuffer
	if !affordable(source) || md.Convert(source, &out) != nil || !onlyInertTags(out) {
		return "<pre>" + html.EscapeString(text) + "</pre>"
	}
	return string(out)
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
	reg.Register(ast.KindFencedCodeBlock, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			_, _ = w.WriteString("<pre><code>" + escape(n.Lines().Value(source)) + "</code></pre>\n")
		}
		return ast.WalkSkipChildren, nil
	})
	reg.Register(ast.KindAutoLink, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		if auto := n.(*ast.AutoLink); entering {
			target := string(util.URLEscape(auto.URL(source), false))
			if auto.AutoLinkType == ast.AutoLinkEmail {
				target = "mailto:" + target
			}
			open, end := anchor(n, target)
			_, _ = w.WriteString(open + escape(auto.Label(source)) + end)
		}
		return ast.WalkSkipChildren, nil
	})
	reg.Register(ast.KindLink, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		return link(w, n, n.(*ast.Link).Destination, entering)
	})
	reg.Register(ast.KindImage, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		return link(w, n, n.(*ast.Image).Destination, entering)
	})
}

func link(w util.BufWriter, n ast.Node, destination []byte, entering bool) (ast.WalkStatus, error) {
	// One definition can stand behind thousands of links, so a long one is not repeated in full.
	const longest = 2000
	kept := destination[:min(len(destination), longest)]
	open, end := anchor(n, string(util.URLEscape(kept, true)))
	if open == "" || len(destination) > longest {
		open, end = "[", "]("+escape(kept)+")"
	} else if !n.HasChildren() {
		open += escape(kept) // or nothing would show
	}
	if !entering {
		open = end
	}
	_, err := w.WriteString(open)
	return ast.WalkContinue, err
}

func isPageOrFile(target string) bool {
	scheme, _, hasScheme := strings.Cut(strings.ToLower(target), ":")
	return !hasScheme || strings.ContainsAny(scheme, "/?#") || scheme == "http" || scheme == "https" || scheme == "mailto"
}

// newTab is for a link to another site, which must not learn where it was followed from.
const newTab = ` rel="noreferrer noopener" target="_blank"`

// anchor gives no tags for a target that may not be followed, or for a link inside another, which a browser would split.
func anchor(n ast.Node, target string) (open, end string) {
	address, err := url.Parse(target)
	if err != nil || address.String() == "" || !isPageOrFile(target) {
		return "", ""
	}
	for around := n.Parent(); around != nil; around = around.Parent() {
		if around.Kind() == ast.KindLink || around.Kind() == ast.KindImage {
			return "", ""
		}
	}
	if open = `<a href="` + html.EscapeString(target) + `"`; strings.HasPrefix(address.Scheme, "http") || strings.HasPrefix(target, "//") {
		open += newTab
	}
	return open + ">", "</a>"
}

func escape(code []byte) string { return string(util.EscapeHTML(code)) }
