package revision

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// watchBacklog is how many events can wait while changed runs.
const watchBacklog = 4096

// A watchSet holds one watch for each wanted folder. Files are never watched
// themselves, since a save by rename would end the watch.
type watchSet struct {
	*watchJob
	watcher *fsnotify.Watcher
	watched map[string]fs.FileInfo
	events  chan fsnotify.Event
	lost    chan struct{}
}

// notify finds changes through fsnotify. It always ends with an error.
func (w *watchJob) notify(ctx context.Context) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return errWatchExhausted
	}
	defer watcher.Close()
	s := watchSet{w, watcher, map[string]fs.FileInfo{}, make(chan fsnotify.Event, watchBacklog), make(chan struct{}, 1)}
	go s.drainEvents()

	for ctx.Err() == nil {
		if _, err := s.update(); err != nil {
			return err
		}
		if err := w.changed(); err != nil {
			return err
		}
		// A folder that is only now watched may have changed since it was read.
		// And the events of one that has gone since then are dropped with its watch.
		missed, err := s.update()
		if err != nil {
			return err
		}
		if err := s.wait(ctx, missed); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// drainEvents keeps fsnotify's channels empty. It reports some errors while holding
// the lock that Add needs, so reading them between calls to Add would deadlock.
func (s *watchSet) drainEvents() {
	for {
		select {
		case event, ok := <-s.watcher.Events:
			if !ok {
				return
			}
			select {
			case s.events <- event:
				continue
			default:
			}
		case _, ok := <-s.watcher.Errors:
			if !ok {
				return
			}
		}
		select {
		case s.lost <- struct{}{}:
		default:
		}
	}
}

// update makes the watches match the wanted folders as they are now. It reports whether a folder has come or gone.
func (s *watchSet) update() (cameOrWent bool, err error) {
	wanted := s.wanted()
	// All removals come first: a renamed folder would share its old name's watch.
	for dir := range s.watched {
		if gone := s.replaced(dir); gone || !wanted[dir] {
			s.forget(dir)
			cameOrWent = cameOrWent || gone
		}
	}
	for dir := range wanted {
		if s.watched[dir] != nil {
			continue
		}
		info := s.folder(dir)
		if info == nil {
			continue
		}
		switch err := s.add(s.watcher, s.abs(dir)); {
		case err == nil:
			s.watched[dir], cameOrWent = info, true
		case !errors.Is(err, fs.ErrNotExist):
			return false, errWatchExhausted
		}
	}
	return cameOrWent, nil
}

// folder returns nil unless a folder has that name.
func (s *watchSet) folder(name string) fs.FileInfo {
	if info, err := os.Stat(s.abs(name)); err == nil && info.IsDir() {
		return info
	}
	return nil
}

// replaced reports whether dir has come, gone or become another folder.
func (s *watchSet) replaced(dir string) bool {
	was, is := s.watched[dir], s.folder(dir)
	if was == nil || is == nil {
		return was != is
	}
	return !os.SameFile(was, is)
}

func (s *watchSet) forget(dir string) {
	// The watch of a deleted folder is already gone.
	_ = s.watcher.Remove(s.abs(dir))
	delete(s.watched, dir)
}

// wait returns nil at the end of the next burst of changes. begun says that
// a burst is already under way.
func (s *watchSet) wait(ctx context.Context, begun bool) error {
	var quiet, overdue <-chan time.Time
	// Nothing watches the root's parent, which can be busy or unreadable.
	rootCheck := time.Tick(s.interval)
	for counts := begun; ; {
		if counts {
			quiet = time.After(watchQuiet)
			if overdue == nil {
				overdue = time.After(watchMaxDelay)
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.lost:
			return errWatchLost
		case event := <-s.events:
			counts = s.handle(event)
		case <-rootCheck:
			counts = s.replaced(".")
		case <-quiet:
			return nil
		case <-overdue:
			return nil
		}
	}
}

// handle reports whether an event counts as a change.
func (s *watchSet) handle(event fsnotify.Event) bool {
	name, err := filepath.Rel(s.root, event.Name)
	if err != nil {
		return true
	}
	name = filepath.ToSlash(name)
	if s.watched[name] == nil {
		return s.relevant(name) || event.Has(fsnotify.Create) && s.folder(name) != nil
	}
	if event.Has(fsnotify.Create | fsnotify.Remove | fsnotify.Rename) {
		// A folder made again can have its old inode number, but not its watch.
		s.forget(name)
	}
	// Windows reports a write to a folder for any file in it.
	return event.Op != fsnotify.Write
}
