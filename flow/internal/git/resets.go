package git

import (
	"io"
	"os"
	"strings"
)

// ResetSince reports whether `git reset` or `git stash` has run since [Repo.Mark] returned mark.
func (r *Repo) ResetSince(mark int64) bool {
	f, err := os.Open(r.reflog())
	if err != nil {
		return false
	}
	defer f.Close()
	data, _ := io.ReadAll(io.NewSectionReader(f, max(mark, 0), 1<<40))
	return strings.Contains(string(data), "\treset: ")
}
