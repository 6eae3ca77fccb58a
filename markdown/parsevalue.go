package markdown

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"
)

// ParseValue reads one YAML or JSON value. Spans are offsets into text.
// An empty text is Null.
func ParseValue(text string) (*Value, error) {
	if len(text) > maxFileSize {
		return nil, errors.New("the value is larger than 16 MiB")
	}
	// yaml refuses some JSON: surrogate pairs, tabs, long keys, a repeated key.
	if json.Valid([]byte(text)) {
		r := jsonReader{text: text}
		return r.value(0)
	}
	if len(text) > maxFrontSize {
		return nil, errors.New("the value is larger than 256 KiB and is not JSON")
	}
	v, problems := readYAML(text, 0, false)
	if len(problems) > 0 {
		return nil, problems[0].asError()
	}
	return v, nil
}

func (p Problem) asError() error { return errors.New(p.Message + "; " + p.Hint) }

// jsonReader reads text that is known to be valid JSON.
type jsonReader struct {
	text string
	at   int
}

func (r *jsonReader) skipSeparators() {
	r.at = skip(r.text, r.at, func(c byte) bool { return isSpace(c) || c == ',' || c == ':' })
}

func (r *jsonReader) value(depth int) (*Value, error) {
	r.skipSeparators()
	v := &Value{Span: Span{Start: r.at}}
	var err error
	switch r.text[r.at] {
	case '[':
		v.Kind = List
		err = r.members(v, depth)
	case '{':
		v.Kind = Map
		err = r.members(v, depth)
	case '"':
		r.at = findUnescaped(r.text, r.at+1, '"', '"') + 1
		v.Kind, v.Text = String, r.text[v.Span.Start+1:r.at-1]
		if strings.Contains(v.Text, `\`) || !utf8.ValidString(v.Text) {
			err = json.Unmarshal([]byte(r.text[v.Span.Start:r.at]), &v.Text)
		}
	default:
		r.at = skip(r.text, r.at, func(c byte) bool { return !isSpace(c) && c != ',' && c != ']' && c != '}' })
		v.Text = r.text[v.Span.Start:r.at]
		v.Kind = plainKind(v.Text)
	}
	if err != nil {
		return nil, err
	}
	v.Span.End = r.at
	return v, nil
}

func (r *jsonReader) members(v *Value, depth int) error {
	if depth == maxDepth {
		return tooDeep(r.at).asError()
	}
	seen := map[string]int{}
	for r.at++; ; {
		if r.skipSeparators(); r.text[r.at] == ']' || r.text[r.at] == '}' {
			r.at++
			return nil
		}
		first, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		if v.Kind == List {
			v.Items = append(v.Items, first)
			continue
		}
		value, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		if i, repeated := seen[first.Text]; repeated {
			v.Fields[i].Value = value // the last one wins, as in other JSON readers
			continue
		}
		seen[first.Text] = len(v.Fields)
		v.Fields = append(v.Fields, Field{Key: first.Text, KeySpan: first.Span, Value: value})
	}
}
