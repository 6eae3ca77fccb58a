//go:build unix

package git

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAmendMakesTheTreeThatAnIndexWould(t *testing.T) {
	f, ctx, random := newFixture(t), t.Context(), rand.New(rand.NewPCG(1, 2))
	repo := must(Find(ctx, f.dir))
	index := repo.with("GIT_INDEX_FILE=" + filepath.Join(t.TempDir(), "index"))
	id, none := must(repo.Store(ctx, "file", []byte("text"))).OID, must(repo.Store(ctx, "file", nil))
	// These names sort differently as files and as folders, and some are hard on a command line.
	names := []string{"a", "a.b", "a0", "-\t*\n", ":完"}
	tree := repo.emptyID("tree")
	for round := range 60 {
		blobs := map[string]Blob{}
		for range []int{1, 3, 150}[round%3] {
			parts := make([]string, 1+random.IntN(4))
			for i := range parts {
				parts[i] = names[random.IntN(len(names))]
			}
			file := strings.Join(parts, "/")
			blob := []Blob{none, none, {"100644", id}, {"100755", id}, {"120000", id}, {"160000", id}}[random.IntN(6)]
			// No change has a file and one below it, and few files at the top leave room for many folders.
			if !blob.Exists() || (len(parts) > 2 || round%3 < 2) && !slices.ContainsFunc(slices.Collect(maps.Keys(blobs)), func(other string) bool {
				return blobs[other].Exists() && (strings.HasPrefix(other, file+"/") || strings.HasPrefix(file, other+"/"))
			}) {
				blobs[file] = blob
			}
		}
		if err := index.stage(ctx, blobs); err != nil {
			t.Fatal(err)
		}
		tree = must(repo.Amend(ctx, tree, blobs))
		must(repo.output(ctx, "ls-tree", "-r", tree)) // before the index can store what it lacks
		if want := must(index.write(ctx, "", "write-tree")); tree != want {
			t.Fatalf("round %d, with %q:\n%s", round, fmt.Sprint(blobs), must(repo.output(ctx, "diff-tree", "-r", "-t", want, tree)))
		}
	}
}
