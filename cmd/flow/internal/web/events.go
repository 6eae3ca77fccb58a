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

// A feed shares one watch of a plan among the pages that are open on it.
type feed struct {
	mu    sync.Mutex
	pages map[chan struct{}]bool
	stop  context.CancelFunc
}

// join returns a channel that signals at once, and after each change.
func (f *feed) join(engine *flow.Engine) (changes <-chan struct{}, leave func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.pages) == 0 {
		var ctx context.Context
		ctx, f.stop = context.WithCancel(context.Background())
		f.pages = map[chan struct{}]bool{}
		go f.follow(ctx, engine)
	}
	page := make(chan struct{}, 1)
	page <- struct{}{}
	f.pages[page] = true
	return page, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if delete(f.pages, page); len(f.pages) == 0 {
			f.stop()
		}
	}
}

func (f *feed) follow(ctx context.Context, engine *flow.Engine) {
	for ctx.Err() == nil {
		// What stops the watch stops the page's next call too, which shows it.
		_ = engine.Follow(ctx, f.signal)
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
	changes, leave := s.feed.join(s.engine)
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
