package lsp

import (
	"context"
	"path"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/flow/flow/flow/plan"
)

func (s *server) definition(ctx context.Context, p *protocol.DefinitionParams) (any, error) {
	v, doc, err := s.viewOf(ctx, p.TextDocument.URI, edited)
	if v == nil {
		return nil, err
	}
	return v.definitionOf(v.symbolAt(doc, doc.offset(p.Position))), nil
}

func (s *server) references(ctx context.Context, p *protocol.ReferenceParams) (any, error) {
	v, doc, err := s.viewOf(ctx, p.TextDocument.URI, edited)
	if v == nil {
		return nil, err
	}
	var all []protocol.Location
	found := v.subjectAt(doc, doc.offset(p.Position))
	if p.Context.IncludeDeclaration {
		all = v.definitionOf(found)
	}
	for _, f := range v.Plan.Files {
		switch {
		case found.step != nil:
			all = append(all, v.locations(f.Path, mentions(f, found.step)...)...)
		case found.item != nil && f.Step != nil:
			for _, ref := range f.Step.Serves {
				if ref.ID == found.item.ID {
					all = append(all, v.locations(f.Path, ref.At)...)
				}
			}
		case found.role != nil && (f.Policy != nil || f.Step != nil && strings.EqualFold(f.Step.Role, found.role.Name)):
			all = append(all, v.namingRole(f.Path, found.role, false)...)
		}
	}
	return all, nil
}

func (v *view) definitionOf(found symbol) []protocol.Location {
	switch {
	case found.step != nil:
		return v.locations(found.step.Path, found.step.At)
	case found.role != nil:
		return v.namingRole(v.Plan.Document(plan.RulesFile).Path, found.role, true)
	}
	for _, f := range v.Plan.Files {
		for i := range f.Items {
			if &f.Items[i] == found.item {
				return v.locations(f.Path, found.item.At)
			}
		}
	}
	return nil
}

// mentions returns where a file makes a step part of the graph.
func mentions(f *plan.File, step *plan.Step) (places []plan.Pos) {
	for _, link := range f.Links {
		if strings.EqualFold(path.Dir(link.Path), path.Dir(step.Path)) {
			places = append(places, link.At)
		}
	}
	if f.Step == nil {
		return places
	}
	for _, ref := range f.Step.Mentions() {
		if ref.ID == step.ID {
			places = append(places, ref.At)
		}
	}
	slices.SortStableFunc(places, func(a, b plan.Pos) int { return a.Line - b.Line })
	return places
}

// namingRole returns where a file defines a role, or else where it uses it.
func (v *view) namingRole(file string, role *plan.RoleConfig, defines bool) (all []protocol.Location) {
	text := v.text(file)
	words, _ := frontWords(text)
	for _, w := range words {
		if named := v.symbolOf(file, w).role; named != nil && named.Name == role.Name && w.isKey == defines {
			all = append(all, protocol.Location{URI: v.uri(file), Range: text.rangeOf(w.span)})
		}
	}
	return all
}
