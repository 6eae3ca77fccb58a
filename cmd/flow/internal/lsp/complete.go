package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// A choice is one thing that could be typed.
type choice struct {
	label, detail, about string
	kind                 protocol.CompletionItemKind
}

func (s *server) complete(ctx context.Context, p *protocol.CompletionParams) (any, error) {
	// An editor filters a short list better than we can. Of a long one it gets what matches, and asks again.
	const most = 200
	v, doc, err := s.viewOf(ctx, p.TextDocument.URI, recent)
	if v == nil {
		return nil, err
	}
	// With one more letter at the cursor, there is always a word there.
	cursor := doc.offset(p.Position)
	words, toml := frontWords(newText(doc.body[:cursor]+"x"+doc.body[cursor:], doc.encoding))
	i := slices.IndexFunc(words, func(w word) bool { return w.span.Start <= cursor && cursor < w.span.End })
	if i < 0 {
		return nil, nil
	}
	w := words[i]
	w.span.End--
	// After a space or a bracket, what follows the cursor is more likely the next word than the rest of this one.
	if n := strings.IndexAny(doc.body[cursor:w.span.End], " ,]}"); n >= 0 {
		w.span.End = cursor + n
	}
	choices := v.choices(doc.file, w, slices.Delete(words, i, i+1))
	list := &protocol.CompletionList{IsIncomplete: len(choices) > most, Items: []protocol.CompletionItem{}}
	if typed := strings.ToLower(doc.body[w.span.Start:cursor]); list.IsIncomplete {
		found := func(c choice) int { return strings.Index(strings.ToLower(c.label), typed) }
		choices = slices.DeleteFunc(choices, func(c choice) bool { return found(c) < 0 })
		slices.SortStableFunc(choices, func(a, b choice) int { return found(a) - found(b) })
	}
	for n, c := range choices[:min(len(choices), most)] {
		item := protocol.CompletionItem{Label: c.label, Kind: c.kind, SortText: protocol.NewOptional(fmt.Sprintf("%03d", n)),
			TextEdit: &protocol.TextEdit{Range: doc.rangeOf(w.span), NewText: c.written(w, toml)}}
		if c.detail != "" {
			item.Detail.Set(c.detail)
		}
		if c.about != "" {
			item.Documentation = protocol.String(c.about)
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

// choices are what could stand in place of a word, and does not stand beside it already.
func (v *view) choices(file string, w word, others []word) (all []choice) {
	at, used := keyAt(file, w.path), map[string]bool{}
	if at == nil {
		return nil
	}
	for _, other := range others {
		if slices.Equal(other.path, w.path) && (other.isKey && other.parent == w.parent || other.mayBeValue && at.List) {
			used[other.text] = true
		}
	}
	if w.mayBeValue {
		all = v.values(file, at)
	}
	for _, key := range at.Keys {
		if w.mayBeKey && !strings.Contains(w.text, " ") && key.Name != "" && !key.ReadOnly {
			all = append(all, choice{label: key.Name, about: key.Help, kind: protocol.CompletionItemKindProperty})
		}
	}
	return slices.DeleteFunc(all, func(c choice) bool { return used[c.label] })
}

func (v *view) values(file string, at *plan.Key) (all []choice) {
	id := func(label, detail string) {
		all = append(all, choice{label: label, detail: clip(detail), kind: protocol.CompletionItemKindReference})
	}
	switch at.RefersTo {
	case aStep:
		for _, step := range v.Plan.Steps {
			if step.Path != file {
				id(step.ID, string(v.States.Of(step))+" · "+step.Title)
			}
		}
	case anItem:
		for _, item := range v.Plan.Items(plan.GoalFile) {
			id(item.ID, item.Text)
		}
	case aRole:
		for _, role := range v.Plan.Policy().Roles {
			id(role.Name, describeRole(role))
		}
	}
	for _, value := range at.Values {
		all = append(all, choice{label: value, kind: protocol.CompletionItemKindEnumMember})
	}
	if at.Type == "boolean" {
		all = append(all, choice{label: "true", kind: protocol.CompletionItemKindKeyword}, choice{label: "false", kind: protocol.CompletionItemKindKeyword})
	}
	return all
}

// written returns the choice as it must be typed in place of a word.
func (c choice) written(w word, toml bool) string {
	switch key := c.kind == protocol.CompletionItemKindProperty; {
	case w.quoted || w.isKey || c.kind == protocol.CompletionItemKindKeyword:
		return c.label
	case key && toml:
		return c.label + " = "
	case key:
		return c.label + ": "
	}
	if v, err := markdown.ParseValue("[" + c.label + "]"); !toml && err == nil && len(v.Items) == 1 && v.Items[0].Kind != markdown.Null && v.Items[0].Text == c.label {
		return c.label
	}
	quoted, _ := json.Marshal(c.label) // any string can be
	return string(quoted)
}

// clip shortens text to one line of a menu.
func clip(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	if short := line[:afterRunes(line, 80)]; short != text {
		return short + "…"
	}
	return text
}
