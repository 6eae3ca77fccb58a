package engine

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/revision"
)

// unedited names the store's record of a revision that had no uncommitted hand edit. A pull merges
// files, after which the history no longer leads back to the bytes that git has.
const unedited = "unedited"

// committable returns the plan files that differ from a git commit once these changes are written, with
// nil for one that is gone. It returns none if any has an uncommitted hand edit: that is the user's to
// commit, and the rest of the plan may not make sense without it.
func (tx *planTx) committable(repo *git.Repo, commit string, written map[string]*Change) (map[string][]byte, error) {
	index, err := tx.index()
	if found, _ := tx.repo(); err != nil || found == nil || !hasPlan(index.Head, repo.Prefix) {
		return nil, err
	} else if found.Head != commit {
		return nil, git.ErrElsewhere
	}
	head, err := load("", tx.gitTree(repo, index.Head))
	if err != nil {
		return nil, err
	}
	// git itself would not add a file that it ignores, which may be private.
	ignored := func(file string) bool {
		return blobAt(index.Staged, repo.Prefix+file) == "" && repo.Ignored(tx.ctx, repo.Prefix+file)
	}
	files, committed := map[string][]byte{}, map[string][]byte{}
	for _, file := range differing(manifestOf(head.plan), tx.manifest) {
		was, err := head.read(file)
		if err != nil {
			return nil, err
		}
		is, err := tx.current().read(file)
		if err != nil {
			return nil, err
		}
		if !SameText(was, is) && !ignored(file) {
			files[file], committed[file] = is, was
		}
	}
	if !tx.onlyFlowChanged(committed) {
		return nil, nil
	}
	for file, c := range written {
		if !ignored(file) {
			files[file] = c.New
		}
	}
	for file := range files {
		// Something else is staged there, and committing would take it out of the index.
		if staged := blobAt(index.Staged, repo.Prefix+file); staged != blobAt(index.Head, repo.Prefix+file) || slices.Contains(index.Unmerged, repo.Prefix+file) {
			return nil, nil
		}
	}
	return files, nil
}

// SameText overlooks the line ends that git converts.
func SameText(a, b []byte) bool {
	return (a == nil) == (b == nil) && strings.ReplaceAll(string(a), "\r\n", "\n") == strings.ReplaceAll(string(b), "\r\n", "\n")
}

// onlyFlowChanged reports whether the history leads back from each file to the given bytes by flow's commits alone.
func (tx *planTx) onlyFlowChanged(from map[string][]byte) bool {
	if len(from) == 0 {
		return true
	}
	log, _ := tx.history.Log(0) // what cannot be read vouches for nothing
	vouched, _ := tx.history.Get(unedited)
	for _, entry := range log {
		if entry.Revision == string(vouched) {
			return true
		}
		var before *revision.Snapshot
		for _, file := range entry.Paths {
			wanted, open := from[file]
			if !open {
				continue
			} else if entry.Author == "" {
				return false
			}
			if before == nil {
				if before, _ = tx.history.Snapshot(entry.Parent); before == nil {
					return false
				}
			}
			if data, err := source.Snapshot(before, tx.plan).Read(file); err == nil && SameText(data, wanted) {
				delete(from, file)
			}
		}
		if len(from) == 0 {
			return true
		}
	}
	return false
}
