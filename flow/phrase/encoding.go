package phrase

import (
	"encoding/json"
	"strconv"
	"strings"
)

// In a Text, each value follows the template as a zero byte, its kind, its length, a colon and its text.
type value struct {
	kind byte
	text string
}

// The kinds of value.
const (
	plain  = 's'
	number = 'd'
	nested = 't'
)

func (v value) appendTo(packed []byte) []byte {
	packed = strconv.AppendInt(append(packed, 0, v.kind), int64(len(v.text)), 10)
	return append(append(packed, ':'), v.text...)
}

// unpack returns the template, and appends the values to a list.
func (t Text) unpack(values []value) (string, []value) {
	template, rest, _ := strings.Cut(string(t), "\x00")
	for rest != "" {
		length, text, _ := strings.Cut(rest[1:], ":")
		n, err := strconv.Atoi(length)
		if err != nil || n < 0 || n > len(text) {
			break
		}
		values, rest = append(values, value{rest[0], text[:n]}), strings.TrimPrefix(text[n:], "\x00")
	}
	return template, values
}

// MarshalJSON writes the template, the values and the actions.
func (t Text) MarshalJSON() ([]byte, error) {
	var object struct {
		Template string   `json:"template"`
		Values   []any    `json:"values,omitempty"`
		Actions  []Action `json:"actions,omitempty"`
	}
	var values []value
	object.Template, values = t.unpack(nil)
	for _, v := range values {
		switch v.kind {
		case number:
			object.Values = append(object.Values, json.Number(v.text))
		case nested:
			object.Values = append(object.Values, Text(v.text))
		default:
			object.Values = append(object.Values, v.text)
		}
	}
	t.Render(func(a Action) string {
		object.Actions = append(object.Actions, a)
		return ""
	})
	return json.Marshal(object)
}

// UnmarshalJSON reads what MarshalJSON wrote. The actions follow from the rest.
func (t *Text) UnmarshalJSON(data []byte) error {
	var object struct {
		Template string
		Values   []json.RawMessage
	}
	if err := json.Unmarshal(data, &object); err != nil {
		return err
	}
	packed := []byte(object.Template)
	for _, raw := range object.Values {
		v, err := value{kind: number, text: string(raw)}, error(nil)
		switch raw[0] {
		case '"':
			v.kind, err = plain, json.Unmarshal(raw, &v.text)
		case '{':
			v.kind, err = nested, json.Unmarshal(raw, (*Text)(&v.text))
		default:
			_, err = strconv.Atoi(v.text)
		}
		if err != nil {
			return err
		}
		packed = v.appendTo(packed)
	}
	*t = Text(packed)
	return nil
}
