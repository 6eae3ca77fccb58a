package dispatch

import (
	"context"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/dispatch/replan"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// A Rehearsal is what a run would do, as far as that can be known without doing it.
type Rehearsal struct {
	Revision string `json:"revision"`
	// Notes say where the run would work and push, what it would run at its end, and which steps lack a check that they need.
	Notes []string `json:"notes,omitempty"`
	// Causes are why the planner is needed now.
	Causes []string `json:"causes,omitempty"`
	// Steps are in an order that one job could take. A gate may yet skip some, and a loop repeat some.
	Steps []Rehearsed `json:"steps"`
}

// Rehearsed is how a run would get one step done.
type Rehearsed struct {
	ID    string     `json:"id"`
	Title string     `json:"title"`
	State plan.State `json:"state"`
	// By is "worker", "command", "input", or "gather" for a step that only passes on what its needs gave.
	By        string   `json:"by"`
	Command   string   `json:"command,omitempty"`
	Role      string   `json:"role,omitempty"`
	Reviewers []string `json:"reviewers,omitempty"`
	// Brief is the implementer's prompt, as it would be now.
	Brief string `json:"brief,omitempty"`
	// Obstacle is why the run could not take the step on.
	Obstacle *fault.Error `json:"obstacle,omitempty"`
}

// Rehearse says what [Run] would do. It starts nothing, and writes nothing.
func Rehearse(ctx context.Context, e *engine.Engine, opts WorkOptions) (*Rehearsal, error) {
	if opts.Branch != "" {
		return rehearseOnBranch(ctx, e, opts)
	}
	return newLoop(e, opts).rehearse(ctx)
}

func (l *loop) rehearse(ctx context.Context) (*Rehearsal, error) {
	var r *Rehearsal
	var needChecks []string
	err := l.agent.View(ctx, func(v *engine.View) error {
		if err := l.prepareRun(ctx, v); err != nil {
			return err
		}
		policy, caller, err := l.policyInForce(v)
		if err != nil {
			return err
		}
		states, _, err := v.States()
		if err != nil {
			return err
		}
		r = &Rehearsal{Revision: v.Revision, Steps: []Rehearsed{}}
		if policy.Run.Planner != "" && l.scope == nil {
			for _, c := range replan.Read(v.Plan, v.Fate).Causes(states, states.Requirements()) {
				r.Causes = append(r.Causes, c.Describe())
			}
		}
		briefs := 0
		for _, step := range inOrder(v.Plan, states) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if !l.takesOn(step.ID) {
				continue
			}
			out := Rehearsed{ID: step.ID, Title: step.Title, State: states.Of(step), By: string(methodOf(step)), Command: step.Run}
			if _, err := l.stepTask(v, caller, policy, states, step); err != nil && fault.CodeOf(err) != fault.NotReady {
				out.Obstacle = fault.As(err)
			}
			if v.Plan.ForPerson(step) {
				out.By, out.Obstacle = string(byPerson), nil
			} else if methodOf(step) == byWorker {
				c, _ := rolesFor(v.Plan, policy, step) // the obstacle says what is missing
				out.Role = c.implementer.Name
				if lacksCheck(v.Plan, step) {
					needChecks = append(needChecks, step.ID)
				}
				for _, config := range c.panel {
					out.Reviewers = append(out.Reviewers, config.Name)
				}
				if briefs++; l.opts.MaxBriefs == 0 || briefs <= l.opts.MaxBriefs {
					if out.Brief, err = assignment(v, &checks.Job{Step: step}, c.implementer, 0, journal.Standing{}); err != nil {
						return err
					}
				}
			}
			r.Steps = append(r.Steps, out)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if r.Notes = l.announcements(ctx); l.policy.Load().Run.Deliver != "" {
		r.Notes = append(r.Notes, "it ends with the deliver command: "+l.policy.Load().Run.Deliver)
	}
	if judge := l.policy.Load().Run.Judge; judge != "" && l.scope == nil {
		r.Notes = append(r.Notes, "the role "+judge+" must accept each requirement")
	}
	if needChecks != nil {
		r.Notes = append(r.Notes, phrase.Of("it would stop to ask you about %s: a step with no check cannot have the evidence that the plan asks for; add a check, or accept a review with `{person: flow set %s evidence=reviewed}`", words.List(needChecks), needChecks[0]).String())
	}
	return r, nil
}

// inOrder lists the steps that are left: those that are ready by their rank, then each after all that it needs.
func inOrder(p *plan.Plan, states *plan.States) (order []*plan.Step) {
	seen := map[*plan.Step]bool{}
	var visit func(*plan.Step)
	visit = func(step *plan.Step) {
		if step == nil || seen[step] || states.Of(step).Settled() {
			return
		}
		seen[step] = true
		for _, first := range p.WaitsFor(step) {
			visit(first)
		}
		if step.Gate == "" && !step.FinishesWithParts() {
			order = append(order, step)
		}
	}
	for _, pick := range states.Rank() {
		visit(pick.Step)
	}
	for _, step := range p.Steps {
		visit(step)
	}
	return order
}
