package markdown

import "strings"

// maxFlatKeys keeps the search for a repeated key short.
const maxFlatKeys = 32

// readFlatYAML reads the front matter that nearly every file has: one key to a
// line, each with a simple scalar or a one-line list or map of them. It is many
// times quicker than yaml, to which it leaves anything else by returning nil.
func readFlatYAML(text string, from int) *Value {
	lines := min(strings.Count(text[from:], "\n"), maxFlatKeys)
	r := flatReader{spare: make([]Value, 0, 2*lines+1)}
	root := r.alloc(Value{Kind: Map})
	for line := range linesOf(text, from) {
		if line.Start == line.End {
			continue
		}
		r.text, r.at = text[:line.End], line.Start
		if !isPrintable(line.of(text)) {
			return nil
		}
		if root.Fields == nil {
			root.Fields = make([]Field, 0, lines)
		}
		if !r.field(root, false) || skip(r.text, r.at, isBlank) < line.End {
			return nil
		}
		root.Fields[len(root.Fields)-1].Lines = Span{line.Start, nextLine(text, line.End)}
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

func (r *flatReader) field(parent *Value, nested bool) bool {
	const maxKeySize = 128 // yaml has a limit too
	key := Span{r.at, skip(r.text, r.at, isBareKey)}
	name := key.of(r.text)
	if !isLetter(byteAt(name, 0)) || len(name) > maxKeySize || !strings.HasPrefix(r.text[key.End:], ": ") ||
		len(parent.Fields) == maxFlatKeys || parent.field(name) != nil {
		return false
	}
	r.at = skip(r.text, key.End+1, isBlank)
	var v *Value
	if c := byteAt(r.text, r.at); !nested && (c == '[' || c == '{') {
		v = r.collection()
	} else {
		v = r.scalar(nested)
	}
	parent.Fields = append(parent.Fields, Field{Key: name, KeySpan: key, Value: v})
	return v != nil
}

func (r *flatReader) collection() *Value {
	v, closer := r.alloc(Value{Kind: List, Span: Span{Start: r.at}}), byte(']')
	if r.text[r.at] == '{' {
		v.Kind, closer = Map, '}'
	}
	for r.at = skip(r.text, r.at+1, isBlank); byteAt(r.text, r.at) != closer; {
		if v.Kind == Map {
			if !r.field(v, true) {
				return nil
			}
		} else if item := r.scalar(true); item != nil {
			v.Items = append(v.Items, item)
		} else {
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
	}
	span := Span{start, r.at}.trim(r.text)
	text := span.of(r.text)
	if !hasPlainSyntax(text, inFlow) {
		return nil
	}
	return r.alloc(Value{Kind: plainKind(text), Text: text, Span: span})
}

func isBareKey(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' }
