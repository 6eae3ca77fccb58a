package git

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
)

// Reset makes the files just those of a commit, but for what git ignores there.
func (w *Worktree) Reset(ctx context.Context, commit string) (err error) {
	if !w.resetFew(ctx, commit) {
		err = w.resetAll(ctx, commit)
	}
	if err != nil || !exists(w.path(".gitmodules")) {
		return err
	}
	// git leaves a submodule as it is. One at another commit would pass for a change.
	stale, err := w.output(ctx, "diff-files", "--name-only", "-z", "--ignore-submodules=untracked")
	for _, path := range splitNUL(stale) {
		if exists(w.path(path + "/.git")) {
			err = errors.Join(err, RemoveAll(w.path(path)), os.Mkdir(w.path(path), 0o777))
		}
	}
	return err
}

// resetAll also rebuilds the index's cache of trees, which each restored file has made a hole in.
func (w *Worktree) resetAll(ctx context.Context, commit string) error {
	w.restorable = maxPathspecs
	if _, err := w.edit(ctx, "", "read-tree", "--reset", "-u", commit); err != nil {
		return err
	}
	removed, err := w.edit(ctx, "", "clean", "-ffd")
	if err == nil && strings.Contains(removed, ".gitattributes") {
		// That stray file has had a say in how the others were written. With no index, git writes them all again.
		if err = os.Remove(w.index); err == nil {
			_, err = w.edit(ctx, "", "read-tree", "--reset", "-u", commit)
		}
	}
	return err
}

// resetFew is Reset for the usual case: the tracked files are as flow left them, and the commit differs in a few.
// It reports whether it has done the job. read-tree would open every tree of the commit, and a long run leaves those unpacked.
func (w *Worktree) resetFew(ctx context.Context, commit string) bool {
	if !exists(w.index) || w.mayBeSparse() {
		return false
	}
	diffs, err := w.diffIndex(ctx, commit, nil, "--cached", "--ignore-submodules=none")
	if err != nil || len(diffs) > w.restorable || !independent(diffs) {
		return false
	}
	// Each of the two goes through the whole tree.
	var strays bool
	var search sync.WaitGroup
	search.Go(func() {
		out, err := w.output(ctx, "clean", "-ffd", "--dry-run")
		strays = err != nil || out != ""
	})
	_, err = w.output(ctx, "diff-files", "--quiet", "--ignore-submodules=none")
	if search.Wait(); err == nil && strays {
		_, err = w.edit(ctx, "", "clean", "-ffdq")
	}
	if err != nil || len(diffs) == 0 {
		return err == nil
	}
	paths := make([]string, len(diffs))
	for i, d := range diffs {
		paths[i] = d.path
	}
	w.restorable -= len(paths)
	_, err = w.edit(ctx, "", withPaths([]string{"restore", "--quiet", "--staged", "--worktree", "--source=" + commit}, paths...)...)
	return err == nil
}

// independent reports whether each of these files can be written or deleted with no regard for any other.
func independent(diffs []difference) bool {
	has := func(status byte) bool {
		return slices.ContainsFunc(diffs, func(d difference) bool { return d.status == status })
	}
	plain := func(mode string) bool { return isRegular(mode) || isZero(mode) }
	// A file that comes may take the place of one that goes: as a folder, or under the same name in another letter case.
	return (!has('A') || !has('D')) && !slices.ContainsFunc(diffs, func(d difference) bool {
		isRules := slices.Contains([]string{".gitignore", ".gitattributes", ".gitmodules"}, strings.ToLower(path.Base(d.path)))
		return isRules || d.status == 'U' || !plain(d.oldMode) || !plain(d.newMode)
	})
}
