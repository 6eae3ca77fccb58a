package workspace

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/paths"
)

// maxIgnored is the most of the checkout's ignored files that a temporary workspace copies.
const maxIgnored = 1 << 30

// Temporary returns an empty workspace for one command, and the function that removes it. whole is false if
// the ignored files are too large, so that [Workspace.Mirror] leaves them out.
func Temporary(ctx context.Context, repo *git.Repo, prefix string) (w *Workspace, whole bool, remove func(), err error) {
	borrowed, err := repo.Borrow(ctx, "")
	if err != nil {
		return nil, false, nil, err
	}
	ignored, err := repo.IgnoredPaths(ctx)
	if err != nil {
		return nil, false, nil, err
	}
	dir, err := os.MkdirTemp("", "flow-trial-")
	if err != nil {
		return nil, false, nil, err
	}
	w = (&Pool{Dir: dir, repo: repo, prefix: prefix, borrowed: borrowed}).workspace("trial", 0)
	w.leftOut = map[string]bool{}
	var size int64
	for path := range ignored {
		if name := filepath.Join(repo.Top, filepath.FromSlash(path)); filepath.Base(name) != ".flow" {
			if w.leftOut[name] = true; size <= maxIgnored {
				size += Size(ctx, name)
			}
		}
	}
	if whole = size <= maxIgnored; whole {
		clear(w.leftOut)
	}
	own, _ := paths.Resolve(dir) // the temporary folder may be in the checkout
	w.leftOut[own] = true
	return w, whole, func() { _ = git.RemoveAll(dir) }, nil
}

// Undo follows [Workspace.Mirror]. It removes the files in added, and puts those in changed back as a commit has them.
func (w *Workspace) Undo(ctx context.Context, commit string, added, changed []string) error {
	for _, path := range added {
		name := filepath.Join(w.Top, filepath.FromSlash(path))
		if err := git.RemoveAll(name); err != nil {
			return err
		}
		// Folders go with their last file, as in git.
		for name = filepath.Dir(name); name != w.Top && name != w.Dir && os.Remove(name) == nil; {
			name = filepath.Dir(name)
		}
	}
	defer w.Redate(changed)()
	return w.tree.Restore(ctx, commit, changed)
}

// RemoveBuiltFrom follows [Workspace.Mirror]. It removes the ignored files that were written since the first of these files was.
func (w *Workspace) RemoveBuiltFrom(ctx context.Context, sources []string) error {
	first := time.Now()
	for _, path := range sources {
		if info, err := os.Lstat(filepath.Join(w.pool.repo.Top, filepath.FromSlash(path))); err == nil && info.ModTime().Before(first) {
			first = info.ModTime()
		}
	}
	ignored, err := w.pool.repo.IgnoredPaths(ctx)
	for path := range ignored {
		// What cannot be read or removed stays, and at worst keeps the grade down.
		_ = filepath.Walk(filepath.Join(w.Top, filepath.FromSlash(path)), func(name string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() && !info.ModTime().Before(first) {
				_ = os.Remove(name)
			}
			return ctx.Err()
		})
	}
	return cmp.Or(err, ctx.Err())
}
