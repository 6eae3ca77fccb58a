package engine

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/paths"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// CheckGuardChange refuses, with the code "needs-person", an agent's wish to take away a hook that
// watches it, or to choose whether its user's prompts are recorded.
func (a Actor) CheckGuardChange() error {
	return (&scope{actor: a}).requirePerson("take flow's hooks away, or choose whether prompts are recorded", "ask them to run that command themselves")
}

// InRepository reports whether path, which need not exist, is in the repository whose hook checks the plan:
// in one of its worktrees or its git folder. With no repository, the project's folder stands for it.
func (e *Engine) InRepository(ctx context.Context, path string) bool {
	path = resolved(path)
	own, _ := git.Find(ctx, e.dir)
	if own == nil {
		return paths.Within(e.workDir(), path)
	}
	common := resolved(own.CommonDir)
	other, _ := git.Find(ctx, path)
	return paths.Within(common, path) || other != nil && resolved(other.CommonDir) == common
}

// resolved resolves a path for comparison, and ignores errors: a path that cannot be resolved leads to no guarded file.
func resolved(path string) string {
	path, _ = paths.Resolve(path)
	return path
}

// CheckWrite refuses an agent's wish to write or delete what is at path
// behind flow's back: a file that is or would be part of the plan, a folder that holds one, the store,
// git's hook, or a file that would hide the plan; and the same of a plan that extends it, or that it extends. It does not follow a symbolic link at path itself.
func (e *Engine) CheckWrite(ctx context.Context, path string) error {
	if !e.actor.Agent {
		return nil
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return fault.Wrap(err)
	}
	path = filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
	if err := e.checkOwnWrite(ctx, path); err != nil {
		return err
	}
	for _, other := range e.relatedAt(path) {
		if refusal := fault.As(other.checkOwnWrite(ctx, path)); refusal != nil {
			return fault.New(refusal.Kind, refusal.Code, phrase.Of("%s Name that plan with {-C %s}.", refusal.Wording.Hint, other.dir), "in the plan in %s, %s", other.dir, refusal.Wording.Message)
		}
	}
	return nil
}

// relatedAt returns the other plans that a write at path may touch, of those that run their commands where this one does.
func (e *Engine) relatedAt(path string) (related []*Engine) {
	if filepath.Ext(path) != "" && !strings.EqualFold(filepath.Ext(path), ".md") && !strings.Contains(path, ".flow") {
		return nil // every call of a hook comes here
	}
	dirs := usualPlans(e.workDir())
	for at := filepath.Dir(path); paths.Within(e.workDir(), at) && at != filepath.Dir(at); at = filepath.Dir(at) {
		if marked, _ := isPlan(at); marked {
			dirs = append(dirs, at)
		}
	}
	for _, dir := range dirs {
		if dir == e.dir || !paths.Within(dir, path) && !paths.Within(path, dir) {
			continue
		}
		if other := e.planAt(relativePath(e.dir, dir)); other.workDir() == e.workDir() {
			related = append(related, other)
		}
	}
	return related
}

func (e *Engine) checkOwnWrite(ctx context.Context, path string) error {
	folder, name := filepath.Dir(path), filepath.Base(path)
	switch {
	case paths.Within(path, e.dir):
		return directWrite(phrase.Of("%s holds the whole plan", path), "PATH")
	case folder != e.dir && folder == projectOf(e.dir) && plan.RoleOf(name).Marks():
		return directWrite(phrase.Of("%s would hide the plan in "+agentFolder+"/", name), string(plan.RoleOf(name)))
	case name == "pre-commit" && e.isHook(ctx, path):
		return e.actor.CheckGuardChange()
	case !paths.Within(e.dir, path):
		return nil
	}
	file, _ := filepath.Rel(e.dir, path) // it is inside
	file = filepath.ToSlash(file)
	if top, _, _ := strings.Cut(file, "/"); strings.EqualFold(top, ".flow") {
		return fault.New(fault.NotAllowed, fault.DirectWrite, "use flow's commands; `{flow doctor}` checks the store", "%s is in flow's own store", file)
	}
	if info, _ := os.Lstat(path); plan.RoleOf(file) == "" && (info == nil || !info.IsDir()) {
		return nil
	}
	if isPlanFileByName(file) {
		return directWrite(phrase.Of("%s is a plan file", file), file)
	}
	// Only the plan can tell which other steps it links to, and which folders hold them.
	return e.view(ctx, func(tx *planTx) error {
		for _, f := range tx.plan.Files {
			if strings.EqualFold(f.Path, file) {
				return directWrite(phrase.Of("%s is a plan file", file), f.Path)
			}
			if strings.HasPrefix(f.Path, file+"/") {
				return directWrite(phrase.Of("%s holds a plan file", file), f.Path)
			}
		}
		return nil
	})
}

func (e *Engine) isHook(ctx context.Context, path string) bool {
	site, err := e.HookSite(ctx)
	return err == nil && site != nil && site.Installed && resolved(site.Path) == path
}

func directWrite(what phrase.Text, file string) error {
	hint := phrase.Of("Propose the change instead, with flow's propose tool, or: `{flow show %s --json}` for the text and its revision, then `{flow propose -m WHY --base REVISION --put %s=-}` with the new text on standard input (or `{--delete %s}`).", file, file, file)
	switch plan.RoleOf(file) {
	case plan.StepFile:
		hint = phrase.Of("%s For small changes there are `{flow tick}`, `{flow done}`, `{flow set}`, `{flow add}`, `{flow rename}` and `{flow remove}`.", hint)
	case plan.VoiceFile:
		return fault.New(fault.NotAllowed, fault.DirectWrite, "Ask the user to run `{person: flow say TEXT}`. What you have learnt yourself goes in `{flow note TEXT}`.",
			"%s, and only a person can add to it", what)
	case plan.ProgressFile:
		hint = phrase.Of("%s To add an entry, `{flow note TEXT}` is enough.", hint)
	}
	return fault.New(fault.NotAllowed, fault.DirectWrite, hint, "%s, and an agent changes the plan only through flow", what)
}
