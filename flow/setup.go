package flow

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// ProjectDir returns the folder in which checks run and agents work: the plan's, or the parent of .agent/.
func (e *Engine) ProjectDir() string { return e.workDir() }

// EditRules gives IMPLEMENTATION.md, whose front matter is the policy, the bytes that rewrite makes of it.
// Nil stands for no file. It is a shortcut, so an agent's edit stays pending until a person approves.
func (e *Engine) EditRules(ctx context.Context, message string, rewrite func(old []byte) ([]byte, error)) (*Draft, error) {
	return e.shortcut(ctx, message, func(ed *edit) error {
		file := pathOf(ed.plan, plan.RulesFile)
		if f := ed.plan.File(file); f != nil && f.Irregular != "" {
			return ed.cannotEdit(file, "it is "+f.Irregular)
		}
		data, err := ed.read(file)
		if err != nil {
			return err
		}
		if data, err = rewrite(data); err != nil {
			return err
		}
		return ed.put(file, data)
	})
}

// Held returns the unfinished steps that the caller has claimed in this checkout. It renews no claim.
func (e *Engine) Held(ctx context.Context) (ids []string, err error) {
	err = e.peek(ctx, func(s *scene) error {
		states, table, err := s.states(plan.Given{})
		ids = nil
		for _, step := range s.plan.Steps {
			if states.Of(step) == plan.Doing && e.holds(table[step.ID]) {
				ids = append(ids, step.ID)
			}
		}
		return err
	})
	return ids, err
}

// CheckWrite refuses, with the code "direct-write", an agent's wish to write or delete what is at path
// behind flow's back: a file that is or would be part of the plan, a folder that holds one, or the store.
// It does not follow a symbolic link at path itself.
func (e *Engine) CheckWrite(ctx context.Context, path string) error {
	if !e.actor.Agent {
		return nil
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return typed(err)
	}
	path = filepath.Join(resolveFolder(filepath.Dir(path)), filepath.Base(path))
	file, inside := within(e.dir, path)
	if _, above := within(path, e.dir); above {
		return directWrite("%s holds the whole plan", path, "PATH")
	}
	if !inside {
		return nil
	}
	parts := strings.Split(file, "/")
	if strings.EqualFold(parts[0], ".flow") {
		return refuse(NotAllowed, "direct-write", "use flow's commands; `flow doctor` checks the store", "%s is in flow's own store", file)
	}
	role := plan.RoleOf(file)
	if info, _ := os.Lstat(path); role == "" && (info == nil || !info.IsDir()) {
		return nil
	}
	if role != "" && (len(parts) == 1 || len(parts) == 3 && strings.EqualFold(parts[0], "steps") && parts[1][0] != '.') {
		return directWrite("%s is a plan file", file, file)
	}
	// Only the plan can tell which other steps it links to, and which folders hold them.
	return e.peek(ctx, func(s *scene) error {
		for _, f := range s.plan.Files {
			if strings.EqualFold(f.Path, file) {
				return directWrite("%s is a plan file", file, f.Path)
			}
			if strings.HasPrefix(f.Path, file+"/") {
				return directWrite("%s holds a plan file", file, f.Path)
			}
		}
		return nil
	})
}

func directWrite(format, subject, file string) error {
	hint := "Propose the change instead, with flow's propose tool, or: `flow show " + file + " --json` for the text and its revision, then " +
		"`flow propose -m WHY --base REVISION --put " + file + "=-` with the new text on standard input (or `--delete " + file + "`)."
	switch plan.RoleOf(file) {
	case plan.StepFile:
		hint += " For small changes there are `flow tick`, `flow done`, `flow set`, `flow add`, `flow rename` and `flow remove`."
	case plan.ProgressFile:
		hint += " To add an entry, `flow note TEXT` is enough."
	}
	return refuse(NotAllowed, "direct-write", hint, format+", and an agent changes the plan only through flow", subject)
}

// resolveFolder follows the symbolic links in as much of an absolute path as exists.
func resolveFolder(dir string) string {
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		return real
	}
	if parent := filepath.Dir(dir); parent != dir {
		return filepath.Join(resolveFolder(parent), filepath.Base(dir))
	}
	return dir
}

// within returns the slash-separated way from a folder to a path, if that is the folder or inside it.
func within(folder, path string) (string, bool) {
	rel, err := filepath.Rel(folder, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// A HookSite is where a repository's pre-commit hook is, or would be.
type HookSite struct {
	Hook
	// Outside is set when core.hooksPath leads out of the repository, and InTree when it leads to files that can be committed.
	Outside, InTree bool
}

// HookSite returns nil outside git. It changes nothing.
func (e *Engine) HookSite(ctx context.Context) (site *HookSite, err error) {
	err = e.peek(ctx, func(s *scene) error {
		repo, err := s.repo()
		if repo == nil {
			return err
		}
		hook, err := repo.Hook(ctx)
		folder := resolveFolder(filepath.Dir(hook.Path))
		_, private := within(resolveFolder(repo.CommonDir), folder)
		_, inTree := within(resolveFolder(repo.Top), folder)
		site = &HookSite{Hook{Path: hook.Path, Installed: hook.Installed, Kept: hook.Kept}, !private && !inTree, inTree && !private}
		return err
	})
	return site, err
}

// listeners names the store's record of the agents whose prompts are kept. The store is never committed,
// so nobody can opt in for a colleague.
const listeners = "prompts-from"

func readListeners(tx *revision.Tx) ([]string, error) {
	data, err := tx.Get(listeners)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return slices.DeleteFunc(strings.Split(string(data), "\n"), func(name string) bool { return name == "" }), err
}

// AllowPrompts lets [Engine.RecordPrompt] work for the named agent in this checkout, or stops it. Only a person can allow it.
func (e *Engine) AllowPrompts(ctx context.Context, agent string, allow bool) error {
	if allow {
		if err := e.requirePerson("have their prompts recorded", "ask them to run that command themselves"); err != nil {
			return err
		}
	}
	return typed(e.store.Update(ctx, func(tx *revision.Tx) error {
		names, err := readListeners(tx)
		if err != nil {
			return err
		}
		if names = slices.DeleteFunc(names, func(name string) bool { return name == agent }); allow {
			names = append(names, agent)
		}
		return tx.Put(revision.State{listeners: []byte(strings.Join(names, "\n") + "\n")})
	}))
}

// PromptsAllowed reports whether [Engine.AllowPrompts] is on for the named agent.
func (e *Engine) PromptsAllowed(ctx context.Context, agent string) (allowed bool, err error) {
	err = e.store.View(ctx, func(tx *revision.Tx) error {
		names, err := readListeners(tx)
		allowed = slices.Contains(names, agent)
		return err
	})
	return allowed, typed(err)
}

// RecordPrompt is [Engine.Say] for words that a person typed to the calling agent. It is refused,
// with the code "needs-person", unless a person has allowed it.
func (e *Engine) RecordPrompt(ctx context.Context, words string) (*Draft, error) {
	allowed, err := e.PromptsAllowed(ctx, e.actor.Name)
	if err != nil {
		return nil, err
	}
	if !allowed {
		return nil, refuse(NotAllowed, "needs-person", "a person can turn it on with `flow setup AGENT --record-prompts`", "prompts to %s are not recorded in this checkout", e.actor.Name)
	}
	user := &Engine{dir: e.dir, store: e.store, actor: Actor{Name: "user of " + e.actor.Name}}
	return user.Say(ctx, words)
}
