package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Delta is a path that two trees do not have alike. A side that lacks it has the mode "000000".
type Delta struct {
	Path     string
	Old, New Blob
}

// A Blob is what a tree has at a path.
type Blob struct{ Mode, OID string }

// Exists reports whether there is anything at the path.
func (b Blob) Exists() bool { return !isZero(b.OID) }

// Regular reports whether that is a plain file.
func (b Blob) Regular() bool { return isRegular(b.Mode) }

func (b Blob) submodule() bool { return b.Mode == "160000" }

func (r *Repo) noBlob() Blob { return Blob{"000000", strings.Repeat("0", len(r.emptyID("blob")))} }

// write runs a command that changes the repository. It runs no hook, and syncs objects and refs.
// An index is synced only as it takes the place of the user's.
func (r *Repo) write(ctx context.Context, stdin string, args ...string) (string, error) {
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsync=committed,reference", "-c", "rerere.enabled=false",
		"-c", "submodule.recurse=false", "-c", "core.safecrlf=false"}
	cmd := r.command(ctx, append(settings, args...)...)
	if args[0] == "update-ref" {
		detach(cmd)
	}
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	out, err := capture(ctx, cmd)
	return strings.TrimSuffix(out, "\n"), err
}

func (r *Repo) with(env ...string) *Repo {
	other := *r
	other.env = slices.Concat(r.env, env)
	return &other
}

// Committing returns the repository ready to make commits: as the user, or as flow if git does not know who that is.
func (r *Repo) Committing(ctx context.Context) *Repo {
	for _, who := range []string{"AUTHOR", "COMMITTER"} {
		if _, err := r.output(ctx, "var", "GIT_"+who+"_IDENT"); err != nil {
			r = r.with("GIT_"+who+"_NAME=flow", "GIT_"+who+"_EMAIL=flow@localhost")
		}
	}
	return r
}

// Tip returns the commit that is checked out, and its branch as a full ref, or "HEAD" if it is detached.
func (r *Repo) Tip(ctx context.Context) (commit, branch string, err error) {
	out, err := r.output(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
	if lines := strings.Split(out, "\n"); err == nil && len(lines) >= 2 {
		return lines[0], lines[1], nil
	}
	return "", "", err
}

// Busy names the operation that the user has under way in this work tree, or returns "".
func (r *Repo) Busy() string {
	for _, sign := range [][2]string{
		{"MERGE_HEAD", "merge"}, {"rebase-merge", "rebase"}, {"rebase-apply", "rebase"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisect"},
	} {
		if exists(filepath.Join(r.GitDir, sign[0])) {
			return sign[1]
		}
	}
	return ""
}

// Commit makes a commit of a tree, on no branch.
func (r *Repo) Commit(ctx context.Context, tree, parent, message string) (string, error) {
	return r.write(ctx, strings.ReplaceAll(message, "\x00", ""), "commit-tree", tree+"^{tree}", "-p", parent)
}

// SetRef points a ref at a commit, or deletes it if commit is "".
func (r *Repo) SetRef(ctx context.Context, ref, commit string) error {
	args := []string{"update-ref", ref, commit}
	if commit == "" {
		args = []string{"update-ref", "-d", ref}
	}
	_, err := r.write(ctx, "", args...)
	return err
}

// Between returns what differs from one tree or commit to another, in the order of paths.
func (r *Repo) Between(ctx context.Context, from, to string) ([]Delta, error) {
	if last := r.compared.Load(); last != nil && last.from == from && last.to == to {
		return slices.Clone(last.deltas), nil
	}
	// git would read the index, and has no use for it.
	out, err := r.with("GIT_INDEX_FILE="+r.ownPath("no-index-%s")).output(ctx, "diff-tree", "-r", "--raw", "-z", "--no-abbrev", "--no-renames", from, to, "--")
	if err != nil {
		return nil, err
	}
	diffs, err := parseRaw(out)
	deltas := make([]Delta, len(diffs))
	for i, d := range diffs {
		deltas[i] = Delta{d.path, Blob{d.oldMode, d.oldID}, Blob{d.newMode, d.newID}}
	}
	if err == nil && isID(from) && isID(to) {
		r.compared.Store(&comparison{from, to, slices.Clone(deltas)})
	}
	return deltas, err
}

// A comparison is an answer of [Repo.Between], which ids make true for ever.
type comparison struct {
	from, to string
	deltas   []Delta
}

// Patch returns the unified diff from one commit to another, or its first most bytes and one more.
// What counts as binary is up to this work tree's attributes, and so not to the change itself.
func (r *Repo) Patch(ctx context.Context, from, to string, most int) (string, error) {
	return r.outputUpTo(ctx, most, "-c", "core.quotePath=false", "diff-tree", "-r", "-p", "--stat=120", "-M", "-D", "-U8", from, to, "--")
}

// Store puts a file's bytes in the repository, converted as `git add` would for that path.
// Nil data gives the blob of no file.
func (r *Repo) Store(ctx context.Context, path string, data []byte) (Blob, error) {
	if data == nil {
		return r.noBlob(), nil
	}
	blob := Blob{Mode: r.modeOnDisk(ctx, path, "100644")}
	var err error
	blob.OID, err = r.write(ctx, string(data), "hash-object", "-w", "--stdin", "--path="+path)
	return blob, err
}

// stage sets entries of the index, and touches no file.
func (r *Repo) stage(ctx context.Context, blobs map[string]Blob) error {
	if len(blobs) == 0 {
		return nil
	}
	var info strings.Builder
	for path, blob := range blobs {
		fmt.Fprintf(&info, "%s %s\t%s\x00", blob.Mode, blob.OID, path)
	}
	_, err := r.write(ctx, info.String(), "update-index", "-z", "--index-info")
	return err
}

// CommitOnly commits these files as they are on disk, and leaves whatever else is staged. It runs no hook.
func (r *Repo) CommitOnly(ctx context.Context, message string, paths []string) error {
	list := strings.Join(paths, "\x00")
	fromInput := []string{"--pathspec-from-file=-", "--pathspec-file-nul"}
	r = r.with("GIT_LITERAL_PATHSPECS=1")
	if _, err := r.write(ctx, list, append([]string{"add"}, fromInput...)...); err != nil {
		return err
	}
	_, err := r.write(ctx, list, append([]string{"-c", "core.hooksPath=/dev/null", "commit", "--quiet", "--only", "--message", message}, fromInput...)...)
	return err
}
