package plan

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Quote writes text as a Markdown quote that can open no entry or item, and that Unquote reads back exactly.
func Quote(text string) string {
	var b strings.Builder
	lines := strings.Split(text, "\n")
	// To Markdown, empty lines at the end are no part of a quote, so the last line must hold something.
	if last := len(lines) - 1; last > 0 && lines[last] == "" {
		lines = append(lines[:last-1], lines[last-1]+"\n")
	}
	fence := ""
	for n, line := range lines {
		var emphasis map[int]bool
		if content := strings.TrimSpace(withoutMarkers(line)); fence == "" {
			if fence = fenceAt(content); fence == "" {
				emphasis = looseEmphasis(line)
			}
		} else if closesFence(content, fence) {
			fence = ""
		}
		b.WriteString(">")
		if line != "" {
			b.WriteString(" ")
		}
		escapeFirst := nestsDeeply(line) || n == len(lines)-1 && strings.Trim(line, "> \t") == ""
		for i, c := range line {
			// Editors strip spaces at the end of a line, and git converts carriage returns.
			trailing := unicode.IsSpace(c) && i+utf8.RuneLen(c) == len(line)
			if trailing || emphasis[i] || escapeFirst && i == 0 || unicode.IsControl(c) && c != '\t' || strings.HasPrefix(line[i:], "&#") {
				b.WriteString("&#" + strconv.Itoa(int(c)) + ";")
			} else {
				b.WriteRune(c)
			}
		}
		b.WriteString("\n")
	}
	return b.String()
}

// looseEmphasis returns the offsets of each * and _ in a line that a formatter could swap for the other, as it would
// in __init__.py or *.go. It leaves out markers, code, *** and **bold words**.
func looseEmphasis(line string) map[int]bool {
	if !strings.ContainsAny(line, "*_") {
		return nil
	}
	loose := map[int]bool{}
	for i := len(line) - len(withoutMarkers(line)); i < len(line); i++ {
		switch line[i] {
		case '`':
			_, length := codeSpanAt(line[i:])
			i += max(length-1, 0)
		case '*':
			if bold := boldWords().FindString(line[i:min(len(line), i+longestBold)]); bold != "" {
				i += len(bold) - 1
			} else if strings.HasPrefix(line[i:], "***") { // as a secret is masked
				i += 2
			} else {
				loose[i] = true
			}
		case '_':
			loose[i] = !withinWord(line, i)
		}
	}
	return loose
}

const longestBold = 200

var boldWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\*\*[\pL\pN](?:[^*_\x60]*[^*_\x60\s])?\*\*`) })

// withinWord reports whether the byte at i has a letter or digit on each side.
func withinWord(text string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i+1:])
	return isWordLetter(before) && isWordLetter(after)
}

// nestsDeeply reports whether a line opens or continues so many quotes and lists
// that, left as it is, it could take the file past the limit on nesting.
func nestsDeeply(line string) bool {
	const mostColumns = 48
	columns, hasMarker := 0, false
	for line != "" {
		size := len(line) - len(strings.TrimLeft(line, "0123456789")) + 1
		marker := size <= len(line) && (size == 1 && strings.IndexByte("-+*", line[0]) >= 0 || size > 1 && strings.IndexByte(".)", line[size-1]) >= 0)
		switch {
		case line[0] == ' ':
		case line[0] == '\t':
			columns += 3
		case line[0] == '>', marker && (size == len(line) || line[size] == ' ' || line[size] == '\t'):
			hasMarker = true
		default:
			return hasMarker && columns > mostColumns
		}
		columns, line = columns+size, line[size:]
	}
	return hasMarker && columns > mostColumns
}

// Unquote reads the quote that text starts with, after any blank lines. It returns
// the quoted text and how many bytes it read: 0 if there is no quote.
func Unquote(text string) (quoted string, n int) {
	var lines []string
	for rest := text; rest != ""; {
		var line string
		line, rest = cutLine(rest)
		line, isQuote := strings.CutPrefix(strings.TrimRight(line, " \t"), ">")
		if isQuote {
			lines, n = append(lines, unescapeCharacters(strings.TrimPrefix(line, " "))), len(text)-len(rest)
		} else if line != "" || lines != nil {
			break
		}
	}
	return strings.Join(lines, "\n"), n
}

func unescapeCharacters(line string) string {
	before, rest, found := strings.Cut(line, "&#")
	if !found {
		return line
	}
	var b strings.Builder
	for ; found; before, rest, found = strings.Cut(rest, "&#") {
		b.WriteString(before)
		digits, _, closed := strings.Cut(rest[:min(len(rest), len("65535;"))], ";")
		if c, err := strconv.ParseUint(digits, 10, 16); closed && err == nil {
			b.WriteRune(rune(c))
			rest = rest[len(digits)+1:]
		} else {
			b.WriteString("&#")
		}
	}
	return b.String() + before
}
