package dispatch

import (
	"context"
	"errors"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/phrase"
)

// takeBranch finds the work so far: on the step's branch, or else on that of an id which it had before.
func (t *task) takeBranch(ctx context.Context) (err error) {
	if err := t.mustNotBeCheckedOut(); err != nil {
		return err
	}
	repo, ref := t.checkout.Repo, t.checkout.Ref(t.key)
	if t.work, err = repo.Kept(ctx, ref, t.key); errors.Is(err, git.ErrForeign) {
		return fault.New(fault.NotAllowed, fault.BranchTaken, phrase.Of("rename it: git branch -m %s NAME", checkout.ShortRef(ref)), "%s needs the branch %s, which flow did not make", t.key, checkout.ShortRef(ref))
	} else if err != nil || t.work.Commit != "" {
		return err
	}
	for _, id := range t.formerIDs {
		old := t.checkout.Ref(id)
		if work, _ := repo.Kept(ctx, old, id); work.Commit != "" {
			if err := t.keep(ctx, work.Base, work.Commit); err != nil || t.checkout.Repo.CheckedOut(old) {
				return err
			}
			return repo.SetRef(ctx, old, "")
		}
	}
	return nil
}

// keep puts a tree on the step's branch, and never over a commit that a person has added there.
func (t *task) keep(ctx context.Context, base, tree string) error {
	work, err := t.checkout.Repo.Keep(ctx, t.checkout.Ref(t.key), t.work.Commit, t.key, base, tree)
	if err == nil {
		t.work = work
	}
	return err
}

// mustOwnBranch is asked before the merge, which deletes the branch.
func (t *task) mustOwnBranch(ctx context.Context) error {
	if err := t.mustNotBeCheckedOut(); err != nil {
		return err
	}
	return t.checkout.Repo.MustBeAt(ctx, t.checkout.Ref(t.key), t.work.Commit)
}

func (t *task) mustNotBeCheckedOut() error {
	ref := t.checkout.Ref(t.key)
	free := func(context.Context) bool { return !t.checkout.Repo.CheckedOut(ref) }
	if t.checkout.Repo.CheckedOut(ref) {
		return checkout.Until(fault.New(fault.NotAllowed, fault.CheckoutBusy, "commit what you have there and run `git switch --detach`; `git worktree list` shows where",
			"%s waits while you have its branch, %s, checked out", t.key, checkout.ShortRef(ref)), free)
	}
	return nil
}
