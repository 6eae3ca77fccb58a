package setup

import (
	"context"

	"github.com/flow/flow/flow"
)

// gitHook installs git's hook, which no clone inherits. Undoing removes it only if this command put it there.
func (j *job) gitHook(ctx context.Context) error {
	hook, err := j.plan.HookSite(ctx)
	switch {
	case err != nil:
		j.note("git's hook was left alone: %v", err)
	case j.Undo && (hook == nil || !hook.Installed || len(j.record.Agents) > 0):
	case j.Undo && !hook.BySetup:
		j.note("git's hook was not installed by this command here, so it stays; `flow hook uninstall` removes it")
	case hook == nil:
		j.note("this is not a git repository, so there is no git hook; after `git init`, run this again")
	case !j.Undo && hook.Installed:
		j.result.Hook = &hook.Hook
	case hook.Outside:
		j.note("core.hooksPath leads out of this repository, so git's hook was left alone; `flow hook install` would write %s", hook.Path)
	case j.DryRun:
		j.result.Hook = &flow.Hook{Path: hook.Path, Installed: !j.Undo, Changed: true}
	default:
		program := j.Program
		if hook.InTree {
			program = "" // the script may be committed, so it must name no path of this machine
		}
		j.result.Hook, err = j.plan.SetUpHook(ctx, !j.Undo, program)
		return err
	}
	return nil
}
