package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/workspace"
)

// Tidy frees the branches of a plan's worktrees, and removes those whose branch was deleted or that have no work of their own.
// It leaves alone that of the branch keep.
func Tidy(ctx context.Context, home *engine.Engine, keep string) error {
	folder := workspace.BranchesOf(home.Dir())
	entries, _ := os.ReadDir(folder)
	var errs []error
	for _, entry := range entries {
		if entry.Name() == folderOf(keep) {
			continue
		}
		w, err := For(ctx, home, "")
		if err != nil {
			return err
		}
		w.top = filepath.Join(folder, entry.Name())
		branches, err := w.user.Branches(ctx)
		if err != nil {
			return err
		}
		deleted := !slices.ContainsFunc(branches, func(name string) bool { return folderOf(name) == entry.Name() })
		if err = w.LetGo(ctx); err == nil && (deleted || !w.holdsWork(ctx)) && ctx.Err() == nil {
			err = w.remove()
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// holdsWork reports whether the worktree has the only copy of anything: a draft, a commit, or a file that git does not ignore.
func (w *Worktree) holdsWork(ctx context.Context) bool {
	e := w.Plan(ctx)
	if e == nil {
		return false
	}
	c, uncommitted, _, err := inspect(ctx, e)
	if err != nil || len(uncommitted) > 0 || c.Repo.Head != commitOf(ctx, c.Repo, leftRef) {
		return true
	}
	var drafts []engine.OpenDraft
	err = e.View(ctx, func(v *engine.View) (err error) {
		drafts, err = v.Drafts()
		return err
	})
	return err != nil || drafts != nil
}
