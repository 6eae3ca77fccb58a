//go:build unix

package git

import (
	"fmt"
	"testing"
)

func TestRecentAsksGitOnlyForBlobsThatItHasNotRead(t *testing.T) {
	f := newFixture(t)
	store := func(text string) string { return must(f.try("printf '" + text + "' | git hash-object -w --stdin")) }
	one, empty, two := store("one"), store(""), store("two")
	repo, recent := must(Find(t.Context(), f.dir)), &Recent{}
	must(recent.Contents(t.Context(), repo, Entry{"f", one, true}, Entry{"f", empty, true}))
	f.sh("rm -f .git/objects/" + one[:2] + "/" + one[2:])
	if got := fmt.Sprintf("%q", must(recent.Contents(t.Context(), repo, Entry{"f", two, true}, Entry{"f", empty, true}, Entry{"f", one, true}))); got != `["two" "" "one"]` {
		t.Errorf("got %s", got)
	}
}

func TestRecentForgetsBlobsThatAreNoLongerAskedFor(t *testing.T) {
	f, recent := newFixture(t), &Recent{}
	for i := range 5 {
		id := must(f.try(fmt.Sprintf("echo %d >log && git add log && git commit -qm log && git rev-parse HEAD:log", i)))
		must(recent.Contents(t.Context(), must(recent.Find(t.Context(), f.dir)), Entry{"f", id, true}))
	}
	if kept := len(recent.blobs) + len(recent.older); kept != 2 {
		t.Errorf("it keeps %d versions of the file", kept)
	}
}

func TestRecentFollowsTheTip(t *testing.T) {
	f := newFixture(t)
	f.sh("touch a; git add a; git commit -qm one")
	repo, recent := must(Find(t.Context(), f.dir)), &Recent{}
	for _, change := range []string{"true", "git commit -q --allow-empty -m two", "git switch -qc other", "git pack-refs --all", "git switch -q --detach HEAD^"} {
		f.sh(change)
		for range 2 {
			commit, branch, err := recent.Tip(t.Context(), repo)
			if want := must(f.try("git rev-parse HEAD --symbolic-full-name HEAD")); err != nil || commit+"\n"+branch != want {
				t.Errorf("after %s: %s %s, %v; want %s", change, commit, branch, err, want)
			}
		}
	}
}
