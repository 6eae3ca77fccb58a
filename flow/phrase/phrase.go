// Package phrase keeps a message as a constant template and its values, so that a front end can
// translate it, and can show the commands in it in its own way.
//
// A template takes the verbs %s, %d, %v and %q, also with an index as in %[1]s. Braces mark what to do next:
//
//	{flow why %s}              a command that the reader can run
//	{person: flow release %s}  a command that someone else is to type
//	{--base REVISION}          flags of the command that was just run
//
// A value in a command stays one argument, whatever it holds.
package phrase

import (
	"fmt"
	"strconv"
	"strings"
)

// A Text is a template with its values. A constant is a Text with no values, and [Of] makes any other.
// It is a string so that it can be compared and cached, but only its String method gives what a person reads.
type Text string

// Wording is what a message and its hint were made from.
type Wording struct {
	Message Text `json:"message"`
	Hint    Text `json:"hint,omitempty"`
}

// Of returns a template with its values. A value may itself be a Text.
func Of(template string, values ...any) Text {
	if false {
		_ = fmt.Sprintf(template, values...) // makes go vet check the calls
	}
	packed := append(make([]byte, 0, 256), template...)
	for _, v := range values {
		switch v := v.(type) {
		case string:
			packed = value{plain, v}.appendTo(packed)
		case int:
			packed = value{number, strconv.Itoa(v)}.appendTo(packed)
		case Text:
			packed = value{nested, string(v)}.appendTo(packed)
		default:
			packed = value{plain, fmt.Sprint(v)}.appendTo(packed)
		}
	}
	return Text(packed)
}

// Count returns a number with a noun whose plural takes an s. The noun is part of the template, so it must be a constant.
func Count(n int, noun string) Text {
	if n != 1 {
		noun += "s"
	}
	return Of("%d "+noun, n)
}

// String returns the text in English, with its commands ready to paste into a shell.
func (t Text) String() string { return t.Render(nil) }

// Render is String, with each action replaced by what show returns for it, unless that is "".
// What replaces a command is put in backquotes.
func (t Text) Render(show func(Action) string) string {
	template, values := t.unpack(make([]value, 0, 4))
	f := filler{values: values, show: show}
	var out string
	for {
		before, mark, after := cutMark(template)
		if out += f.fill(before); mark == "" {
			return out
		}
		action, shown := f.action(mark), ""
		if show != nil {
			shown = show(action)
		}
		switch {
		case shown == "":
			shown = action.Line
		case action.Command != "" && !strings.HasSuffix(before, "`"):
			shown = "`" + shown + "`"
		}
		out, template = out+shown, after
	}
}

// A filler puts values into the parts of one template, from left to right.
type filler struct {
	values []value
	next   int
	show   func(Action) string
}

// fill leaves a verb that has no value as it is.
func (f *filler) fill(part string) string {
	if !strings.Contains(part, "%") {
		return part
	}
	var out strings.Builder
	out.Grow(len(part) + 32)
	for {
		before, rest, found := strings.Cut(part, "%")
		if out.WriteString(before); !found {
			return out.String()
		}
		if len(rest) > 3 && rest[0] == '[' && rest[1] >= '1' && rest[1] <= '9' && rest[2] == ']' {
			f.next, rest = int(rest[1]-'1'), rest[3:]
		}
		if rest == "" || rest[0] == '%' || f.next >= len(f.values) {
			out.WriteByte('%')
			part = strings.TrimPrefix(rest, "%")
			continue
		}
		text := f.values[f.next].text
		if f.values[f.next].kind == nested {
			text = Text(text).Render(f.show)
		}
		if rest[0] == 'q' {
			text = strconv.Quote(text)
		}
		out.WriteString(text)
		f.next, part = f.next+1, rest[1:]
	}
}
