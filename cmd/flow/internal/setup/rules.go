package setup

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// The messages mark the drafts that are this command's.
const (
	addMessage  = "setup: add the reviewer role and its policy"
	undoMessage = "setup: take an agent out of the review policy"
)

func (j *job) prepareRules() error {
	name := string(plan.RulesFile)
	entries, err := os.ReadDir(j.plan.Dir())
	if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return plan.RoleOf(e.Name()) == plan.RulesFile }); i >= 0 {
		name = entries[i].Name()
	}
	path := filepath.Join(j.plan.Dir(), name)
	data, readErr := read(path)
	if err = errors.Join(err, readErr); err != nil {
		return unusable(name, err)
	}
	name, _ = filepath.Rel(j.dir, path) // the plan is in the project
	j.rules = &file{filepath.ToSlash(name), data, data}
	startable := slices.DeleteFunc(Presets(), func(agent string) bool { return !slices.Contains(j.record.Agents, agent) })
	switch part := (policyPart{j.Agent, &j.record.Policy}); {
	case !j.Undo && !slices.Contains(startable, j.Agent):
		if part.agent = ""; panel(data) == nil {
			j.note("no reviewer role is added for %[1]s, so a person approves drafts; `flow start --agent %[1]s` gives it every role, through `%[2]s`",
				j.Agent, setupOf(j.Agent).acp)
		}
		return j.add(j.rules, part)
	case !j.Undo:
		err := j.add(j.rules, part)
		if others := otherReviewers(j.rules.new, j.Agent); others != nil {
			j.note("the roles that review drafts all use %s, which must be installed too; to have %s review, change their `agent` in %s", strings.Join(others, " or "), j.Agent, j.rules.name)
		}
		return err
	case len(j.record.Agents) == 0:
		return j.remove(j.rules, part)
	case j.record.Policy.Reviewer == j.Agent && len(startable) == 0:
		if j.rules.new, err = part.withoutReviewer(data); isKept(err) {
			j.note("%s: %v", j.rules.name, err)
		} else if err != nil {
			return unusable(j.rules.name, err)
		} else {
			j.record.Policy = addedPolicy{Rules: digest(j.rules.new) == digest([]byte(newRules))}
		}
	case j.record.Policy.Reviewer == j.Agent:
		part.agent = startable[0]
		if j.rules.new, err = part.handOver(data); err != nil {
			return unusable(j.rules.name, err)
		}
	}
	return nil
}

// submitRules sends the policy down the engine's write path. pending is its word that a person must approve.
func (j *job) submitRules(ctx context.Context, actor flow.Actor) (pending *flow.Error, err error) {
	earlier, err := j.plan.Drafts(ctx)
	if err != nil {
		return nil, err
	}
	message, outdated := addMessage, []string{addMessage, undoMessage}
	if j.Undo {
		message = undoMessage
		if !j.rules.changed() && len(j.record.Agents) > 0 {
			return nil, nil
		} else if !j.rules.changed() {
			outdated = outdated[:1]
		}
	}
	earlier = slices.DeleteFunc(earlier, func(d *flow.Draft) bool { return !slices.Contains(outdated, d.Message) })
	if j.rules.changed() {
		j.result.Policy, err = j.plan.EditRules(ctx, message, func(old []byte) ([]byte, error) {
			if !same(old, j.rules.old) {
				return nil, stale(j.rules.name)
			}
			return j.rules.new, nil
		})
		if d := j.result.Policy; d != nil && d.State == flow.DraftPending {
			pending, _ = errors.AsType[*flow.Error](err)
		} else if err != nil {
			return nil, err
		}
	}
	// Runs must not pile drafts up: an earlier one is the same, and is kept, or else it is out of date.
	for _, d := range earlier {
		if now := j.result.Policy; pending != nil && d.State == flow.DraftPending && d.Digest == now.Digest {
			d, j.result.Policy = now, d
		}
		if !actor.Agent || d.Author == actor.Name {
			if _, err := j.plan.Discard(ctx, d.ID); err != nil {
				return nil, err
			}
		}
	}
	if pending != nil {
		id := j.result.Policy.ID
		pending = flow.NewError(pending.Kind, pending.Code, phrase.Of("ask a person to run `{person: flow review %s --approve --commit}`", id),
			"all else is done, but the change to the review policy is draft %s, which needs a person's approval", id)
	}
	return pending, nil
}
