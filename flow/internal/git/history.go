package git

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Logged is a commit, with what its message says about steps.
type Logged struct {
	ID, Subject string
	// Parent is the first, and is "" for the oldest commit of a repository or of a shallow clone.
	Parent string
	// Time is the author's, which a rebase keeps.
	Time time.Time
	// Steps and Undoes are the values of its lines Flow-Step and Flow-Undo. A squash moves those out of the trailers, and may indent them.
	Steps, Undoes []string
	// Reverts are the commits that `git revert` names in it.
	Reverts []string
}

// StepCommits lists, newest first, the commits of tip that land a step, undo one, or revert a commit.
// known is what it listed for the tip earlier, which may be "". If tip only adds to that, the rest of the history is not searched again.
func (r *Repo) StepCommits(ctx context.Context, tip, earlier string, known []Logged) ([]Logged, error) {
	args := []string{"--extended-regexp", `--grep=^[[:space:]]*(Flow-Step:|Flow-Undo:|This reverts commit) `, tip}
	if earlier == "" || !r.Contains(ctx, tip, earlier) {
		return r.log(ctx, append(args, "--")...)
	}
	added, err := r.log(ctx, append(args, "^"+earlier, "--")...)
	return append(added, known...), err
}

// CommitsTouching lists, newest first, the commits of tip since base that changed one of the paths.
func (r *Repo) CommitsTouching(ctx context.Context, base, tip string, paths []string) ([]Logged, error) {
	return r.log(ctx, withPaths([]string{"--no-merges", tip, "^" + base}, paths[:min(len(paths), maxPathspecs)]...)...)
}

// CreatedSince reports whether a commit of HEAD that base lacks, on any side of a merge, created this file.
func (r *Repo) CreatedSince(ctx context.Context, base, path string) (bool, error) {
	out, err := r.output(ctx, withPaths([]string{"log", "--format=%H", "--no-patch", "--no-show-signature", "--no-follow", "--no-renames", "--no-merges", "--full-history", "--diff-filter=A", r.Head, "^" + base}, path)...)
	return strings.TrimSpace(out) != "", err
}

// CommitThatAdded returns the newest commit of HEAD that added a text to a file, following renames. Its ID is "" if git finds none.
func (r *Repo) CommitThatAdded(ctx context.Context, text, path string) Logged {
	out, _ := r.output(ctx, withPaths([]string{"log", "--max-count=1", "--format=%H %P", "--no-patch", "--no-show-signature", "--follow", "-S" + text, r.Head}, path)...)
	ids := append(strings.Fields(out), "", "")
	return Logged{ID: ids[0], Parent: ids[1]}
}

func (r *Repo) log(ctx context.Context, args ...string) (commits []Logged, err error) {
	out, err := r.output(ctx, append([]string{"rev-list", "--topo-order", "--encoding=UTF-8", "--format=%at %P%n%B%x00"}, args...)...)
	for _, record := range splitNUL(out) {
		lines := strings.Split(strings.TrimLeft(record, "\n"), "\n") // "commit ID", "TIME PARENTS", the message
		if len(lines) < 3 {
			continue
		}
		about := append(strings.Fields(lines[1]), "", "")
		seconds, _ := strconv.ParseInt(about[0], 10, 64)
		c := Logged{ID: strings.TrimPrefix(lines[0], "commit "), Subject: lines[2], Parent: about[1], Time: time.Unix(seconds, 0).UTC()}
		for _, line := range lines[3:] {
			line = strings.TrimSpace(line)
			if id, is := strings.CutPrefix(line, "Flow-Step: "); is && !slices.Contains(c.Steps, id) {
				c.Steps = append(c.Steps, id)
			} else if id, is := strings.CutPrefix(line, "Flow-Undo: "); is {
				c.Undoes = append(c.Undoes, id)
			} else if rest, is := strings.CutPrefix(line, "This reverts commit "); is {
				c.Reverts = append(c.Reverts, strings.TrimRight(strings.Fields(rest)[0], ".,"))
			}
		}
		commits = append(commits, c)
	}
	return commits, err
}

// KeptWork is [Repo.Kept] for a reader: it leaves the branch as it is. A branch that flow did not make holds none.
func (r *Repo) KeptWork(ctx context.Context, branch string) Work {
	work, tip, _ := r.lastKept(ctx, branch)
	return Work{work.Base, tip}
}

// PatchWithout is the diff from one commit to another as git prints it, without these changes, and cut like that of [Repo.Patch].
func (r *Repo) PatchWithout(ctx context.Context, from, to string, without []Delta, most int) (string, error) {
	args := []string{"-c", "core.quotePath=false", "diff-tree", "-r", "-p", "-M", from, to, "--"}
	for _, d := range without {
		args = append(args, ":(exclude,literal)"+d.Path)
	}
	return r.outputUpTo(ctx, most, args...)
}

// Revert returns a tree or commit's tree without these changes of a commit, merged as `git revert` would. It touches none of the user's files.
func (r *Repo) Revert(ctx context.Context, in, commit string, deltas []Delta) (tree string, conflicts []string, err error) {
	blobs := map[string]Blob{}
	for _, d := range deltas {
		blobs[d.Path] = d.Old
	}
	without, err := r.Amend(ctx, commit, blobs)
	if err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp("", "flow-undo-")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = RemoveAll(dir) }()
	w := r.Worktree(filepath.Join(dir, "files"), filepath.Join(dir, "index"))
	if err := os.Mkdir(w.Top, 0o700); err != nil {
		return "", nil, err
	}
	return w.Merge(ctx, commit, in, without)
}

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
