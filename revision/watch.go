package revision

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	watchQuiet    = 30 * time.Millisecond  // the pause that ends a burst
	watchMaxDelay = 500 * time.Millisecond // how long a burst can put off its report
	watchInterval = 500 * time.Millisecond // between polls
)

// Watch calls changed once when the watches are in place, and again shortly
// after each burst of changes in the folders that folders names.
//
// Paths are slash-separated and relative to root. Folders need not exist, and
// are asked for again around every change. A change counts if it concerns a
// folder, or a file for which relevant is true. All three functions are called
// on the caller's goroutine. When the system has no watches left, Watch polls.
//
// Watch returns nil when ctx ends, or the error that changed returns.
func Watch(ctx context.Context, root string, folders func() []string, relevant func(path string) bool, changed func() error) error {
	root, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	w := watchJob{root: root, folders: folders, relevant: relevant, changed: changed, interval: watchInterval, add: (*fsnotify.Watcher).Add}
	return w.run(ctx)
}

type watchJob struct {
	root     string
	folders  func() []string
	relevant func(path string) bool
	changed  func() error
	interval time.Duration
	add      func(*fsnotify.Watcher, string) error
}

var (
	errWatchExhausted = errors.New("no watches left")
	errWatchLost      = errors.New("events were lost")
)

func (w *watchJob) run(ctx context.Context) error {
	err := w.notify(ctx)
	for errors.Is(err, errWatchLost) {
		// Lost events may include a folder's replacement, so no watch is trusted.
		watchPause(ctx, watchQuiet)
		err = w.notify(ctx)
	}
	if errors.Is(err, errWatchExhausted) {
		err = w.poll(ctx)
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

// wanted returns the named folders and all their parents, since a folder's
// creation is reported in its parent.
func (w *watchJob) wanted() map[string]bool {
	wanted := map[string]bool{".": true}
	for _, dir := range w.folders() {
		for dir = path.Clean(dir); !wanted[dir]; dir = path.Dir(dir) {
			wanted[dir] = true
		}
	}
	return wanted
}

func (w *watchJob) abs(name string) string {
	return filepath.Join(w.root, filepath.FromSlash(name))
}

func watchPause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
