package plan

import (
	"crypto/sha256"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// sumMeaning digests Markdown without what a formatter such as prettier or markdownlint may change: spacing and wrapping,
// the markers of blocks, the style of emphasis and of quotation marks, escapes, and the layout of code.
// Proofs store it, so the way that it is computed never changes. It reads line by line, which is much quicker than parsing.
func sumMeaning(text string) Sum {
	if !isASCII(text) {
		text = norm.NFC.String(text)
	}
	m := &meaning{text: text, out: make([]byte, 0, len(text))}
	for rest := text; rest != ""; {
		var line string
		if line, rest = cutLine(rest); m.fence != "" {
			m.codeLine(line)
		} else {
			m.proseLine(line, rest)
		}
	}
	if m.endParagraph(); m.fence != "" {
		m.codeLine(m.fence)
	}
	sum := sha256.Sum256(m.out)
	return Sum(sum[:16])
}

// A meaning gathers what counts of a text.
type meaning struct {
	text      string
	out       []byte
	paragraph []string
	// fence opened the block of code under way, if there is one, and quoted says that it is in a quote.
	fence, language string
	quoted          bool
	// labels counts each text in square brackets, once a link's definition needs it.
	labels map[string]int
}

func (m *meaning) proseLine(line, rest string) {
	content := withoutMarkers(line)
	markers := line[:len(line)-len(content)]
	content = strings.TrimSpace(content)
	if strings.Trim(markers, " \t>") != "" {
		m.endParagraph()
	}
	switch fence := fenceAt(content); {
	case fence != "":
		m.endParagraph()
		m.fence, m.language, m.quoted = fence, strings.TrimSpace(content[len(fence):]), strings.Contains(markers, ">")
		m.out = append(append(m.out, "```"...), m.language...)
	case strings.Trim(content, "-=*_|: \t") == "" || m.isUnusedDefinition(content):
		m.endParagraph() // a blank line, a rule, or the line under a heading or a table's head
	case content[0] == '#' && (len(m.paragraph) == 0 || strings.HasPrefix(strings.TrimLeft(content, "#"), " ")), isUnderline(firstLine(rest)):
		m.endParagraph()
		m.inline(strings.TrimRight(strings.Trim(content, "# \t"), ".,;:!。，；：！ "))
	default:
		m.paragraph = append(m.paragraph, strings.Trim(content, "| \t"))
	}
}

// withoutMarkers returns a line without its indent and the markers of the quotes and list items that it opens.
func withoutMarkers(line string) string {
	for {
		line = strings.TrimLeft(line, " \t>")
		digits := len(line) - len(strings.TrimLeft(line, "0123456789"))
		markers := "-+*"
		if digits > 0 {
			markers = ".)"
		}
		if digits == len(line) || strings.IndexByte(markers, line[digits]) < 0 || digits+1 < len(line) && line[digits+1] != ' ' && line[digits+1] != '\t' {
			return line
		}
		line = line[digits+1:]
	}
}

// fenceAt returns the run of backticks or tildes with which a line opens a block of code, or "".
func fenceAt(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

func closesFence(line, fence string) bool {
	return strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == ""
}

func isUnderline(line string) bool {
	line = strings.Trim(line, "> \t")
	return line != "" && (strings.Trim(line, "=") == "" || len(line) > 1 && strings.Trim(line, "-") == "")
}

// isUnusedDefinition reports whether a line defines a link that nothing refers to.
func (m *meaning) isUnusedDefinition(line string) bool {
	if line[0] != '[' {
		return false
	}
	label, target, _ := strings.Cut(line[1:], "]")
	if words := strings.Fields(strings.TrimPrefix(target, ":")); !strings.HasPrefix(target, ":") || len(words) == 0 ||
		len(words) > 1 && label[:min(len(label), 1)] != "^" && strings.IndexByte(`"'(`, words[1][0]) < 0 {
		return false
	}
	if m.labels == nil {
		m.labels = map[string]int{}
		for part := range strings.SplitSeq(strings.ToLower(m.text), "[") {
			if label, _, closed := strings.Cut(part, "]"); closed {
				m.labels[label]++
			}
		}
	}
	return m.labels[strings.ToLower(label)] == 1
}

func (m *meaning) codeLine(line string) {
	if m.quoted {
		line = strings.TrimLeft(line, " \t>")
	}
	if line = strings.TrimSpace(line); closesFence(line, m.fence) {
		m.out, m.fence = append(m.out, "```"...), ""
		return
	}
	switch name, _, _ := strings.Cut(m.language, " "); name {
	case "md", "markdown":
		if content := withoutMarkers(line); strings.Trim(content, "-=*_|: \t") != "" {
			m.inline(strings.Trim(content, "#| \t"))
		}
	case "js", "javascript", "jsx", "mjs", "cjs", "ts", "typescript", "tsx", "json", "jsonc", "json5", "css", "scss", "less", "yaml", "yml", "graphql", "html", "vue":
		// prettier rewrites code in these languages, adding and removing punctuation.
		for _, c := range strings.ReplaceAll(strings.TrimPrefix(line, "| "), "/>", ">") {
			if !unicode.IsSpace(c) && !strings.ContainsRune(`"',;()`, c) {
				m.out = utf8.AppendRune(m.out, c)
			}
		}
	default:
		if line != "" {
			m.out = append(append(m.out, '\n'), strings.Join(strings.Fields(strings.TrimPrefix(line, "$ ")), " ")...)
		}
	}
}

func (m *meaning) endParagraph() {
	m.inline(strings.Join(m.paragraph, " "))
	m.paragraph = m.paragraph[:0]
}

// inline adds a paragraph. A space counts only between two words, and not in scripts that wrap anywhere.
func (m *meaning) inline(text string) {
	spaced, inAddress := true, false
	for i := 0; i < len(text); {
		c, size := utf8.DecodeRuneInString(text[i:])
		if c == '\\' && i+1 < len(text) && strings.IndexByte("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", text[i+1]) >= 0 {
			c, size = rune(text[i+1]), 2
		} else if c == '`' {
			if code, length := codeSpanAt(text[i:]); length > 0 {
				m.out = append(append(append(m.out, '`'), strings.Join(strings.Fields(code), " ")...), '`')
				i += length
				continue
			}
		}
		i += size
		switch {
		case unicode.IsSpace(c):
			spaced = true
			continue
		case c == '<' && isAddress(text[i:]), c == '>' && inAddress:
			inAddress = c == '<'
			continue
		case c == '_':
			c = '*'
		case c == '\'':
			c = '"'
		case spaced && isWordLetter(c):
			if last, _ := utf8.DecodeLastRune(m.out); isWordLetter(last) {
				m.out = append(m.out, ' ')
			}
		}
		m.out, spaced = utf8.AppendRune(m.out, c), false
	}
}

func isWordLetter(c rune) bool {
	const firstEastAsian = 0x2E80
	return c < firstEastAsian && (unicode.IsLetter(c) || unicode.IsDigit(c))
}

// codeSpanAt returns the code in the span that text starts with, and the span's length: 0 if nothing closes it.
func codeSpanAt(text string) (code string, length int) {
	const longestDelimiter = 4 // which bounds the searches that fail
	n := 0
	for n < len(text) && text[n] == '`' {
		if n++; n > longestDelimiter {
			return "", 0
		}
	}
	code, _, closed := strings.Cut(text[n:], text[:n])
	if !closed {
		return "", 0
	}
	return code, len(code) + 2*n
}

// isAddress reports whether text, which follows a "<", is a URL or a mail address up to a ">".
func isAddress(text string) bool {
	end := strings.IndexAny(text, "<> \t")
	return end > 0 && text[end] == '>' && (strings.Contains(text[:end], "://") || strings.HasPrefix(text, "www.") || strings.Contains(text[:end], "@"))
}

// sumQuoted is sumMeaning for text from [Unquote]. Once that is wrapped, a * that was escaped may pass for a list's marker.
func sumQuoted(text string) Sum {
	return sumMeaning(strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, `\*`, "*"), " * ", " "), " *\n", "\n"))
}
