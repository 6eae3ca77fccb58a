package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/atomicfile"
	"github.com/flow/flow/flow/internal/dispatch/replan"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/planning"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

// planningFile is there while the planner is at work, so that the next run can keep what it had written.
const planningFile = "planning.json"

// A plannerTurn is one that has begun.
type plannerTurn struct {
	Role string           `json:"role"`
	Copy *engine.PlanCopy `json:"copy"`
	// Replaces are the drafts of earlier turns that this one is to do better.
	Replaces []string `json:"replaces,omitempty"`
	// Turn has its causes, and Told is what stood against those drafts.
	Turn      *replan.Turn `json:"turn"`
	Told      string       `json:"told,omitempty"`
	MayLoosen bool         `json:"may_loosen,omitempty"`
}

// plan is one turn of the planner. It leaves at most one draft, and a note on what came of the turn.
func (t *task) plan(ctx context.Context) error {
	config, w := t.roles.implementer, t.slot.Work
	tip, err := t.checkout.Tip(ctx)
	if err == nil {
		err = w.Reset(ctx, tip, tip)
	}
	if err != nil {
		return err
	}
	// It can plan without, and a first plan may be what makes the command work.
	if _, err := t.setUp(ctx, w, ""); err != nil {
		return err
	}
	scratch, err := scratchFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	turn := &replan.Turn{}
	p := plannerTurn{Role: config.Name, Turn: turn}
	var prompt string
	var described []string
	for _, d := range t.due {
		turn.Causes, described = append(turn.Causes, d.Cause), append(described, d.Describe())
		turn.Fresh = turn.Fresh || d.Fresh
		// What the user has said can change the goal, and they then approve the draft.
		p.MayLoosen = p.MayLoosen || d.Heard || d.Kind == planning.Goal || d.Kind == planning.Said
		p.Told = cmp.Or(d.Fate.Why, p.Told)
	}
	if t.due[0].Kind == planning.Goal {
		described = described[:1]
	}
	if err := t.engine.ViewRecorded(ctx, func(v *engine.View) error {
		p.Replaces = unfinishedDrafts(t.due)
		dir := filepath.Join(w.Top, filepath.FromSlash(t.checkout.Repo.Prefix))
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		if p.Copy, err = v.CopyPlan(dir, p.Replaces); err == nil {
			prompt, err = t.plannerPrompt(v, p)
		}
		return err
	}); err != nil {
		return err
	}
	data, _ := json.Marshal(p) // plain data cannot fail
	if err := atomicfile.Write(t.agent.RunPath(planningFile), data); err != nil {
		return err
	}
	job := errand{in: w, task: "plan", scratch: scratch, prompt: prompt, env: []string{"FLOW_PLAN_COPY=" + p.Copy.Dir}, barred: barredFromWork(*t.policy.Load())}
	said, last, err := t.runErrand(ctx, job, journal.Record{Kind: journal.Planning, Text: strings.Join(described, "; ")})
	whole := context.WithoutCancel(ctx)
	failure, failed := errors.AsType[*role.Failure](err)
	overBudget, asks := errors.AsType[question](err)
	switch {
	case failed:
		turn.Failed, said = true, fmt.Sprintf("It %s (see %s).", failure.Why, last.path)
	case asks:
		turn.Failed, said = true, "It used up its budget."
	case err != nil:
		return err // the next look at the plan keeps what it has written
	}
	if err := t.awaitBranch(ctx); err != nil {
		return err
	}
	if err := t.endPlanning(whole, p, said); err != nil || !asks {
		return err
	}
	return t.askAbout(whole, config.Name, "The planner was started because "+strings.Join(described, ", and ")+". "+string(overBudget), turn.Causes...)
}

// unfinishedDrafts returns those that the planner is to go on from, oldest first.
func unfinishedDrafts(due []replan.Decision) (ids []string) {
	for _, d := range due {
		if d.Fate.State == engine.DraftRejected || d.Fate.State == engine.DraftInvalid || d.Fate.State == engine.DraftPending {
			ids = append(ids, d.Last.Draft)
		} else if d.Last != nil && d.Last.Returned != "" {
			ids = append(ids, d.Last.Returned)
		}
	}
	return slices.Compact(ids)
}

// endPlanning makes one draft of all that the planner did, and records the turn.
func (r *run) endPlanning(ctx context.Context, p plannerTurn, said string) error {
	turn := p.Turn
	planner := r.agent.As(engine.Actor{Name: p.Role, Agent: true})
	g, err := planner.GatherCopy(ctx, p.Copy, cmp.Or(said, "plan"), p.Replaces, func(v engine.Vetting) *engine.Objection {
		if objection := turn.Vet(v, p.MayLoosen, lacksCheck); !turn.Failed || objection != nil {
			return objection
		}
		return &engine.Objection{Why: "its turn failed or was cut off", Keep: true}
	})
	if err != nil {
		return err
	}
	turn.Asked, turn.Decided, turn.Committed = g.Questions, g.Decided, g.Committed
	var outcome []string
	switch {
	case g.Objection == nil && g.Draft != "":
		turn.Draft, outcome = g.Draft, append(outcome, "proposed draft "+g.Draft)
	case g.Objection != nil && g.Objection.Keep:
		turn.Returned, outcome = g.Draft, append(outcome, "wrote draft "+g.Draft+", which goes back to it because "+g.Objection.Why)
	case g.Objection != nil:
		turn.Refused, outcome = g.Draft, append(outcome, "wrote draft "+g.Draft+", which is refused because "+g.Objection.Why)
	case g.Committed:
		outcome = append(outcome, "changed the plan")
	}
	if g.Decided {
		outcome = append(outcome, "recorded a decision")
	}
	if g.Questions != nil {
		outcome = append(outcome, "asked "+words.Plural(len(g.Questions), "question"))
	}
	summary := cmp.Or(strings.Join(outcome, "; "), "changed nothing")
	text := "The planner " + summary + ".\n\n" + said
	if turn.Failed && p.Told != "" { // the next turn must still hear it
		text += "\n\nWhy the draft before is not in the plan: " + p.Told
	}
	if _, err := r.addEntries(ctx, "the planner "+words.Summary(summary), plan.Entry{Kind: plan.Note, Source: turn.Source(), Text: strings.TrimSpace(text)}); err != nil {
		return err
	}
	if turn.Draft != "" {
		_, _ = planner.Rebase(ctx, turn.Draft) // the note has made it stale; a conflict shows at the next look
	}
	if turn.Failed {
		summary += ". " + said
	}
	if !turn.CutOff {
		r.record(journal.Record{Kind: journal.Planned, Role: p.Role, Text: summary})
	}
	if err := os.Remove(r.agent.RunPath(planningFile)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// rescuePlanning returns the chore that keeps what the planner had written when it was cut off, or nil if it was not.
func (l *loop) rescuePlanning() func(context.Context) error {
	var p plannerTurn
	if data, err := os.ReadFile(l.agent.RunPath(planningFile)); err != nil || l.running[plannerKey] != nil || json.Unmarshal(data, &p) != nil || p.Copy == nil || p.Turn == nil {
		return nil
	}
	p.Turn.Failed, p.Turn.CutOff = true, true
	return func(ctx context.Context) error { return l.endPlanning(ctx, p, "It was cut off.") }
}

// lacksCheck reports whether a worker's step has no check, though its least grade needs one.
func lacksCheck(p *plan.Plan, step *plan.Step) bool {
	return step.Gate == "" && !p.ForPerson(step) && !step.FinishesWithParts() && methodOf(step) == byWorker && !step.Checked() && plan.GradeReviewed.Below(p.LeastGrade(step))
}
