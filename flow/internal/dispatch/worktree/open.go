package worktree

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/remote"
	"github.com/flow/flow/flow/internal/workspace"
	"github.com/flow/flow/flow/phrase"
)

// Open brings a worktree that has let go of its branch to the branch's last commit, or to where a new branch starts, and returns the plan there.
// It neither makes nor takes the branch, so that a run which is refused leaves none behind.
func (w *Worktree) Open(ctx context.Context) (*engine.Engine, error) {
	workspace.Touch(w.home.Dir())
	tip, repo := commitOf(ctx, w.user, w.Ref), w.repo(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var err error
	if tip != "" && repo != nil {
		err = w.catchUp(ctx, repo, tip)
	} else {
		// What is here belongs to a branch that was deleted.
		if tip == "" {
			tip, err = w.start(ctx)
		}
		if err == nil {
			err = w.make(ctx, tip)
		}
	}
	if err != nil {
		return nil, err
	}
	return w.plan(w.top)
}

// start returns the commit for a new branch: HEAD, unless the runs of a shared plan have begun it.
func (w *Worktree) start(ctx context.Context) (commit string, err error) {
	if w.team != nil {
		err = w.team.Exchange(ctx, func(s *remote.Session) error {
			err := s.Look(w.Name)
			commit = s.Branches[w.Name].Tip
			return err
		})
	}
	return cmp.Or(commit, w.user.Head), err
}

func (w *Worktree) make(ctx context.Context, commit string) error {
	if err := os.MkdirAll(filepath.Dir(w.top), 0o700); err != nil {
		return err
	}
	if err := w.remove(); err != nil {
		return err
	}
	if err := w.user.AddLinked(ctx, w.top, commit); err != nil {
		return err
	}
	repo, err := git.Find(ctx, w.top)
	if err != nil {
		return err
	}
	return repo.SetRef(ctx, leftRef, commit)
}

func (w *Worktree) remove() error {
	folder, err := filepath.EvalSymlinks(filepath.Dir(w.top)) // as git has recorded it
	if err != nil {
		return err
	}
	return w.user.RemoveLinked(filepath.Join(folder, filepath.Base(w.top)))
}

// catchUp follows what was done to the branch since the last run, and keeps what was done in the worktree.
func (w *Worktree) catchUp(ctx context.Context, repo *git.Repo, tip string) error {
	if repo.Head == tip {
		return nil
	}
	if hasOwnCommits(ctx, repo, tip) {
		if repo.Contains(ctx, repo.Head, tip) {
			return nil // Attach moves the branch up to them
		}
		return fault.New(fault.NotAllowed, fault.CannotPull, phrase.Of("merge the two: git -C %s merge %s", w.top, w.Name), "%s has moved, and its worktree has commits of its own", w.Name)
	}
	e, err := w.plan(w.top)
	if err != nil {
		return w.make(ctx, tip)
	}
	c, _, written, err := inspect(ctx, e.ForRun(nil))
	if err != nil {
		return err
	}
	if written == nil {
		err = repo.Switch(ctx, "--detach", tip)
	} else {
		err = c.CatchUp(ctx, repo.Head, tip, "follow "+w.Name)
	}
	if err != nil && ctx.Err() == nil {
		return fault.New(fault.NotAllowed, fault.CannotPull, phrase.Of("commit that and merge the branch there, or give it up: git -C %s stash -u", w.top),
			"%s has moved, and that conflicts with what is not committed in its worktree: %v", w.Name, err)
	}
	return cmp.Or(err, repo.SetRef(ctx, leftRef, tip))
}

// hasOwnCommits reports whether someone has committed in the worktree since flow left it, and the branch lacks that.
func hasOwnCommits(ctx context.Context, repo *git.Repo, tip string) bool {
	return repo.Head != commitOf(ctx, repo, leftRef) && !repo.Contains(ctx, tip, repo.Head)
}

// Attach checks the branch out, and makes it if it is new. git then keeps everyone else off it.
// With a remote, a new branch follows the one of its name there.
func (w *Worktree) Attach(ctx context.Context, remote string) error {
	repo, err := git.Find(ctx, w.top)
	if err != nil {
		return err
	}
	tip := commitOf(ctx, repo, w.Ref)
	if tip == "" || hasOwnCommits(ctx, repo, tip) && repo.Contains(ctx, repo.Head, tip) {
		err = repo.MoveBranch(ctx, w.Name, repo.Head)
	}
	if err == nil {
		err = repo.Switch(ctx, w.Name)
	}
	if err != nil {
		return cmp.Or(ctx.Err(), w.taken(err))
	} else if tip == "" && remote != "" {
		return repo.Follow(ctx, w.Ref, remote)
	}
	return nil
}
