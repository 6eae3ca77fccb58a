package git

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Worktree is a folder of flow's own with a commit's files in it.
//
// flow reaches it through the user's repository and an index that it keeps elsewhere, so the user's settings
// apply, and nothing that is done to the folder's own .git can change what flow sees.
type Worktree struct {
	*Repo
	user  *Repo
	index string
	// restorable is how many more files Reset may write one by one.
	restorable int
}

// Worktree returns the one at top, which need not exist yet.
func (r *Repo) Worktree(top, index string) *Worktree {
	w := &Worktree{Repo: r.with("GIT_WORK_TREE="+top, "GIT_INDEX_FILE="+index), user: r, index: index}
	w.Top, w.settings = top, []string{"-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "-c", "core.ignoreStat=false", "-c", "index.sparse=false"}
	return w
}

// edit runs a command that changes the files or the index.
func (w *Worktree) edit(ctx context.Context, stdin string, args ...string) (string, error) {
	w.unlock()
	return w.write(ctx, stdin, args...)
}

// unlock clears up after a git that was killed with an earlier flow.
func (w *Worktree) unlock() { _ = os.Remove(w.index + ".lock") }

// Modified lists the tracked files whose content differs from the last reset.
func (w *Worktree) Modified(ctx context.Context) ([]string, error) {
	out, err := w.output(ctx, "-c", "diff.autoRefreshIndex=true", "diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--ignore-submodules=all")
	return splitNUL(out), err
}

// Snapshot returns a tree of the files as they are, whatever was or was not committed.
// It leaves out, and lists, new files that git ignored in base and would not ignore now.
func (w *Worktree) Snapshot(ctx context.Context, base string) (tree string, leftOut []string, err error) {
	// Each of the two goes through the whole tree, and neither changes what the other finds.
	updated := make(chan error, 1)
	go func() {
		_, err := w.edit(ctx, "", "-c", "core.sparseCheckout=false", "add", "--update")
		updated <- err
	}()
	added, leftOut, err := w.added(ctx, base)
	if err = cmp.Or(err, <-updated); err != nil {
		return "", nil, err
	}
	if len(added) > 0 {
		if _, err := w.edit(ctx, strings.Join(added, "\x00")+"\x00", "update-index", "--add", "--replace", "-z", "--stdin"); err != nil {
			return "", nil, err
		}
	}
	tree, err = w.edit(ctx, "", "write-tree")
	return tree, leftOut, err
}

// added lists the new files. It makes plain folders of new repositories that are no submodules, such as a
// project generator leaves: git would keep only the id of their last commit, and none of their files.
func (w *Worktree) added(ctx context.Context, base string) (added, leftOut []string, err error) {
	list := []string{"ls-files", "--others", "-z"}
	if info, err := os.Stat(w.path(".git/info/exclude")); err == nil && info.Mode().IsRegular() {
		list = append(list, "--exclude-from=.git/info/exclude")
	}
	for {
		out, err := w.output(ctx, append(list, "--exclude-standard")...)
		if err != nil {
			return nil, nil, err
		}
		added = splitNUL(out)
		if leftOut, err = w.ignoredIn(ctx, base, added); err != nil {
			return nil, nil, err
		}
		slices.Sort(leftOut)
		added = slices.DeleteFunc(added, func(path string) bool {
			_, ignored := slices.BinarySearch(leftOut, path)
			return ignored
		})
		nested := false
		for i, file := range added {
			if folder, ok := strings.CutSuffix(file, "/"); ok && w.isSubmodule(ctx, folder) {
				added[i] = folder
				continue
			}
			// One in a folder that git already tracks is not listed, and would stay for later steps.
			for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
				if inner := w.path(dir + "/.git"); exists(inner) {
					nested, err = true, errors.Join(err, RemoveAll(inner))
				}
			}
		}
		if err != nil || !nested {
			return added, leftOut, err
		}
	}
}

// ignoredIn returns the paths that the .gitignore files of a commit ignore.
func (w *Worktree) ignoredIn(ctx context.Context, commit string, paths []string) ([]string, error) {
	found := map[string]bool{}
	for _, file := range paths {
		for dir := path.Dir(file); !found[path.Join(dir, ".gitignore")]; dir = path.Dir(dir) {
			found[path.Join(dir, ".gitignore")] = true
		}
	}
	lists := slices.Collect(maps.Keys(found))
	ids, err := w.Lookup(ctx, commit, lists)
	blobs, changed := make([]Entry, len(ids)), false
	for i, id := range ids {
		onDisk, _ := w.hashFile(w.path(lists[i]))
		if changed = changed || onDisk != id; id != "" {
			blobs[i] = Entry{lists[i], id, true}
		}
	}
	if err != nil || !changed {
		return nil, err
	}
	contents, err := w.Contents(ctx, blobs...)
	if err != nil {
		return nil, err
	}
	// git reads those files only from a work tree, so it gets one that has nothing else.
	scratch := w.user.Worktree(w.index+".ignores", w.index)
	defer os.RemoveAll(scratch.Top)
	err = errors.Join(RemoveAll(scratch.Top), os.Mkdir(scratch.Top, 0o700))
	for i, data := range contents {
		if name := scratch.path(lists[i]); data != nil {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, data, 0o600))
		}
	}
	if err != nil {
		return nil, err
	}
	// "./" keeps a leading colon from being magic.
	out, err := scratch.write(ctx, "./"+strings.Join(paths, "\x00./")+"\x00", "check-ignore", "--no-index", "-z", "--stdin")
	if exitedWith(err, 1) {
		return nil, nil
	}
	ignored := splitNUL(out)
	for i, file := range ignored {
		ignored[i] = strings.TrimPrefix(file, "./")
	}
	return ignored, err
}

