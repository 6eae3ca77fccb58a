package lsp

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// A symbol is what the cursor is on. At most one of step, item, role and key is set.
type symbol struct {
	span markdown.Span
	step *plan.Step
	item *plan.Item
	role *plan.RoleConfig
	key  *plan.Key
}

func (v *view) symbolAt(doc *document, cursor int) symbol {
	on := func(span markdown.Span) bool { return span.Start <= cursor && cursor <= span.End }
	words, _ := frontWords(doc.text)
	if i := slices.IndexFunc(words, func(w word) bool { return on(w.span) }); i >= 0 && keyAt(doc.file, nil) != nil {
		return v.symbolOf(doc.file, words[i])
	}
	parsed := markdown.Parse(doc.bytes())
	for _, link := range parsed.Links() {
		if !on(link.Span) {
			continue
		}
		target := norm.NFC.String(plan.LinkTarget(path.Dir(doc.file) + "/" + link.Dest))
		if i := slices.IndexFunc(v.Plan.Steps, func(s *plan.Step) bool { return strings.EqualFold(norm.NFC.String(s.Path), target) }); i >= 0 {
			return symbol{span: link.Span, step: v.Plan.Steps[i]}
		}
	}
	if span := idAround(doc.body, cursor); v.Plan.Item(doc.body[span.Start:span.End]) != nil {
		return symbol{span: span, item: v.Plan.Item(doc.body[span.Start:span.End])}
	}
	if _, title := parsed.Title(); title.End > 0 && doc.position(title.Start).Line == doc.position(cursor).Line {
		return symbol{span: title, step: v.stepIn(doc.file)}
	}
	return symbol{}
}

// subjectAt is symbolAt, but in a step's file it is that step wherever the cursor is on no id.
func (v *view) subjectAt(doc *document, cursor int) symbol {
	found := v.symbolAt(doc, cursor)
	if found.step != nil || found.item != nil || found.role != nil || found.key == nil && found.span.End > 0 {
		return found
	}
	return symbol{span: markdown.Span{Start: cursor, End: cursor}, step: v.stepIn(doc.file)}
}

func (v *view) stepIn(file string) *plan.Step {
	if step := v.Plan.Step(path.Base(path.Dir(file))); step != nil && step.Path == file {
		return step
	}
	return nil
}

func (v *view) symbolOf(file string, w word) symbol {
	found := symbol{span: w.span}
	switch at := keyAt(file, w.path); {
	case at == nil:
	case w.isKey && plan.RoleOf(file) == plan.RulesFile && slices.Equal(w.path, []string{"roles"}), !w.isKey && at.RefersTo == aRole:
		found.role = v.Plan.Policy().Role(w.text)
	case w.isKey:
		found.key = keyAt(file, append(w.path, w.text))
	case at.RefersTo == aStep:
		found.step = v.Plan.Step(w.text)
	case at.RefersTo == anItem:
		found.item = v.Plan.Item(w.text)
	}
	return found
}

// idAround returns what could be an id such as R1.2 at the cursor. Chinese puts no spaces around one.
func idAround(text string, cursor int) markdown.Span {
	inID := func(c rune) bool {
		return c == '.' || c <= unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c))
	}
	start, end := len(strings.TrimRightFunc(text[:cursor], inID)), len(text)-len(strings.TrimLeftFunc(text[cursor:], inID))
	return markdown.Span{Start: start, End: start + len(strings.TrimRight(text[start:end], "."))}
}
