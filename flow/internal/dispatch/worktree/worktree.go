// Package worktree keeps the git worktrees that stand in for the user's checkout in `flow run --branch`.
//
// A branch's worktree is in flow's cache folder, and has the branch checked out only while a run is at work. It stays
// between runs with HEAD detached, since it holds the branch's drafts, and is where a person answers the run.
package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/internal/workspace"
	"github.com/flow/flow/flow/phrase"
)

// leftRef is a ref of the worktree's own. It is where flow last left HEAD, and is missing until the worktree is whole.
const leftRef = "refs/worktree/flow-left"

// A Worktree is the place for one branch of one plan. Only the holder of the run's lock may change it.
type Worktree struct {
	// Name is the branch as the user types it, and Ref is its full ref.
	Name, Ref string

	top string
	// home is the plan in the user's checkout, and user is that checkout.
	home *engine.Engine
	user *git.Repo
	// team is nil unless claims are shared.
	team *engine.Team
}

// For returns the place for a branch, and makes nothing.
func For(ctx context.Context, home *engine.Engine, name string) (*Worktree, error) {
	w := &Worktree{Name: name, Ref: "refs/heads/" + name, home: home}
	if err := home.View(ctx, func(v *engine.View) (err error) {
		w.user, _, err = v.Repo()
		w.team = v.Team()
		return err
	}); err != nil {
		return nil, err
	}
	if w.user == nil || w.user.Head == "" {
		return nil, fault.New(fault.NotAllowed, fault.NoGit, checkout.NoCommitHint, "a run on a branch needs a git commit to start from")
	}
	w.top = filepath.Join(workspace.BranchesOf(home.Dir()), folderOf(name))
	return w, nil
}

func folderOf(branch string) string {
	slug := words.Slug(branch)
	return strings.ToValidUTF8(slug[:min(len(slug), 40)], "") + "-" + words.ShortSum(branch)
}

// MustBeUsable refuses a name that is no branch for a run or is checked out, and a remote that a worktree cannot reach.
func (w *Worktree) MustBeUsable(ctx context.Context) error {
	first, _, _ := strings.Cut(w.Name, "/")
	if !w.user.IsBranchName(ctx, w.Name) {
		return fault.New(fault.Usage, fault.BadValue, "give a name such as night or sam/search", "%q is not a name for a branch", w.Name)
	} else if first == "flow" || first == "flow-run" {
		return fault.New(fault.Usage, fault.BadValue, "give a name such as night or sam/search", "%s is reserved for the branches that hold the work on steps", w.Name)
	}
	if _, own, err := w.user.Tip(ctx); err != nil {
		return err
	} else if own == w.Ref {
		return fault.New(fault.NotAllowed, fault.BranchTaken, "switch to another branch first; or use `{flow run}`, which works in this checkout", "%s is checked out here, so a run on it would change your checkout", w.Name)
	}
	if w.team != nil && slices.ContainsFunc(w.user.PushURLs(ctx, w.team.Name), func(url string) bool { return strings.HasPrefix(url, ".") }) {
		return fault.New(fault.NotAllowed, fault.CannotPush, phrase.Of("give its whole path: git remote set-url %s PATH", w.team.Name), "the git remote %s is a relative path, which git cannot follow from the run's worktree", w.team.Name)
	}
	if w.user.CheckedOut(w.Ref) && !w.attached(ctx) {
		return w.taken("it is checked out in another worktree")
	}
	return nil
}

func (w *Worktree) taken(why any) error {
	return fault.New(fault.NotAllowed, fault.BranchTaken, "name another branch, or free this one; `git worktree list` shows who has it", "the run cannot use the branch %s: %v", w.Name, why)
}

// repo returns nil unless the worktree is there, and whole.
func (w *Worktree) repo(ctx context.Context) *git.Repo {
	if _, err := os.Stat(filepath.Join(w.top, ".git")); err != nil {
		return nil
	}
	repo, err := git.Find(ctx, w.top)
	if err != nil || commitOf(ctx, repo, leftRef) == "" {
		return nil
	}
	return repo
}

func (w *Worktree) attached(ctx context.Context) bool {
	repo := w.repo(ctx)
	return repo != nil && isAttached(ctx, repo)
}

func isAttached(ctx context.Context, repo *git.Repo) bool {
	_, branch, _ := repo.Tip(ctx)
	return branch != "HEAD"
}

// commitOf returns "" for a ref that is missing.
func commitOf(ctx context.Context, repo *git.Repo, ref string) string {
	commit, _ := repo.Resolve(ctx, ref)
	return commit
}

// plan opens the plan in a checkout of the branch.
func (w *Worktree) plan(top string) (*engine.Engine, error) {
	e, err := w.home.CopyAt(filepath.Join(top, filepath.FromSlash(w.user.Prefix)))
	if fault.CodeOf(err) == fault.NoPlan {
		return nil, fault.New(fault.NotAllowed, fault.NoGit, "commit the plan; if the branch exists, merge that into it", "a run on %s works from what is committed, and that has no plan", w.Name)
	}
	return e, err
}

// inspect returns a plan's checkout, the files that are not committed there, and which of those are the plan's.
func inspect(ctx context.Context, e *engine.Engine) (c *checkout.Checkout, all, ofPlan []string, err error) {
	err = e.View(ctx, func(v *engine.View) error {
		if c, err = checkout.Find(ctx, v, e, nil); err != nil {
			return err
		}
		all, err = c.Repo.Uncommitted(ctx, c.Repo.Head)
		for _, path := range all {
			if c.IsPlanFile(v, path) {
				ofPlan = append(ofPlan, path)
			}
		}
		return err
	})
	return c, all, ofPlan, err
}

// Notes say where the run works, and what it does not see.
func (w *Worktree) Notes(ctx context.Context) []string {
	notes := []string{"the run works on the branch " + w.Name + ", and leaves this checkout alone"}
	c, _, edited, err := inspect(ctx, w.home)
	if err != nil {
		return notes // they are only for telling
	}
	if edited != nil {
		notes = append(notes, "it works from what is committed, without your changes to "+words.List(edited))
	}
	if files := w.planCommittedSince(ctx, c); files != nil {
		notes = append(notes, "the branch lacks your commits to "+words.List(files)+": merge them into it, or delete it to start afresh")
	}
	return notes
}

// planCommittedSince returns the plan's files that the user's commits have changed since they parted from the branch.
func (w *Worktree) planCommittedSince(ctx context.Context, c *checkout.Checkout) (files []string) {
	base, _ := c.Repo.MergeBase(ctx, c.Repo.Head, commitOf(ctx, c.Repo, w.Ref))
	if base == "" {
		return nil
	}
	deltas, _ := c.Repo.Between(ctx, base, c.Repo.Head)
	_ = w.home.View(ctx, func(v *engine.View) error {
		for _, d := range deltas {
			if c.IsPlanFile(v, d.Path) {
				files = append(files, d.Path)
			}
		}
		return nil
	})
	return files
}