// Dangles reports whether a change points a submodule at a commit that none of its remotes is known to have. Nobody could fetch that.
func (w *Worktree) Dangles(ctx context.Context, d Delta) bool {
	if !d.New.submodule() {
		return false
	}
	out, err := w.user.output(ctx, "--git-dir="+w.path(d.Path+"/.git"), "rev-list", "--max-count=1", d.New.OID, "--not", "--remotes", "--tags", "--")
	return err != nil || out != ""
}

// Merge returns the tree with what both ours and theirs have changed since base. The files that conflict have markers in it.
// It may change the worktree's files.
func (w *Worktree) Merge(ctx context.Context, base, ours, theirs string) (tree string, conflicts []string, err error) {
	if base == ours {
		return theirs, nil, nil
	}
	// git finds the base by history, so each side becomes a child of it.
	if ours, err = w.Commit(ctx, ours, base, "ours\n"); err != nil {
		return "", nil, err
	}
	if theirs, err = w.Commit(ctx, theirs, base, "theirs\n"); err != nil {
		return "", nil, err
	}
	out, err := w.edit(ctx, "", "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	if fields := splitNUL(out); len(fields) > 0 && isID(fields[0]) && (err == nil || len(fields) > 1) {
		return fields[0], slices.Compact(append([]string(nil), fields[1:]...)), nil
	} else if ctx.Err() != nil {
		return "", nil, err
	}
	return w.mergeInFiles(ctx, base, ours, theirs)
}

// mergeInFiles is for git before 2.38, which cannot merge without a work tree.
func (w *Worktree) mergeInFiles(ctx context.Context, base, ours, theirs string) (tree string, conflicts []string, err error) {
	if err := w.Reset(ctx, ours); err != nil {
		return "", nil, err
	}
	if _, err := w.edit(ctx, "", "merge-recursive", base, "--", ours, theirs); err != nil {
		out, _ := w.output(ctx, "ls-files", "--unmerged", "-z")
		for _, entry := range splitNUL(out) {
			_, path, _ := strings.Cut(entry, "\t")
			conflicts = append(conflicts, path)
		}
		if conflicts == nil {
			return "", nil, err
		}
	}
	tree, _, err = w.Snapshot(ctx, ours)
	return tree, slices.Compact(conflicts), err
}

// Restore writes these files as a commit has them.
func (w *Worktree) Restore(ctx context.Context, commit string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	if _, err := w.edit(ctx, "", "read-tree", commit); err != nil {
		return err
	}
	_, err := w.edit(ctx, strings.Join(paths, "\x00")+"\x00", "checkout-index", "--force", "-z", "--stdin")
	return err
}

// maxUntracked keeps a data set that nobody has told git to ignore out of the user's repository.
const maxUntracked = 32 << 20

// WritingTo returns the repository with its new objects kept in dir, which must exist. Those that it has already can still be read.
func (r *Repo) WritingTo(dir string) *Repo {
	return r.with("GIT_OBJECT_DIRECTORY="+dir, `GIT_ALTERNATE_OBJECT_DIRECTORIES="`+quote(filepath.ToSlash(filepath.Join(r.CommonDir, "objects")))+`"`)
}

// CheckoutTree stores the user's files, but for those that git ignores, as a tree. It leaves the index as it is.
func (r *Repo) CheckoutTree(ctx context.Context) (string, error) {
	untracked, err := r.Untracked(ctx)
	var size int64
	for _, path := range untracked {
		if info, err := os.Lstat(r.path(path)); err == nil {
			size += info.Size()
		}
	}
	if err != nil || size > maxUntracked {
		return "", cmp.Or(err, errors.New("the untracked files are too large to store"))
	}
	dir, err := os.MkdirTemp("", "flow-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	w := r.Worktree(r.Top, filepath.Join(dir, "index"))
	if err := CopyFile(filepath.Join(r.GitDir, "index"), w.index); err != nil {
		return "", err
	}
	if _, err := w.edit(ctx, "", "add", "--all"); err != nil {
		return "", err
	}
	return w.edit(ctx, "", "write-tree")
}
