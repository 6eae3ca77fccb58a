package engine

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// panelRoles returns the roles to start: those named, or else the policy's.
func (tx *planTx) panelRoles(names []string) ([]plan.RoleConfig, error) {
	policy, rules := tx.plan.Policy(), PathOf(tx.plan, plan.RulesFile)
	switch {
	case policy.Unreadable:
		return nil, fault.With(fault.New(fault.Invalid, fault.InvalidPlan, "have a person fix it", "no role is started, because the policy in %s cannot be read", rules), tx.errorsIn(rules))
	case len(policy.Roles) == 0:
		return nil, fault.New(fault.Usage, fault.NoRole, phrase.Of("a person adds one with `{person: flow setup AGENT}`, or writes roles: {reviewer: {agent: claude}} in the front matter of %s", rules), "the plan has no roles to start")
	case len(names) > 0 && policy.Panel() != nil && !slices.Equal(names, policy.Panel()) && tx.actor.Agent:
		return nil, fault.New(fault.NotAllowed, fault.NeedsPerson, "leave out {--role} to ask all of them", "the policy names the reviewers, so an agent cannot choose them")
	case len(names) == 0:
		if names = policy.Panel(); names == nil {
			return nil, fault.New(fault.Usage, fault.NoRole, phrase.Of("name one with {--role}, or write review: {by: [ROLE]} in %s", rules), "the plan has several roles, and none is named as the reviewer")
		}
	}
	var roles []plan.RoleConfig
	for _, name := range names {
		config := policy.Role(name)
		if config == nil {
			return nil, fault.New(fault.Usage, fault.NoRole, words.DidYouMean(policy.NearestRole(name), phrase.Of("the roles are in the front matter of %s", rules)), "%q is not a role", name)
		}
		if !slices.Contains(roles, *config) {
			roles = append(roles, *config)
		}
	}
	return roles, tx.mustHaveConfirmedRoles(roles)
}

// mustHaveConfirmedRoles refuses to start roles for an agent while a hand edit of them is unconfirmed: the agent may have written them itself.
func (tx *planTx) mustHaveConfirmedRoles(roles []plan.RoleConfig) error {
	if !tx.actor.Agent {
		return nil
	}
	policies, err := tx.policies()
	if err != nil {
		return err
	}
	unconfirmed := func(what string) error {
		return fault.New(fault.NotAllowed, fault.Unconfirmed, "undo the edit, or ask a person to run `{person: flow confirm}`", "no role is started for an agent while a hand edit of %s is unconfirmed", what)
	}
	written, confirmed := policies[0], policies[len(policies)-1]
	if confirmed.Unreadable || written.Need != confirmed.Need || !slices.Equal(written.Reviewers, confirmed.Reviewers) {
		return unconfirmed("the review policy")
	}
	b, _ := tx.baseline()
	sums, err := tx.changedProtected()
	changed := tx.protectedEffects(sums, b.Protected)
	for _, config := range role.WithFallbacks(written, roles...) {
		if was := confirmed.Role(config.Name); was == nil || *was != config {
			return unconfirmed("the role " + config.Name)
		}
		for _, e := range changed {
			if strings.Contains(config.Run, path.Base(e.File)) {
				return unconfirmed(e.File + ", which the role " + config.Name + " runs,")
			}
		}
	}
	return err
}

// askRoles starts roles in the project's folder.
func (e *Engine) askRoles(ctx context.Context, turns []*panel.Turn, progress io.Writer) {
	panel.Hear(ctx, e.ask, role.Place{Work: e.workDir(), Plan: e.dir}, turns, progress)
}
