package paths

import (
	"os"
	"path/filepath"
	"testing"
)

func TestLinksAreFollowedToWhatDoesNotExistYet(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	for link, target := range map[string]string{"here": ".", "dangling": "later", "circle": "circle"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
	}
	for path, want := range map[string]string{"here/a/b": "a/b", "dangling": "later", "here/dangling/a": "later/a"} {
		if got, err := Resolve(filepath.Join(dir, path)); err != nil || got != filepath.Join(dir, want) {
			t.Errorf("%s leads to %s (%v), want %s", path, got, err, want)
		}
	}
	if got, err := Resolve(filepath.Join(dir, "circle", "a")); err == nil {
		t.Errorf("a circle leads to %s", got)
	}
}

func TestWithinGoesByWholeNames(t *testing.T) {
	for path, want := range map[string]bool{"a": true, "a/b": true, "a/..b": true, "ab": false, ".": false, "a/../b": false} {
		if Within("a", filepath.FromSlash(path)) != want {
			t.Errorf("Within(a, %s) is not %t", path, want)
		}
	}
}
