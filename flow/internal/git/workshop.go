package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// workSubject starts the message of a commit that holds a worker's change. git repeats it in conflict markers.
const workSubject = "Unmerged work on "

// A Workshop is a folder of worktrees that belong to flow. Their HEADs are detached, so they hold no branch back.
type Workshop struct {
	Repo *Repo
	// Dir's last element starts the name of each worktree, which tells flow's from the user's.
	Dir string
	// git reads every worktree's files while it adds one, and fails on another that is half made.
	mu sync.Mutex
}

// A Worktree is one work tree of a Workshop.
type Worktree struct {
	*Repo
	shop *Workshop
}

// A Work is a change that is not merged: one commit, and its parent.
type Work struct{ Base, Commit string }

func (s *Workshop) worktree(name string) *Worktree {
	name = filepath.Base(s.Dir) + "-" + name
	repo := *s.Repo
	repo.Top, repo.GitDir = filepath.Join(s.Dir, name), filepath.Join(repo.CommonDir, "worktrees", name)
	return &Worktree{repo.with("GIT_DIR="+repo.GitDir, "GIT_WORK_TREE="+repo.Top, "GIT_INDEX_FILE="+filepath.Join(repo.GitDir, "index")), s}
}

// Add makes a worktree with a commit checked out. name is of ASCII letters, digits and hyphens.
func (s *Workshop) Add(ctx context.Context, name, commit string) (*Worktree, error) {
	w := s.worktree(name)
	err := errors.Join(w.Remove(), os.MkdirAll(s.Dir, 0o700))
	if err == nil {
		s.mu.Lock()
		_, err = s.Repo.write(ctx, "", "worktree", "add", "--quiet", "--detach", "--no-checkout", w.Top, commit)
		s.mu.Unlock()
	}
	if err == nil {
		err = w.checkout(ctx, commit)
	}
	if err != nil {
		_ = w.Remove() // the next Clear tries again
		return nil, err
	}
	return w, nil
}

// Stray returns a worktree that an earlier process left, or nil.
func (s *Workshop) Stray(name string) *Worktree {
	if w := s.worktree(name); exists(w.Top) && exists(w.GitDir) {
		return w
	}
	return nil
}

// Clear removes all the worktrees, whole or half made. Unlike `git worktree prune`, it leaves the user's alone.
func (s *Workshop) Clear() error {
	folder := filepath.Join(s.Repo.CommonDir, "worktrees")
	entries, _ := os.ReadDir(folder)
	errs := []error{removeAll(s.Dir)}
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), filepath.Base(s.Dir)+"-") {
			errs = append(errs, removeAll(filepath.Join(folder, e.Name())))
		}
	}
	return errors.Join(errs...)
}

// Remove deletes the worktree, with all that is in it.
func (w *Worktree) Remove() error {
	err := removeAll(w.Top)
	w.shop.mu.Lock()
	defer w.shop.mu.Unlock()
	return errors.Join(err, removeAll(w.GitDir))
}

// removeAll also removes read-only folders, such as a Go module cache has.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, e fs.DirEntry, _ error) error {
		if e != nil && e.Type()&fs.ModeSymlink == 0 {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// unlock removes the locks of a git that was stopped with the command that ran it.
func (w *Worktree) unlock() {
	for _, name := range []string{"index.lock", "HEAD.lock", "ORIG_HEAD.lock"} {
		_ = os.Remove(filepath.Join(w.GitDir, name))
	}
}

// Reset makes the files just those of a commit, but for what git ignores.
func (w *Worktree) Reset(ctx context.Context, commit string) error {
	w.unlock()
	if err := w.checkout(ctx, commit); err != nil {
		return err
	}
	_, err := w.write(ctx, "", "clean", "-ffdq")
	return err
}

// checkout syncs nothing: it makes no object, and a worktree is not needed after a power cut.
func (w *Worktree) checkout(ctx context.Context, commit string) error {
	_, err := w.write(ctx, "", "-c", "core.fsync=none", "checkout", "--quiet", "--force", "--detach", commit, "--")
	return err
}

// Snapshot returns a tree of the files as they are, whatever was or was not committed.
func (w *Worktree) Snapshot(ctx context.Context) (string, error) {
	w.unlock()
	if _, err := w.write(ctx, "", "add", "--all"); err != nil {
		return "", err
	}
	return w.write(ctx, "", "write-tree")
}

// Carry merges work onto another commit, and returns the tree. The files that conflict have markers in it.
func (w *Worktree) Carry(ctx context.Context, work Work, onto string) (tree string, conflicts []string, err error) {
	if work.Base == onto {
		return work.Commit, nil, nil
	}
	if err := w.Reset(ctx, onto); err != nil {
		return "", nil, err
	}
	if _, err := w.write(ctx, "", "cherry-pick", "--no-commit", work.Commit); err != nil {
		out, _ := w.output(ctx, "ls-files", "--unmerged", "-z")
		for entry := range strings.SplitSeq(out, "\x00") {
			if _, path, ok := strings.Cut(entry, "\t"); ok {
				conflicts = append(conflicts, path)
			}
		}
		if conflicts == nil {
			return "", nil, err
		}
	}
	tree, err = w.Snapshot(ctx)
	return tree, slices.Compact(conflicts), err
}

// Keep commits a tree as the work on a step, and points a branch at it.
func (r *Repo) Keep(ctx context.Context, branch, step, base, tree string) (Work, error) {
	commit, err := r.Commit(ctx, tree, base, workSubject+step+"\n")
	if err != nil {
		return Work{}, err
	}
	return Work{base, commit}, r.SetRef(ctx, branch, commit)
}

// ErrForeign means that a branch is not one that [Repo.Keep] made.
var ErrForeign = errors.New("flow did not make this branch")

// Kept returns the work on a branch, or none if there is no such branch. Commits that a person has added to it are taken in.
func (r *Repo) Kept(ctx context.Context, branch, step string) (Work, error) {
	tip, err := r.Resolve(ctx, branch)
	if errors.Is(err, ErrNoRef) {
		return Work{}, nil
	} else if err != nil {
		return Work{}, err
	}
	out, err := r.output(ctx, "rev-list", "--max-count=1", "--parents", "--first-parent", "--grep=^"+workSubject, tip, "--")
	switch ids := strings.Fields(out); {
	case err != nil:
		return Work{}, err
	case len(ids) != 2:
		return Work{}, ErrForeign
	case ids[0] != tip:
		return r.Keep(ctx, branch, step, ids[1], tip)
	default:
		return Work{ids[1], tip}, nil
	}
}

// Unresolved returns the files in which work still has the markers that [Worktree.Carry] left.
func (r *Repo) Unresolved(ctx context.Context, work Work) ([]string, error) {
	out, err := r.output(ctx, "diff-tree", "-r", "--name-only", "-z", `-G^>{7} [0-9a-f]+(\.\.\.| \() ?`+workSubject, work.Base, work.Commit, "--")
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}
