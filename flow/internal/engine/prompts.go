package engine

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/revision"
)

// promptRecorders names the store's record of the agents whose prompts are kept. The store is never committed,
// so nobody can opt in for a colleague.
const promptRecorders = "prompts-from"

func readPromptRecorders(tx *revision.Tx) ([]string, error) {
	data, err := tx.Get(promptRecorders)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return slices.DeleteFunc(strings.Split(string(data), "\n"), func(name string) bool { return name == "" }), err
}

// AllowPrompts lets [Engine.RecordPrompt] work for the named agent in this checkout, or stops it. Only a person can do either.
func (e *Engine) AllowPrompts(ctx context.Context, agent string, allow bool) error {
	if err := e.actor.CheckGuardChange(); err != nil {
		return err
	}
	return fault.Wrap(e.writeStore(ctx, func(tx *revision.Tx) error {
		names, err := readPromptRecorders(tx)
		if err != nil {
			return err
		}
		if names = slices.DeleteFunc(names, func(name string) bool { return name == agent }); allow {
			names = append(names, agent)
		}
		return tx.Put(revision.State{promptRecorders: []byte(strings.Join(names, "\n") + "\n")})
	}))
}

// PromptsAllowed reports whether [Engine.AllowPrompts] is on for the named agent.
func (e *Engine) PromptsAllowed(ctx context.Context, agent string) (allowed bool, err error) {
	err = e.store.View(ctx, func(tx *revision.Tx) error {
		names, err := readPromptRecorders(tx)
		allowed = slices.Contains(names, agent)
		return err
	})
	return allowed, fault.Wrap(err)
}

// RecordPrompt is [Engine.Say] for words that a person typed to the calling agent. It is refused,
// with the code "needs-person", unless a person has allowed it.
func (e *Engine) RecordPrompt(ctx context.Context, said string) (*Draft, error) {
	allowed, err := e.PromptsAllowed(ctx, e.actor.Name)
	if err != nil {
		return nil, err
	}
	if !allowed {
		return nil, fault.New(fault.NotAllowed, fault.NeedsPerson, "a person can turn it on with `{person: flow setup AGENT --record-prompts}`", "prompts to %s are not recorded in this checkout", e.actor.Name)
	}
	user := e.As(Actor{Name: "user of " + e.actor.Name})
	return user.Say(ctx, said)
}
