package markdown

import "strings"

// Append returns the file with block, whose lines end in "\n", added after one
// blank line and in the file's line ends. A code fence or comment left open at
// the end of the file is closed first. No earlier byte changes.
func (d *Document) Append(block string) []byte {
	end := len(d.Text)
	var added strings.Builder
	rest := trimLineEnd(d.Text)
	separated := skip(rest, lineStart(rest, len(rest)), isBlank) == len(rest)
	if end > 0 && len(rest) == end {
		added.WriteString("\n")
	}
	if closer := d.missingCloser(); closer != "" {
		added.WriteString(closer + "\n")
		separated = false
	}
	if !separated {
		added.WriteString("\n")
	}
	for line := range linesOf(block, 0) {
		added.WriteString(line.of(block))
		added.WriteString("\n")
	}
	return d.Splice(Span{end, end}, strings.ReplaceAll(added.String(), "\n", newlineAt(d.Text, end)))
}

// missingCloser returns the line that closes a code fence or comment left open at the end of the file.
// One that is inside a list or quote ends with it, and needs no closer. So the parser is needed
// only for an indented opener, which may or may not be in a list.
func (d *Document) missingCloser() string {
	closer := ""
	for span := range linesOf(d.Text, d.Body) {
		line := span.of(d.Text)
		indent := skip(line, 0, func(c byte) bool { return c == ' ' })
		line = line[indent:]
		switch {
		case closer == "" && indent < 4:
			if closer = fenceCloser(line); closer == "" {
				closer = htmlCloser(line)
				if closesHTML(line, closer) {
					closer = ""
				}
			}
			if closer != "" && indent > 0 {
				return d.blocks().missingCloser
			}
		case closer == "":
		case closer[0] == '`' || closer[0] == '~':
			if indent < 4 && strings.HasPrefix(line, closer) && skip(line, runEnd(line, 0), isBlank) == len(line) {
				closer = ""
			}
		case closesHTML(line, closer):
			closer = ""
		}
	}
	return closer
}

// fenceCloser returns the fence that line opens a code block with, if any.
func fenceCloser(line string) string {
	c := byteAt(line, 0)
	if c != '`' && c != '~' {
		return ""
	}
	n := runEnd(line, 0)
	if n < 3 || c == '`' && strings.Contains(line[n:], "`") {
		return ""
	}
	return line[:n]
}

// htmlCloser returns what ends the comment or verbatim element that line opens, if any.
func htmlCloser(line string) string {
	if byteAt(line, 0) != '<' {
		return ""
	}
	if strings.HasPrefix(line, "<!--") {
		return "-->"
	}
	end := skip(line, 1, isLetter)
	if end < len(line) && line[end] != '>' && !isSpace(line[end]) {
		return ""
	}
	for _, closer := range [...]string{"</pre>", "</script>", "</style>", "</textarea>"} {
		if strings.EqualFold(line[1:end], closer[2:len(closer)-1]) {
			return closer
		}
	}
	return ""
}

func closesHTML(line, closer string) bool {
	if byteAt(closer, 0) == '<' {
		line = strings.ToLower(line)
	}
	return closer != "" && strings.Contains(line, closer)
}
