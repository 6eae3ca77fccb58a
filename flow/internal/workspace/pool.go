// Package workspace keeps the repositories that a run's workers and checks use, outside the user's checkout.
//
// They stay between steps and runs with their ignored files, so that an install or a build starts warm.
package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/words"
)

// A Pool is the workspaces of one plan. It is safe for concurrent use.
type Pool struct {
	// Dir holds them all.
	Dir string

	repo     *git.Repo
	prefix   string
	borrowed *git.Borrowed

	mu    sync.Mutex
	taken map[int]bool
}

// A Slot is the workspaces of one step under way.
type Slot struct {
	// Work is the worker's. Check is for the checks that decide, and no worker is ever started in it.
	// Copy is for checks that need what the user has not committed.
	Work, Check, Copy *Workspace
}

// cacheDir is outside the checkout, so that the user's tools do not find a second copy of the project in it.
func cacheDir() string {
	if cache, err := os.UserCacheDir(); err == nil {
		return filepath.Join(cache, "flow")
	}
	return filepath.Join(os.TempDir(), "flow-"+strconv.Itoa(os.Getuid()))
}

// DirOf returns the folder of a plan's workspaces.
func DirOf(planDir string) string {
	return filepath.Join(cacheDir(), "workspaces", words.ShortSum(planDir))
}

// Open makes no workspace yet. prefix is the path in the repository of the folder where commands run.
func Open(ctx context.Context, planDir string, repo *git.Repo, prefix, branch string) (*Pool, error) {
	borrowed, err := repo.Borrow(ctx, branch)
	return &Pool{Dir: DirOf(planDir), repo: repo, prefix: prefix, borrowed: borrowed, taken: map[int]bool{}}, err
}

// Take returns the free slot with the lowest number, and the function that frees it.
func (p *Pool) Take() (slot Slot, free func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	n := 0
	for p.taken[n] {
		n++
	}
	p.taken[n] = true
	return Slot{p.workspace("work", n), p.workspace("check", n), p.workspace("copy", n)}, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.taken, n)
	}
}

func (p *Pool) workspace(kind string, slot int) *Workspace {
	name := kind + "-" + strconv.Itoa(slot)
	top, private := filepath.Join(p.Dir, name), filepath.Join(p.Dir, privateFolder, name)
	return &Workspace{Top: top, Dir: filepath.Join(top, filepath.FromSlash(p.prefix)), Slot: slot,
		pool: p, private: private, tree: p.repo.Worktree(top, filepath.Join(private, "index"))}
}
