package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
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

// Mark returns the position of the end of HEAD's reflog, or 0 if there is none.
func (r *Repo) Mark() int64 {
	info, err := os.Stat(r.reflog())
	if err != nil {
		return 0
	}
	return info.Size()
}

// Visited returns the distinct commits that HEAD has moved to since [Repo.Mark]
// returned mark, oldest first: an empty list if it has not moved. It returns
// nil if the reflog is missing, or no longer has an entry that ends at mark.
func (r *Repo) Visited(mark int64) []string {
	if mark < 0 {
		return nil
	}
	f, err := os.Open(r.reflog())
	if err != nil {
		return nil
	}
	defer f.Close()
	if mark > 0 {
		var last [1]byte
		if _, err := f.ReadAt(last[:], mark-1); err != nil || last[0] != '\n' {
			return nil
		}
	}
	data, err := io.ReadAll(io.NewSectionReader(f, mark, 1<<40))
	if err != nil {
		return nil
	}
	commits, seen := []string{}, map[string]bool{}
	for line := range strings.Lines(string(data)) {
		if !strings.HasSuffix(line, "\n") {
			break // git is still writing it
		}
		fields := strings.SplitN(line, " ", 3)
		if len(fields) < 3 || !isID(fields[1]) {
			return nil
		}
		if id := fields[1]; !seen[id] && !isZero(id) {
			commits, seen[id] = append(commits, id), true
		}
	}
	return commits
}

func (r *Repo) reflog() string { return filepath.Join(r.GitDir, "logs", "HEAD") }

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

// Touching returns the newest commits of HEAD that changed one of the paths, or none if git cannot say.
func (r *Repo) Touching(ctx context.Context, most int, paths ...string) []string {
	out, _ := r.output(ctx, withPaths([]string{"rev-list", "--max-count=" + strconv.Itoa(most), "HEAD"}, paths...)...)
	return strings.Fields(out)
}

// LastToAdd returns the newest commit of HEAD since base that added one of the texts to one of the paths, or took one away. It is "" if git finds none.
func (r *Repo) LastToAdd(ctx context.Context, base string, texts, paths []string) string {
	var patterns []string
	for _, text := range texts {
		patterns = append(patterns, regexp.QuoteMeta(text))
	}
	out, _ := r.output(ctx, withPaths([]string{"log", "--max-count=1", "--format=%H", "--no-patch", "--no-show-signature", "--topo-order",
		"--pickaxe-regex", "-S" + strings.Join(patterns, "|"), base + "..HEAD"}, paths...)...)
	return strings.TrimSpace(out)
}
