package lsp

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

func (s *server) prepareRename(ctx context.Context, p *protocol.PrepareRenameParams) (any, error) {
	v, doc, err := s.viewOf(ctx, p.TextDocument.URI, edited)
	if v == nil {
		return nil, err
	}
	found := v.subjectAt(doc, doc.offset(p.Position))
	if found.step == nil {
		return nil, notRenamed(found)
	}
	return &protocol.PrepareRenamePlaceholder{Range: doc.rangeOf(found.span), Placeholder: found.step.ID}, nil
}

func notRenamed(found symbol) error {
	if found.item == nil {
		return nil
	}
	return flow.NewError(flow.Usage, "usage", "only steps can be renamed", "%s keeps its id, since proofs and the entries in PROGRESS.md refer to it", found.item.ID)
}

func (s *server) rename(ctx context.Context, p *protocol.RenameParams) (any, error) {
	v, doc, err := s.viewOf(ctx, p.TextDocument.URI, edited)
	if v == nil {
		return nil, err
	}
	found := v.subjectAt(doc, doc.offset(p.Position))
	if found.step == nil {
		return nil, notRenamed(found)
	}
	suggestion, err := v.plan.engine.SuggestRename(ctx, v.unsaved(), found.step.ID, p.NewName)
	if err != nil {
		return nil, err
	}
	edit := s.workspaceEdit(v, suggestion)
	if edit == nil {
		return nil, flow.NewError(flow.Usage, "usage", "save, and use `{flow rename}`", "this editor cannot move files")
	}
	if len(suggestion.Notes) > 0 {
		s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: protocol.MessageTypeWarning, Message: strings.Join(suggestion.Notes, "\n")})
	}
	return edit, nil
}

func (s *server) quickFixes(ctx context.Context, p *protocol.CodeActionParams) (any, error) {
	// Each fix is tried on the whole plan.
	const most = 10
	if len(p.Context.Only) > 0 && !slices.Contains(p.Context.Only, protocol.CodeActionKindQuickFix) {
		return nil, nil
	}
	v, doc, err := s.viewOf(ctx, p.TextDocument.URI, edited)
	if v == nil {
		return nil, err
	}
	var here []plan.Diagnostic
	for _, d := range v.Diagnostics {
		if d.File == doc.file && int64(p.Range.Start.Line) < int64(d.Line) && int64(d.Line) <= int64(p.Range.End.Line)+1 && len(here) < most {
			here = append(here, d)
		}
	}
	if here == nil {
		return nil, nil
	}
	fixes, err := v.plan.engine.SuggestFixes(ctx, v.unsaved(), here)
	actions := []protocol.CodeAction{}
	for i, d := range here {
		for n, fix := range fixes[i] {
			if edit := s.workspaceEdit(v, &fix); edit != nil {
				actions = append(actions, protocol.CodeAction{Title: fix.Title, Kind: new(protocol.CodeActionKindQuickFix), Edit: edit,
					Diagnostics: []protocol.Diagnostic{diagnostic(v.text(d.File), d)}, IsPreferred: new(n == 0 && d.Meant != "")})
			}
		}
	}
	return actions, err
}

// workspaceEdit returns nil if the editor cannot do all of it.
func (s *server) workspaceEdit(v *view, suggestion *flow.Suggestion) *protocol.WorkspaceEdit {
	var ordered []protocol.DocumentChange
	plain, able := map[uri.URI][]protocol.TextEdit{}, true
	versioned := s.edits.DocumentChanges != nil && *s.edits.DocumentChanges || len(s.edits.ResourceOperations) > 0
	need := func(operation protocol.ResourceOperationKind, change protocol.DocumentChange) {
		ordered, able = append(ordered, change), able && slices.Contains(s.edits.ResourceOperations, operation)
	}
	for _, file := range slices.Sorted(maps.Keys(suggestion.Put)) {
		change := &protocol.TextDocumentEdit{}
		change.TextDocument.URI = v.uri(file)
		if doc := v.open[file]; doc != nil {
			change.TextDocument.Version = &doc.version
		} else if !v.has(file) {
			need(protocol.ResourceOperationKindCreate, &protocol.CreateFile{Kind: "create", URI: v.uri(file)})
		}
		for _, edit := range v.text(file).editsTo(markdown.Decode(suggestion.Put[file])) {
			change.Edits, plain[v.uri(file)] = append(change.Edits, &edit), append(plain[v.uri(file)], edit)
		}
		if change.Edits != nil {
			ordered = append(ordered, change)
		}
	}
	if suggestion.From != "" {
		for _, change := range s.move(v, suggestion) {
			need(protocol.ResourceOperationKindRename, change)
		}
	}
	switch {
	case !able:
		return nil
	case versioned:
		return &protocol.WorkspaceEdit{DocumentChanges: ordered}
	}
	return &protocol.WorkspaceEdit{Changes: plain}
}

// move takes a step to its new place. Helix leaves the buffers of a moved folder behind, with their edits,
// and does not make the folder that a file moves to, so it gets three steps for one. Other editors
// cannot have those: Neovim deletes a folder only if it may delete whatever is in it.
func (s *server) move(v *view, suggestion *flow.Suggestion) []protocol.DocumentChange {
	from, to := suggestion.From, suggestion.To
	// Where letter case does not count, the file to overwrite would be the step's own.
	if s.editor != "helix" || strings.EqualFold(from, to) {
		return []protocol.DocumentChange{&protocol.RenameFile{Kind: "rename", OldURI: v.uri(from), NewURI: v.uri(to)}}
	}
	var tidy []protocol.DocumentChange
	for file := range suggestion.Put {
		if path.Dir(file) == suggestion.From {
			from, to = file, path.Join(suggestion.To, path.Base(file))
			tidy = []protocol.DocumentChange{&protocol.DeleteFile{Kind: "delete", URI: v.uri(suggestion.From)}}
		}
	}
	return append([]protocol.DocumentChange{
		&protocol.CreateFile{Kind: "create", URI: v.uri(to)},
		&protocol.RenameFile{Kind: "rename", OldURI: v.uri(from), NewURI: v.uri(to), Options: &protocol.RenameFileOptions{Overwrite: new(true)}},
	}, tidy...)
}
