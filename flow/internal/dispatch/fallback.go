package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

const (
	defaultBackoff = 5 * time.Second
	// Pauses double up to longestBackoff times the first. With the default, the tries outlast a five-hour usage limit.
	longestBackoff, mostTries = 180, 30
	// A limit that ends within shortLimit times the first pause is sat out, even by a role with a fallback.
	shortLimit = 12
	// forGood is how long a role rests that no wait will help.
	forGood = 100 * 365 * 24 * time.Hour
)

// quotas is what the tasks of a run know of each role's agent.
type quotas struct {
	mu sync.Mutex
	// backAt is when a role that is out of quota is worth another try. An edited role starts afresh.
	backAt map[plan.RoleConfig]time.Time
	// told has the roles whose long pause the user has been told of.
	told sync.Map
}

// wallClock goes on while a laptop sleeps, as a provider's limits do.
func wallClock() time.Time { return time.Now().Round(0) }

func (q *quotas) rest(config plan.RoleConfig, wait time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.backAt == nil {
		q.backAt = map[plan.RoleConfig]time.Time{}
	}
	q.backAt[config] = wallClock().Add(wait)
}

// next returns the first of the roles that is not resting, or else the one that is back first, and when.
func (q *quotas) next(roles []plan.RoleConfig) (config plan.RoleConfig, wait time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := wallClock()
	left := func(r plan.RoleConfig) time.Duration { return max(q.backAt[r].Sub(now), 0) }
	config = slices.MinFunc(roles, func(a, b plan.RoleConfig) int { return cmp.Compare(left(a), left(b)) })
	return config, left(config)
}

// candidates returns a role as the policy has it now, and then the fallbacks that may do its job. It leaves out those that are barred.
func (t *task) candidates(own plan.RoleConfig, barred []plan.RoleConfig) []plan.RoleConfig {
	policy := *t.policy.Load()
	return slices.DeleteFunc(role.WithFallbacks(policy, *cmp.Or(policy.Role(own.Name), &own)), func(r plan.RoleConfig) bool {
		skip := r.Name != own.Name && role.Among(barred, r.Name)
		if skip {
			t.noteOnce(whyNoStandIn(r.Name, own.Name).String())
		}
		return skip
	})
}

func whyNoStandIn(fallback, name string) phrase.Text {
	return phrase.Of("%s cannot take over from %s: no role may both do work and judge it, or vote twice", fallback, name)
}

// barredFromWork are the roles that judge work, and so never do it in another's place.
func barredFromWork(policy plan.Policy) []plan.RoleConfig {
	return rolesNamed(policy, append(slices.Clip(policy.Panel()), policy.Run.Judge)...)
}

// barredFromJudging are the authors of some work, the roles that may have done it for them, and those with a vote of their own.
func barredFromJudging(policy plan.Policy, authors ...string) []plan.RoleConfig {
	return append(role.WithFallbacks(policy, rolesNamed(policy, authors...)...), rolesNamed(policy, policy.Panel()...)...)
}

// barredFromAccepting are the roles that may have done any step of the plan.
func barredFromAccepting(p *plan.Plan, policy plan.Policy) []plan.RoleConfig {
	return role.WithFallbacks(policy, workersOf(p, policy)...)
}

// workersOf returns the implementer, and the roles that steps name.
func workersOf(p *plan.Plan, policy plan.Policy) []plan.RoleConfig {
	usual, _ := rolesFor(p, policy, &plan.Step{}) // there may be none
	names := []string{usual.implementer.Name}
	for _, step := range p.Steps {
		names = append(names, step.Role)
	}
	return rolesNamed(policy, names...)
}

func rolesNamed(policy plan.Policy, names ...string) (roles []plan.RoleConfig) {
	for _, name := range names {
		if config := policy.Role(name); config != nil && !role.Among(roles, name) {
			roles = append(roles, *config)
		}
	}
	return roles
}

