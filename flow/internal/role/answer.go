package role

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// An Answer is what a role chose, and why.
type Answer struct {
	Choice string // as the packet spells it
	Reason string
	// Statement is all that the role said, if that was more than the choice and the reason.
	Statement string
	// Words are all that too, as prose and without the choice.
	Words string
	// FollowUps are work that it leaves for other steps.
	FollowUps []string
	// Usage is valid with an error too.
	Usage Usage
}

// read finds the JSON object that ends the text. One further up could be something that the role only quotes.
func (p Packet) read(text string) (Answer, error) {
	text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
	switch {
	case text == "":
		return Answer{}, errors.New("said nothing")
	case len(text) > maxAnswer:
		return Answer{}, fmt.Errorf("gave an answer longer than the limit of %d KiB", maxAnswer>>10)
	}
	before, object := lastObject(text)
	fields, ok := fieldsOf(object)
	if !ok || fields[p.Key] == nil {
		return Answer{}, fmt.Errorf("did not end its answer with one JSON object that has one %q", p.Key)
	}
	if p.quotesData(object) {
		return Answer{}, fmt.Errorf("only repeated a %s that is written in what it was given", p.Key)
	}
	answer := Answer{Choice: p.choice(fields[p.Key])}
	if answer.Choice == "" {
		return Answer{}, fmt.Errorf("gave a %s that is none of the choices", p.Key)
	}
	answer.Reason, _ = fields["reason"].(string)
	if delete(fields, p.Key); answer.Reason != "" {
		delete(fields, "reason")
	}
	if _, reported := usageIn([]byte(object)); reported {
		delete(fields, "usage")
	}
	if before != "" || len(fields) > 0 {
		answer.Statement = text
	}
	said := []string{before, answer.Reason}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if texts := textsOf(fields[key]); labelOf(key) == "follow-ups" {
			answer.FollowUps = bounded(texts)
		} else if text := strings.Join(texts, "\n"); text != "" {
			said = append(said, key+": "+text)
		}
	}
	answer.Reason = cmp.Or(answer.Reason, before, "(no reason given)")
	answer.Words = cmp.Or(strings.Join(slices.DeleteFunc(said, func(text string) bool { return text == "" }), "\n\n"), answer.Reason)
	return answer, nil
}

// lastObject splits off the JSON that starts a line and runs to the end of the text, or to a closing code fence.
func lastObject(text string) (before, object string) {
	text, fenced := strings.CutSuffix(text, "```")
	data, at := []byte(text), 0
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimLeft(line, " \t"), "{") && json.Valid(data[at:]) {
			if before = strings.TrimSpace(text[:at]); fenced {
				before = strings.TrimSuffix(strings.TrimSuffix(before, "```json"), "```")
			}
			return strings.TrimSpace(before), text[at:]
		}
		at += len(line)
	}
	return text, ""
}

// fieldsOf refuses a key that is given twice, since the answer is then ambiguous.
func fieldsOf(object string) (map[string]any, bool) {
	decoder, fields := json.NewDecoder(strings.NewReader(object)), map[string]any{}
	if _, err := decoder.Token(); err != nil {
		return nil, false
	}
	for decoder.More() {
		token, _ := decoder.Token()
		key, _ := token.(string)
		var value any
		if _, twice := fields[strings.ToLower(key)]; twice || decoder.Decode(&value) != nil {
			return nil, false
		}
		fields[strings.ToLower(key)] = value
	}
	return fields, true
}

func (p Packet) choice(value any) string {
	text, isText := value.(string)
	if i := slices.IndexFunc(p.Choices, func(choice string) bool { return strings.EqualFold(choice, strings.TrimSpace(text)) }); isText && i >= 0 {
		return p.Choices[i]
	}
	if n, err := strconv.Atoi(fmt.Sprint(value)); err == nil && p.Numbered && n >= 1 && n <= len(p.Choices) {
		return p.Choices[n-1]
	}
	return ""
}

// quotesData reports whether the answer's object is only a copy of one in the data, however it is spaced, quoted or broken over the lines of a diff.
func (p Packet) quotesData(object string) bool {
	wanted := lettersAndBraces(object)
	return slices.ContainsFunc(p.sections, func(s section) bool { return strings.Contains(lettersAndBraces(quote(s.data)), wanted) }) ||
		slices.ContainsFunc(p.Choices, func(choice string) bool { return strings.Contains(lettersAndBraces(quote(choice)), wanted) })
}

// lettersAndBraces keeps the braces, so that the prose "verdict: approve" in the data does not match a real answer.
func lettersAndBraces(text string) string {
	return strings.Map(func(c rune) rune {
		if c == '{' || c == '}' || unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, text)
}
