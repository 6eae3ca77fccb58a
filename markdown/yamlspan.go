package markdown

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// cursor turns yaml's lines and columns into offsets. Nodes are visited in order,
// so each search starts where the last one ended.
type cursor struct {
	text         string
	from         int
	at           int
	line, column int
}

// isYAMLBreak includes the three line breaks that yaml has kept from YAML 1.1.
func isYAMLBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

func (c *cursor) offset(n *yaml.Node) int {
	if c.line == 0 || n.Line < c.line || n.Line == c.line && n.Column < c.column {
		c.at, c.line, c.column = c.from, 2, 1
	}
	for c.at < len(c.text) && (c.line < n.Line || c.line == n.Line && c.column < n.Column) {
		r, size := utf8.DecodeRuneInString(c.text[c.at:])
		c.at += size
		c.column++
		if r == '\r' && byteAt(c.text, c.at) == '\n' {
			c.at++
		}
		if isYAMLBreak(r) {
			c.line, c.column = c.line+1, 1
		}
	}
	return c.at
}

// contentStart returns where a node starts after its anchor and tag, and the tag.
func (c *cursor) contentStart(n *yaml.Node) (at int, tag Span) {
	at = c.offset(n)
	if n.Kind == yaml.MappingNode && len(n.Content) > 0 && n.Content[0].Line == n.Line && n.Content[0].Column == n.Column {
		return at, tag // any anchor here is the first key's
	}
	end, anchor := at, n.Anchor != ""
	empty := n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0
	for {
		switch b := byteAt(c.text, at); {
		case b == '&' && anchor:
			end, anchor = min(at+1+len(n.Anchor), len(c.text)), false
		case b == '!' && tag == Span{} && (!empty || at == end || n.Style != 0):
			end = skip(c.text, at, func(c byte) bool { return !isSpace(c) && c < utf8.RuneSelf })
			tag = Span{at, end}
		case empty:
			return end, tag
		default:
			return at, tag
		}
		at = skipComments(c.text, end)
	}
}

// skipComments steps over white space and comments.
func skipComments(text string, at int) int {
	for inComment := false; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		switch {
		case isYAMLBreak(r):
			inComment = false
		case r == '#':
			inComment = true
		case !inComment && r != ' ' && r != '\t':
			return at
		}
		at += size
	}
	return at
}

// closingBracket returns the end of the list or map whose last member ends at an offset.
func closingBracket(text string, at int) int {
	for at = skipComments(text, at); at < len(text); at = skipComments(text, at+1) {
		if text[at] == ']' || text[at] == '}' {
			return at + 1
		}
	}
	return len(text)
}

// scalarEnd finds where a scalar ends, which yaml does not record.
func scalarEnd(text string, start int, n *yaml.Node) int {
	switch {
	case n.Style&yaml.DoubleQuotedStyle != 0:
		return min(findUnescaped(text, start+1, '"', '"')+1, len(text))
	case n.Style&yaml.SingleQuotedStyle != 0:
		for at := start + 1; at < len(text); at++ {
			if text[at] == '\'' {
				if at++; byteAt(text, at) != '\'' {
					return at
				}
			}
		}
		return len(text)
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		header := skip(text, min(start+1, len(text)), func(c byte) bool { return isDigit(c) || c == '+' || c == '-' })
		if size := visibleSize(n.Value); size > 0 {
			return skipVisible(text, header+max(0, strings.IndexFunc(text[header:], isYAMLBreak)), size)
		}
		return header
	}
	return skipVisible(text, start, visibleSize(n.Value))
}

// visibleSize counts the runes that are not white space. Folding and indentation change only white
// space, so an unquoted scalar has as many of these in the source as in its value.
func visibleSize(s string) (runes int) {
	for _, r := range s {
		if isVisible(r) {
			runes++
		}
	}
	return runes
}

func skipVisible(text string, at, runes int) int {
	for runes > 0 && at < len(text) {
		r, size := utf8.DecodeRuneInString(text[at:])
		if at += size; isVisible(r) {
			runes--
		}
	}
	return at
}

func isVisible(r rune) bool { return r != ' ' && r != '\t' && !isYAMLBreak(r) }
