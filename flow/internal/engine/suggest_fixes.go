package engine

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// SuggestFixes returns, for each diagnostic that Preview gave for these files, the mechanical ways to fix it, likeliest first.
func (e *Engine) SuggestFixes(ctx context.Context, files map[string][]byte, diagnostics []plan.Diagnostic) ([][]Suggestion, error) {
	all := make([][]Suggestion, len(diagnostics))
	err := e.view(ctx, func(tx *planTx) error {
		if err := tx.overlayUnsaved(files); err != nil {
			return err
		}
		for i, d := range diagnostics {
			for _, f := range tx.fixes(d) {
				suggestion, added, err := tx.suggest(f.title, f.build)
				// Fixing a key can reveal errors in its value. The fix is still right.
				if err == nil && !slices.ContainsFunc(added, func(a plan.Diagnostic) bool { return d.Code != "unknown-key" || a.Code == "bad-front-matter" }) {
					all[i] = append(all[i], *suggestion)
				}
			}
		}
		return ctx.Err()
	})
	return all, err
}

// A fix may not apply; its build fails then.
type fix struct {
	title string
	build func(*edit) error
}

func (tx *planTx) fixes(d plan.Diagnostic) (fixes []fix) {
	data, _ := tx.current().read(d.File)
	doc := markdown.Parse(data)
	field := fieldAt(doc, doc.Front, d.Pos)
	offer := func(title string, change func() ([]byte, error)) {
		fixes = append(fixes, fix{title, func(ed *edit) error {
			return ed.splice(d.File, func(*markdown.Document) ([]byte, error) { return change() })
		}})
	}
	create := func(folder, id string) {
		fixes = append(fixes, fix{fmt.Sprintf("Create the step %q", id), func(ed *edit) error { return ed.add(folder, id, NewStep{}) }})
	}
	respell := func(key string) func() ([]byte, error) {
		return func() ([]byte, error) { return doc.Splice(field.KeySpan, key), nil }
	}
	switch {
	case d.Code == "broken-link" && tx.plan.File(d.File) != nil:
		for _, link := range tx.plan.File(d.File).Links {
			if folder := path.Dir(link.Path); link.At == d.Pos {
				create(path.Dir(folder), path.Base(folder))
			}
		}
	case field == nil:
	case d.Code == "unproven-done":
		offer("Set the status back to todo", func() ([]byte, error) { return doc.Replace(field.Value, string(plan.Todo)) })
	case d.Code == "unknown-key" && d.Meant != "":
		offer(fmt.Sprintf("Change %q to %q", field.Key, d.Meant), respell(d.Meant))
		if field.Lines.End > 0 {
			offer(fmt.Sprintf("Keep it as a key of your own, %q", "x-"+field.Key), respell("x-"+field.Key))
		}
	case d.Meant != "":
		offer(fmt.Sprintf("Change %q to %q", field.Value.Text, d.Meant), func() ([]byte, error) { return doc.Replace(field.Value, d.Meant) })
	}
	if field != nil && (d.Code == "unknown-step" || d.Code == "unknown-requirement") {
		if id := strings.TrimSpace(field.Value.Text); strings.ContainsFunc(id, isComma) {
			offer("Write the ids as a list", func() ([]byte, error) { return splitIDs(doc, field.Value) })
		} else if d.Code == "unknown-step" {
			create(tx.stepsFolder(), id)
		}
	}
	return fixes
}

// fieldAt returns the key, or the scalar, that starts at a place in the front matter. An item of a list has no key.
func fieldAt(doc *markdown.Document, v *markdown.Value, at plan.Pos) *markdown.Field {
	if v == nil {
		return nil
	}
	starts := func(span markdown.Span) bool {
		line, column := doc.Position(span.Start)
		return line == at.Line && column == at.Column
	}
	fields := slices.Clone(v.Fields)
	for _, item := range v.Items {
		fields = append(fields, markdown.Field{Value: item})
	}
	for _, field := range fields {
		if field.Key != "" && starts(field.KeySpan) || field.Value.Text != "" && starts(field.Value.Span) {
			return &field
		}
		if inner := fieldAt(doc, field.Value, at); inner != nil {
			return inner
		}
	}
	return nil
}

func isComma(c rune) bool { return strings.ContainsRune(",，、", c) }

// splitIDs makes several ids of one in needs or serves.
func splitIDs(doc *markdown.Document, joined *markdown.Value) ([]byte, error) {
	ids := strings.FieldsFunc(joined.Text, isComma)
	for i := range ids {
		ids[i] = strings.TrimSpace(ids[i])
	}
	for _, key := range []string{"needs", "serves"} {
		if v := doc.Front.Get(key); v == joined {
			return doc.Set(key, texts(ids))
		} else if v != nil && slices.Contains(v.Items, joined) {
			i := slices.Index(v.Items, joined)
			return doc.Set(key, &markdown.Value{Kind: markdown.List, Items: slices.Concat(v.Items[:i], texts(ids).Items, v.Items[i+1:])})
		}
	}
	return nil, errors.New("only one id can stand here")
}
