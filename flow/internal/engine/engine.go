package engine

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/shell"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

const agentFolder = ".agent"

// An Engine works on one plan, for one actor. Its methods take the plan's lock.
type Engine struct {
	scope
	// ask starts a role for a verdict.
	ask panel.Asker
	// checker, if set, says where checks run in place of the project's folder.
	checker func(log io.Writer) checks.Checker
}

// A scope is the plan's place and the caller. None of its methods takes the plan's lock, so a planTx can use them all.
type scope struct {
	dir   string
	actor Actor
	store *revision.Store
	// work is where commands run, as of the last look at the plan.
	work *atomic.Pointer[string]
	// home is the plan in the user's checkout, if this is a run's copy of it on another branch.
	home *Engine
	memory
	// launch is nil but in a run, where it starts the commands that run for an agent.
	launch shell.Launcher
	// relay is "" but in a run's sandbox, where it is the folder through which changes go to the run.
	relay string
	// labels are those that a step must have to be listed or handed out; nil for any step.
	labels []string
	// seen is what must not have changed for a write to go ahead.
	seen sight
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
				return nil, fault.Wrap(err)
			}
		}
		if at == filepath.Dir(at) {
			return nil, noPlanIn(start, nil)
		}
	}
}

func realFolder(dir string) (string, error) {
	real, err := filepath.Abs(dir)
	if err == nil {
		real, err = filepath.EvalSymlinks(real)
	}
	if isMissing(err) {
		return "", fault.New(fault.Usage, fault.NoPlan, "name a folder that exists", "there is no folder %s", dir)
	}
	return real, fault.Wrap(err)
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func isPlan(dir string) (bool, error) {
	// Listing is slow for a big folder, and only needed for unusual spellings.
	if _, err := os.Lstat(filepath.Join(dir, string(plan.WorkflowFile))); err == nil && !hasForeignWorkflow(dir) {
		return true, nil
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return false, nil //nolint:nilerr // what cannot be seen is no plan
	}
	entries, err := os.ReadDir(dir)
	return marksPlan(dir, entries), err
}

func marksPlan(dir string, entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		role := plan.RoleOf(e.Name())
		return role.Marks() && (role != plan.WorkflowFile || !hasForeignWorkflow(dir))
	})
}

func newEngine(dir string, actor Actor) (*Engine, error) {
	actor, err := actor.checked()
	if err != nil {
		return nil, err
	}
	return &Engine{scope: scope{dir: dir, actor: actor, store: revision.Open(dir), work: &atomic.Pointer[string]{}}.byDescent(), ask: role.Ask}, nil
}

// Dir returns the plan's folder. Paths in results are relative to it.
func (e *Engine) Dir() string { return e.dir }

func (e scope) storePath(name string) string { return filepath.Join(e.dir, ".flow", name) }

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// As returns an engine for the same plan that acts for another.
func (e *Engine) As(actor Actor) *Engine {
	other := *e
	other.actor = actor
	return &other
}
