package web

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/flow/flow/flow"
)

// heartbeat lets the page tell silence from a lost connection, and see what changes with no
// trace in the plan's folder: a claim that runs out, a protected file.
const heartbeat = 10 * time.Second

// recordAfter is how long the plan's files must rest before a hand edit goes into the history.
const recordAfter = 400 * time.Millisecond

// A feed shares one watch of a plan among the pages that are open on it. The watch goes on
// until the server ends, since a page stops listening while its user is in an editor.
type feed struct {
	mu    sync.Mutex
	pages map[chan struct{}]bool
}

// join returns a channel that signals at once, and after each change.
func (f *feed) join(serving context.Context, engine *flow.Engine) (changes <-chan struct{}, leave func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pages == nil {
		f.pages = map[chan struct{}]bool{}
		go f.follow(serving, engine)
	}
	page := make(chan struct{}, 1)
	page <- struct{}{}
	f.pages[page] = true
	return page, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.pages, page)
	}
}

func (f *feed) follow(ctx context.Context, engine *flow.Engine) {
	// What stops the watch or the record stops the page's next call too, which shows it.
	record := time.AfterFunc(0, func() { _ = engine.RecordEdits(ctx) })
	defer record.Stop()
	for ctx.Err() == nil {
		_ = engine.Follow(ctx, func() {
			f.signal()
			record.Reset(recordAfter)
		})
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

func (f *feed) signal() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for page := range f.pages {
		select {
		case page <- struct{}{}:
		default: // it has yet to hear of the last change
		}
	}
}

// events tells the page when to look again, as server-sent events.
func (c *catalogue) events(w http.ResponseWriter, r *http.Request) {
	s, err := c.site(r)
	if err != nil {
		respond(w, nil, err)
		return
	}
	changes, leave := s.feed.join(c.serving, s.engine)
	defer leave()
	w.Header().Set("Content-Type", "text/event-stream")
	for {
		select {
		case <-r.Context().Done():
			return
		case <-changes:
		case <-time.After(heartbeat):
		}
		if _, err := io.WriteString(w, "data: changed\n\n"); err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
	}
}
