package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// setAsideRef has a commit for each call of [Repo.SetAside], so that git prunes none of them.
const setAsideRef = "refs/flow/undone"

// SetAside keeps the files at these paths in a commit on no branch, and then writes them as HEAD has them. It leaves the index as it is.
func (r *Repo) SetAside(ctx context.Context, paths []string) (commit string, err error) {
	dir, err := os.MkdirTemp("", "flow-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	w := r.Worktree(r.Top, filepath.Join(dir, "index"))
	if _, err := w.edit(ctx, "", "read-tree", r.Head); err != nil {
		return "", err
	}
	if _, err := w.edit(ctx, strings.Join(paths, "\x00")+"\x00", "update-index", "--remove", "-z", "--stdin"); err != nil {
		return "", err
	}
	tree, err := w.edit(ctx, "", "write-tree")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", tree, "-p", r.Head}
	if earlier, err := r.Resolve(ctx, setAsideRef); err == nil {
		args = append(args, "-p", earlier)
	}
	if commit, err = r.write(ctx, "Hand edits that `flow confirm --undo` took back\n", args...); err != nil {
		return "", err
	}
	if err := r.SetRef(ctx, setAsideRef, commit); err != nil {
		return "", err
	}
	return commit, w.Restore(ctx, r.Head, paths)
}

// PatchOfFiles is [Repo.Patch] from HEAD to these files of the work tree.
func (r *Repo) PatchOfFiles(ctx context.Context, paths []string, most int) (string, error) {
	var patch strings.Builder
	for ; len(paths) > 0 && patch.Len() < most; paths = paths[min(len(paths), maxPathspecs):] {
		part, err := r.outputUpTo(ctx, most-patch.Len(), withPaths([]string{"-c", "core.quotePath=false", "diff-index", "-p", r.Head}, paths[:min(len(paths), maxPathspecs)]...)...)
		if err != nil {
			return "", err
		}
		patch.WriteString(part)
	}
	return patch.String(), nil
}
