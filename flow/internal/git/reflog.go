package git

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Mark returns the position of the end of HEAD's reflog, or 0 if there is none.
func (r *Repo) Mark() int64 {
	info, err := os.Stat(r.reflog())
	if err != nil {
		return 0
	}
	return info.Size()
}

// Visited returns the distinct commits that HEAD has moved to since [Repo.Mark]
// returned mark, oldest first: an empty list if it has not moved. It returns
// nil if the reflog is missing, or no longer has an entry that ends at mark.
func (r *Repo) Visited(mark int64) []string {
	if mark < 0 {
		return nil
	}
	f, err := os.Open(r.reflog())
	if err != nil {
		return nil
	}
	defer f.Close()
	if mark > 0 {
		var last [1]byte
		if _, err := f.ReadAt(last[:], mark-1); err != nil || last[0] != '\n' {
			return nil
		}
	}
	data, err := io.ReadAll(io.NewSectionReader(f, mark, 1<<40))
	if err != nil {
		return nil
	}
	commits, seen := []string{}, map[string]bool{}
	for line := range strings.Lines(string(data)) {
		if !strings.HasSuffix(line, "\n") {
			break // git is still writing it
		}
		fields := strings.SplitN(line, " ", 3)
		if len(fields) < 3 || !isID(fields[1]) {
			return nil
		}
		if id := fields[1]; !seen[id] && !isZero(id) {
			commits, seen[id] = append(commits, id), true
		}
	}
	return commits
}

// ResetSince reports whether `git reset` or `git stash` has run since [Repo.Mark] returned mark.
func (r *Repo) ResetSince(mark int64) bool { return strings.Contains(r.loggedSince(mark), "\treset: ") }

// MayHaveStashedSince reports whether a command that can stash, and merge that back, has run since [Repo.Mark] returned mark.
func (r *Repo) MayHaveStashedSince(mark int64) bool {
	log := r.loggedSince(mark)
	return slices.ContainsFunc([]string{"reset", "rebase", "pull", "merge"}, func(command string) bool { return strings.Contains(log, "\t"+command) })
}

func (r *Repo) loggedSince(mark int64) string {
	f, err := os.Open(r.reflog())
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.NewSectionReader(f, max(mark, 0), 1<<40))
	return string(data)
}

func (r *Repo) reflog() string { return filepath.Join(r.GitDir, "logs", "HEAD") }
