package markdown

import (
	"strings"
	"unicode"
)

// looksLikeFront tells front matter from the text after a horizontal rule, mostly
// by the first line that is neither blank nor "#": a comment there, a heading here.
func looksLikeFront(content string, closed bool) bool {
	hash, gap := false, false
	for span := range linesOf(content, 0) {
		line := strings.TrimSpace(span.of(content))
		if line == "" || line[0] == '#' {
			gap, hash = gap || line == "", hash || line != ""
			continue
		}
		like, afterHeading := keyLikeness(line), hash && gap
		switch {
		case like == surelyKey,
			like == likelyKey && !gap && !hash,
			closed && like != notKey && !afterHeading && onlyKeys(content),
			closed && (line == "{}" || line == "{" || line[0] == '{' && keyLikeness(line[1:]) != notKey),
			closed && !afterHeading && isConflictMarker(line, '<'):
			return true
		case like == notKey && afterHeading:
			return false
		}
		return keyFollows(content[span.Start:], closed && !afterHeading)
	}
	return closed && !hash
}

// keyFollows looks for a sure key under a first line that may be one gone wrong.
func keyFollows(content string, pastBlanks bool) bool {
	gap := false
	for span := range linesOf(content, 0) {
		line := span.of(content)
		blank := strings.TrimSpace(line) == ""
		switch {
		case blank && !pastBlanks, gap && byteAt(line, 0) == '#', fenceCloser(line) != "":
			return false
		case !blank && !isBlank(line[0]) && keyLikeness(line) == surelyKey:
			return true
		}
		gap = blank
	}
	return false
}

// onlyKeys reports whether every line that starts at the margin could be YAML.
func onlyKeys(content string) bool {
	for span := range linesOf(content, 0) {
		line := span.of(content)
		if line != "" && strings.IndexByte(" \t#-]}", line[0]) < 0 && keyLikeness(line) == notKey {
			return false
		}
	}
	return true
}

type likeness int

const (
	notKey    likeness = iota
	maybeKey           // "Any words: …"
	likelyKey          // "Word: …", which also starts sentences
	surelyKey          // "word: …" or `"word": …`, or the first with a slip in its colon
)

func keyLikeness(line string) likeness {
	line = strings.TrimLeftFunc(line, unicode.IsSpace)
	first := byteAt(line, 0)
	if first == '"' || first == '\'' {
		if _, rest, ok := strings.Cut(line[1:], line[:1]); ok && byteAt(rest, skip(rest, 0, isBlank)) == ':' {
			return surelyKey
		}
	}
	if strings.HasPrefix(line, "<<:") {
		return surelyKey
	}
	rest := strings.TrimLeftFunc(line, func(r rune) bool { return isWordRune(r) || r == '_' || r == '-' || r == '.' })
	word, lower := len(rest) < len(line) && first != '-', 'a' <= first && first <= 'z' || first == '_'
	rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
	proper := rest == ":" || strings.HasPrefix(rest, ": ") || strings.HasPrefix(rest, ":\t")
	slip := byteAt(rest, 0) == ':' && !strings.HasPrefix(rest, "://") || strings.HasPrefix(rest, "：") || byteAt(rest, 0) == '='
	switch {
	case word && lower && (proper || slip):
		return surelyKey
	case word && proper:
		return likelyKey
	case word && isLetter(first) && slip,
		strings.IndexByte("-*+>|[`<", first) < 0 && (strings.Contains(line, ": ") || strings.HasSuffix(line, ":")):
		return maybeKey
	}
	return notKey
}
