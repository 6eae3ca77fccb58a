package git

import (
	"context"
	"os"
	"slices"
	"strings"
)

// SnapshotOfWork is [Worktree.Snapshot], with what only the worktree's own index can tell: that a file
// is no longer to be tracked, or is missing only because a sparse checkout hides it.
// leftOut also has the ignored files that were added by force.
func (w *Worktree) SnapshotOfWork(ctx context.Context, base string) (tree string, leftOut []string, err error) {
	ours, theirs := w.bothIndexes(ctx)
	before, hidden := map[string]Blob{}, map[string]Blob{}
	for path, our := range ours {
		switch their, tracked := theirs[path]; {
		case !tracked:
			before[path] = w.noBlob() // it comes back as a new file, unless it is gone or ignored
		case our.sparse && (!their.sparse || exists(w.path(path))):
			before[path] = our.Blob // a fresh entry is not sparse
		case !our.sparse && their.sparse && !exists(w.path(path)):
			hidden[path] = our.Blob
		}
	}
	w.unlock()
	if err := w.stage(ctx, before); err != nil {
		return "", nil, err
	}
	if tree, leftOut, err = w.Snapshot(ctx, base); err != nil || theirs == nil {
		return tree, leftOut, err
	}
	if len(hidden) > 0 {
		if err = w.stage(ctx, hidden); err == nil {
			tree, err = w.edit(ctx, "", "write-tree")
		}
	}
	return tree, w.withForced(ctx, leftOut, ours, theirs), err
}

// bothIndexes returns flow's index and the worktree's own. They are nil if the second has nothing to add, or cannot be believed.
func (w *Worktree) bothIndexes(ctx context.Context) (ours, theirs map[string]indexEntry) {
	own := w.path(".git/index")
	our, ourErr := os.Stat(w.index)
	their, theirErr := os.Stat(own)
	if ourErr != nil || theirErr != nil || !their.Mode().IsRegular() || !exists(w.path(".git/"+lenderFile)) ||
		our.ModTime().Equal(their.ModTime()) && our.Size() == their.Size() && !exists(w.path(".git/info/sparse-checkout")) {
		return nil, nil
	}
	// With a sparse checkout git would go by the files, and not by the entries alone.
	plain := w.with()
	plain.settings = append(slices.Clone(w.settings), "-c", "core.sparseCheckout=false")
	ours, ourErr = plain.indexEntries(ctx)
	theirs, theirErr = plain.with("GIT_INDEX_FILE=" + own).indexEntries(ctx)
	if ourErr != nil || theirErr != nil || len(theirs) == 0 { // one that was emptied says nothing about any one file
		return nil, nil
	}
	return ours, theirs
}

// withForced adds to leftOut the new files that the worktree's own index has, and a snapshot has not taken.
func (w *Worktree) withForced(ctx context.Context, leftOut []string, before, theirs map[string]indexEntry) []string {
	var added []string
	for path, their := range theirs {
		if _, old := before[path]; !old && !their.submodule() && exists(w.path(path)) {
			added = append(added, path)
		}
	}
	if added == nil {
		return leftOut
	}
	taken, err := w.indexEntries(ctx, narrow(added)...)
	leftOut = append(leftOut, slices.DeleteFunc(added, func(path string) bool { return err != nil || taken[path].Exists() })...)
	slices.Sort(leftOut)
	return slices.Compact(leftOut)
}

// isSubmodule reports whether .gitmodules names a folder.
func (w *Worktree) isSubmodule(ctx context.Context, folder string) bool {
	out, _ := w.output(ctx, "config", "-z", "--file=.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	return strings.Contains(out, "\n"+folder+"\x00")
}
