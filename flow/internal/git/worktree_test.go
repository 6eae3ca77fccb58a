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

// Each change is made and undone, with what a check may leave in the way.
func TestResetGivesWhatAFreshCheckoutHas(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh(`mkdir src; echo one >src/a; echo text >kept; echo built >.gitignore; git add -A; git commit -qm base; git tag base`)
	changes := map[string]string{
		"edit": "echo two >src/a", "mode": "chmod +x src/a", "delete": "rm -r src", "add": "mkdir -p new/deep; echo x | tee new/deep/b >':(glob)*'",
		"file": "rm -r src; echo x >src", "link": "ln -sf ../kept src/a", "forced": "echo x >built; git add -f built",
	}
	for name, change := range changes {
		f.sh("git checkout -q base; " + change + "; git add -A; git commit -qm change; git tag " + name)
	}
	const describe = `find . | LC_ALL=C sort; find . -type l; find . -type f -perm -100; find . -type f | LC_ALL=C sort | xargs cksum`
	reset := func(w *Worktree, mess, commit string) string {
		f.sh("mkdir -p '" + w.Top + "'; cd '" + w.Top + "'; " + mess)
		if err := w.Reset(t.Context(), commit); err != nil {
			t.Fatal(err)
		}
		return f.sh("cd '"+w.Top+"'; "+describe) + must(w.output(t.Context(), "ls-files", "--stage"))
	}
	repo := f.repo()
	worktree := func() *Worktree {
		dir := t.TempDir()
		return repo.Worktree(filepath.Join(dir, "top"), filepath.Join(dir, "index"))
	}
	w := worktree()
	base := reset(w, "true", "base")
	for name := range changes {
		want := reset(worktree(), "true", name)
		for _, mess := range []string{"true", "rm -rf new src/a", "rm -rf new; echo stray >new; echo '* eol=crlf' >.gitattributes"} {
			w.restorable = maxPathspecs
			if got := reset(w, mess, name); got != want {
				t.Errorf("after %q, a reset to %s gives\n%s\nwant\n%s", mess, name, got, want)
			}
			if quick := w.restorable < maxPathspecs; mess == "true" && quick != (name != "file" && name != "link") {
				t.Errorf("for %s, it wrote the files one by one: %t", name, quick)
			}
			if got := reset(w, mess, "base"); got != base {
				t.Errorf("after %q, a reset from %s gives\n%s\nwant\n%s", mess, name, got, base)
			}
		}
	}
}
