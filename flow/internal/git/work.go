package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// workSubject starts the message of a commit that holds a worker's change.
const workSubject = "Unmerged work on "

// A Work is a change that is not merged: one commit, and its parent.
type Work struct{ Base, Commit string }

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
	out, err := r.output(ctx, "rev-list", "--max-count=1", "--parents", "--first-parent", "--basic-regexp", "--grep=^"+workSubject, tip, "--")
	ids := strings.Fields(out)
	if len(ids) != 2 {
		return Work{}, "", cmp.Or(err, ErrForeign)
	}
	return Work{ids[1], ids[0]}, tip, nil
}

// CheckedOut reports whether one of the user's worktrees is on a branch.
func (r *Repo) CheckedOut(branch string) bool {
	gitDirs := []string{r.CommonDir}
	entries, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	for _, e := range entries {
		gitDirs = append(gitDirs, filepath.Join(r.CommonDir, "worktrees", e.Name()))
	}
	return slices.ContainsFunc(gitDirs, func(dir string) bool {
		head, _ := os.ReadFile(filepath.Join(dir, "HEAD"))
		// Under reftable the file is a stub, and only git can read the real one.
		if strings.TrimSpace(string(head)) == "ref: refs/heads/.invalid" {
			ref, _ := r.output(context.Background(), "--git-dir="+dir, "symbolic-ref", "--quiet", "HEAD")
			return strings.TrimSpace(ref) == branch
		}
		return strings.TrimSpace(string(head)) == "ref: "+branch
	})
}

// ReleaseRef removes the lock that a power cut left on a step's branch, if the commit that it names is one of flow's.
func (r *Repo) ReleaseRef(ctx context.Context, branch string) {
	target, _ := os.ReadFile(r.refLockPath(branch))
	if id := strings.TrimSpace(string(target)); isID(id) {
		if subject, _ := r.output(ctx, "log", "-1", "--format=%s", id, "--"); strings.HasPrefix(subject, workSubject) {
			_ = os.Remove(r.refLockPath(branch))
		}
	}
}

// Rescue keeps a tree as the work on a step, unless a person has added to its branch since it was last kept.
func (r *Repo) Rescue(ctx context.Context, branch, step, base, tree string) error {
	work, _, err := r.lastKept(ctx, branch)
	if err == nil {
		_, err = r.Keep(ctx, branch, work.Commit, step, base, tree)
	}
	return err
}

// Unresolved returns the files in which work still has the markers that [Worktree.Merge] or release 0.1.0 left.
func (r *Repo) Unresolved(ctx context.Context, work Work) ([]string, error) {
	out, err := r.output(ctx, "diff-tree", "-r", "--name-only", "-z", `-G^>{7} [0-9a-f]+([0-9a-f]{39}|(\.\.\.| \() ?`+workSubject+")", work.Base, work.Commit, "--")
	return splitNUL(out), err
}

// A Summary is a commit in one line, with the values of its Flow-Step trailers.
type Summary struct {
	Line  string
	Steps []string
}

// Summaries lists, newest first, the commits of tip that base lacks. If base is "", it lists those that have such a trailer.
func (r *Repo) Summaries(ctx context.Context, base, tip string) (commits []Summary, err error) {
	args := []string{"log", "-z", "--no-show-signature", "--format=%h %s%n%(trailers:key=Flow-Step,valueonly,unfold)", tip}
	if base != "" {
		args = append(args, "^"+base)
	} else {
		args = append(args, "--basic-regexp", "--grep=^Flow-Step: ")
	}
	out, err := r.output(ctx, append(args, "--")...)
	for _, record := range splitNUL(out) {
		lines := strings.Split(strings.TrimSpace(record), "\n")
		commits = append(commits, Summary{lines[0], lines[1:]})
	}
	return commits, err
}
