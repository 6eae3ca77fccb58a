// Package workspace keeps the repositories that a run's workers and checks use, outside the user's checkout.
//
// They stay between steps and runs with their ignored files, so that an install or a build starts warm.
package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/paths"
)

// A Pool is the workspaces of one plan. It is safe for concurrent use.
type Pool struct {
	// Dir holds them all.
	Dir string

	repo     *git.Repo
	prefix   string
	borrowed git.Borrowed

	mu    sync.Mutex
	taken map[int]bool
	// trees are kept from step to step, since each knows how far its index has come.
	trees map[string]*git.Worktree
}

// A Slot is the workspaces of one step under way.
type Slot struct {
	// Work is the worker's. Check is for the checks that decide, and no worker is ever started in it.
	// Copy is for checks that need what the user has not committed.
	// Trial is for the checks with part of the work undone.
	// Judge is for the judge, who must neither meet what a worker left nor leave anything for a check.
	Work, Check, Copy, Trial, Judge *Workspace
}

// cacheDir is outside the checkout, so that the user's tools do not find a second copy of the project in it.
// A container's user often has no home folder that it can write.
func cacheDir() string {
	if cache, err := os.UserCacheDir(); err == nil && os.MkdirAll(filepath.Join(cache, "flow"), 0o700) == nil {
		return filepath.Join(cache, "flow")
	}
	return filepath.Join(os.TempDir(), "flow-"+strconv.Itoa(os.Getuid()))
}

// DirOf returns the folder of a plan's workspaces.
func DirOf(planDir string) string {
	return filepath.Join(cacheDir(), "workspaces", words.ShortSum(planDir))
}

// branchesFolder has the worktrees of runs on a branch of their own. They are no workspaces, and share only the place.
const branchesFolder = "branches"

// BranchesOf returns the folder of a plan's worktrees for `flow run --branch`.
func BranchesOf(planDir string) string { return filepath.Join(DirOf(planDir), branchesFolder) }

// InBranches reports whether a folder is in one of those worktrees, of any plan.
func InBranches(dir string) bool {
	all, _ := paths.Resolve(filepath.Dir(DirOf("")))
	inside, _ := filepath.Rel(all, dir)
	parts := strings.Split(inside, string(filepath.Separator))
	return len(parts) > 2 && parts[0] != ".." && parts[1] == branchesFolder
}

// Touch keeps a plan's folder from being removed as idle.
func Touch(planDir string) { _ = os.Chtimes(DirOf(planDir), time.Time{}, time.Now()) }

// Open makes no workspace yet. prefix is the path in the repository of the folder where commands run.
func Open(ctx context.Context, planDir string, repo *git.Repo, prefix, branch string) (*Pool, error) {
	borrowed, err := repo.Borrow(ctx, branch)
	return &Pool{Dir: DirOf(planDir), repo: repo, prefix: prefix, borrowed: borrowed, taken: map[int]bool{}, trees: map[string]*git.Worktree{}}, err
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
	slot = Slot{p.workspace("work", n), p.workspace("check", n), p.workspace("copy", n), p.workspace("trial", n), p.workspace("judge", n)}
	for _, w := range []*Workspace{slot.Work, slot.Check, slot.Trial} {
		w.tree = cmp.Or(p.trees[w.Top], w.tree)
		p.trees[w.Top] = w.tree
	}
	// Each step gets the refs anew, since the one before it may have made a tag.
	borrow := sync.OnceValues(func() (git.Borrowed, error) { return p.repo.WithRefs(context.Background(), p.borrowed) })
	slot.Work.borrow, slot.Check.borrow, slot.Trial.borrow, slot.Judge.borrow = borrow, borrow, borrow, borrow
	return slot, func() {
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
