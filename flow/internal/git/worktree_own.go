package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Borrowed is what a worktree's own repository takes from the user's.
type Borrowed struct {
	// config has the settings that affect files, and refs the lines of a packed-refs file.
	config, refs string
	// branch is a full ref, which the repository gets a branch of its own for.
	branch string
}

// borrowedKeys matches the settings that say how files are converted and fetched, and who commits.
const borrowedKeys = `^(core\.(autocrlf|eol|safecrlf|filemode|symlinks|ignorecase|precomposeunicode|longpaths|attributesfile|excludesfile|sparsecheckout|sparsecheckoutcone)` +
	`|extensions\.(objectformat|partialclone)|filter\..*|lfs\.(url|fetchinclude|fetchexclude|.*\.access)|user\.(name|email)|remote\..*\.(url|fetch|promisor|partialclonefilter)|submodule\..*\.(url|active))$`

// Borrow reads the settings that worktrees take from the repository.
func (r *Repo) Borrow(ctx context.Context, branch string) (Borrowed, error) {
	out, err := r.output(ctx, "config", "-z", "--get-regexp", borrowedKeys)
	if err != nil && !exitedWith(err, 1) {
		return Borrowed{}, err
	}
	var config strings.Builder
	config.WriteString("[core]\nrepositoryformatversion = 1\nlogallrefupdates = true\nsplitindex = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n")
	for _, entry := range splitNUL(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		section, rest, _ := strings.Cut(key, ".")
		last := strings.LastIndexByte(rest, '.')
		if last >= 0 {
			section += ` "` + quote(rest[:last]) + `"`
		}
		fmt.Fprintf(&config, "[%s]\n%s = \"%s\"\n", section, rest[last+1:], quote(value))
		// A remote is there to fetch missing objects and submodules from.
		if strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, ".url") {
			config.WriteString("pushurl = flow-merges-your-work-so-do-not-push\n")
		}
	}
	return Borrowed{config: config.String(), branch: branch}, nil
}

// quote escapes text for double quotes, in a config file or a list of paths.
func quote(text string) string {
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text)
}

// WithRefs adds the tags and the remotes' branches as they are now. A check may compare with either.
func (r *Repo) WithRefs(ctx context.Context, b Borrowed) (_ Borrowed, err error) {
	b.refs, err = r.packedRefs(ctx, "refs/tags", "refs/remotes")
	return b, err
}

func (r *Repo) packedRefs(ctx context.Context, patterns ...string) (string, error) {
	return r.output(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, patterns...)...)
}

const lenderFile = "flow-checkout"

// Lender returns the top of the user's checkout if this is a worktree's own repository, and otherwise "".
func (r *Repo) Lender() string {
	top, _ := os.ReadFile(filepath.Join(r.GitDir, lenderFile))
	return string(top)
}

// Furnish gives the worktree a fresh repository of its own, with HEAD at head and the user's branch at base.
// It reads the user's objects, and shares nothing with the user's repository that can be changed through it.
func (w *Worktree) Furnish(b Borrowed, base, head string) error {
	files := map[string]string{"HEAD": "ref: refs/heads/flow-work\n", "refs/heads/flow-work": head + "\n", "config": b.config, "packed-refs": b.refs}
	if strings.HasPrefix(b.branch, "refs/heads/") && !strings.HasPrefix(b.branch+"/", "refs/heads/flow-work/") {
		files[b.branch] = base + "\n"
	}
	return w.furnish(files, w.index)
}

// FurnishAsCopy is Furnish for a copy of the user's files. Its repository starts with all the user's refs and settings, and their index.
func (w *Worktree) FurnishAsCopy(ctx context.Context, b Borrowed) error {
	head, branch, err := w.user.Tip(ctx)
	if err != nil {
		return err
	} else if branch != "HEAD" {
		head = "ref: " + branch
	}
	refs, err := w.user.packedRefs(ctx)
	if err != nil {
		return err
	}
	// The copied files have the size and the time that the index knows, and no more.
	config := fmt.Sprintf("[include]\npath = \"%s\"\n%s[core]\nbare = false\nfsmonitor = false\ncheckstat = minimal\ntrustctime = false\n",
		quote(filepath.ToSlash(filepath.Join(w.CommonDir, "config"))), b.config)
	err = w.furnish(map[string]string{"HEAD": head + "\n", "config": config, "packed-refs": refs}, filepath.Join(w.GitDir, "index"))
	entries, _ := os.ReadDir(w.GitDir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), "sharedindex.") {
			err = errors.Join(err, CopyFile(filepath.Join(w.GitDir, e.Name()), w.path(".git/"+e.Name())))
		}
	}
	return err
}

// furnish empties the worktree's .git, and puts in it these files, a copy of an index, and the way to the user's objects.
func (w *Worktree) furnish(files map[string]string, index string) error {
	own := w.path(".git")
	if info, err := os.Lstat(own); err == nil && !info.IsDir() {
		_ = os.Remove(own)
	}
	entries, _ := os.ReadDir(own)
	var errs []error
	for _, e := range entries {
		if e.Name() != "modules" && e.Name() != "lfs" { // downloads
			errs = append(errs, RemoveAll(filepath.Join(own, e.Name())))
		}
	}
	files[lenderFile], files["objects/info/alternates"] = w.user.Top, filepath.ToSlash(filepath.Join(w.CommonDir, "objects"))+"\n"
	for name, from := range map[string]string{"shallow": w.CommonDir, "info/exclude": w.CommonDir, "info/attributes": w.CommonDir, "info/sparse-checkout": w.GitDir} {
		if data, err := os.ReadFile(filepath.Join(from, name)); err == nil {
			files[name] = string(data)
		}
	}
	for name, text := range files {
		name = filepath.Join(own, filepath.FromSlash(name))
		errs = append(errs, os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666))
	}
	return errors.Join(append(errs, os.MkdirAll(filepath.Join(own, "refs"), 0o777), CopyFile(index, filepath.Join(own, "index")))...)
}

// ErrUnrelated means that a worker has checked out a commit that shares no history with its base.
var ErrUnrelated = errors.New("it checked out a commit that shares no history with the branch")

// StartingPoint returns the commit that the files have been changed from. That is base, unless
// a reset or a checkout has taken the worktree's own repository back, or off to the side.
func (w *Worktree) StartingPoint(ctx context.Context, base string) (string, error) {
	log, _ := os.ReadFile(w.path(".git/logs/HEAD"))
	head, jumped := "", false
	for line := range strings.Lines(string(log)) {
		about, action, _ := strings.Cut(line, "\t")
		if ids := strings.Fields(about); len(ids) > 2 && isID(ids[1]) && !isZero(ids[1]) {
			// A commit leaves the files as they are, also when it amends.
			head, jumped = ids[1], jumped || !strings.HasPrefix(action, "commit") && ids[0] != ids[1] && !isZero(ids[0])
		}
	}
	if !jumped {
		return base, nil
	}
	common, err := w.with(`GIT_ALTERNATE_OBJECT_DIRECTORIES="`+quote(filepath.ToSlash(w.path(".git/objects")))+`"`).MergeBase(ctx, base, head)
	if err == nil && common == "" {
		err = ErrUnrelated
	}
	return common, err
}
