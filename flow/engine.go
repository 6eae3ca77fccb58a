package flow

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

const agentFolder = ".agent"

// An Engine works on one plan, for one actor.
type Engine struct {
	dir   string
	actor Actor
	store *revision.Store
	// recent is nil but in a run.
	recent *git.Recent
	// ask starts a role for a verdict.
	ask func(context.Context, plan.RoleConfig, role.Place, role.Packet) (role.Answer, error)
}

// Open finds the plan in dir or the nearest folder above it, looking into .agent/ too.
func Open(dir string, actor Actor) (*Engine, error) {
	start, err := realFolder(dir)
	if err != nil {
		return nil, err
	}
	for at := start; ; at = filepath.Dir(at) {
		for _, candidate := range []string{at, filepath.Join(at, agentFolder)} {
			if marked, err := isPlan(candidate); marked {
				return newEngine(candidate, actor)
			} else if err != nil && at == start {
				return nil, typed(err)
			}
		}
		if at == filepath.Dir(at) {
			return nil, refuse(Usage, "no-plan", "start one with `flow init`, or name its folder with -C", "there is no WORKFLOW.md or GOAL.md in %s or above it", start)
		}
	}
}

func realFolder(dir string) (string, error) {
	real, err := filepath.Abs(dir)
	if err == nil {
		real, err = filepath.EvalSymlinks(real)
	}
	if isMissing(err) {
		return "", refuse(Usage, "no-plan", "name a folder that exists", "there is no folder %s", dir)
	}
	return real, typed(err)
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func isPlan(dir string) (bool, error) {
	// Listing is slow for a big folder, and only needed for unusual spellings.
	if _, err := os.Lstat(filepath.Join(dir, string(plan.WorkflowFile))); err == nil {
		return true, nil
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return false, nil //nolint:nilerr // what cannot be seen is no plan
	}
	entries, err := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return plan.RoleOf(e.Name()).Marks() }), err
}

func newEngine(dir string, actor Actor) (*Engine, error) {
	actor, err := actor.checked()
	if err != nil {
		return nil, err
	}
	return &Engine{dir: dir, actor: actor, store: revision.Open(dir), ask: role.Ask}, nil
}

// Dir returns the plan's folder. Paths in results are relative to it.
func (e *Engine) Dir() string { return e.dir }

// workDir is where checks run, and what watch and protect globs are relative to.
func (e *Engine) workDir() string {
	if filepath.Base(e.dir) == agentFolder {
		return filepath.Dir(e.dir)
	}
	return e.dir
}

func (e *Engine) storePath(name string) string { return filepath.Join(e.dir, ".flow", name) }
