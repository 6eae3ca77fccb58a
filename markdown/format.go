package markdown

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// style is how to write a value on one line.
type style struct {
	toml   bool
	inFlow bool // inside YAML brackets, where commas and brackets need quotes
	quote  byte // to use for a string if it can be, or 0
}

func (s style) format(v *Value) (string, error) {
	if v.deeperThan(maxDepth - 1) { // the front matter itself is the first level
		return "", tooDeep(0).asError()
	}
	out, err := s.appendValue(nil, v)
	return string(out), err
}

func (s style) appendValue(out []byte, v *Value) ([]byte, error) {
	inner := style{toml: s.toml, inFlow: true, quote: s.quote}
	var err error
	switch v.kind() {
	case Null:
		if s.toml {
			return nil, errors.New("TOML has no null; use YAML front matter, between --- lines")
		}
		return append(out, "null"...), nil
	case Bool, Number:
		return append(out, v.Text...), nil
	case List:
		out = append(out, '[')
		for i, item := range v.Items {
			if i > 0 {
				out = append(out, ", "...)
			}
			if out, err = inner.appendValue(out, item); err != nil {
				return nil, err
			}
		}
		return append(out, ']'), nil
	case Map:
		out = append(out, '{')
		for i, f := range v.Fields {
			if i > 0 {
				out = append(out, ", "...)
			}
			if out, err = inner.appendValue(append(out, inner.key(f.Key)...), f.Value); err != nil {
				return nil, err
			}
		}
		return append(out, '}'), nil
	}
	return s.appendString(out, v.Text), nil
}

// key returns a key with what separates it from its value.
func (s style) key(name string) string {
	if s.toml {
		if name == "" || skip(name, 0, isBareKey) < len(name) {
			name = string(appendQuoted(nil, name))
		}
		return name + " = "
	}
	if !s.inFlow && (keyChanceOf(name+":") < likelyKey || strings.Contains(name, " ")) {
		s.quote = '"' // or the block might not be recognised as front matter
	} else {
		s.quote = 0
	}
	key := string(s.appendString(nil, name))
	const longestImplicitKey = 1000
	if s.inFlow && len(key) > longestImplicitKey {
		key = "? " + key
	}
	return key + ": "
}

func (s style) appendString(out []byte, text string) []byte {
	switch {
	case s.quote == '\'' && isPrintable(text) && (!s.toml || !strings.Contains(text, "'")):
		return append(out, "'"+strings.ReplaceAll(text, "'", "''")+"'"...)
	case s.quote == 0 && !s.toml && isSafePlain(text, s.inFlow):
		return append(out, text...)
	}
	return appendQuoted(out, text)
}

// isSafePlain reports whether text, unquoted, is that string to any YAML reader.
func isSafePlain(text string, inFlow bool) bool {
	switch strings.ToLower(text) {
	case "yes", "no", "on", "off", "<<", "=":
		return false
	}
	return isPrintable(text) && hasPlainSyntax(text, inFlow) && plainKind(text) == String && strings.TrimSpace(text) == text
}

// hasPlainSyntax reports whether printable text is surely one unquoted scalar.
func hasPlainSyntax(text string, inFlow bool) bool {
	if text == "" || strings.IndexByte("-?:,[]{}#&*!|>'\"%@` ", text[0]) >= 0 {
		return false
	}
	for i := range len(text) {
		switch text[i] {
		case ':':
			if i+1 == len(text) || text[i+1] == ' ' {
				return false
			}
		case '#':
			if text[i-1] == ' ' {
				return false
			}
		case ',', '[', ']', '{', '}', '?':
			if inFlow {
				return false
			}
		}
	}
	return true
}

func isPrintable(text string) bool {
	for _, r := range text {
		if !isPrintableRune(r) || r == utf8.RuneError {
			return false
		}
	}
	return true
}

func isPrintableRune(r rune) bool {
	return ' ' <= r && r < 0x7F || r >= 0xA0 && !isYAMLBreak(r) && r != 0xFEFF && r != 0xFFFE && r != 0xFFFF
}

// appendQuoted writes a double-quoted string that JSON, YAML and TOML read alike.
func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\r':
			out = append(out, `\r`...)
		case r == '\t':
			out = append(out, `\t`...)
		case isPrintableRune(r):
			out = utf8.AppendRune(out, r)
		default:
			out = fmt.Appendf(out, `\u%04x`, r)
		}
	}
	return append(out, '"')
}
