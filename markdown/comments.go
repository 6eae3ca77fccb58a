package markdown

import (
	"strings"

	"github.com/yuin/goldmark/util"
)

// Comments returns where the body's HTML comments are, in order. Nothing in code is one, nor is one that is never closed.
func (d *Document) Comments() (comments []Span) {
	o := d.blocks()
	for i := range o.blocks {
		switch b := &o.blocks[i]; {
		case b.kind == paragraphBlock || b.kind == headingBlock:
			comments = appendComments(comments, o.source, b.text())
		case b.kind == htmlBlock && strings.HasPrefix(strings.TrimLeft(o.source[b.start:b.end], " \t"), "<!--"):
			comments = appendComments(comments, o.source, b.span())
		}
	}
	return comments
}

func appendComments(comments []Span, source string, text Span) []Span {
	s := source[:text.End]
	var code codeSpans
	for i := text.Start; i < len(s); {
		next := i + 1
		switch {
		case s[i] == '\\' && util.IsPunct(byteAt(s, next)):
			next++
		case s[i] == '`':
			next = code.skip(s, i)
		case strings.HasPrefix(s[i:], "<!--"):
			n := strings.Index(s[i+2:], "-->")
			if n < 0 {
				return comments
			}
			next = i + 2 + n + len("-->")
			comments = append(comments, Span{i, next})
		}
		i = next
	}
	return comments
}
