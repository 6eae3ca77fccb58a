package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// StashedSince returns the tracked files that are changed in the stashes made since then. It starts no git while there are none.
func (r *Repo) StashedSince(ctx context.Context, since time.Time) (paths []string) {
	if !slices.ContainsFunc([]string{"logs/refs/stash", "reftable/tables.list"}, func(log string) bool {
		info, err := os.Stat(filepath.Join(r.CommonDir, log))
		return err == nil && info.ModTime().After(since)
	}) {
		return nil
	}
	// Either fails only if the stash has just been dropped.
	stashes, _ := r.output(ctx, "rev-list", "--walk-reflogs", fmt.Sprint("--max-age=", since.Unix()), "refs/stash", "--")
	for id := range strings.FieldsSeq(stashes) {
		deltas, _ := r.Between(ctx, id+"^", id)
		for _, d := range deltas {
			paths = append(paths, d.Path)
		}
	}
	return paths
}