// attempt starts a role, and again for as long as what stops it is not its own fault: at once through a fallback, or else after a pause.
func (t *task) attempt(ctx context.Context, step string, own plan.RoleConfig, barred []plan.RoleConfig, start func(context.Context, *meter) (role.Usage, error)) error {
	first := cmp.Or(t.policy.Load().Run.Backoff, defaultBackoff)
	longest, pause := longestBackoff*first, first
	var paused time.Duration
	for tries, again := 0, false; ; again = true {
		if err := cmp.Or(ctx.Err(), t.budgets()); err != nil {
			return err
		}
		roles := t.candidates(own, barred)
		config, _ := t.quotas.next(roles)
		m := t.newMeter(step, roles[0], config, again)
		if config.Name != own.Name {
			t.record(journal.Record{Kind: journal.Note, Step: step, Text: config.Name + " takes over from " + own.Name + ", whose agent is out of quota"})
		}
		err := m.run(ctx, start)
		failure, failed := errors.AsType[*role.Failure](err)
		switch {
		case !failed:
			t.quotas.told.Delete(own.Name)
			return err
		case t.budgets() != nil:
			return t.budgets()
		case !failure.Transient && !failure.Unstartable:
			return err
		}
		wait, next := max(pause, failure.RetryAfter), config
		if len(roles) > 1 && handsOver(failure, config.Name != own.Name, first) {
			if failure.Unstartable {
				t.quotas.rest(config, forGood)
			} else {
				t.quotas.rest(config, cmp.Or(failure.RetryAfter, longest))
			}
			next, wait = t.quotas.next(roles)
		} else if failure.Unstartable {
			wait = forGood
		}
		// A fallback's tries do not end a run whose own role will be back.
		if _, back := t.quotas.next(roles[:1]); config == roles[0] || back > forGood/2 {
			tries++
		}
		if wait > 0 && t.isAdviser(own.Name) {
			return err // nothing waits for it
		} else if wait > forGood/2 || tries >= mostTries {
			// Every other step would meet the same, and be blocked for it.
			hint := phrase.Of("fix that, and `{flow run}` carries on; what it printed is in %s", m.path)
			if config.Run == "" {
				hint = phrase.Of("its agent is %s; %s", config.Agent, hint)
			}
			err := fault.New(fault.NotAllowed, fault.RoleFailed, hint, "the role %s %s", config.Name, failure.Why)
			t.stop(err)
			return err
		}
		shown := wait.Round(time.Millisecond)
		if wait > time.Second {
			shown = wait.Round(time.Second)
		}
		then := "trying again in " + shown.String()
		if wait == 0 {
			then = "switching to " + next.Name
		}
		t.record(journal.Record{Kind: journal.Retrying, Step: step, Role: config.Name, Log: m.path, Text: "it " + failure.Why + "; " + then})
		paused += wait
		long := paused >= longest
		if long {
			if _, told := t.quotas.told.LoadOrStore(own.Name, true); !told {
				t.notify("paused", fmt.Sprintf("the role %s %s; the run tries again at %s", config.Name, failure.Why, time.Now().Add(wait).Format("15:04 on Mon 2 Jan")))
			}
		}
		t.pause(ctx, wait, long, func() bool { return !slices.Equal(roles, t.candidates(own, barred)) })
		pause = min(2*pause, longest)
	}
}

// handsOver reports whether a failure is worth turning to another role for. A fallback that cannot start must not end a run that can wait.
func handsOver(f *role.Failure, isFallback bool, firstPause time.Duration) bool {
	short := f.RetryAfter > 0 && f.RetryAfter < shortLimit*firstPause
	return f.OutOfQuota && !short || f.Unstartable && isFallback
}

// pause waits, but only until the user edits the roles, as to add a fallback. A run that is asked to stop does not sit out a long one.
func (t *task) pause(ctx context.Context, wait time.Duration, long bool, edited func() bool) {
	for end := wallClock().Add(wait); ctx.Err() == nil && wallClock().Before(end) && !edited(); {
		select {
		case <-time.After(min(time.Until(end), time.Second)):
		case <-ctx.Done():
		}
		if long && t.stopping.Load() {
			t.cancel(nil)
		}
	}
}

func (t *task) isAdviser(name string) bool {
	config := t.policy.Load().Role(name)
	return config != nil && config.Advisory && name != t.roles.implementer.Name
}

// lastWorker is the implementer, or the fallback that finished the work for it.
func (t *task) lastWorker() string {
	if began := t.progress().Briefed; began != nil && began.Role != "" {
		return began.Role
	}
	return t.roles.implementer.Name
}
