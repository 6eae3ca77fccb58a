package markdown

import (
	"math/big"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Kind is the type of a [Value].
type Kind int

// The kinds are those of JSON. Dates and times are Strings.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

// Value is a piece of front matter, with aliases and "<<" resolved.
// One that is built by hand needs no spans.
type Value struct {
	Kind Kind
	// Text is a scalar as it was typed, without its quoting: 01, 1.10, true.
	Text string
	// Span includes any quotes or brackets. That of an alias is the alias itself.
	Span   Span
	Items  []*Value // of a List
	Fields []Field  // of a Map, in order
}

// Field is one key of a Map, and its value.
type Field struct {
	Key     string
	KeySpan Span
	// Lines is the whole lines, with their line ends, that a top-level key and its
	// value take. It is empty for other keys, and for those that "<<" brings in.
	Lines Span
	Value *Value
}

// Get returns the value of a key, or nil if v is nil or has no such key.
func (v *Value) Get(key string) *Value {
	if f := v.field(key); f != nil {
		return f.Value
	}
	return nil
}

func (v *Value) field(key string) *Field {
	if v == nil {
		return nil
	}
	for i := range v.Fields {
		if v.Fields[i].Key == key {
			return &v.Fields[i]
		}
	}
	return nil
}

// JSON returns v as compact JSON, with keys in order and numbers exact. A number
// that JSON cannot hold, such as .inf, becomes a string. A nil Value is null.
func (v *Value) JSON() []byte { return v.appendJSON(nil) }

func (v *Value) appendJSON(out []byte) []byte {
	switch v.kind() {
	case Null:
		return append(out, "null"...)
	case Bool:
		if strings.EqualFold(v.Text, "true") {
			return append(out, "true"...)
		}
		return append(out, "false"...)
	case Number:
		if number, ok := jsonNumber(v.Text); ok {
			return append(out, number...)
		}
	case List:
		out = append(out, '[')
		for i, item := range v.Items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendJSON(out)
		}
		return append(out, ']')
	case Map:
		out = append(out, '{')
		for i, f := range v.Fields {
			if i > 0 {
				out = append(out, ',')
			}
			out = f.Value.appendJSON(append(appendQuoted(out, f.Key), ':'))
		}
		return append(out, '}')
	}
	return appendQuoted(out, v.Text)
}

func (v *Value) kind() Kind {
	if v == nil {
		return Null
	}
	return v.Kind
}

// jsonNumber respells a YAML or TOML number. Leading zeros do not mean octal.
func jsonNumber(text string) (string, bool) {
	if isJSONNumber(text) {
		return text, true
	}
	text = strings.TrimPrefix(strings.ReplaceAll(text, "_", ""), "+")
	sign := ""
	if rest, ok := strings.CutPrefix(text, "-"); ok {
		sign, text = "-", rest
	}
	if byteAt(text, 0) == '0' && strings.IndexByte("xob", byteAt(text, 1)|0x20) >= 0 {
		n, ok := new(big.Int).SetString(sign+text, 0)
		return n.String(), ok
	}
	point := skip(text, 0, isDigit)
	whole, rest := strings.TrimLeft(text[:point], "0"), text[point:]
	if whole == "" {
		whole = "0"
	}
	if byteAt(rest, 0) == '.' && !isDigit(byteAt(rest, 1)) {
		rest = rest[1:]
	}
	return sign + whole + rest, text != "" && isJSONNumber(whole+rest)
}

func isJSONNumber(s string) bool {
	s = strings.TrimPrefix(s, "-")
	i := skip(s, 0, isDigit)
	if i == 0 || i > 1 && s[0] == '0' {
		return false
	}
	if byteAt(s, i) == '.' && isDigit(byteAt(s, i+1)) {
		i = skip(s, i+1, isDigit)
	}
	if byteAt(s, i)|0x20 == 'e' {
		if i++; byteAt(s, i) == '+' || byteAt(s, i) == '-' {
			i++
		}
		return i < len(s) && skip(s, i, isDigit) == len(s)
	}
	return i == len(s)
}

// plainKind returns what an unquoted YAML scalar is.
func plainKind(text string) Kind {
	switch c := byteAt(text, 0); {
	case isLetter(c) && (len(text) > len("false") || strings.IndexByte("tfn", c|0x20) < 0):
		return String
	case isJSONNumber(text): // yaml takes one beyond float64 for a string
		return Number
	}
	node := yaml.Node{Kind: yaml.ScalarNode, Value: text}
	return tagKind(node.ShortTag())
}

func tagKind(tag string) Kind {
	switch tag {
	case "!!null":
		return Null
	case "!!bool":
		return Bool
	case "!!int", "!!float":
		return Number
	}
	return String
}

// same reports whether a and b say the same thing, wherever they stand.
func same(a, b *Value) bool {
	if a.kind() != b.kind() {
		return false
	}
	switch a.kind() {
	case Null:
		return true
	case List:
		return slices.EqualFunc(a.Items, b.Items, same)
	case Map:
		return slices.EqualFunc(a.Fields, b.Fields, func(x, y Field) bool { return x.Key == y.Key && same(x.Value, y.Value) })
	}
	return a.Text == b.Text
}

// deeperThan reports whether lists and maps in v nest beyond limit.
func (v *Value) deeperThan(limit int) bool {
	if v.kind() < List {
		return false
	}
	return limit == 0 ||
		slices.ContainsFunc(v.Items, func(item *Value) bool { return item.deeperThan(limit - 1) }) ||
		slices.ContainsFunc(v.Fields, func(f Field) bool { return f.Value.deeperThan(limit - 1) })
}

// AsList reads a value where a list is expected: one thing is a list of one, and nil or null is empty.
func (v *Value) AsList() []*Value {
	switch {
	case v == nil || v.Kind == Null:
		return nil
	case v.Kind == List:
		return v.Items
	}
	return []*Value{v}
}
