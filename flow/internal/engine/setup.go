package engine

import (
	"context"

	"github.com/flow/flow/flow/plan"
)

// ProjectDir returns the folder in which checks run and agents work: the plan's, or the parent of .agent/.
func (e *Engine) ProjectDir() string { return e.workDir() }

// EditRules gives IMPLEMENTATION.md, whose front matter is the policy, the bytes that rewrite makes of it.
// Nil stands for no file. It is a shortcut, so an agent's edit stays pending until a person approves.
func (e *Engine) EditRules(ctx context.Context, message string, rewrite func(old []byte) ([]byte, error)) (*Draft, error) {
	return e.shortcut(ctx, message, func(ed *edit) error {
		file := PathOf(ed.plan, plan.RulesFile)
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
