package markdown

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/util"
)

// Escape returns one line of inline Markdown that reads as exactly text, and
// can open no heading, item, box, link or HTML. Line ends, control characters
// and white space at either end become numeric entities.
func Escape(text string) string {
	marker := blockMarker(text)
	strikethrough := strings.Count(text, "~") > 1
	lastAngle := strings.LastIndexByte(text, '>')
	hashes := len(strings.TrimRight(text, "#")) // a run at the end would close a heading
	var out strings.Builder
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		before, after := byteAt(text, i-1), byteAt(text, i+size)
		escape := i == marker
		switch r {
		case '`', '[', ']':
			escape = true
		case '\\':
			escape = after == 0 || util.IsPunct(after) || needsEntity(text, i+1)
		case '*':
			escape = before != ' ' || after != ' ' || needsEntity(text, i-1) || needsEntity(text, i+1)
		case '_':
			left, _ := utf8.DecodeLastRuneInString(text[:i])
			right, _ := utf8.DecodeRuneInString(text[i+1:])
			escape = !isWordRune(left) || !isWordRune(right)
		case '~':
			escape = strikethrough
		case '<':
			escape = i == 0 || isLetter(after) || strings.IndexByte("/!?", after) >= 0 || after != ' ' && i < lastAngle
		case '&':
			_, n := entityAt(text, i)
			escape = n > 0
		case '#':
			escape = escape || i == hashes && isBlank(before)
		}
		switch {
		case needsEntity(text, i):
			fmt.Fprintf(&out, "&#%d;", r)
		case escape:
			out.WriteByte('\\')
			fallthrough
		default:
			out.WriteString(text[i : i+size])
		}
		i += size
	}
	return out.String()
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func needsEntity(text string, i int) bool {
	r, size := utf8.DecodeRuneInString(text[i:])
	if r == '\t' || r == ' ' {
		return i == 0 || i+size == len(text)
	}
	return r < ' ' || r == 0x7F || r == '\u2028' || r == '\u2029' || r == '\uFEFF'
}

// blockMarker returns the offset of the byte that would make text, at the start
// of a line, something other than a paragraph. It returns -1 if there is none.
func blockMarker(text string) int {
	endsMarker := func(i int) bool { return i == len(text) || isBlank(text[i]) }
	switch c := byteAt(text, 0); {
	case c == '>' || c == '|' || isDelimiterRow(text),
		c == '#' && endsMarker(runEnd(text, 0)),
		c == '=' && endsMarker(runEnd(text, 0)),
		(c == '-' || c == '+') && (endsMarker(1) || strings.Trim(text, "-+ \t") == "" || runEnd(text, 0) > 2):
		return 0
	case isDigit(c):
		if i := skip(text, 0, isDigit); (byteAt(text, i) == '.' || byteAt(text, i) == ')') && endsMarker(i+1) {
			return i
		}
	}
	return -1
}

// unescape undoes backslash escapes and entities in one pass, so that "\&amp;"
// stays "&amp;".
func unescape(s string) string { return unescapeText(s, false) }

func unescapeOutsideCode(s string) string { return unescapeText(s, true) }

func unescapeText(s string, keepCode bool) string {
	if strings.IndexByte(s, '\\') < 0 && strings.IndexByte(s, '&') < 0 {
		return s
	}
	var out strings.Builder
	var code codeSpans
	for i := 0; i < len(s); {
		text, size := s[i:i+1], 1
		switch {
		case s[i] == '\\' && util.IsPunct(byteAt(s, i+1)):
			text, size = s[i+1:i+2], 2
		case s[i] == '`' && keepCode:
			end := code.skip(s, i)
			text, size = s[i:end], end-i
		case s[i] == '&':
			if value, n := entityAt(s, i); n > 0 {
				text, size = value, n
			}
		}
		out.WriteString(text)
		i += size
	}
	return out.String()
}

// entityAt returns what the entity at i stands for and its length, or 0.
func entityAt(s string, i int) (string, int) {
	if s[i] != '&' {
		return "", 0
	}
	end := skip(s, i+2, func(c byte) bool { return isLetter(c) || isDigit(c) })
	if byteAt(s, end) != ';' {
		return "", 0
	}
	name, size := s[i+1:end], end+1-i
	if name[0] != '#' {
		if entity, ok := util.LookUpHTML5EntityByName(name); ok {
			return string(entity.Characters), size
		}
		return "", 0
	}
	digits, base, most := name[1:], 10, 7
	if byteAt(digits, 0)|0x20 == 'x' {
		digits, base, most = digits[1:], 16, 6
	}
	n, err := strconv.ParseInt(digits, base, 32)
	if err != nil || len(digits) > most {
		return "", 0
	}
	if n == 0 {
		n = utf8.RuneError
	}
	return string(rune(n)), size
}

// codeSpans steps over the code spans of one text, from left to right.
type codeSpans struct {
	// last is where each length of backtick run last occurs. The first search that
	// fails fills it, so that no later one has to read to the end in vain.
	last map[int]int
}

// skip returns the end of the code span at an offset, or of its backticks if
// nothing closes them.
func (c *codeSpans) skip(s string, at int) int {
	opened := runEnd(s, at)
	if c.last != nil && c.last[opened-at] < opened {
		return opened
	}
	for start, end := nextTicks(s, opened); start < end; start, end = nextTicks(s, end) {
		if end-start == opened-at {
			return end
		}
	}
	c.last = map[int]int{}
	for start, end := nextTicks(s, opened); start < end; start, end = nextTicks(s, end) {
		c.last[end-start] = start
	}
	return opened
}

func nextTicks(s string, from int) (start, end int) {
	n := strings.IndexByte(s[from:], '`')
	if n < 0 {
		return 0, 0
	}
	return from + n, runEnd(s, from+n)
}
