// Package git runs the git program for flow. It reads the repository that holds a plan, makes commits and
// worktrees, moves the user's branch, and installs the pre-commit hook and the merge driver.
//
// It reads so that the user's configuration does not change what it sees. Only a [Move] and [Repo.CommitOnly]
// write to the user's index. Inside a hook it sees the index that is about to be committed.
// Paths are slash-separated and relative to [Repo.Top]; a prefix is "" or ends in "/".
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// ErrNoRepo means that a folder is not in a work tree, or git is not installed.
var ErrNoRepo = errors.New("not in a git work tree")

// A Repo is one work tree of a repository. Get one from [Find].
type Repo struct {
	Top       string // the top of the work tree; absolute, like the next two
	GitDir    string // what belongs to this work tree alone
	CommonDir string // what all work trees share
	Prefix    string // the folder given to Find, relative to Top: "" or "a/b/"
	Head      string // the commit at the time of Find; "" before the first

	env    []string
	sha256 bool
	// settings are given to every command, and held is a lock that every command inherits.
	settings []string
	held     *os.File
	// compared is the last comparison. Each stage of a step asks for the same one.
	compared *atomic.Pointer[comparison]
}

// Find returns the repository whose work tree holds dir, which need not exist.
// It starts at most one process, and none when there is no repository.
func Find(ctx context.Context, dir string) (*Repo, error) {
	dir, missing, err := nearestFolder(dir)
	if err != nil {
		return nil, err
	}
	top := nearestTop(dir)
	location := inheritedLocation(dir, top)
	if top == "" && location == nil {
		return nil, ErrNoRepo
	}

	// rev-parse has no -z, so its answer "true" parts paths that may hold newlines.
	const part = "--is-inside-work-tree"
	probe := Repo{Top: dir, env: append(plainEnvironment(), location...)}
	out, err := probe.output(ctx, "rev-parse", "--show-toplevel", part, "--absolute-git-dir", part,
		"--git-common-dir", part, "--show-prefix", part, "--show-object-format", "--verify", "--quiet", "HEAD")
	if err != nil && !exitedWith(err, 1) { // 1 is a HEAD with no commit yet
		return nil, explainFind(err)
	}
	fields := strings.Split(out, "\ntrue\n")
	if len(fields) != 5 {
		return nil, ErrNoRepo
	}
	format, head, _ := strings.Cut(fields[4], "\n")
	r := &Repo{
		Top:       filepath.Clean(fields[0]),
		GitDir:    filepath.Clean(fields[1]),
		CommonDir: resolve(dir, fields[2]),
		Prefix:    fields[3] + missing,
		Head:      strings.TrimSpace(head),
		env:       probe.env,
		sha256:    format == "sha256",
		compared:  new(atomic.Pointer[comparison]),
	}
	r.env = append(r.env, "GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.Top)
	if index := r.inheritedIndex(); index != "" {
		r.env = append(r.env, "GIT_INDEX_FILE="+index)
	}
	return r, nil
}

func explainFind(err error) error {
	var failed *failure
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%w: git is not installed, or not on PATH", ErrNoRepo)
	case errors.As(err, &failed) &&
		(strings.Contains(failed.words, "not a git repository") || strings.Contains(failed.words, "must be run in a work tree")):
		return fmt.Errorf("%w: %s", ErrNoRepo, failed.words)
	}
	return err
}

// nearestFolder splits dir into the real path of the part that exists, and the
// rest as a prefix.
func nearestFolder(dir string) (existing, missing string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", "", err
	}
	for {
		existing, err = filepath.EvalSymlinks(dir)
		if !errors.Is(err, os.ErrNotExist) || dir == filepath.Dir(dir) {
			return existing, missing, err
		}
		dir, missing = filepath.Dir(dir), filepath.Base(dir)+"/"+missing
	}
}

// nearestTop returns the first folder from dir upward that has a .git, or "".
func nearestTop(dir string) string {
	for ; !exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// resolve makes name absolute, taking a relative one from dir.
func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
