package importer

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/markdown"
)

// A tree reads values of one file, and keeps the first that has the wrong type.
type tree struct {
	file string
	doc  *markdown.Document
	err  error
	// before is how many lines of the file come before doc.
	before int
}

// parseJSON reads a file, or a line of one that has this many lines before it.
func parseJSON(name, text string, before int) (*tree, *markdown.Value, error) {
	t := &tree{file: name, doc: markdown.Parse([]byte(text)), before: before}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		line, _ := t.doc.Position(max(0, int(syntax.Offset)-1))
		return nil, nil, fail(Place{name, before + line}, "fix the JSON; it allows no comments and no comma after the last item", "this is not valid JSON: %v", syntax)
	}
	root, err := markdown.ParseValue(text)
	if err != nil {
		return nil, nil, fail(Place{File: name}, formatsHint, "%v", err)
	}
	return t, root, nil
}

func (r *reader) json(name, text string) error {
	var issue struct {
		Type string `json:"issue_type"`
	}
	if first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n"); json.Unmarshal([]byte(first), &issue) == nil && (rest != "" || issue.Type != "") {
		return r.beadsLines(name, text)
	}
	t, root, err := parseJSON(name, text, 0)
	if err != nil {
		return err
	}
	if root.Kind == markdown.List {
		root = &markdown.Value{Kind: markdown.Map, Fields: []markdown.Field{{Key: "issues", Value: root}}}
		switch issues := t.objects(root, "issues"); {
		case len(issues) == 0:
			return t.err
		case issues[0].Get("issue_type") != nil:
			return r.beads(name, mapped(issues, func(v *markdown.Value) bead { return bead{t, v} }))
		case storiesOf(root) == "" && issues[0].Get("number") == nil:
			return fail(t.at(issues[0]), `ralph's stories need "passes", true or false; for GitHub, have `+"`gh issue list`"+` give the fields number,title,body,state,stateReason,labels`,
				`this has no "passes" and no "number", so flow knows it neither as one of ralph's stories nor as an issue`)
		case storiesOf(root) == "":
			r.github(t, issues)
			return t.err
		}
	}
	if inner := root.Get("flow"); inner.Get("nodes") != nil {
		root = inner
	}
	switch {
	case scalar(root.Get("format")) == ownFormat:
		r.own(t, root)
	case root.Get("nodes") != nil:
		r.deepSeek(t, root)
	case storiesOf(root) != "":
		r.ralph(t, root, storiesOf(root))
	case root.Get("tasks") != nil || len(tagsOf(root)) > 0:
		r.taskMaster(t, root)
	default:
		return fail(t.at(root), formatsHint, `this JSON has no "nodes", no "tasks", no "userStories" and no "format": "flow"`)
	}
	return t.err
}

func (t *tree) at(v *markdown.Value) Place {
	if v == nil {
		return Place{File: t.file}
	}
	line, _ := t.doc.Position(v.Span.Start)
	return Place{t.file, t.before + line}
}

func (t *tree) stop(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *tree) fail(v *markdown.Value, hint phrase.Text, template string, values ...any) {
	t.stop(fail(t.at(v), hint, template, values...))
}

func absent(v *markdown.Value) bool { return v == nil || v.Kind == markdown.Null }

// scalar returns a value as typed, or "" if it is not a scalar.
func scalar(v *markdown.Value) string {
	if absent(v) || v.Kind == markdown.List || v.Kind == markdown.Map {
		return ""
	}
	if v.Kind == markdown.Number { // some tools write 1 as 1.0
		return strings.TrimSuffix(v.Text, ".0")
	}
	return v.Text
}

func (t *tree) text(of *markdown.Value, key string) string {
	v := of.Get(key)
	if v != nil && (v.Kind == markdown.List || v.Kind == markdown.Map) {
		t.fail(v, "write it as a string", "%q must be text", key)
	}
	return scalar(v)
}

func (t *tree) required(of *markdown.Value, what, key string) string {
	text := strings.TrimSpace(t.text(of, key))
	if text == "" {
		t.fail(of, "give it one", "this %s has no %q", what, key)
	}
	return text
}

// objects returns a list of objects, which may be missing.
func (t *tree) objects(of *markdown.Value, key string) []*markdown.Value {
	v := of.Get(key)
	if absent(v) {
		return nil
	}
	if i := slices.IndexFunc(v.Items, func(item *markdown.Value) bool { return item.Kind != markdown.Map }); i >= 0 {
		v = v.Items[i]
	} else if v.Kind == markdown.List {
		return v.Items
	}
	t.fail(v, "write it as [{…}, {…}]", "%q must be a list of objects", key)
	return nil
}

// ids returns a list of ids as needs. Text that holds commas is a list too.
func (t *tree) ids(of *markdown.Value, key string) (needs []Need) {
	for _, item := range of.Get(key).AsList() {
		if item.Kind == markdown.List || item.Kind == markdown.Map {
			t.fail(item, "write it as [1, 2]", "%q must be a list of ids", key)
		}
		for id := range strings.SplitSeq(scalar(item), ",") {
			if id = strings.TrimSpace(id); id != "" {
				needs = append(needs, Need{Step: id, at: t.at(item)})
			}
		}
	}
	return needs
}

// others returns the fields that hold something, but for the named ones.
func others(v *markdown.Value, named ...string) (fields []markdown.Field) {
	if v == nil {
		return nil
	}
	for _, f := range v.Fields {
		if !slices.Contains(named, f.Key) && (scalar(f.Value) != "" || len(f.Value.Items)+len(f.Value.Fields) > 0) {
			fields = append(fields, f)
		}
	}
	return fields
}

// noteLeft reports fields that have no place in a plan, each name once.
func (g *Graph) noteLeft(at Place, of string, fields []markdown.Field) {
	names := mapped(fields, func(f markdown.Field) string { return words.Summary(f.Key) })
	if slices.Sort(names); len(names) > 0 {
		g.note(notCarried, at, "these fields of %s are left out: %s", of, strings.Join(slices.Compact(names), ", "))
	}
}

func str(text string) *markdown.Value { return &markdown.Value{Kind: markdown.String, Text: text} }
