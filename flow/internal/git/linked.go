package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// IsBranchName reports whether git takes a name for a new branch just as it is.
func (r *Repo) IsBranchName(ctx context.Context, name string) bool {
	if checkRefs(name) != nil || name == "@" || strings.HasPrefix(name, "refs/") {
		return false
	}
	out, err := r.output(ctx, "check-ref-format", "--branch", name)
	return err == nil && out == name+"\n"
}

// AddLinked makes a linked worktree at top, with HEAD detached at a commit.
func (r *Repo) AddLinked(ctx context.Context, top, commit string) error {
	_, err := r.write(ctx, "", "worktree", "add", "--quiet", "--detach", "--", top, commit)
	return err
}

// RemoveLinked removes the linked worktree at top, however little is left of it. Unlike `git worktree prune`, it leaves the others alone.
func (r *Repo) RemoveLinked(top string) error {
	records, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	for _, record := range records {
		gitDir := filepath.Join(r.CommonDir, "worktrees", record.Name())
		if link, _ := os.ReadFile(filepath.Join(gitDir, "gitdir")); resolve(gitDir, strings.TrimRight(string(link), "\r\n")) == filepath.Join(top, ".git") {
			if err := RemoveAll(gitDir); err != nil {
				return err
			}
		}
	}
	return RemoveAll(top)
}

// Unlisted checks a commit out in an empty folder, as a linked worktree that the repository knows nothing of, and so writes nothing there.
// The index has every file, and the folder those that match the glob.
func (r *Repo) Unlisted(ctx context.Context, top, commit, glob string) error {
	gitDir := filepath.Join(top, ".git")
	// Either way of storing refs accepts this as a start.
	if err := errors.Join(os.MkdirAll(filepath.Join(gitDir, "reftable"), 0o777), os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte("ref: refs/heads/.invalid\n"), 0o666),
		os.WriteFile(filepath.Join(gitDir, "commondir"), []byte(r.CommonDir+"\n"), 0o666)); err != nil {
		return err
	}
	linked := &Repo{Top: top, env: append(plainEnvironment(), "GIT_DIR="+gitDir, "GIT_WORK_TREE="+top), settings: []string{"-c", "core.fsmonitor=false"}, compared: r.compared}
	_, err := linked.write(ctx, "", "update-ref", "--no-deref", "HEAD", commit)
	if err == nil {
		_, err = linked.write(ctx, "", "read-tree", commit)
	}
	if err != nil {
		return err
	}
	paths, err := linked.output(ctx, "ls-files", "-z", "--", ":(icase)"+glob)
	if err == nil {
		_, err = linked.write(ctx, paths, "checkout-index", "--index", "-z", "--stdin")
	}
	return err
}

// Switch runs `git switch`, with no hook.
func (r *Repo) Switch(ctx context.Context, args ...string) error {
	_, err := r.write(ctx, "", append([]string{"switch", "--quiet", "--no-guess"}, args...)...)
	return err
}

// Follow has a branch follow the one of its own name on a remote, as `git push -u` does.
func (r *Repo) Follow(ctx context.Context, branch, remote string) error {
	own := "branch." + strings.TrimPrefix(branch, heads)
	_, err := r.output(ctx, "config", "--replace-all", own+".remote", remote)
	if err == nil {
		_, err = r.output(ctx, "config", "--replace-all", own+".merge", branch)
	}
	return err
}

// Detach detaches HEAD at the commit that it is at, and touches no file.
func (r *Repo) Detach(ctx context.Context, head string) error {
	_, err := r.write(ctx, "", "update-ref", "--no-deref", "-m", "flow run: free the branch", "HEAD", head)
	return err
}

// MoveBranch points a branch at a commit, unless someone has it checked out.
func (r *Repo) MoveBranch(ctx context.Context, name, commit string) error {
	_, err := r.write(ctx, "", "branch", "--force", "--no-track", "--", name, commit)
	return err
}

// Branches returns the names of the local branches.
func (r *Repo) Branches(ctx context.Context) ([]string, error) {
	out, err := r.output(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", heads)
	return strings.FieldsFunc(out, func(c rune) bool { return c == '\n' }), err
}
