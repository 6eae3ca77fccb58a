package phrase

import (
	"slices"
	"strings"
	"unicode"
)

// An Action is a command of flow that a text suggests, or some flags.
type Action struct {
	// Line is the action as it is typed in a POSIX shell.
	Line string `json:"line"`
	// Command is the word after "flow". It is "" if the text names only flags.
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`
	// Flags holds the values of each flag, by its name with its dashes. A switch has none.
	Flags map[string][]string `json:"flags,omitempty"`
	// Person is set when the reader is to ask someone else to type the command.
	Person bool `json:"person,omitempty"`
}

const personMark = "person: "

// cutMark splits a template around its first action. Other braces, as in an example of YAML, are only text.
func cutMark(template string) (before, mark, after string) {
	for i := 0; ; i++ {
		brace := strings.IndexByte(template[i:], '{')
		if brace < 0 {
			return template, "", ""
		}
		i += brace
		inside, rest, closed := strings.Cut(template[i+1:], "}")
		if closed && (strings.HasPrefix(inside, "flow ") || strings.HasPrefix(inside, personMark) || strings.HasPrefix(inside, "-")) {
			return template[:i], inside, rest
		}
	}
}

// action splits a mark into words before it fills them, so that no value can become a flag or two arguments.
// The word after a flag is that flag's value.
func (f *filler) action(mark string) Action {
	mark, person := strings.CutPrefix(mark, personMark)
	action := Action{Person: person, Flags: map[string][]string{}}
	var command, flags, args []string // each as it is typed
	typed := make([]string, 0, 8)
	if rest, isCommand := strings.CutPrefix(mark, "flow "); isCommand {
		command, mark = []string{"flow"}, rest
		if name, rest, _ := strings.Cut(rest, " "); !strings.HasPrefix(name, "-") {
			action.Command, mark = f.fill(name), rest
			command = append(command, action.Command)
		}
	}
	for flag := ""; mark != ""; {
		var word string
		inQuotes := mark[0] == '\''
		if inQuotes {
			word, mark, _ = strings.Cut(mark[1:], "'")
		} else {
			word, mark, _ = strings.Cut(mark, " ")
		}
		mark = strings.TrimPrefix(mark, " ")
		text := f.fill(word)
		quoted := text
		if inQuotes || needsQuotes(text) {
			quoted = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
		}
		switch typed = append(typed, quoted); {
		case strings.HasPrefix(word, "-"):
			flag, flags = text, append(flags, quoted)
			action.Flags[flag] = append([]string{}, action.Flags[flag]...)
		case flag != "":
			action.Flags[flag] = append(action.Flags[flag], text)
			flag, flags = "", append(flags, quoted)
		default:
			action.Args, args = append(action.Args, text), append(args, quoted)
		}
	}
	if slices.ContainsFunc(action.Args, func(arg string) bool { return strings.HasPrefix(arg, "-") }) {
		typed = slices.Concat(flags, []string{"--"}, args)
	}
	action.Line = strings.Join(append(command, typed...), " ")
	return action
}

// needsQuotes reports whether a shell might change a word. zsh expands one that starts with "=".
func needsQuotes(word string) bool {
	return word == "" || word[0] == '=' || strings.ContainsFunc(word, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("-_./=:+", c)
	})
}
