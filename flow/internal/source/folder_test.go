//go:build unix

package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/flow/flow/flow/plan"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func loaded(t failer, src plan.Source) *plan.Plan {
	t.Helper()
	p, err := plan.Load(src)
	must(t, err)
	return p
}

// A scratch is a plan's folder, with its cache in another.
type scratch struct{ dir, cacheDir string }

func newScratch(t *testing.T) scratch { return scratch{t.TempDir(), t.TempDir()} }

func (s scratch) at(file string) string { return filepath.Join(s.dir, file) }

func (s scratch) uncached() *Disk { return NewDisk(s.dir, s.at("no-cache"), nil) }

// cached keeps even one small file, and even in the tick after it changed.
func (s scratch) cached() *Disk {
	d := NewDisk(s.dir, s.cacheDir, func() error { return nil })
	d.cache.minWork, d.cache.margin = 0, 0
	return d
}

// look loads the plan through the cache, and counts the files that came from it.
func (s scratch) look(t failer) (p *plan.Plan, hits int) {
	t.Helper()
	d := s.cached()
	defer d.Close()
	had := map[*record]bool{}
	for _, r := range d.cache.records() {
		had[r] = true
	}
	p = loaded(t, d)
	for _, f := range p.Files {
		if had[d.cache.records()[f.Path]] {
			hits++
		}
	}
	return p, hits
}

// clear takes away whatever is at a path, and makes the folders that lead to it.
func (s scratch) clear(t failer, file string) {
	t.Helper()
	for i, c := range file {
		if info, err := os.Lstat(s.at(file[:i])); c == '/' && err == nil && !info.IsDir() {
			must(t, os.Remove(s.at(file[:i])))
		}
	}
	must(t, os.MkdirAll(filepath.Dir(s.at(file)), 0o777))
	must(t, os.RemoveAll(s.at(file)))
}

func (s scratch) put(t failer, file, text string) {
	t.Helper()
	s.clear(t, file)
	must(t, os.WriteFile(s.at(file), []byte(text), 0o666))
}

// walk gives the files and symbolic links, by their paths in the plan.
func (s scratch) walk(t failer, visit func(file string, regular bool)) {
	must(t, fs.WalkDir(os.DirFS(s.dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			visit(file, entry.Type().IsRegular())
		}
		return err
	}))
}

// tick waits until a coarse file system clock has moved on.
func tick() { time.Sleep(11 * time.Millisecond) }

func anyFolder() *rapid.Generator[string] {
	return rapid.SampledFrom([]string{"steps/a", "steps/b", "steps/a-b", "steps/A", "Steps/c", "docs/d", "steps/.hidden"})
}

func anyPath() *rapid.Generator[string] {
	return rapid.OneOf(
		rapid.SampledFrom([]string{"WORKFLOW.md", "workflow.md", "GOAL.md", "IMPLEMENT.md", "PROGRESS.md", "docs/GOAL.md"}),
		rapid.Custom(func(t *rapid.T) string {
			return anyFolder().Draw(t, "folder") + "/" + rapid.SampledFrom([]string{"STEP.md", "STEP.md", "step.md", "Step.md"}).Draw(t, "name")
		}))
}

// anyText gives texts of one size, which mean something in a file of any role.
func anyText() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		id, n := rapid.SampledFrom(strings.Fields("a b c d")).Draw(t, "id"), rapid.IntRange(1, 3).Draw(t, "n")
		return fmt.Sprintf("---\nneeds: [%s]\nserves: [R%d]\n---\n# Title %[2]d\n\n- R%[2]d: It works.\n- [ ] Box\n\n1. [x](steps/%[1]s/STEP.md)\n2. [y](docs/d/step.md)\n", id, n)
	})
}

// edits are what people and their programs do to a plan.
func (s scratch) edits() map[string]func(*rapid.T) {
	move := func(t *rapid.T, from, to string) {
		if _, err := os.Lstat(s.at(from)); err == nil && !strings.EqualFold(from, to) {
			s.clear(t, to)
			_ = os.Rename(s.at(from), s.at(to)) // clearing may have removed a link on the way to from
		}
	}
	return map[string]func(*rapid.T){
		"create": func(t *rapid.T) { s.put(t, anyPath().Draw(t, "path"), anyText().Draw(t, "text")) },
		"rewrite in place": func(t *rapid.T) {
			text, restore := anyText().Draw(t, "text"), rapid.Bool().Draw(t, "put the time back")
			s.walk(t, func(file string, regular bool) {
				if info, err := os.Lstat(s.at(file)); err == nil && regular && rapid.Bool().Draw(t, file) {
					if must(t, os.WriteFile(s.at(file), []byte(text), 0o666)); restore {
						must(t, os.Chtimes(s.at(file), time.Time{}, info.ModTime()))
					}
				}
			})
		},
		"rename a file":   func(t *rapid.T) { move(t, anyPath().Draw(t, "from"), anyPath().Draw(t, "to")) },
		"rename a folder": func(t *rapid.T) { move(t, anyFolder().Draw(t, "from"), anyFolder().Draw(t, "to")) },
		"delete":          func(t *rapid.T) { s.clear(t, rapid.OneOf(anyPath(), anyFolder()).Draw(t, "path")) },
		"symbolic link": func(t *rapid.T) {
			file := rapid.OneOf(anyPath(), anyFolder()).Draw(t, "path")
			s.clear(t, file)
			must(t, os.Symlink(rapid.SampledFrom([]string{"b", "../b/STEP.md", "nowhere"}).Draw(t, "target"), s.at(file)))
		},
		"folder for a file": func(t *rapid.T) { s.put(t, anyPath().Draw(t, "path")+"/inner", "text") },
	}
}

func (s scratch) start(t *rapid.T) {
	must(t, os.RemoveAll(s.dir))
	must(t, os.RemoveAll(filepath.Join(s.cacheDir, cacheName)))
	for _, file := range []string{"WORKFLOW.md", "steps/a/STEP.md", "steps/b/STEP.md", "docs/d/STEP.md"} {
		s.put(t, file, anyText().Draw(t, file))
	}
}
