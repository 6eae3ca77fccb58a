package markdown

import (
	"strings"
	"unicode"
)

// looksLikeFront reports whether the text after a line of "---" is front matter, and not prose under
// a horizontal rule. It mostly goes by the first line that is not blank and does not start with "#".
// A "#" line settles nothing: it is a comment in YAML and a heading in Markdown.
func looksLikeFront(content string, closed bool) bool {
	sawHash, sawBlank := false, false
	for span := range linesOf(content, 0) {
		line := strings.TrimSpace(span.of(content))
		if line == "" || line[0] == '#' {
			sawBlank, sawHash = sawBlank || line == "", sawHash || line != ""
			continue
		}
		// Nobody starts a YAML comment with "## ", so that needs no blank line to be a heading.
		chance, afterHeading := keyChanceOf(line), sawHash && (sawBlank || strings.HasPrefix(content, "## "))
		switch {
		case chance == surelyKey,
			chance == likelyKey && !sawBlank && !sawHash,
			closed && chance != notKey && !afterHeading && onlyKeys(content),
			closed && (line == "{}" || line == "{" || line[0] == '{' && keyChanceOf(line[1:]) != notKey),
			closed && !afterHeading && isConflictMarker(line, '<'):
			return true
		case chance == notKey && afterHeading:
			return false
		}
		return keyFollows(content[span.Start:], closed && !afterHeading)
	}
	return closed && !sawHash
}

// keyFollows reports whether a later line is surely a key. If so, the first line is probably a mistyped one.
func keyFollows(content string, pastBlanks bool) bool {
	sawBlank := false
	for span := range linesOf(content, 0) {
		line := span.of(content)
		blank := strings.TrimSpace(line) == ""
		switch {
		case blank && !pastBlanks, sawBlank && byteAt(line, 0) == '#', fenceCloser(line) != "":
			return false
		case !blank && !isBlank(line[0]) && keyChanceOf(line) == surelyKey:
			return true
		}
		sawBlank = blank
	}
	return false
}

// onlyKeys reports whether every line that starts at the margin could be YAML.
func onlyKeys(content string) bool {
	for span := range linesOf(content, 0) {
		if line := span.of(content); needsKey(line) && keyChanceOf(line) == notKey {
			return false
		}
	}
	return true
}

// needsKey reports whether a line of YAML must start a top-level key: it is not
// empty, indented, a comment, a list item or a closing bracket.
func needsKey(line string) bool { return line != "" && strings.IndexByte(" \t#-]}", line[0]) < 0 }

// keyChance is how likely a line is to start with a key.
type keyChance int

const (
	notKey    keyChance = iota
	maybeKey            // "Any words: …"
	likelyKey           // "Word: …", which also starts sentences
	surelyKey           // "word: …" or `"word": …`, or "word" with a mistyped colon
)

func keyChanceOf(line string) keyChance {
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
	mistyped := byteAt(rest, 0) == ':' && !strings.HasPrefix(rest, "://") || strings.HasPrefix(rest, "：") || byteAt(rest, 0) == '='
	switch {
	case word && lower && (proper || mistyped):
		return surelyKey
	case word && proper:
		return likelyKey
	case word && isLetter(first) && mistyped,
		strings.IndexByte("-*+>|[`<", first) < 0 && (strings.Contains(line, ": ") || strings.HasSuffix(line, ":")):
		return maybeKey
	}
	return notKey
}
