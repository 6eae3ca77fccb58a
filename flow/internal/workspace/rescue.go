package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/words"
)

// stepFile names the step whose worker has the workspace, for as long as its work is on no branch.
const stepFile = "step"

// Begin notes that a worker is about to start on a step.
func (w *Workspace) Begin(step string) error {
	return os.WriteFile(filepath.Join(w.private, stepFile), []byte(step), 0o600)
}

// End notes that its work is kept.
func (w *Workspace) End() { _ = os.Remove(filepath.Join(w.private, stepFile)) }

// Abandoned returns, by step, the workspaces in which a worker was cut off with its run.
func (p *Pool) Abandoned() map[string]*Workspace {
	found := map[string]*Workspace{}
	for _, w := range p.existing() {
		if step, err := os.ReadFile(filepath.Join(w.private, stepFile)); err == nil {
			found[string(step)] = w
		}
	}
	return found
}

// Release 0.1.0 made a git worktree for each step, named after the plan and the step.
func oldName(planDir string) string { return "flow-" + words.ShortSum(planDir) }

// Old returns the worktree that release 0.1.0 left for a step, or nil.
func (p *Pool) Old(planDir, step string) *Workspace {
	name := oldName(planDir) + "-" + words.ShortSum(step)
	top, private := filepath.Join(cacheDir(), oldName(planDir), name), filepath.Join(p.repo.CommonDir, "worktrees", name)
	if _, err := os.Stat(filepath.Join(private, "index")); err != nil {
		return nil
	}
	return &Workspace{Top: top, pool: p, private: private, tree: p.repo.Worktree(top, filepath.Join(private, "index"))}
}

// RemoveOld removes the worktrees of release 0.1.0. Unlike `git worktree prune`, it leaves the user's alone.
func (p *Pool) RemoveOld(planDir string) error {
	folder := filepath.Join(p.repo.CommonDir, "worktrees")
	entries, _ := os.ReadDir(folder)
	errs := []error{git.RemoveAll(filepath.Join(cacheDir(), oldName(planDir)))}
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), oldName(planDir)+"-") {
			errs = append(errs, git.RemoveAll(filepath.Join(folder, e.Name())))
		}
	}
	return errors.Join(errs...)
}
