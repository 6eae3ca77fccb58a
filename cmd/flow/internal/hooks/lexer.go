package hooks

import "strings"

// A word is one argument of a shell command, without its quoting.
type word struct {
	text string
	// pattern is set by an unquoted wildcard, and unknown by an expansion whose value only the shell knows.
	pattern, unknown bool
}

// A command is a simple command, or a list that runs in a subshell.
type command struct {
	words    []word
	outputs  []word // where it is redirected to
	input    string // its here-documents
	subshell []*command
}

type hereDoc struct {
	end string
	of  *command
}

// A lexer reads as much of the POSIX shell's grammar as it takes to tell commands from text. It accepts anything.
type lexer struct {
	rest     string
	depth    int
	hereDocs []hereDoc // those whose text starts at the next line
}

const maxDepth = 32

func parseShell(script string) []*command { return (&lexer{rest: script}).list(0) }

func (l *lexer) take(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(l.rest, prefix); ok {
			l.rest = rest
			return true
		}
	}
	return false
}

func (l *lexer) takeUntil(end string) (text string) {
	text, l.rest, _ = strings.Cut(l.rest, end)
	return text
}

// list reads commands up to closer, which is 0 for the end of the script.
func (l *lexer) list(closer byte) (list []*command) {
	if l.depth++; l.depth > maxDepth {
		l.rest = ""
	}
	defer func() { l.depth-- }()
	c := &command{}
	operand := func() word {
		l.rest = strings.TrimLeft(l.rest, " \t")
		return l.word(&list, closer)
	}
	for l.rest != "" && !l.take(string(closer)) {
		if after := strings.TrimLeft(l.rest, "0123456789"); after != "" && (after[0] == '>' || after[0] == '<') {
			l.rest = after // the number of a file descriptor
		}
		switch {
		case l.take(" ", "\t", "\r", "\\\n"):
		case l.take("#"):
			l.takeUntil("\n")
			l.rest = "\n" + l.rest
		case l.take("(("):
			l.takeUntil("))")
		case l.take("[[ "):
			l.takeUntil("]]")
		case l.take("(", "<(", ">("):
			list = append(list, &command{subshell: l.list(')')})
		case l.take("&>>", "&>", ">>", ">|", ">&", ">", "<>"):
			c.outputs = append(c.outputs, operand())
		case l.take("<<<"):
			c.input += operand().text
		case l.take("<<-", "<<"):
			l.hereDocs = append(l.hereDocs, hereDoc{operand().text, c})
		case l.take("<&", "<"):
			operand()
		case l.take("\n"):
			l.readHereDocs()
			fallthrough
		case l.take(";", "&", "|", ")"):
			list, c = append(list, c), &command{}
		default:
			c.words = append(c.words, l.word(&list, closer))
		}
	}
	return append(list, c)
}

func (l *lexer) readHereDocs() {
	for _, doc := range l.hereDocs {
		all, length := l.rest, 0
		for l.rest != "" && strings.Trim(l.takeUntil("\n"), "\t\r") != doc.end {
			length = len(all) - len(l.rest)
		}
		doc.of.input += all[:length]
	}
	l.hereDocs = nil
}

// word reads one word, and adds the commands that it substitutes to list.
func (l *lexer) word(list *[]*command, closer byte) (w word) {
	var text strings.Builder
	for quoted := false; l.rest != ""; {
		c := l.rest[0]
		if !quoted && (c == closer || strings.IndexByte(" \t\r\n;&|()<>", c) >= 0) {
			break
		}
		switch {
		case l.take(`"`):
			quoted = !quoted
		case !quoted && l.take("'", "$'"):
			text.WriteString(l.takeUntil("'"))
		case l.take("\\\n"):
		case c == '\\' && len(l.rest) > 1 && (!quoted || strings.IndexByte("$`\"\\", l.rest[1]) >= 0):
			text.WriteByte(l.rest[1])
			l.rest = l.rest[2:]
		case text.Len() == 0 && l.take("$PWD/", "${PWD}/", "$(pwd)/"):
			text.WriteString("./")
		case l.take("$(("):
			l.takeUntil("))")
			w.unknown = true
		case l.take("$("):
			*list, w.unknown = append(*list, &command{subshell: l.list(')')}), true
		case l.take("`"):
			*list, w.unknown = append(*list, &command{subshell: l.list('`')}), true
		default:
			w.unknown = w.unknown || c == '$' || c == '~' && text.Len() == 0 && !quoted
			w.pattern = w.pattern || !quoted && (c == '*' || c == '?' || c == '[')
			text.WriteByte(c)
			l.rest = l.rest[1:]
		}
	}
	w.text = text.String()
	return w
}
