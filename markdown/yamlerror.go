package markdown

import (
	"errors"
	"fmt"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	quoteHint = "put the whole value in single quotes"
	// maxRereading bounds the bytes that are parsed again to place and find errors.
	maxRereading = 1 << 20
	maxErrors    = 20
)

// explainYAML turns yaml's error into a problem with a position and a hint. yaml stops at
// its first error, so to find the next one, the faulty entry is blanked out and the text is parsed again.
func explainYAML(text string, from int, err error, isFront bool) []Problem {
	var problems []Problem
	for budget := maxRereading; err != nil && budget > 0 && len(problems) < maxErrors; {
		reported, message := splitYAMLError(err)
		at := failingLine(text, from, err, reported, &budget)
		if strings.HasPrefix(message, "exceeded max depth") {
			return append(problems, tooDeep(at))
		}
		// yaml reads a first key with a mistyped colon as the start of a multi-line text,
		// and so reports the error at the next key.
		if first := skipComments(text, from); isFront && first < at && !hasColon(text[first:lineEnd(text, first)]) && text[first] != '{' {
			at, message = first, ""
		}
		p := explainLine(text, at, message)
		if len(problems) > 0 && p.Span.Start <= problems[len(problems)-1].Span.Start {
			break
		}
		problems = append(problems, p)
		entry := entryAround(text, from, at)
		if !isFront || errors.Is(err, errSecondDocument) || keyChanceOf(text[entry.Start:lineEnd(text, entry.Start)]) != surelyKey || strings.Contains(entry.of(text), " &") {
			break // what follows may be the body, or depend on this entry
		}
		text = text[:entry.Start] + strings.Repeat("\n", entry.End-entry.Start) + text[entry.End:]
		_, err = decodeYAML(text[from:])
		budget -= len(text) - from
	}
	return problems
}

func splitYAMLError(err error) (line int, message string) {
	message = strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		number, rest, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		message = rest
	}
	return line, message
}

// failingLine returns the start of the first line that, with those above it, gives err. The line
// number in yaml's error is only a lower bound: it is often where the enclosing map starts, and
// some of yaml's errors count lines from 0.
func failingLine(text string, from int, err error, reported int, budget *int) int {
	var lines []Span
	for line := range linesOf(text, from) {
		lines = append(lines, line)
	}
	low := min(max(reported-2, 0), len(lines)-1)
	fails := func(i int) bool {
		if *budget -= lines[low+i].End - from; *budget < 0 {
			return true
		}
		_, e := decodeYAML(text[from:nextLine(text, lines[low+i].End)])
		return e != nil && e.Error() == err.Error()
	}
	if low == len(lines)-1 || fails(0) {
		return lines[low].Start
	}
	i := low + sort.Search(len(lines)-1-low, fails)
	for i > 0 && strings.TrimSpace(lines[i].of(text)) == "" {
		i--
	}
	return lines[i].Start
}

// entryAround returns the lines of the top-level key that an offset is under.
func entryAround(text string, from, at int) Span {
	entry := Span{from, len(text)}
	for line := range linesOf(text, from) {
		if !needsKey(line.of(text)) {
			continue
		}
		if line.Start > at {
			entry.End = line.Start
			break
		}
		entry.Start = line.Start
	}
	return entry
}

func hasColon(line string) bool {
	return strings.Contains(line, ": ") || strings.Contains(line, ":\t") || strings.HasSuffix(line, ":")
}

// explainLine names the likely mistake on a line. message is yaml's error,
// or "" for a line that is not a key and a value.
func explainLine(text string, at int, message string) Problem {
	start := lineStart(text, at)
	line := text[start:lineEnd(text, at)]
	column, cause, hint := explainKey(line, message)
	if cause == "" {
		column, cause, hint = explainValue(line, message)
	}
	_, size := utf8.DecodeRuneInString(line[column:])
	return Problem{BadFrontMatter, Span{start + column, start + column + size}, cause, hint}
}

func isOddSpace(r rune) bool { return r > unicode.MaxASCII && unicode.IsSpace(r) || r == '\u200B' }

func explainKey(line, message string) (column int, cause, hint string) {
	const oddSpace, plainSpace = "this is a non-breaking or wide space, which YAML reads as text", "replace it with an ordinary space"
	if i := strings.IndexFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }); i >= 0 {
		return i, "the line holds a control character", `remove it, or write it as an escape such as \e inside double quotes`
	}
	indent := skip(line, 0, isBlank)
	if i := strings.IndexByte(line[:indent], '\t'); i >= 0 {
		return i, "the line is indented with a tab", "YAML indents with spaces only"
	}
	end := skip(line, indent, isBareKey)
	key, rest := line[indent:end], line[end:]
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(rest, ":"))
	switch {
	case message == errSecondDocument.Error():
		return 0, "there is text after this delimiter", "leave --- alone on its line"
	case isOddSpace(next):
		return end + strings.IndexRune(rest, next), oddSpace, plainSpace
	case key == "" || key[0] == '-':
	case strings.HasPrefix(strings.TrimLeft(rest, blanks), "："):
		return end + strings.Index(rest, "："), fmt.Sprintf("the colon after %q is a full-width one", key), fmt.Sprintf("write %q, with an ASCII colon and a space", key+": ")
	case len(rest) > 1 && rest[0] == ':' && !isBlank(rest[1]) && !strings.HasPrefix(rest, "://"):
		return end, fmt.Sprintf("there is no space after %q", key+":"), fmt.Sprintf("write %q and then the value", key+": ")
	case byteAt(rest, skip(rest, 0, isBlank)) == '=':
		return skip(line, end, isBlank), `YAML puts ":" after a key, not "="`, fmt.Sprintf("write %q, or put the block between +++ lines to make it TOML", key+": ")
	}
	return 0, "", ""
}

