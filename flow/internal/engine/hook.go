package engine

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/paths"
	"github.com/flow/flow/revision"
)

// A Hook is the state of a repository's pre-commit hook.
type Hook struct {
	Path      string `json:"path"`
	Installed bool   `json:"installed"`
	// Changed is false if the hook was as wanted already.
	Changed bool `json:"changed"`
	// Kept is the hook that was there before, which runs too.
	Kept string `json:"kept,omitempty"`
	// Merges lists the plans, by their folders from the top of the repository, whose files git merges with flow.
	Merges []string `json:"merges,omitempty"`
}

// InstallHook makes git run `flow check --staged` before each commit in dir's repository. A hook that is there
// already keeps running. program is the flow to use when there is none on the PATH. It also does what
// [InstallMergeDriver] does.
func InstallHook(ctx context.Context, dir, program string) (*Hook, error) {
	return installWith(ctx, dir, program, func(repo *git.Repo) (git.Hook, error) { return repo.InstallHook(ctx, program) })
}

// InstallMergeDriver makes git merge the files of the plans in dir's repository with [MergeForGit], and leaves
// the pre-commit hook as it is. It writes only to git's own folder, so each clone needs it once.
func InstallMergeDriver(ctx context.Context, dir, program string) (*Hook, error) {
	return installWith(ctx, dir, program, func(repo *git.Repo) (git.Hook, error) { return repo.Hook(ctx) })
}

func installWith(ctx context.Context, dir, program string, installHook func(*git.Repo) (git.Hook, error)) (*Hook, error) {
	repo, err := findRepo(ctx, dir)
	if err != nil {
		return nil, err
	}
	hook, err := installHook(repo)
	if err != nil {
		return nil, hookError(err)
	}
	folders, changed, err := installDriver(ctx, repo, dir, program)
	if err != nil {
		return nil, fault.Wrap(err)
	}
	return &Hook{Path: hook.Path, Installed: hook.Installed, Changed: hook.Changed || changed, Kept: hook.Kept, Merges: folders}, nil
}

// UninstallHook undoes InstallHook, and puts back the hook that was there. Only a person can.
func UninstallHook(ctx context.Context, dir string, actor Actor) (*Hook, error) {
	if err := actor.CheckGuardChange(); err != nil {
		return nil, err
	}
	repo, err := findRepo(ctx, dir)
	if err != nil {
		return nil, err
	}
	hook, hookErr := repo.UninstallHook(ctx)
	if hookErr != nil && hook.Installed {
		return nil, hookError(hookErr)
	}
	changed, err := repo.UninstallDriver(ctx)
	if err != nil {
		return nil, fault.Wrap(err)
	}
	// Another tool's hook is not an error if only the merge driver was installed.
	if hookErr != nil && (!changed || !errors.Is(hookErr, git.ErrForeignHook)) {
		return nil, hookError(hookErr)
	}
	return &Hook{Path: hook.Path, Installed: hook.Installed, Changed: hook.Changed || changed, Kept: hook.Kept}, nil
}

func hookError(err error) error {
	return fault.Because(fault.New(fault.IO, fault.HookFailed, "you can also call `{flow check --staged}` from a hook of your own", "%v", err), err)
}

// hookBySetup names the store's record that the hook came with an agent's set-up, and so goes with it.
const hookBySetup = "hook-by-setup"

// A HookSite is where a repository's pre-commit hook is, or would be.
type HookSite struct {
	Hook
	// Outside is set when core.hooksPath leads out of the repository, and InTree when it leads to files that can be committed.
	Outside, InTree bool
	// BySetup is set when [Engine.SetUpHook] installed it in this checkout.
	BySetup bool
}

// HookSite returns nil outside git. It changes nothing.
func (e *Engine) HookSite(ctx context.Context) (site *HookSite, err error) {
	err = e.view(ctx, func(tx *planTx) error {
		repo, err := tx.repo()
		if repo == nil {
			return err
		}
		_, unmarked := tx.history.Get(hookBySetup)
		if unmarked != nil && !errors.Is(unmarked, fs.ErrNotExist) {
			return unmarked
		}
		hook, err := repo.Hook(ctx)
		folder := resolved(filepath.Dir(hook.Path))
		private, inTree := paths.Within(resolved(repo.CommonDir), folder), paths.Within(resolved(repo.Top), folder)
		site = &HookSite{
			Hook:    Hook{Path: hook.Path, Installed: hook.Installed, Kept: hook.Kept},
			Outside: !private && !inTree, InTree: inTree && !private, BySetup: unmarked == nil,
		}
		return err
	})
	return site, err
}

// SetUpHook is [InstallHook], or with install false [UninstallHook], as part of an agent's set-up.
func (e *Engine) SetUpHook(ctx context.Context, install bool, program string) (*Hook, error) {
	mark := func(value []byte) error {
		return fault.Wrap(e.writeStore(ctx, func(tx *revision.Tx) error { return tx.Put(revision.State{hookBySetup: value}) }))
	}
	if install {
		if err := mark([]byte("yes\n")); err != nil {
			return nil, err
		}
		return InstallHook(ctx, e.workDir(), program)
	}
	hook, err := UninstallHook(ctx, e.workDir(), e.actor)
	if err != nil {
		return nil, err
	}
	return hook, mark(nil)
}
