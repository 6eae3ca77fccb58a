package revision

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flow/flow/revision/internal/disk"
)

// planFiles is a plan as the tests see it: contents by path.
type planFiles map[string]string

func (p planFiles) manifest() Manifest {
	var m Manifest
	for _, name := range slices.Sorted(maps.Keys(p)) {
		m = append(m, File{name, Sum([]byte(p[name]))})
	}
	return m
}

func (p planFiles) id() string { return p.manifest().ID() }

func (p planFiles) read(name string) ([]byte, error) {
	text, ok := p[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(text), nil
}

// with returns a copy with pairs of path and content set; "" deletes.
func (p planFiles) with(pairs ...string) planFiles {
	next := planFiles{}
	maps.Copy(next, p)
	for pair := range slices.Chunk(pairs, 2) {
		if next[pair[0]] = pair[1]; pair[1] == "" {
			delete(next, pair[0])
		}
	}
	return next
}

func (p planFiles) changesTo(next planFiles) []Change {
	var changes []Change
	for name, text := range p {
		if after, kept := next[name]; !kept || after != text {
			changes = append(changes, Change{Path: name, Old: new(Sum([]byte(text))), New: []byte(after), Delete: !kept})
		}
	}
	for name, text := range next {
		if _, had := p[name]; !had {
			changes = append(changes, Change{Path: name, New: []byte(text)})
		}
	}
	return changes
}

// scanPlan reads every file outside .flow.
func scanPlan(d disk.FS) (planFiles, error) {
	files := planFiles{}
	for dirs := []string{"."}; len(dirs) > 0; dirs = dirs[1:] {
		entries, err := d.ReadDir(dirs[0])
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			switch name := path.Join(dirs[0], e.Name()); {
			case name == storeDir:
			case e.IsDir():
				dirs = append(dirs, name)
			default:
				data, err := disk.ReadFile(d, name)
				if err != nil {
					return nil, err
				}
				files[name] = string(data)
			}
		}
	}
	return files, nil
}

// commitPlan records the base and commits, as the store's callers do.
func commitPlan(s *Store, base, next planFiles, st State) error {
	return s.Update(context.Background(), func(tx *Tx) error {
		if err := tx.Record(base.manifest(), base.read, Entry{Message: "by hand"}, nil); err != nil {
			return err
		}
		return tx.Commit(base.changesTo(next), next.manifest(), next.read, Entry{Message: "commit"}, st)
	})
}

func samplePlan() planFiles {
	return planFiles{"WORKFLOW.md": "# Plan\n", "steps/a/STEP.md": "# A\n", "steps/b/STEP.md": "# B\n"}
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// realStore writes the files to a new folder on the real disk.
func realStore(t testing.TB, files planFiles) *Store {
	t.Helper()
	s := Open(t.TempDir())
	saveFiles(t, s, files)
	return s
}

func saveFiles(t testing.TB, s *Store, files planFiles) {
	t.Helper()
	for name, text := range files {
		noError(t, os.MkdirAll(filepath.Dir(s.osPath(name)), 0o777))
		noError(t, os.WriteFile(s.osPath(name), []byte(text), 0o666))
	}
}

func inView(t testing.TB, s *Store, fn func(*Tx)) {
	t.Helper()
	noError(t, s.View(t.Context(), func(tx *Tx) error { fn(tx); return nil }))
}

func inUpdate(t testing.TB, s *Store, fn func(*Tx)) {
	t.Helper()
	noError(t, s.Update(t.Context(), func(tx *Tx) error { fn(tx); return nil }))
}

func wantPlan(t testing.TB, s *Store, want planFiles) {
	t.Helper()
	got, err := scanPlan(s.disk)
	noError(t, err)
	if !maps.Equal(got, want) {
		t.Fatalf("the plan is %q, want %q", got, want)
	}
}

func snapshotFiles(tx *Tx, rev string) (planFiles, error) {
	snap, err := tx.Snapshot(rev)
	if err != nil {
		return nil, err
	}
	files := planFiles{}
	for _, f := range snap.Manifest {
		data, err := snap.Read(f.Path)
		if err != nil {
			return nil, err
		}
		files[f.Path] = string(data)
	}
	return files, nil
}

func wantSnapshot(t testing.TB, tx *Tx, want planFiles) {
	t.Helper()
	got, err := snapshotFiles(tx, want.id())
	noError(t, err)
	if !maps.Equal(got, want) {
		t.Fatalf("revision %s holds %.200q, want %.200q", want.id(), got, want)
	}
}

func wantErrorText(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one that says %q", err, text)
	}
}
