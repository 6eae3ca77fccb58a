package revision

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A watchFixture watches a tree, and reports steps/*/*.md at every call.
type watchFixture struct {
	*testing.T
	job     watchJob
	reports chan string
}

func newWatchFixture(t *testing.T) *watchFixture {
	t.Parallel()
	f := &watchFixture{T: t, reports: make(chan string, 1000)}
	root := filepath.Join(t.TempDir(), "plan")
	glob := func(pattern string) []string {
		names, _ := filepath.Glob(filepath.Join(root, pattern))
		return names
	}
	f.job = watchJob{
		root:     root,
		interval: 20 * time.Millisecond,
		add:      (*fsnotify.Watcher).Add,
		relevant: func(name string) bool { return path.Ext(name) == ".md" },
		folders: func() []string {
			folders := []string{".", "steps"}
			for _, name := range glob("steps/*") {
				folders = append(folders, "steps/"+filepath.Base(name))
			}
			return folders
		},
		changed: func() error {
			var texts []string
			for _, name := range glob("steps/*/*.md") {
				data, _ := os.ReadFile(name)
				texts = append(texts, string(data))
			}
			f.reports <- strings.Join(texts, ",")
			return nil
		},
	}
	f.must(os.Mkdir(root, 0o755))
	return f
}

func (f *watchFixture) start() {
	done := make(chan error)
	go func() { done <- f.job.run(f.Context()) }()
	f.Cleanup(func() { f.must(<-done) })
}

func (f *watchFixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *watchFixture) write(name, text string) {
	f.must(os.MkdirAll(f.job.abs(path.Dir(name)), 0o755))
	f.must(os.WriteFile(f.job.abs(name), []byte(text), 0o644))
}

func (f *watchFixture) await(want string) {
	f.Helper()
	for giveUp := time.After(time.Minute); ; {
		select {
		case got := <-f.reports:
			if got == want {
				return
			}
		case <-giveUp:
			f.Fatalf("%q was never reported", want)
		}
	}
}

// followsEverything writes once more after each upheaval, to show that the
// watches survived it.
func (f *watchFixture) followsEverything() {
	f.start()
	f.await("")
	const file = "steps/a/STEP.md"
	for i, upheaval := range []func(){
		func() {}, // mkdir -p
		func() {
			f.write("steps/a/swap", "saved by rename")
			f.must(os.Rename(f.job.abs("steps/a/swap"), f.job.abs(file)))
			f.await("saved by rename")
		},
		func() { f.must(os.RemoveAll(f.job.abs("steps/a"))) },
		func() { f.must(os.Rename(f.job.abs("steps"), f.job.abs("old"))) },
		func() { f.must(os.RemoveAll(f.job.root)); f.await("") },
		func() { f.must(os.RemoveAll(f.job.root)) },
		func() { f.must(os.Rename(f.job.root, f.job.root+".old")) },
	} {
		upheaval()
		for _, text := range []string{fmt.Sprint("made ", i), fmt.Sprint("edited ", i)} {
			f.write(file, text)
			f.await(text)
		}
	}
	f.must(os.Rename(f.job.abs("steps/a"), f.job.abs("steps/b")))
	for _, text := range []string{"renamed", "edited after"} {
		f.write("steps/b/STEP.md", text)
		f.await(text)
	}
}

func TestWatchFollowsFoldersThatComeAndGo(t *testing.T) {
	newWatchFixture(t).followsEverything()
}

func TestWatchReportsAFolderThatGoesJustAfterItWasRead(t *testing.T) {
	f := newWatchFixture(t)
	f.write("steps/a/STEP.md", "there")
	// With no watch there is no event, as when one is dropped.
	f.job.add = func(*fsnotify.Watcher, string) error { return nil }
	report := f.job.changed
	f.job.changed = func() error {
		if err := report(); err != nil {
			return err
		}
		return os.RemoveAll(f.job.root)
	}
	f.start()
	f.await("there")
	f.await("")
}

func TestWatchPollsWhenWatchesRunOut(t *testing.T) {
	f := newWatchFixture(t)
	f.job.add = func(w *fsnotify.Watcher, name string) error {
		if name != f.job.root {
			return syscall.ENOSPC
		}
		return w.Add(name)
	}
	f.followsEverything()
}

func TestWatchRecoversFromLostEvents(t *testing.T) {
	f := newWatchFixture(t)
	f.write("steps/a/STEP.md", "first")
	report, flooded := f.job.changed, false
	f.job.changed = func() error {
		err := report()
		if !flooded {
			flooded = true
			for i := range 2 * watchBacklog {
				// Two names in turn, since the kernel folds repeated events.
				err = errors.Join(err, os.WriteFile(f.job.abs(fmt.Sprint("noise", i%2)), nil, 0o644))
			}
			err = errors.Join(err, os.WriteFile(f.job.abs("steps/a/STEP.md"), []byte("drowned"), 0o644))
		}
		return err
	}
	f.start()
	f.await("drowned")
	f.write("steps/a/STEP.md", "later")
	f.await("later")
}

func TestWatchCountsOnlyFoldersAndRelevantFiles(t *testing.T) {
	f := newWatchFixture(t)
	f.write("steps/a.md", "")
	f.write("steps/a.swp", "")
	s := watchSet{watchJob: &f.job}
	for name, want := range map[string]bool{"steps": true, "steps/a.md": true, "steps/a.swp": false} {
		if got := s.handle(fsnotify.Event{Name: f.job.abs(name), Op: fsnotify.Create}); got != want {
			t.Errorf("an event for %s counts: %v", name, got)
		}
		if _, got := f.job.listing()[name]; got != want {
			t.Errorf("%s is polled: %v", name, got)
		}
	}
}

func TestWatchEndsWithTheCallbacksError(t *testing.T) {
	failure := errors.New("no more")
	err := Watch(context.Background(), t.TempDir(), func() []string { return nil }, func(string) bool { return true }, func() error { return failure })
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}
