package engine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
)

// Checkouts returns the top folder of each worktree of dir's repository, its own first. For a run's workspace it also has the user's checkout.
// Outside git it returns dir alone. The paths are absolute, with links resolved.
func Checkouts(ctx context.Context, dir string) ([]string, error) {
	dir, err := realFolder(dir)
	if err != nil {
		return nil, err
	}
	repo, err := git.Find(ctx, dir)
	if errors.Is(err, git.ErrNoRepo) {
		return []string{dir}, nil
	} else if err != nil {
		return nil, fault.Wrap(err)
	}
	var tops []string
	others := otherWorktrees(repo)
	if lender := repo.Lender(); lender != "" {
		others = append(others, lender)
	}
	for _, top := range append([]string{repo.Top}, others...) {
		if top, err := realFolder(top); err == nil && !slices.Contains(tops, top) {
			tops = append(tops, top)
		}
	}
	return tops, nil
}

// otherWorktrees keeps only those that point back, since git remembers a worktree after its folder is deleted or reused.
func otherWorktrees(repo *git.Repo) (tops []string) {
	if filepath.Base(repo.CommonDir) == ".git" {
		tops = append(tops, filepath.Dir(repo.CommonDir))
	}
	records, _ := os.ReadDir(filepath.Join(repo.CommonDir, "worktrees"))
	for _, record := range records {
		folder := filepath.Join(repo.CommonDir, "worktrees", record.Name())
		link := pathIn(filepath.Join(folder, "gitdir"))
		want, _ := os.Stat(folder)
		if got, err := os.Stat(pathIn(link)); err == nil && os.SameFile(got, want) {
			tops = append(tops, filepath.Dir(link))
		}
	}
	return tops
}

// pathIn reads one of git's files that hold a path, or returns "".
func pathIn(file string) string {
	data, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	target := filepath.FromSlash(strings.TrimPrefix(strings.TrimRight(string(data), "\r\n"), "gitdir: "))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(file), target)
}

// Plans returns the folders of the plans in dir and below it, in order. It follows no links, and leaves out
// other checkouts, hidden folders besides .agent/, and what lies below a folder that git ignores.
func Plans(ctx context.Context, dir string) ([]string, error) {
	dir, err := realFolder(dir)
	if err != nil {
		return nil, err
	}
	var ignored map[string]bool
	if repo, _ := git.Find(ctx, dir); repo != nil {
		paths, err := repo.IgnoredPaths(ctx)
		if err != nil {
			return nil, fault.Wrap(err)
		}
		ignored = map[string]bool{}
		for path := range paths {
			ignored[filepath.Join(repo.Top, filepath.FromSlash(path))] = true
		}
	}
	plans := []string{}
	var walk func(at string)
	walk = func(at string) {
		entries, _ := os.ReadDir(at) // what cannot be read is no plan
		if at != dir && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
			return
		}
		if marksPlan(at, entries) {
			plans = append(plans, at)
		}
		for _, e := range entries {
			wanted := e.Name() == agentFolder || e.Name()[0] != '.' && e.Name() != "node_modules"
			if e.IsDir() && wanted && !ignored[at] && ctx.Err() == nil {
				walk(filepath.Join(at, e.Name()))
			}
		}
	}
	walk(dir)
	return plans, fault.Wrap(ctx.Err())
}

// Files returns the paths of the plan's files, in order.
func (e *Engine) Files(ctx context.Context) ([]string, error) {
	paths := []string{}
	err := e.view(ctx, func(tx *planTx) error {
		for _, f := range tx.manifest {
			paths = append(paths, f.Path)
		}
		return nil
	})
	slices.Sort(paths)
	return paths, err
}
