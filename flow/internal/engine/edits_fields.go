package engine

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// A field is a step's key, its title or its boxes, as plain text with one value on each line. A form can show it, and it merges like any text.

// The fields that are no keys.
const (
	titleField = "title"
	boxesField = "boxes"
)

// fieldKeys are the keys that a person writes as text. Needs and loops are edges, and have edits of their own.
func fieldKeys() []plan.Key {
	return slices.DeleteFunc(plan.Keys(plan.StepFile), func(key plan.Key) bool {
		return key.ReadOnly || key.Type == "" || key.Type == "value" || key.List && key.RefersTo == "step"
	})
}

// fieldsOf returns a step's fields by name, or nil if its front matter cannot be read.
func fieldsOf(step *plan.Step, data []byte) map[string]string {
	if step.Unreadable {
		return nil
	}
	doc := markdown.Parse(data)
	fields := map[string]string{titleField: step.Title, boxesField: strings.Join(boxLines(doc), "\n")}
	for _, key := range fieldKeys() {
		var lines []string
		for _, item := range doc.Front.Get(key.Name).AsList() {
			lines = append(lines, lineOf(item))
		}
		fields[key.Name] = strings.Join(lines, "\n")
	}
	return fields
}

// lineOf writes a value that does not fit on a line as JSON.
func lineOf(v *markdown.Value) string {
	if line := strings.TrimSpace(v.Text); v.Kind < markdown.List && !strings.ContainsAny(line, "\r\n") {
		return line
	}
	return string(v.JSON())
}

// valueOf undoes lineOf.
func valueOf(line string) *markdown.Value {
	if json.Valid([]byte(line)) {
		if v, err := markdown.ParseValue(line); err == nil && (v.Kind == markdown.Map || strings.ContainsAny(v.Text, "\r\n")) {
			return v
		}
	}
	return text(line)
}

// filledLines returns the lines of a field that hold something.
func filledLines(field string) (lines []string) {
	for line := range strings.Lines(plainText(field)) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// fillIn changes a field from Was to Text, by a three-way merge with what it holds.
func (ed *edit) fillIn(change Edit, chosen choices) ([]Clash, error) {
	f := ed.plan.File(change.Path)
	if f == nil || f.Step == nil {
		return nil, ed.noSuchStep(folderName(change.Path))
	}
	data, err := ed.read(f.Path)
	if err != nil {
		return nil, err
	}
	fields := fieldsOf(f.Step, data)
	held, known := fields[change.Key]
	if fields == nil {
		return nil, ed.cannotEdit(f.Path, "it has errors")
	} else if !known {
		return nil, fault.New(fault.Usage, fault.BadUsage, "name one of a step's keys, or boxes", "%q is not a field of a step", change.Key)
	}
	asFile := func(field string) []byte { return []byte(strings.Join(append(filledLines(field), ""), "\n")) }
	merged, clashes := chosen.merge(f.Path, &Change{Old: asFile(change.Was), New: asFile(change.Text)}, asFile(held))
	if lines := filledLines(string(merged)); !slices.Equal(lines, filledLines(held)) {
		if err := ed.splice(f.Path, func(doc *markdown.Document) ([]byte, error) { return withField(doc, change.Key, lines) }); err != nil {
			return nil, err
		}
		if change.Key == "run" && held == "" && f.Step.Each == nil {
			if err := ed.haveGatesReadOK(f.Step); err != nil {
				return nil, err
			}
		}
	}
	if err := ed.followStatus(f.Step); err != nil || clashes == nil {
		return nil, err
	}
	for i := range clashes {
		clashes[i].Field = change.Key
	}
	return clashes, changedMeanwhile(f.Path)
}

func withTitle(doc *markdown.Document, title string) []byte {
	if _, at := doc.Title(); at != (markdown.Span{}) {
		// A bare "#" has no space before its text.
		if at.Start > 0 && at.Start == at.End && doc.Text[at.Start-1] == '#' {
			return doc.Splice(at, " "+markdown.Escape(title))
		}
		return doc.Splice(at, markdown.Escape(title))
	}
	heading := "# " + markdown.Escape(title) + "\n"
	if doc.Body > 0 && !strings.HasSuffix(doc.Text[:doc.Body], "\n") {
		heading = "\n" + heading
	}
	if doc.Body < len(doc.Text) {
		heading += "\n"
	}
	return doc.Splice(markdown.Span{Start: doc.Body, End: doc.Body}, withLineEndsOf(doc.Text, heading))
}

func withField(doc *markdown.Document, name string, lines []string) ([]byte, error) {
	switch name {
	case titleField:
		return withTitle(doc, strings.Join(lines, " ")), nil
	case boxesField:
		return withBoxes(doc, lines), nil
	}
	if lines == nil {
		return doc.Delete(name)
	}
	keys := fieldKeys()
	key, old := keys[slices.IndexFunc(keys, func(key plan.Key) bool { return key.Name == name })], doc.Front.Get(name)
	if !key.List {
		return doc.Set(name, valueOf(strings.Join(lines, "\n")))
	}
	list, had := &markdown.Value{Kind: markdown.List}, old.AsList()
	for _, line := range lines {
		if i := slices.IndexFunc(had, func(item *markdown.Value) bool { return lineOf(item) == line }); i >= 0 {
			list.Items = append(list.Items, had[i])
		} else {
			list.Items = append(list.Items, valueOf(line))
		}
	}
	// One command reads better without brackets.
	if len(lines) == 1 && key.Keys != nil && (old == nil || old.Kind != markdown.List) {
		return doc.Set(name, list.Items[0])
	}
	return doc.Set(name, list)
}
