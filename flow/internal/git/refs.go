package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ErrNoRef means that a name does not lead to a commit.
var ErrNoRef = errors.New("no such git commit")

// Resolve returns the id of the commit that ref names, or an error that wraps
// [ErrNoRef].
func (r *Repo) Resolve(ctx context.Context, ref string) (string, error) {
	if err := checkRefs(ref); err != nil {
		return "", err
	}
	name := ref + "^{commit}"
	if strings.HasPrefix(ref, ":/") {
		name = ref // all the rest is a pattern to find in messages
	}
	out, err := r.output(ctx, "rev-parse", "--verify", "--quiet", name)
	var failed *failure
	switch id := strings.TrimSpace(out); {
	case err == nil && isID(id):
		return id, nil
	case err != nil && !errors.As(err, &failed):
		return "", err
	case failed != nil && failed.words != "":
		return "", fmt.Errorf("%w: %q: %s", ErrNoRef, ref, failed.words)
	}
	return "", fmt.Errorf("%w: %q; check the name, or fetch it if this clone is shallow", ErrNoRef, ref)
}

// MergeBase returns the best common ancestor of two commits, or "" if they have none.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	if err := checkRefs(a, b); err != nil {
		return "", err
	}
	out, err := r.output(ctx, "merge-base", a, b)
	if exitedWith(err, 1) {
		return "", nil
	}
	return strings.TrimSpace(out), err
}

// Contains reports whether a commit, given by its id, is tip or one of its ancestors.
func (r *Repo) Contains(ctx context.Context, tip, commit string) bool {
	base, _ := r.MergeBase(ctx, tip, commit)
	return base != "" && base == commit
}

// Merging returns the commits that a merge in progress is bringing in.
func (r *Repo) Merging() []string {
	data, _ := os.ReadFile(filepath.Join(r.GitDir, "MERGE_HEAD"))
	var commits []string
	for id := range strings.FieldsSeq(string(data)) {
		if isID(id) {
			commits = append(commits, id)
		}
	}
	return commits
}

// checkRefs refuses what git would read as an option. No ref starts with a dash.
func checkRefs(refs ...string) error {
	for _, ref := range refs {
		if ref == "" || ref[0] == '-' || strings.ContainsRune(ref, 0) {
			return fmt.Errorf("%w: %q; name a branch, a tag or a commit", ErrNoRef, ref)
		}
	}
	return nil
}

func isID(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}

func isZero(id string) bool { return strings.Trim(id, "0") == "" }
