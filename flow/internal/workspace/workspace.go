package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/flow/flow/flow/internal/git"
)

// privateFolder has what flow keeps about each workspace, where no command is started.
const privateFolder = "private"

// A Workspace is a repository of its own, with a commit of the user's checked out. One goroutine uses it at a time.
type Workspace struct {
	// Top is the only folder of the pool that its commands may write, and Dir is where they start.
	Top, Dir string
	Slot     int

	pool    *Pool
	private string
	tree    *git.Worktree
	borrow  func() (git.Borrowed, error)
	// leftOut are files and folders of the checkout that Mirror does not copy.
	leftOut map[string]bool
}

// makeFolders is needed each time, since anything may empty a cache folder.
func (w *Workspace) makeFolders() error {
	if info, err := os.Lstat(w.Top); err != nil || !info.IsDir() {
		_ = w.Remove()
	}
	return errors.Join(os.MkdirAll(w.private, 0o700), os.MkdirAll(w.Top, 0o777), os.Chtimes(w.pool.Dir, time.Time{}, time.Now()))
}

// Remove deletes the workspace, with all that is in it.
func (w *Workspace) Remove() error {
	return errors.Join(git.RemoveAll(w.Top), git.RemoveAll(w.private))
}

// Reset makes the files just those of a commit, but for what git ignores, and forgets all that was done with git there.
// base is where the workspace's copy of the user's branch stands.
func (w *Workspace) Reset(ctx context.Context, base, commit string) error {
	borrowed, err := w.borrow()
	if err != nil {
		return err
	}
	reset := func() error {
		if err := w.makeFolders(); err != nil {
			return err
		}
		if err := w.tree.Reset(ctx, commit); err != nil {
			return err
		}
		// git lacks Dir if the plan is not committed.
		return errors.Join(w.tree.Furnish(borrowed, base, commit), os.MkdirAll(w.Dir, 0o777))
	}
	// Whatever the last command left that git cannot undo, a cold start can.
	err = reset()
	if err != nil && ctx.Err() == nil && w.Remove() == nil {
		err = reset()
	}
	return err
}

// Redate returns a function that gives each of these files, if it has been written again by then, a later second than it had.
// Python takes a file of the same size and second for the one that it has compiled.
func (w *Workspace) Redate(files []string) func() {
	had := map[string]time.Time{}
	for _, path := range files {
		name := filepath.Join(w.Top, filepath.FromSlash(path))
		if info, err := os.Lstat(name); err == nil {
			had[name] = info.ModTime()
		}
	}
	return func() {
		for name, was := range had {
			if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && !info.ModTime().Equal(was) && info.ModTime().Unix() <= was.Unix() {
				_ = os.Chtimes(name, time.Time{}, time.Unix(was.Unix()+1, 0))
			}
		}
	}
}

// A Snapshot is what a worker has made of its base.
type Snapshot struct {
	Tree string
	// LeftOut are new files that git ignored at the base.
	LeftOut []string
}

// Snapshot returns the base with the worker's change. What a reset or a checkout has undone of the base is no part of that.
func (w *Workspace) Snapshot(ctx context.Context, base string) (s Snapshot, err error) {
	start, err := w.tree.StartingPoint(ctx, base)
	if err != nil {
		return s, err
	}
	if s.Tree, s.LeftOut, err = w.tree.SnapshotOfWork(ctx, base); err == nil {
		s.Tree, _, err = w.tree.Merge(ctx, start, base, s.Tree)
	}
	return s, err
}

// Merge carries work onto another commit, and returns the tree. The files that conflict have markers in it.
// The workspace has to be reset before its next use.
func (w *Workspace) Merge(ctx context.Context, work git.Work, onto string) (tree string, conflicts []string, err error) {
	if err := w.makeFolders(); err != nil {
		return "", nil, err
	}
	return w.tree.Merge(ctx, work.Base, onto, work.Commit)
}

// Dangles reports whether a change points a submodule at a commit that nobody could fetch.
func (w *Workspace) Dangles(ctx context.Context, d git.Delta) bool { return w.tree.Dangles(ctx, d) }

// Modified lists the tracked files that were changed or removed since [Workspace.Reset]. It reads no new file.
func (w *Workspace) Modified(ctx context.Context) ([]string, error) { return w.tree.Modified(ctx) }
