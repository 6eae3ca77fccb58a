package lsp

import (
	"context"
	"fmt"
	"time"

	"go.lsp.dev/uri"

	"github.com/flow/flow/flow"
)

// A livePlan is a plan of which the editor has opened a file. One goroutine checks it,
// so edits that come during a check are all taken in by the next.
type livePlan struct {
	engine *flow.Engine
	dir    string  // as the editor knows it
	first  uri.URI // of the first file that the editor opened
	wake   chan struct{}

	// These are under the server's lock.
	edits  int
	view   *view
	viewed chan struct{} // closed when view is replaced
}

// touch asks for a check, and returns the count of edits that its view will have. The caller holds the server's lock.
func (p *livePlan) touch() int {
	select {
	case p.wake <- struct{}{}:
	default:
	}
	p.edits++
	return p.edits
}

func (s *server) follow(engine *flow.Engine, dir string, first uri.URI) *livePlan {
	p := &livePlan{engine: engine, dir: dir, first: first, wake: make(chan struct{}, 1), viewed: make(chan struct{})}
	s.workers.Go(func() { s.keepChecking(p) })
	return p
}

func (s *server) keepChecking(p *livePlan) {
	// No file of the plan changes when git commits, a claim ends or a watched file is saved. So an idle
	// plan is checked again now and then: seldom enough that even a huge one costs little.
	const soonest, idleRatio = 5 * time.Second, 25
	shown := published{}
	var idle <-chan time.Time
	for {
		select {
		case <-s.life.Done():
			return
		case <-p.wake:
		case <-idle:
		}
		start := time.Now()
		v := s.check(p)
		if s.life.Err() != nil {
			return
		}
		s.mu.Lock()
		first := p.view == nil
		close(p.viewed)
		p.view, p.viewed = v, make(chan struct{})
		s.mu.Unlock()
		shown = s.publish(v, shown)
		idle = time.After(max(soonest, idleRatio*time.Since(start)))
		if first { // not sooner, or both would parse every file
			s.workers.Go(func() { s.watch(p) })
		}
	}
}

func (s *server) watch(p *livePlan) {
	if err := p.engine.Watch(s.life, flow.CheckOptions{}, func(*flow.Report, error) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		p.touch()
		return nil
	}); err != nil {
		fmt.Fprintf(s.Log, "flow lsp: changes in %q will show late: %q\n", p.dir, err)
	}
}

func (s *server) check(p *livePlan) *view {
	s.mu.Lock()
	v := &view{plan: p, edits: p.edits, open: map[string]*document{}, encoding: s.encoding}
	for _, doc := range s.documents {
		// Through links, one file can be open twice. The buffer that was edited last counts.
		if other := v.open[doc.file]; doc.plan == p && (other == nil || other.edit < doc.edit) {
			v.open[doc.file] = doc
		}
	}
	s.mu.Unlock()
	v.Preview, v.err = p.engine.Preview(s.life, v.unsaved())
	return v
}

// A freshness says how new a view must be.
type freshness int

const (
	// recent takes an older view rather than keep someone who is typing waiting.
	recent freshness = iota
	// edited has every edit so far.
	edited
	// renewed is made now, since states change with no edit.
	renewed
)

// viewOf returns an open document and a view of its plan, or no view if the document is no part of a plan.
// From here on, the request runs beside the messages that follow it.
func (s *server) viewOf(ctx context.Context, key uri.URI, want freshness) (*view, *document, error) {
	const patience = 50 * time.Millisecond
	s.mu.Lock()
	doc := s.documents[key]
	if doc == nil || doc.plan == nil {
		s.mu.Unlock()
		return nil, nil, nil
	}
	p := doc.plan
	if want == renewed {
		p.touch()
	}
	edits, v, viewed := p.edits, p.view, p.viewed
	s.mu.Unlock()
	var impatient <-chan time.Time
	if want == recent && v != nil && v.has(doc.file) {
		impatient = time.After(patience)
	}
	for release(ctx); v == nil || v.edits < edits; {
		select {
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		case <-impatient:
			edits = 0
		case <-viewed:
			s.mu.Lock()
			v, viewed = p.view, p.viewed
			s.mu.Unlock()
		}
	}
	if !v.has(doc.file) {
		return nil, nil, nil
	}
	return v, doc, nil
}