// valueStart returns where the value starts on a line, after any dashes and key.
func valueStart(line string) int {
	at := skip(line, 0, isBlank)
	for strings.HasPrefix(line[at:], "- ") {
		at = skip(line, at+1, isBlank)
	}
	end := skip(line, at, func(c byte) bool { return isBareKey(c) || c == '.' || c >= utf8.RuneSelf })
	if colon := skip(line, end, isBlank); end > at && byteAt(line, colon) == ':' && (colon+1 == len(line) || isBlank(line[colon+1])) {
		return skip(line, colon+1, isBlank)
	}
	return at
}

func explainValue(line, message string) (column int, cause, hint string) {
	indent, at := skip(line, 0, isBlank), valueStart(line)
	value := line[at:]
	first, _ := utf8.DecodeRuneInString(value)
	colon := strings.Index(value+" ", ": ")
	says := func(part string) bool { return strings.Contains(message, part) }
	switch {
	case message == "", says("could not find expected ':'"):
		return indent, `this line is not "key: value"`, "give it a key, or indent it under one; if the front matter ends above it, add the closing --- there"
	case says("escape"), says("hexdecimal"):
		return max(strings.IndexByte(line, '\\'), 0), "a backslash inside double quotes starts an escape, and this is not one", "use single quotes, or double the backslash"
	case strings.ContainsRune("“”‘’„", first):
		return at, "YAML does not take curly quotes for quotes", `use straight ones: ' or "`
	case says("unknown anchor") && first != '*':
		return max(strings.IndexByte(line, '*'), 0), `YAML reads a value that starts with "*" as an alias`, "put that value in single quotes"
	case first == '`':
		return at, "a value cannot start with a backtick", "remove the backticks; if the value needs quoting, use single quotes"
	case strings.ContainsRune("*&!@%|>,", first):
		return at, fmt.Sprintf("%q at the start of a value has a meaning of its own in YAML", string(first)), quoteHint
	case says("end of stream"), says("document indicator"):
		return at + max(strings.IndexAny(value, `"'`), 0), "this quote is never closed", "add the closing quote"
	case first == '[' || first == '{':
		return explainBrackets(line, at)
	case first == '"' || first == '\'':
		return at, "the quotes close before the value ends", quoteHint + ", doubling any single quote inside it"
	case says("mapping values") && at > indent && colon >= 0:
		return at + colon, `an unquoted value cannot hold ": " or end in ":"`, quoteHint
	case says("sequence entries") && first == '-':
		return at, `a "-" list cannot start on the line of its key`, "write [a, b], or start the list on the next line"
	case says("expected ','"), says("node content"):
		return indent, "a list or map in brackets is not closed, or lacks a comma", "put a comma between values and close every bracket"
	case says("mapping values"), says("expected key"), says("'-' indicator"), says("sequence entries"), says("document start"):
		return indent, "this line does not line up with those above it", "indent the keys of one map, or the items of one list, equally"
	case says("tab character"):
		return max(strings.IndexByte(line, '\t'), 0), "YAML does not allow a tab here", "use spaces"
	}
	return at, "this is not valid YAML: " + message, "if it is meant as text, " + quoteHint
}

func explainBrackets(line string, at int) (column int, cause, hint string) {
	value := line[at:]
	what, closer := "list", "]"
	if value[0] == '{' {
		what, closer = "map", "}"
	}
	for i := at + 1; i < len(line); i++ {
		if before := strings.TrimRight(line[:i], blanks); strings.IndexByte("*`@%&", line[i]) >= 0 && strings.IndexByte("[{,", before[len(before)-1]) >= 0 {
			return i, fmt.Sprintf("a value cannot start with %q unless it is quoted", line[i:i+1]), "put that value in single quotes"
		}
		i = max(i, skip(line, i, isBlank)-1)
	}
	if !strings.Contains(value, closer) {
		return at, fmt.Sprintf("this %s is never closed, or lacks a comma", what), fmt.Sprintf("put a comma between values, and end it with %q", closer)
	}
	return at, fmt.Sprintf("%q starts a %s in YAML, and this is not a valid one", value[:1], what), "put a comma between values; if it is a command or other text, " + quoteHint
}
