//go:build unix

package git

import (
	"os"
	"path/filepath"
	"testing"
)

func TestResetUndoesWhateverWasDoneAndKeepsWhatIsIgnored(t *testing.T) {
	const first, second = ". ./.gitignore ./cache ./cache/kept ./src ./src/a one", ". ./.gitignore ./cache ./cache/kept ./new ./src ./src/a two"
	f := newFixture(t)
	f.sh(`mkdir src; echo one >src/a; printf 'cache\n*.log\n' >.gitignore; git add -A; git commit -qm 1; git tag first
		echo two >src/a; touch new; git add -A; git commit -qm 2; git tag second
		echo cache >.gitignore; git commit -qam 3; git tag third`)
	for _, c := range []struct{ mess, commit, want string }{
		{"true", "first", first},
		{"true", "second", second},
		{"echo own >src/a", "first", first},
		{"rm -r src", "first", first},
		{"mkdir empty; touch src/stray", "first", first},
		{"mkdir empty; touch src/stray", "second", second},
		{"echo stray >>.gitignore; touch stray", "first", first},
		{"echo stray >>.gitignore; touch stray", "second", second},
		{"rm .gitignore", "second", second},
		{"touch src/old.log", "third", second},
	} {
		dir := t.TempDir()
		w := f.repo().Worktree(filepath.Join(dir, "top"), filepath.Join(dir, "index"))
		if err := os.Mkdir(w.Top, 0o777); err != nil {
			t.Fatal(err)
		}
		for _, step := range [][2]string{{"true", "first"}, {"mkdir cache; touch cache/kept; " + c.mess, c.commit}} {
			f.sh("cd '" + w.Top + "'; " + step[0])
			if err := w.Reset(t.Context(), step[1]); err != nil {
				t.Fatal(err)
			}
		}
		if got := f.sh("cd '" + w.Top + "'; echo $(find . | LC_ALL=C sort; cat src/a)"); got != c.want {
			t.Errorf("after %q and a reset to %s, it has %s", c.mess, c.commit, got)
		}
	}
}
