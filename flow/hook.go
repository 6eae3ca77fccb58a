package flow

import (
	"context"

	"github.com/flow/flow/flow/internal/git"
)

// A Hook is the state of a repository's pre-commit hook.
type Hook struct {
	Path      string `json:"path"`
	Installed bool   `json:"installed"`
	// Changed is false if the hook was as wanted already.
	Changed bool `json:"changed"`
	// Kept is the hook that was there before, which runs too.
	Kept string `json:"kept,omitempty"`
}

// InstallHook makes git run `flow check --staged` before each commit in dir's repository. A hook that is there
// already keeps running. program is the flow to use when there is none on the PATH.
func InstallHook(ctx context.Context, dir, program string) (*Hook, error) {
	return withHook(ctx, dir, func(repo *git.Repo) (git.Hook, error) { return repo.InstallHook(ctx, program) })
}

// UninstallHook undoes InstallHook, and puts back the hook that was there.
func UninstallHook(ctx context.Context, dir string) (*Hook, error) {
	return withHook(ctx, dir, func(repo *git.Repo) (git.Hook, error) { return repo.UninstallHook(ctx) })
}

func withHook(ctx context.Context, dir string, fn func(*git.Repo) (git.Hook, error)) (*Hook, error) {
	repo, err := findRepo(ctx, dir)
	if err != nil {
		return nil, err
	}
	hook, err := fn(repo)
	if err != nil {
		return nil, &Error{Kind: IO, Code: "hook", Message: err.Error(), Hint: "you can also call `flow check --staged` from a hook of your own", cause: err}
	}
	return &Hook{Path: hook.Path, Installed: hook.Installed, Changed: hook.Changed, Kept: hook.Kept}, nil
}
