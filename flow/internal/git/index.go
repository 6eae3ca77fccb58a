package git

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// An Entry is one file in a commit or in the index.
type Entry struct {
	Path    string
	OID     string
	Regular bool // false for a symbolic link or a submodule
}

// An Index is what the next commit would hold, beside what the last one holds.
// Each list is sorted by path.
type Index struct {
	Staged   []Entry // without unmerged files and those only marked by `git add -N`
	Head     []Entry
	Unmerged []string
}

// Index returns what is staged under prefix, and what [Repo.Head] has there.
func (r *Repo) Index(ctx context.Context, prefix string) (Index, error) {
	// HEAD is derived from the differences, which the index's cache of trees
	// gives without opening a tree for every folder as ls-tree would.
	var diffs []difference
	var diffErr error
	var wg sync.WaitGroup
	wg.Go(func() {
		diffs, diffErr = r.diffIndex(ctx, r.Head, []string{prefix}, "--cached", "--ita-visible-in-index")
	})
	out, err := r.output(ctx, withPaths([]string{"ls-files", "--stage", "-z"}, prefix)...)
	wg.Wait()
	if err != nil {
		return Index{}, err
	}
	if diffErr != nil {
		return Index{}, diffErr
	}
	diffs = slices.DeleteFunc(diffs, func(d difference) bool { return !strings.HasPrefix(d.path, prefix) })

	index := parseIndex(out, prefix)
	index.Head = undo(index.Staged, diffs)
	intended, err := r.intended(ctx, prefix, diffs)
	if err != nil {
		return Index{}, err
	}
	if len(intended) > 0 {
		index.Staged = slices.DeleteFunc(index.Staged, func(e Entry) bool { return intended[e.Path] })
	}
	return index, nil
}

// parseIndex reads records of the form "MODE OID STAGE\tPATH".
func parseIndex(out, prefix string) Index {
	index := Index{Staged: make([]Entry, 0, strings.Count(out, "\x00"))}
	for record := range strings.SplitSeq(out, "\x00") {
		info, path, ok := strings.Cut(record, "\t")
		if !ok || !strings.HasPrefix(path, prefix) {
			continue
		}
		mode, info, _ := strings.Cut(info, " ")
		if oid, stage, _ := strings.Cut(info, " "); stage == "0" {
			index.Staged = append(index.Staged, Entry{path, oid, isRegular(mode)})
		} else {
			index.Unmerged = append(index.Unmerged, path)
		}
	}
	index.Unmerged = slices.Compact(index.Unmerged)
	return index
}

// undo returns the entries as they were before the differences.
func undo(staged []Entry, diffs []difference) []Entry {
	head := make([]Entry, 0, len(staged))
	for _, d := range diffs {
		n, found := slices.BinarySearchFunc(staged, d.path, comparePath)
		head = append(head, staged[:n]...)
		if found {
			n++
		}
		staged = staged[n:]
		if !isZero(d.oldID) {
			head = append(head, Entry{d.path, d.oldID, isRegular(d.oldMode)})
		}
	}
	return append(head, staged...)
}

// intended returns the paths marked by `git add -N`. They pass for staged empty
// files, so git is asked again only when there is one of those.
func (r *Repo) intended(ctx context.Context, prefix string, diffs []difference) (map[string]bool, error) {
	empty, paths := r.emptyID("blob"), map[string]bool{}
	for _, d := range diffs {
		if d.newID == empty {
			paths[d.path] = true
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	staged, err := r.diffIndex(ctx, r.Head, []string{prefix}, "--cached", "--ita-invisible-in-index")
	for _, d := range staged {
		if d.newID == empty {
			delete(paths, d.path)
		}
	}
	return paths, err
}

func comparePath(e Entry, path string) int { return strings.Compare(e.Path, path) }

func isRegular(mode string) bool { return strings.HasPrefix(mode, "100") }
