package dispatch

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

// A site is the worktrees that a run makes beside the user's checkout.
type site struct {
	checkout *checkout.Checkout
	shop     *git.Workshop
	// merging lets one step at a time be merged, in the workspace that it guards.
	merging sync.Mutex
	merge   *workspace
}

func newSite(c *checkout.Checkout, planDir string) *site {
	// Outside the checkout, so that the user's tools do not find a second copy of the project in it.
	cache, err := os.UserCacheDir()
	if err != nil || os.MkdirAll(filepath.Join(cache, "flow"), 0o700) != nil {
		cache = os.TempDir()
	} else {
		cache = filepath.Join(cache, "flow")
	}
	return &site{checkout: c, shop: &git.Workshop{Repo: c.Repo, Dir: filepath.Join(cache, "flow-"+words.ShortSum(planDir))}}
}

// A workspace is a worktree, with the folder in it where the plan's commands run.
type workspace struct {
	*git.Worktree
	dir string
	// base is the commit for which the set-up command last ran.
	base string
}

func (b *workspace) missing() bool { return b == nil || !b.Exists() }

func (st *site) addWorkspace(ctx context.Context, name, commit string) (*workspace, error) {
	tree, err := st.shop.Add(ctx, name, commit)
	if err != nil {
		return nil, err
	}
	b := &workspace{Worktree: tree, dir: filepath.Join(tree.Top, filepath.FromSlash(st.checkout.Prefix))}
	return b, os.MkdirAll(b.dir, 0o777)
}

func (st *site) mergeWorkspace(ctx context.Context, tip string) (_ *workspace, err error) {
	if st.merge.missing() {
		st.merge, err = st.addWorkspace(ctx, "merge", tip)
	}
	return st.merge, err
}

// reset also makes the work folder, which git lacks if the plan is not committed.
func (b *workspace) reset(ctx context.Context, commit string) error {
	if err := b.Reset(ctx, commit); err != nil {
		return err
	}
	return os.MkdirAll(b.dir, 0o777)
}

// recover settles the last merge, keeps what the workers of these steps had done so far, and removes every worktree.
func (st *site) recover(ctx context.Context, steps map[string]journal.Standing) error {
	if st.checkout.Repo == nil {
		return nil
	}
	for id, standing := range steps {
		if standing.Asked == "" {
			continue
		}
		st.checkout.Repo.ReleaseRef(st.checkout.Ref(id))
		// Whatever goes wrong here, the branch still has the round before.
		if stray := st.shop.Stray(words.ShortSum(id)); stray != nil && standing.AtWork != "" {
			_ = stray.Rescue(ctx, st.checkout.Ref(id), id, standing.AtWork)
		}
	}
	st.merge = nil
	return errors.Join(st.checkout.Recover(ctx), st.shop.Clear())
}

// checker runs the plan's commands on a workspace.
func (r *run) checker(b *workspace, log io.Writer) *checks.Runner {
	c := checks.NewRunner(b.dir, nil, log)
	c.Env = []string{"FLOW_AGENT=" + engine.RunName}
	return c
}

// setUp runs the policy's set-up command on a workspace. failed says how that went wrong.
func (r *run) setUp(ctx context.Context, b *workspace, step string) (failed *roundFailure, err error) {
	command := r.policy.Load().Run.Setup
	if command == "" {
		return nil, nil
	}
	log, path, err := r.openLog(step, "setup")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	c := r.checker(b, log)
	c.Env = append(c.Env, "FLOW_CHECKOUT="+r.agent.ProjectDir())
	result, err := c.Run(ctx, "setup", plan.Check{Run: command}, 0, 0)
	if err != nil || result.OK {
		return nil, err
	}
	return &roundFailure{Text: "the set-up command, `" + command + "`, " + result.Problem, Detail: result.Tail, Log: path}, nil
}
