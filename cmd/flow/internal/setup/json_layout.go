package setup

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const space = " \t\r\n"

// A layout is how a file ends its lines and indents.
type layout struct{ newline, unit string }

func newlineOf(text string) string {
	if line, _, found := strings.Cut(text, "\n"); found && strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

// A slot is a member's name and value, or an element twice.
type slot struct{ first, last *hujson.Value }

func slots(container *hujson.Value) (all []slot) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			all = append(all, slot{&c.Members[i].Name, &c.Members[i].Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			all = append(all, slot{&c.Elements[i], &c.Elements[i]})
		}
	}
	return all
}

// closing returns the space and comments before a container's closing bracket.
func closing(container *hujson.Value) *hujson.Extra {
	if object, ok := container.Value.(*hujson.Object); ok {
		return &object.AfterExtra
	}
	return &container.Value.(*hujson.Array).AfterExtra
}

// indentOf returns the indent of what follows extra, if that is not on the same line.
func indentOf(extra []byte) (string, bool) {
	i := bytes.LastIndexByte(extra, '\n')
	line := extra[i+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))]), i >= 0
}

func hasComment(extra []byte) bool { return len(bytes.Trim(extra, space)) > 0 }

// insert adds a last member, or an element if key is "", to a container whose own line has this indent.
func (l layout) insert(container *hujson.Value, indent, key, value string) error {
	existing, end := slots(container), closing(container)
	comments := strings.TrimRight(string(*end), space)
	tail := string(*end)[len(comments):]
	inner, ownLine := indent+l.unit, true
	if len(existing) == 0 && !strings.Contains(tail, "\n") {
		tail = l.newline + indent
	} else if len(existing) > 0 && comments == "" {
		ownLine = false
	}
	for _, s := range existing {
		if own, ok := indentOf(s.first.BeforeExtra); ok {
			inner, ownLine = own, true
		}
	}
	before := comments + " "
	if ownLine {
		var spread bytes.Buffer
		if err := json.Indent(&spread, []byte(value), inner, l.unit); err != nil {
			return err
		}
		before, value = comments+l.newline+inner, strings.ReplaceAll(spread.String(), "\n", l.newline)
	}
	v, err := hujson.Parse([]byte(value))
	if err != nil {
		return err
	}
	if n := len(existing); n > 0 && existing[n-1].last.AfterExtra != nil {
		v.AfterExtra = hujson.Extra{} // the file likes a trailing comma
	}
	switch *end = hujson.Extra(tail); c := container.Value.(type) {
	case *hujson.Object:
		v.BeforeExtra = hujson.Extra(" ")
		c.Members = append(c.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: hujson.Extra(before), Value: hujson.String(key)}, Value: v})
	case *hujson.Array:
		v.BeforeExtra = hujson.Extra(before)
		c.Elements = append(c.Elements, v)
	}
	return nil
}

// cut removes a member or an element, and keeps the comments before it.
func cut(container *hujson.Value, i int) {
	all, following := slots(container), closing(container)
	switch {
	case i+1 < len(all):
		following = &all[i+1].first.BeforeExtra
	case i > 0 && all[i].last.AfterExtra == nil:
		// The one before must not gain a trailing comma.
		all[i].first.BeforeExtra = slices.Concat(all[i-1].last.AfterExtra, all[i].first.BeforeExtra)
		all[i-1].last.AfterExtra = nil
	case i > 0 && all[i-1].last.AfterExtra == nil:
		all[i-1].last.AfterExtra = hujson.Extra{}
	}
	before := all[i].first.BeforeExtra
	if comments := bytes.TrimRight(before, space); len(comments) == 0 || startsLine(*following) {
		before = comments
	}
	if *following = slices.Concat(before, *following); len(all) == 1 && !hasComment(*following) {
		*following = nil
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		c.Members = slices.Delete(c.Members, i, i+1)
	case *hujson.Array:
		c.Elements = slices.Delete(c.Elements, i, i+1)
	}
}

func startsLine(extra []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(extra, " \t\r"), []byte("\n"))
}
