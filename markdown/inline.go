package markdown

import (
	"strings"

	"github.com/yuin/goldmark/util"
)

const (
	maxLabel  = 999 // CommonMark's own limit
	maxParens = 8   // in one destination; it keeps a run of "[a](" linear
)

// linkScanner finds links by CommonMark's rules in one pass. goldmark's inline
// parser takes quadratic time on several inputs and does not say where a link or
// its destination ends; the tests hold the two to the same answers.
type linkScanner struct {
	source      string
	definitions map[string]Link
	links       []Link
	openers     []opener
}

type opener struct {
	at    int // of the "["
	image bool
	links int // how many had been found before it
}

func (l *linkScanner) scan(text Span) {
	s := l.source[:text.End]
	if !strings.Contains(s[text.Start:], "[") {
		return
	}
	var code codeSpans
	l.openers = l.openers[:0]
	lastLink, commentsClose := -1, true // once a comment is never closed, no later one is
	for i := text.Start; i < len(s); {
		next := i + 1
		switch s[i] {
		case '\\':
			if util.IsPunct(byteAt(s, next)) {
				next++
			}
		case '`':
			next = code.skip(s, i)
		case '<':
			if commentsClose && strings.HasPrefix(s[i:], "<!--") {
				n := strings.Index(s[i+2:], "-->")
				if commentsClose = n >= 0; commentsClose {
					next = i + 2 + n + len("-->")
				}
			} else if end, ok := tagEnd(s, i); ok {
				next = end
			}
		case '!':
			if byteAt(s, next) == '[' {
				l.openers = append(l.openers, opener{next, true, len(l.links)})
				next++
			}
		case '[':
			l.openers = append(l.openers, opener{i, false, len(l.links)})
		case ']':
			if len(l.openers) == 0 {
				break
			}
			open := l.openers[len(l.openers)-1]
			l.openers = l.openers[:len(l.openers)-1]
			if !open.image && open.at < lastLink {
				break // links do not nest
			}
			link, ok := l.target(s, Span{open.at + 1, i})
			if !ok {
				break
			}
			if next = link.Span.End; open.image {
				l.links = l.links[:open.links]
			} else {
				l.links, lastLink = append(l.links, link), open.at
			}
		}
		i = next
	}
}

// target reads what follows a link's "]": a destination in parentheses, or the label of a definition.
func (l *linkScanner) target(s string, text Span) (Link, bool) {
	end := text.End + 1
	if byteAt(s, end) == '(' {
		if dest, after, ok := inlineTarget(s, end); ok {
			return Link{Dest: readDest(dest.of(s)), Span: Span{text.Start - 1, after}, DestSpan: dest, Text: text}, true
		}
	}
	if l.definitions == nil {
		return Link{}, false
	}
	label, after, ok := labelAt(s, end)
	if ok {
		end = after
	}
	if label == "" {
		if label, after, ok = labelAt(s, text.Start-1); !ok || after != text.End+1 {
			return Link{}, false
		}
	}
	link, ok := l.definitions[util.ToLinkReference([]byte(label))]
	link.Span, link.Text = Span{text.Start - 1, end}, text
	return link, ok
}

// readDefinitions reads the link definitions that a paragraph opens with, and returns
// where the rest of it starts.
func (l *linkScanner) readDefinitions(text Span) int {
	s, at := l.source[:text.End], text.Start
	endsLine := func(i int) bool { i = skip(s, i, isBlank); return i == len(s) || s[i] == '\n' }
	for {
		label, i, ok := labelAt(s, at)
		if !ok || label == "" || byteAt(s, i) != ':' {
			return at
		}
		i = skip(s, i+1, isSpace)
		dest, end, ok := destAt(s, i)
		if !ok || end == i {
			return at
		}
		if after := skipTitle(s, end); endsLine(after) {
			end = after
		}
		if !endsLine(end) {
			return at
		}
		if l.definitions == nil {
			l.definitions = map[string]Link{}
		}
		key := util.ToLinkReference([]byte(label))
		if _, taken := l.definitions[key]; !taken {
			l.definitions[key] = Link{Dest: readDest(dest.of(s)), DestSpan: dest}
		}
		at = skip(s, end, isSpace)
	}
}

// labelAt reads "[label]" and returns the label trimmed.
func labelAt(s string, at int) (label string, end int, ok bool) {
	if byteAt(s, at) != '[' {
		return "", 0, false
	}
	s = s[:min(len(s), at+maxLabel+2)]
	if end = findUnescaped(s, at+1, ']', '['); byteAt(s, end) != ']' {
		return "", 0, false
	}
	return Span{at + 1, end}.trim(s).of(s), end + 1, true
}

// inlineTarget reads `(dest "title")`.
func inlineTarget(s string, at int) (dest Span, end int, ok bool) {
	dest, end, ok = destAt(s, skip(s, at+1, isSpace))
	if !ok {
		return Span{}, 0, false
	}
	end = skip(s, skipTitle(s, end), isSpace)
	return dest, end + 1, byteAt(s, end) == ')'
}

func destAt(s string, at int) (dest Span, end int, ok bool) {
	if byteAt(s, at) == '<' {
		end = findUnescaped(s, at+1, '>', '<')
		return Span{at + 1, end}, end + 1, byteAt(s, end) == '>' && !strings.Contains(s[at:end], "\n")
	}
	depth := 0
	for end = at; end < len(s) && s[end] > ' ' && depth <= maxParens; end++ {
		switch s[end] {
		case '\\':
			if util.IsPunct(byteAt(s, end+1)) {
				end++
			}
		case '(':
			depth++
		case ')':
			if depth == 0 {
				return Span{at, end}, end, true
			}
			depth--
		}
	}
	return Span{at, end}, end, depth == 0
}

// skipTitle returns the end of the title that follows a destination, or else at.
func skipTitle(s string, at int) int {
	start := skip(s, at, isSpace)
	open := byteAt(s, start)
	if start == at || open != '"' && open != '\'' && open != '(' {
		return at
	}
	closer := open
	if open == '(' {
		closer = ')'
	}
	if end := findUnescaped(s, start+1, closer, open); byteAt(s, end) == closer {
		return end + 1
	}
	return at
}

// findUnescaped returns the first a or b that no backslash escapes, or len(s).
func findUnescaped(s string, at int, a, b byte) int {
	for ; at < len(s) && s[at] != a && s[at] != b; at++ {
		if s[at] == '\\' {
			at++
		}
	}
	return min(at, len(s))
}

// tagEnd returns the end of the HTML tag or autolink at an offset. Neither may
// hold a "<" here, so that no byte is searched twice.
func tagEnd(s string, at int) (int, bool) {
	if !isLetter(byteAt(s, at+1)) {
		return 0, false
	}
	inName := func(c byte) bool { return isLetter(c) || isDigit(c) || c == '-' || c == '.' }
	i := skip(s, at+1, inName)
	if byteAt(s, i) == ':' && i > at+2 {
		i = skip(s, i, func(c byte) bool { return c > ' ' && c != '<' && c != '>' })
		return i + 1, byteAt(s, i) == '>'
	}
	for {
		i = skip(s, i, func(c byte) bool { return inName(c) || isSpace(c) || c == '_' || c == ':' || c == '/' })
		if byteAt(s, i) != '=' {
			return i + 1, byteAt(s, i) == '>'
		}
		i = skip(s, i+1, isSpace)
		if quote := byteAt(s, i); quote == '"' || quote == '\'' {
			if i = skip(s, i+1, func(c byte) bool { return c != quote && c != '<' }); byteAt(s, i) != quote {
				return 0, false
			}
			i++
		}
	}
}
