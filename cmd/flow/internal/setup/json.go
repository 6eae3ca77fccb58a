package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const bom = "\ufeff"

// A jsonEntry is a member of the object at path or, with no key, an element of the array there.
type jsonEntry struct {
	path       []string
	key, value string
	// former is the value that an earlier release wrote, which is flow's to replace.
	former string
	// unwanted is an entry that must not be there. A filler is put only into a file that flow makes.
	unwanted, filler bool
}

// A jsonPart is flow's entries in a settings file. Comments, order and layout stay as they are.
type jsonPart []jsonEntry

func (p jsonPart) add(data []byte) ([]byte, error) {
	doc, err := parseJSON(data)
	if err != nil {
		return nil, err
	}
	var kept error
	for _, e := range p {
		if e.unwanted {
			doc.take(&doc.root, e.path, e)
		} else if !e.filler || data == nil {
			if err := doc.put(e); errors.Is(err, errKept) {
				kept = err
			} else if err != nil {
				return nil, err
			}
		}
	}
	return doc.bytes(), kept
}

func (p jsonPart) remove(data []byte) ([]byte, error) {
	doc, err := parseJSON(data)
	if err != nil {
		return nil, err
	}
	taken := false
	for _, e := range slices.Backward(p) {
		if !e.filler || taken && len(slots(&doc.root)) == 1 {
			taken = doc.take(&doc.root, e.path, e) || taken
		}
	}
	if !taken {
		return data, nil
	}
	if rest := doc.bytes(); string(bytes.TrimSpace(rest)) != "{}" {
		return rest, nil
	}
	return nil, nil
}

type jsonDocument struct {
	root hujson.Value
	bom  string
	layout
}

func parseJSON(data []byte) (*jsonDocument, error) {
	doc := &jsonDocument{layout: layout{newline: newlineOf(string(data)), unit: "  "}}
	text, marked := strings.CutPrefix(string(data), bom)
	if marked {
		doc.bom = bom
	}
	if strings.TrimSpace(text) == "" {
		text = "{}" + doc.newline
	}
	var err error
	if doc.root, err = hujson.Parse([]byte(text)); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if doc.root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	if members := slots(&doc.root); len(members) > 0 {
		if indent, ok := indentOf(members[0].first.BeforeExtra); ok && indent != "" {
			doc.unit = indent
		}
	}
	return doc, nil
}

func (d *jsonDocument) bytes() []byte { return append([]byte(d.bom), d.root.Pack()...) }

// standard returns plain JSON, without comments.
func standard(data []byte) []byte {
	plain, _ := hujson.Standardize(bytes.Clone(bytes.TrimPrefix(data, []byte(bom)))) // what does not parse stays so
	return plain
}

// find returns the index of a member, or of flow's hook if key is "". Of two members with one name, the last counts.
func find(container *hujson.Value, key string) int {
	for i, s := range slices.Backward(slots(container)) {
		if key == "" && callsFlow(s.last) || key != "" && s.first != s.last && s.first.Value.(hujson.Literal).String() == key {
			return i
		}
	}
	return -1
}

// callsFlow reports whether v is a hook of flow's, or a group that holds one.
func callsFlow(v *hujson.Value) bool {
	for inner := range v.All() {
		if i := find(inner, "command"); i >= 0 && bytes.Contains(slots(inner)[i].last.Pack(), []byte("flow setup hook ")) {
			return true
		}
	}
	return false
}

func equal(v *hujson.Value, text string) bool {
	var a, b any
	return json.Unmarshal(standard(v.Pack()), &a) == nil && json.Unmarshal([]byte(text), &b) == nil && reflect.DeepEqual(a, b)
}

// put adds an entry, and whatever holds it. A hook that is there stays, with any tuning that it has had.
func (d *jsonDocument) put(e jsonEntry) error {
	at, indent := &d.root, ""
	for depth, key := range append(slices.Clone(e.path), e.key) {
		if name := strings.Join(e.path[:depth], "."); key == "" && at.Value.Kind() != '[' {
			return fmt.Errorf("%q is not a list", name)
		} else if key != "" && at.Value.Kind() != '{' {
			return fmt.Errorf("%q is not an object", name)
		}
		i := find(at, key)
		if i < 0 {
			return d.insert(at, indent, key, e.below(depth))
		}
		s := slots(at)[i]
		if own, ok := indentOf(s.first.BeforeExtra); ok {
			indent = own
		}
		at = s.last
	}
	if equal(at, e.former) {
		d.take(&d.root, e.path, e)
		e.former = ""
		return d.put(e)
	}
	if e.key != "" && !equal(at, e.value) {
		return fmt.Errorf("its own %q %w", strings.Join(e.path, ".")+"."+e.key, errKept)
	}
	return nil
}

// below returns the entry's value inside the containers that its path names after depth.
func (e jsonEntry) below(depth int) string {
	value, keys := e.value, append(slices.Clone(e.path), e.key)
	for _, key := range slices.Backward(keys[depth+1:]) {
		if key == "" {
			value = "[" + value + "]"
		} else {
			value = fmt.Sprintf("{%q:%s}", key, value)
		}
	}
	return value
}

// take removes an entry, and the containers that this leaves empty.
func (d *jsonDocument) take(at *hujson.Value, path []string, e jsonEntry) bool {
	key := e.key
	if len(path) > 0 {
		key = path[0]
	}
	i := find(at, key)
	if i < 0 {
		return false
	}
	inner := slots(at)[i].last
	var taken, rest bool // rest: something of the user's is left in inner
	switch {
	case len(path) > 0:
		taken = d.take(inner, path[1:], e)
		rest = taken && (len(slots(inner)) > 0 || hasComment(*closing(inner)))
	case key != "":
		taken = equal(inner, e.value) || equal(inner, e.former)
	case find(inner, "hooks") >= 0: // a group, to which the user may have added hooks of their own
		taken = d.take(inner, []string{"hooks"}, e)
		rest = find(inner, "hooks") >= 0
	default:
		taken = true
	}
	if taken && !rest {
		cut(at, i)
	}
	return taken
}
