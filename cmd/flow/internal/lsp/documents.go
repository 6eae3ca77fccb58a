package lsp

import (
	"context"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/paths"
	"github.com/flow/flow/flow/plan"
)

// A document is an open buffer that has the name of a plan file. It never changes: an edit makes another.
type document struct {
	*text
	// uri is spelled as the editor spelled it.
	uri     uri.URI
	version int32
	// plan is nil if the file can be part of none. file is its path there.
	plan *livePlan
	file string
	// edit is the plan's count of edits when this one was made.
	edit int
}

// openParams keeps the URI as it came, since some editors compare them as text.
type openParams struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version int32  `json:"version"`
		Text    string `json:"text"`
	} `json:"textDocument"`
}

func (s *server) didOpen(_ context.Context, p *openParams) (any, error) {
	key, err := uri.Parse(p.TextDocument.URI)
	name := filepath.Base(key.FsPath())
	if err != nil || !key.IsFile() || !filepath.IsAbs(key.FsPath()) || plan.RoleOf(name) == "" && plan.RoleOf("/"+name) == "" {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(key, s.placed(key, document{text: newText(p.TextDocument.Text, s.encoding), uri: uri.URI(p.TextDocument.URI), version: p.TextDocument.Version}))
	return nil, nil
}

func (s *server) didChange(_ context.Context, p *protocol.DidChangeTextDocumentParams) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := p.TextDocument.URI
	if s.documents[key] == nil {
		return nil, nil
	}
	doc := *s.documents[key]
	doc.version = p.TextDocument.Version
	for _, change := range p.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangePartial:
			doc.text = doc.changed(change.Range, change.Text)
		case *protocol.TextDocumentContentChangeWholeDocument:
			doc.text = newText(change.Text, s.encoding)
		}
	}
	s.put(key, s.placed(key, doc))
	return nil, nil
}

// didSave places every document again: a new WORKFLOW.md makes a plan.
func (s *server) didSave(context.Context, *protocol.DidSaveTextDocumentParams) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, doc := range s.documents {
		if placed := s.placed(key, *doc); placed.plan != doc.plan {
			s.put(key, placed)
		}
	}
	return nil, nil
}

func (s *server) didClose(_ context.Context, p *protocol.DidCloseTextDocumentParams) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(p.TextDocument.URI, nil)
	return nil, nil
}

// put replaces or forgets a document, and has the plans concerned checked again. The caller holds the lock.
func (s *server) put(key uri.URI, doc *document) {
	if old := s.documents[key]; old != nil && old.plan != nil {
		old.plan.touch()
	}
	if delete(s.documents, key); doc == nil {
		return
	}
	if s.documents[key] = doc; doc.plan != nil {
		doc.edit = doc.plan.touch()
	}
}

// placed returns the document with its plan, which is followed from then on. The caller holds the lock.
func (s *server) placed(key uri.URI, doc document) *document {
	engine, file, err := flow.OpenFile(key.FsPath(), s.Actor)
	if doc.plan, doc.file = nil, file; err != nil || s.life.Err() != nil {
		return &doc
	}
	if s.plans[engine.Dir()] == nil {
		s.plans[engine.Dir()] = s.follow(engine, seenAs(engine.Dir(), key.FsPath(), file), doc.uri)
	}
	doc.plan = s.plans[engine.Dir()]
	return &doc
}

// seenAs returns a plan's folder by the way that the editor took to one of its files, through whatever links.
func seenAs(dir, opened, file string) string {
	for range strings.Split(file, "/") {
		opened = filepath.Dir(opened)
	}
	if real, _ := paths.Resolve(opened); real == dir {
		return opened
	}
	return dir
}
