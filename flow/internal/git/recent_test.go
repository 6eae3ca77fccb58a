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
	must(recent.Blobs(t.Context(), repo, []string{one, empty}))
	f.sh("rm -f .git/objects/" + one[:2] + "/" + one[2:])
	if got := fmt.Sprintf("%q", must(recent.Blobs(t.Context(), repo, []string{two, empty, one}))); got != `["two" "" "one"]` {
		t.Errorf("got %s", got)
	}
}
