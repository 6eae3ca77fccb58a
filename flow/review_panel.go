package flow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/plan"
)

// An Absence is a role that gave no answer that could be used.
type Absence struct {
	Role string `json:"role"`
	Why  string `json:"why"`
	// Tail is the end of what it printed.
	Tail string `json:"tail,omitempty"`
}

// defaultPanel is who is asked when the caller names nobody. Other roles may be workers, so it is not all of them.
func defaultPanel(policy plan.Policy) []string {
	switch reviewer := policy.Role("reviewer"); {
	case len(policy.Reviewers) > 0:
		return policy.Reviewers
	case reviewer != nil:
		return []string{reviewer.Name}
	case len(policy.Roles) == 1:
		return []string{policy.Roles[0].Name}
	}
	return nil
}

// panel returns the roles to start: those named, or else the policy's.
func (s *scene) panel(names []string) ([]plan.RoleConfig, error) {
	policy, rules := s.plan.Policy(), pathOf(s.plan, plan.RulesFile)
	switch {
	case policy.Unreadable:
		return nil, refuse(Invalid, "invalid-plan", "have a person mend it", "no role is started, because the policy in %s cannot be read", rules).with(s.errorsIn(rules))
	case len(policy.Roles) == 0:
		return nil, refuse(Usage, "no-role", "a person adds one with `flow setup AGENT`, or writes roles: {reviewer: {agent: claude}} in the front matter of "+rules, "the plan has no roles to start")
	case len(names) > 0 && defaultPanel(policy) != nil && !slices.Equal(names, defaultPanel(policy)) && s.actor.Agent:
		return nil, refuse(NotAllowed, "needs-person", "leave out --role, and the whole panel is asked", "the policy has a panel, and an agent cannot choose who sits on it")
	case len(names) == 0:
		if names = defaultPanel(policy); names == nil {
			return nil, refuse(Usage, "no-role", "name one with --role, or write review: {by: [ROLE]} in "+rules, "the plan has several roles, and none is named as the reviewer")
		}
	}
	var panel []plan.RoleConfig
	for _, name := range names {
		config := policy.Role(name)
		if config == nil {
			return nil, refuse(Usage, "no-role", policy.SuggestRole(name, "the roles are in the front matter of "+rules), "%q is not a role", name)
		}
		if !slices.Contains(panel, *config) {
			panel = append(panel, *config)
		}
	}
	return panel, s.mustTrust(panel)
}

// mustTrust keeps an agent from being judged by a panel that it may have written itself.
func (s *scene) mustTrust(panel []plan.RoleConfig) error {
	if !s.actor.Agent {
		return nil
	}
	policies, err := s.policies()
	if err != nil {
		return err
	}
	unconfirmed := func(what string) error {
		return refuse(NotAllowed, "unconfirmed", "undo the edit, or ask a person to run `flow confirm`", "no role is started for an agent while a hand edit of %s is unconfirmed", what)
	}
	written, confirmed := policies[0], policies[len(policies)-1]
	if confirmed.Unreadable || written.Need != confirmed.Need || !slices.Equal(written.Reviewers, confirmed.Reviewers) {
		return unconfirmed("the review policy")
	}
	b, _ := s.baseline()
	changed, err := b.protectedChanges(protectGlobs(policies...))
	for _, config := range panel {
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

// A hearing is one role's turn: what it is given, and then its answer or why there is none.
type hearing struct {
	role   plan.RoleConfig
	packet role.Packet
	answer role.Answer
	absent *Absence
}

// hear starts the roles side by side, without the plan's lock. None sees another's answer, and progress
// shows none, so that a caller cannot stop a review that is going badly.
func (e *Engine) hear(ctx context.Context, hearings []*hearing, progress io.Writer) {
	var mu sync.Mutex
	report := func(format string, name string) {
		mu.Lock()
		defer mu.Unlock()
		if progress != nil {
			fmt.Fprintf(progress, format, name)
		}
	}
	var running sync.WaitGroup
	for _, h := range hearings {
		if h.absent != nil {
			continue
		}
		report("asking %s\n", h.role.Name)
		running.Go(func() {
			var err error
			if h.answer, err = e.ask(ctx, h.role, role.Place{Work: e.workDir(), Plan: e.dir}, h.packet); err != nil {
				h.absent = &Absence{Role: h.role.Name, Why: err.Error()}
				if failure, ok := errors.AsType[*role.Failure](err); ok {
					h.absent.Tail = failure.Tail
				}
			}
			report("%s has finished\n", h.role.Name)
		})
	}
	running.Wait()
}
