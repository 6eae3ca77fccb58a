package revision

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
)

// poll finds changes by comparing listings.
func (w *watchJob) poll(ctx context.Context) error {
	var seen map[string]fs.FileInfo
	for ctx.Err() == nil {
		if now := w.listing(); seen == nil || !maps.EqualFunc(seen, now, watchSameState) {
			seen = now
			// A second write in the same clock tick would not show in the next listing.
			watchPause(ctx, watchQuiet)
			if ctx.Err() != nil {
				break
			}
			if err := w.changed(); err != nil {
				return err
			}
		}
		watchPause(ctx, w.interval)
	}
	return ctx.Err()
}

// listing describes everything in the wanted folders whose change would count.
func (w *watchJob) listing() map[string]fs.FileInfo {
	found := map[string]fs.FileInfo{}
	note := func(name string) {
		if info, err := os.Stat(w.abs(name)); err == nil {
			found[name] = info
		}
	}
	note(".")
	for dir := range w.wanted() {
		// A folder that cannot be read lists as empty, until it can.
		entries, _ := os.ReadDir(w.abs(dir))
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); entry.IsDir() || w.relevant(name) {
				note(name)
			}
		}
	}
	return found
}

func watchSameState(a, b fs.FileInfo) bool {
	if a.Mode() != b.Mode() {
		return false
	}
	// A folder's own time also moves for files that do not count.
	return a.IsDir() || os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
