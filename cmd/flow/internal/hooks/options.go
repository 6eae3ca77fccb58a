package hooks

import (
	"slices"
	"strings"
)

type option struct {
	name  string // with its dashes
	value word
}

type optionList []option

// options splits arguments as getopt_long does. valued and long are the options that take a value.
func options(args []word, valued string, long ...string) (flags optionList, operands []word) {
	next := func() (w word) {
		if len(args) > 0 {
			w, args = args[0], args[1:]
		}
		return w
	}
	for len(args) > 0 {
		arg := next()
		switch text := arg.text; {
		case text == "--":
			return flags, append(operands, args...)
		case strings.HasPrefix(text, "--"):
			name, value, attached := strings.Cut(text, "=")
			if arg.text = value; !attached && slices.Contains(long, name) {
				arg = next()
			}
			flags = append(flags, option{name, arg})
		case len(text) > 1 && text[0] == '-':
			for i := 1; i < len(text); i++ {
				flag := option{name: "-" + text[i:i+1]}
				if strings.IndexByte(valued, text[i]) >= 0 {
					if arg.text, i = text[i+1:], len(text); arg.text == "" {
						arg = next()
					}
					flag.value = arg
				}
				flags = append(flags, flag)
			}
		default:
			operands = append(operands, arg)
		}
	}
	return flags, operands
}

func (l optionList) value(names ...string) (word, bool) {
	for _, flag := range l {
		if slices.Contains(names, flag.name) {
			return flag.value, true
		}
	}
	return word{}, false
}

func (l optionList) has(names ...string) bool {
	_, found := l.value(names...)
	return found
}
