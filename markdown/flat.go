package markdown

import "strings"

const (
	maxFlatKeys  = 32 // keeps the search for a repeated key short
	maxFlatDepth = 8
)

// readFlatYAML reads the front matter that nearly every file has: keys whose
// values take one line, or are "-" lists of such values. It is many times quicker
// than yaml, to which it leaves anything else by returning nil.
func readFlatYAML(text string, from int) *Value {
	lines := min(strings.Count(text[from:], "\n"), maxFlatKeys)
	r := flatReader{spare: make([]Value, 0, 2*lines+1)}
	root := r.alloc(Value{Kind: Map})
	var list *Value // the "-" list being read
	indent := 0     // of its items
	for line := range linesOf(text, from) {
		if !isPrintable(line.of(text)) {
			return nil
		}
		if r.text, r.at = text[:line.End], line.Start; r.atLineEnd() {
			continue
		}
		if dash := skip(r.text, r.at, isBlank); list != nil && strings.HasPrefix(r.text[dash:], "- ") {
			if list.Items == nil {
				list.Span.Start, indent = dash, dash-line.Start
			}
			r.at = skip(r.text, dash+1, isBlank)
			item := r.value(0)
			if item == nil || dash-line.Start != indent {
				return nil
			}
			list.Items, list.Span.End = append(list.Items, item), item.Span.End
		} else {
			if root.Fields == nil {
				root.Fields = make([]Field, 0, lines)
			}
			f := r.key(root)
			if f == nil || list != nil && list.Items == nil {
				return nil
			}
			if list, f.Lines.Start = nil, line.Start; r.atLineEnd() {
				list = r.alloc(Value{Kind: List})
				f.Value = list
			} else if f.Value = r.value(0); f.Value == nil {
				return nil
			}
		}
		if !r.atLineEnd() {
			return nil
		}
		root.Fields[len(root.Fields)-1].Lines.End = nextLine(text, line.End)
	}
	if list != nil && list.Items == nil {
		return nil
	}
	return root
}

type flatReader struct {
	text  string // up to the end of the current line
	at    int
	spare []Value // one allocation serves most files
}

func (r *flatReader) alloc(v Value) *Value {
	if len(r.spare) == cap(r.spare) {
		r.spare = make([]Value, 0, 8)
	}
	r.spare = append(r.spare, v)
	return &r.spare[len(r.spare)-1]
}

// atLineEnd reports whether only blanks and a comment are left.
func (r *flatReader) atLineEnd() bool {
	at := skip(r.text, r.at, isBlank)
	return at == len(r.text) || r.text[at] == '#' && (at == 0 || isSpace(r.text[at-1]))
}

// key adds the next key to a map, with no value yet.
func (r *flatReader) key(parent *Value) *Field {
	const maxKeySize = 128 // yaml has a limit too
	key := Span{r.at, skip(r.text, r.at, isBareKey)}
	name, rest := key.of(r.text), r.text[key.End:]
	if !isLetter(byteAt(name, 0)) || len(name) > maxKeySize || rest != ":" && !strings.HasPrefix(rest, ": ") ||
		len(parent.Fields) == maxFlatKeys || parent.field(name) != nil {
		return nil
	}
	r.at = skip(r.text, key.End+1, isBlank)
	parent.Fields = append(parent.Fields, Field{Key: name, KeySpan: key})
	return &parent.Fields[len(parent.Fields)-1]
}

// value reads a value that is inside depth pairs of brackets.
func (r *flatReader) value(depth int) *Value {
	c := byteAt(r.text, r.at)
	if c != '[' && c != '{' || depth == maxFlatDepth {
		return r.scalar(depth > 0)
	}
	v, closer := r.alloc(Value{Kind: List, Span: Span{Start: r.at}}), byte(']')
	if c == '{' {
		v.Kind, closer = Map, '}'
	}
	for r.at = skip(r.text, r.at+1, isBlank); byteAt(r.text, r.at) != closer; {
		var member *Value
		if v.Kind == List {
			member = r.value(depth + 1)
			v.Items = append(v.Items, member)
		} else if f := r.key(v); f != nil {
			member = r.value(depth + 1)
			f.Value = member
		}
		if member == nil {
			return nil
		}
		switch r.at = skip(r.text, r.at, isBlank); byteAt(r.text, r.at) {
		case ',':
			r.at = skip(r.text, r.at+1, isBlank)
		case closer:
		default:
			return nil
		}
	}
	r.at++
	v.Span.End = r.at
	return v
}

func (r *flatReader) scalar(inFlow bool) *Value {
	start := r.at
	if quote := byteAt(r.text, start); quote == '"' || quote == '\'' {
		end := skip(r.text, start+1, func(c byte) bool { return c != quote && c != '\\' })
		if byteAt(r.text, end) != quote {
			return nil
		}
		r.at = end + 1
		return r.alloc(Value{Kind: String, Text: r.text[start+1 : end], Span: Span{start, r.at}})
	}
	r.at = len(r.text)
	if inFlow {
		r.at = skip(r.text, start, func(c byte) bool { return c != ',' && c != ']' && c != '}' })
	} else if n := strings.Index(r.text[start:], " #"); n >= 0 {
		r.at = start + n
	}
	span := Span{start, r.at}.trim(r.text)
	text := span.of(r.text)
	if !hasPlainSyntax(text, inFlow) {
		return nil
	}
	return r.alloc(Value{Kind: plainKind(text), Text: text, Span: span})
}

func isBareKey(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' }
