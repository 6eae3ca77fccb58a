package git

import (
	"cmp"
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

func (s *Workshop) owns(worktree string) bool {
	return strings.HasPrefix(worktree, filepath.Base(s.Dir)+"-")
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
	if w := s.worktree(name); w.Exists() {
		return w
	}
	return nil
}

// Exists reports whether the worktree is still there. Anything may empty a cache folder.
func (w *Worktree) Exists() bool { return exists(w.Top) && exists(w.GitDir) }

// Clear removes all the worktrees, whole or half made. Unlike `git worktree prune`, it leaves the user's alone.
func (s *Workshop) Clear() error {
	folder := filepath.Join(s.Repo.CommonDir, "worktrees")
	entries, _ := os.ReadDir(folder)
	errs := []error{removeAll(s.Dir)}
	for _, e := range entries {
		if s.owns(e.Name()) {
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
	if err := w.flatten(ctx); err != nil {
		return "", err
	}
	if _, err := w.write(ctx, "", "add", "--all"); err != nil {
		// git refuses a file outside a sparse checkout. One that is too old for this flag does not.
		if _, again := w.write(ctx, "", "add", "--all", "--sparse"); again != nil {
			return "", err
		}
	}
	return w.write(ctx, "", "write-tree")
}

// flatten makes plain folders of untracked repositories, such as a project generator leaves.
// git would keep only the id of their last commit, and none of their files.
func (w *Worktree) flatten(ctx context.Context) error {
	for {
		out, err := w.output(ctx, "ls-files", "--others", "--exclude-standard", "-z")
		found := false
		for path := range strings.SplitSeq(out, "\x00") {
			if inner := filepath.Join(w.Top, filepath.FromSlash(path), ".git"); strings.HasSuffix(path, "/") && exists(inner) {
				found, err = true, errors.Join(err, removeAll(inner))
			}
		}
		if err != nil || !found {
			return err
		}
	}
}

// Dangles reports whether a change points a submodule at a commit that none of its remotes is known to have.
// Such a commit is gone once the worktree is.
func (w *Worktree) Dangles(ctx context.Context, d Delta) bool {
	if d.New.Mode != "160000" {
		return false
	}
	inner := filepath.Join(w.Top, filepath.FromSlash(d.Path), ".git")
	out, err := w.shop.Repo.output(ctx, "--git-dir="+inner, "rev-list", "--max-count=1", d.New.OID, "--not", "--remotes", "--tags", "--")
	return err != nil || out != ""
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

// ErrAdded means that a step's branch is no longer where [Repo.Keep] left it.
var ErrAdded = errors.New("its branch was changed meanwhile")

// Keep commits a tree as the work on a step, and points a branch at it. was is the branch's commit so far, or "".
func (r *Repo) Keep(ctx context.Context, branch, was, step, base, tree string) (Work, error) {
	commit, err := r.Commit(ctx, tree, base, workSubject+step+"\n")
	if err != nil {
		return Work{}, err
	}
	if _, err = r.write(ctx, "", "update-ref", branch, commit, was); err != nil {
		return Work{}, cmp.Or(r.MustBeAt(ctx, branch, was), err)
	}
	return Work{base, commit}, nil
}

// MustBeAt returns ErrAdded unless a branch is at the commit, or is missing and the commit is "".
func (r *Repo) MustBeAt(ctx context.Context, branch, commit string) error {
	tip, err := r.Resolve(ctx, branch)
	if err != nil && !errors.Is(err, ErrNoRef) {
		return err
	} else if tip != commit {
		return ErrAdded
	}
	return nil
}

// CheckedOut reports whether one of the user's worktrees is on a branch.
func (s *Workshop) CheckedOut(branch string) bool {
	gitDirs := []string{s.Repo.CommonDir}
	entries, _ := os.ReadDir(filepath.Join(s.Repo.CommonDir, "worktrees"))
	for _, e := range entries {
		if !s.owns(e.Name()) {
			gitDirs = append(gitDirs, filepath.Join(s.Repo.CommonDir, "worktrees", e.Name()))
		}
	}
	return slices.ContainsFunc(gitDirs, func(dir string) bool {
		head, _ := os.ReadFile(filepath.Join(dir, "HEAD"))
		return strings.TrimSpace(string(head)) == "ref: "+branch
	})
}

// ErrForeign means that a branch is not one that [Repo.Keep] made.
var ErrForeign = errors.New("flow did not make this branch")

// Kept returns the work on a branch, or none if there is no such branch. Commits that a person has added to it are taken in.
func (r *Repo) Kept(ctx context.Context, branch, step string) (Work, error) {
	work, tip, err := r.lastKept(ctx, branch)
	if err != nil || work.Commit == tip {
		return work, err
	}
	return r.Keep(ctx, branch, tip, step, work.Base, tip)
}

func (r *Repo) lastKept(ctx context.Context, branch string) (work Work, tip string, err error) {
	if tip, err = r.Resolve(ctx, branch); errors.Is(err, ErrNoRef) {
		return Work{}, "", nil
	} else if err != nil {
		return Work{}, "", err
	}
	out, err := r.output(ctx, "rev-list", "--max-count=1", "--parents", "--first-parent", "--grep=^"+workSubject, tip, "--")
	ids := strings.Fields(out)
	if len(ids) != 2 {
		return Work{}, "", cmp.Or(err, ErrForeign)
	}
	return Work{ids[1], ids[0]}, tip, nil
}

// Rescue keeps the files of a stray worktree as the work on a step, unless a person has added to its branch since.
func (w *Worktree) Rescue(ctx context.Context, branch, step, base string) error {
	work, _, err := w.shop.Repo.lastKept(ctx, branch)
	if err != nil {
		return err
	}
	tree, err := w.Snapshot(ctx)
	if err == nil {
		_, err = w.shop.Repo.Keep(ctx, branch, work.Commit, step, base, tree)
	}
	return err
}

// Unresolved returns the files in which work still has the markers that [Worktree.Carry] left.
func (r *Repo) Unresolved(ctx context.Context, work Work) ([]string, error) {
	out, err := r.output(ctx, "diff-tree", "-r", "--name-only", "-z", `-G^>{7} [0-9a-f]+(\.\.\.| \() ?`+workSubject, work.Base, work.Commit, "--")
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}
