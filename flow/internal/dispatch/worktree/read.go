package worktree

import (
	"cmp"
	"context"
	"os"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/words"
)

// Read calls fn with the plan as the branch has it, or as a new branch would, and changes nothing.
// Unless whole is set, the project's other files may be missing.
func (w *Worktree) Read(ctx context.Context, whole bool, fn func(*engine.Engine) error) error {
	tip := commitOf(ctx, w.user, w.Ref)
	if repo := w.repo(ctx); repo != nil && tip != "" && (repo.Head == tip || isAttached(ctx, repo)) {
		return w.readAt(w.top, fn)
	}
	if tip == "" && w.team != nil {
		tip = commitOf(ctx, w.user, "refs/remotes/"+w.team.Name+"/"+w.Name)
	}
	top, err := os.MkdirTemp("", "flow-branch-")
	if err != nil {
		return err
	}
	defer func() { _ = git.RemoveAll(top) }()
	files := "*.md"
	if whole {
		files = "*"
	}
	if err := w.user.Unlisted(ctx, top, cmp.Or(tip, w.user.Head), files); err != nil {
		return err
	}
	return w.readAt(top, fn)
}

func (w *Worktree) readAt(top string, fn func(*engine.Engine) error) error {
	e, err := w.plan(top)
	if err != nil {
		return err
	}
	return fn(e)
}

// Plan returns the plan in the worktree, or nil if there is none.
func (w *Worktree) Plan(ctx context.Context) *engine.Engine {
	if w.repo(ctx) == nil {
		return nil
	}
	e, _ := w.plan(w.top)
	return e
}

// Matters reports whether the branch can tell anything that the user's checkout cannot.
// It cannot once it is deleted, checked out there, or merged with nothing left in its worktree.
func (w *Worktree) Matters(ctx context.Context) bool {
	tip := commitOf(ctx, w.user, w.Ref)
	if _, own, _ := w.user.Tip(ctx); tip == "" || own == w.Ref {
		return false
	}
	return !w.user.Contains(ctx, w.user.Head, tip) || w.attached(ctx) || w.holdsWork(ctx)
}

// UncommittedPlan lists the plan's files that differ between the worktree and its branch.
func (w *Worktree) UncommittedPlan(ctx context.Context) string {
	e := w.Plan(ctx)
	if e == nil {
		return ""
	}
	_, _, files, _ := inspect(ctx, e) // they are only for telling
	return words.List(files)
}
