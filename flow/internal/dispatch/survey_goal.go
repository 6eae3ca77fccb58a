package dispatch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/dispatch/replan"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/planning"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

const defaultReplans = 5

// A goalSurvey is the part of a survey that is about the planner and the judge.
type goalSurvey struct {
	*loop
	*survey
	view     *engine.View
	settings plan.Policy
	history  *replan.History
	// causes are all that hold, whether or not anything can be done about them now.
	causes []planning.Cause
}

// surveyGoal returns the turns of the planner and the judge that are due. idle is set if the run has nothing else to do.
func (l *loop) surveyGoal(ctx context.Context, v *engine.View, s *survey, policy plan.Policy, stuck []string, idle bool) (tasks []*task) {
	if rescue := l.rescuePlanning(); rescue != nil {
		s.chores = append(s.chores, rescue)
		return nil
	} else if policy.Run.Planner+policy.Run.Judge == "" {
		return nil
	}
	g := &goalSurvey{loop: l, survey: s, view: v, settings: policy, history: replan.Read(v.Plan, func(id string) engine.DraftFate { return l.fateOf(v, id) })}
	if l.scope == nil {
		g.causes = g.history.Causes(s.states, s.requirements)
	}
	for _, id := range stuck {
		g.causes = append(g.causes, planning.Cause{Kind: planning.Stuck, Of: id})
	}
	judge := g.judgeTask(ctx)
	if planner := g.plannerTask(judge, idle && judge == nil); planner != nil {
		tasks = append(tasks, planner)
	}
	if judge != nil {
		tasks = append(tasks, judge)
	}
	if l.scope == nil && !l.opts.OnlyPlan && s.chores == nil {
		if g.closeObsolete(); s.chores != nil && v.HasUnconfirmed() { // a worker may have edited the cause away
			s.chores = nil
		}
	}
	return tasks
}

// fateOf remembers a fate that is final, since finding an old draft means reading the history.
func (l *loop) fateOf(v *engine.View, draft string) engine.DraftFate {
	fate, known := l.fates[draft]
	if !known {
		if fate = v.Fate(draft); fate.State == engine.DraftCommitted || fate.State == engine.DraftDiscarded {
			l.fates[draft] = fate
		}
	}
	return fate
}

// plannerTask leaves out a rejection that the judge is about to look at again.
func (g *goalSurvey) plannerTask(judge *task, idle bool) *task {
	if g.settings.Run.Planner == "" || g.running[plannerKey] != nil {
		return nil
	}
	judge = cmp.Or(judge, g.running[judgeKey])
	var forUser, withUser, due, later []replan.Decision
	for _, c := range g.causes {
		if c.Kind == planning.NoVerdict || c.Kind == planning.Rejected && (g.opts.OnlyPlan || judge != nil && slices.Contains(judge.judged, c.Of)) {
			continue
		}
		switch d := g.decide(c); {
		case d.Action == replan.Later:
			later = append(later, d)
		case d.Action == replan.Wait && c.Kind == planning.Goal && d.Draft == "":
			return nil // whatever else the user has said belongs in the first plan
		case d.Action == replan.Wait && (c.Kind == planning.Goal || c.Kind == planning.Said) && d.Fate.ForPerson:
			withUser = append(withUser, d)
		case d.Action != replan.Start:
		case c.Kind == planning.Goal || c.Kind == planning.Said:
			forUser = append(forUser, d)
		default:
			due = append(due, d)
		}
	}
	switch {
	case forUser != nil:
		// Their draft may wait for a person, so it is for nothing else. It takes the place of one that waits already.
		due = slices.Concat(withUser, forUser)
		slices.SortStableFunc(due, func(a, b replan.Decision) int { return cmp.Compare(a.Kind, b.Kind) }) // the goal first
	case g.opts.OnlyPlan:
	case idle || slices.ContainsFunc(due, func(d replan.Decision) bool { return d.Kind == planning.Rejected }):
		due = append(due, later...)
	}
	if due == nil && idle && g.chores == nil && g.scope == nil && !g.opts.OnlyPlan {
		if results := g.history.FollowUps(); results != nil {
			if d := g.decide(planning.Cause{Kind: planning.FollowUps, Entry: results[len(results)-1].ID}); d.Action == replan.Start {
				due = append(due, d)
			}
		}
	}
	if due == nil {
		return nil
	}
	t := g.turnOf(plannerKey, g.settings.Run.Planner)
	if t != nil {
		t.due = due
	}
	return t
}

// decide also sees to all that a decision needs but the planner's start.
func (g *goalSurvey) decide(c planning.Cause) replan.Decision {
	d := g.history.Next(c, cmp.Or(g.settings.Run.Replans, defaultReplans))
	switch {
	case c.Kind == planning.Stuck && d.Helped && g.journal.Step(c.Of).Replanned != d.Last.ID:
		d.Action = replan.Wait
		g.chores = append(g.chores, func(context.Context) error {
			g.record(journal.Record{Kind: journal.Replanned, Step: c.Of, Asked: d.Last.ID, Text: "the planner has given it new rounds"})
			return nil
		})
	case d.Action == replan.GiveUp:
		question := g.questionOn(d)
		g.chores = append(g.chores, func(ctx context.Context) error { return g.askAbout(ctx, "", question, c) })
	case d.Action == replan.Wait && c.Kind != planning.FollowUps: // the goal can be met without those
		g.hold(c, d.Question, d.Draft, d.Fate.Awaits)
	}
	return d
}

func (g *goalSurvey) hold(c planning.Cause, question, draft, awaits string) {
	err := fault.New(fault.NotAllowed, fault.NeedsPerson, phrase.Of("read it with `{flow show %[1]s}`, and answer with `{person: flow answer %[1]s TEXT}`; then `{flow run}` carries on", question), "%s, and question %s waits for you", c.Describe(), question)
	if draft != "" {
		err = fault.New(fault.NotAllowed, fault.NeedsPerson, phrase.Of("read it with `{flow review %s}`; then `{flow run}` carries on", draft), "%s, and the planner's draft %s needs %s", c.Describe(), draft, cmp.Or(awaits, "to be committed"))
	}
	if c.Kind == planning.Stuck {
		g.obstacles[c.Of] = err
	}
	g.held = cmp.Or[error](g.held, err)
}

// questionOn words the question in which a run gives up on a cause.
func (g *goalSurvey) questionOn(d replan.Decision) string {
	text := "The planner has had " + words.Plural(len(d.Turns), "turn") + ", and still " + d.Describe() + "."
	way := "What should it do? Answering starts the planner again."
	switch d.Kind {
	case planning.Rejected:
		text += "\n\nThe verdict: " + g.plan.Memo(d.Entry).Text
		way += phrase.Of(" If %[1]s is met after all, run `{flow review %[1]s --approve}` instead.", d.Of).String()
	case planning.Stuck:
		text, way = whyOutOfRounds(g.journal.Step(d.Of))+"."+lastObjections(g.journal.Step(d.Of)), "How should it go on? Answering allows "+words.Plural(g.rounds(), "more round")+". The work is on the branch "+g.branchOf(d.Of)+"."
	case planning.FollowUps:
		text = "The planner has had " + words.Plural(len(d.Turns), "turn") + " for follow-ups, and workers have left more."
	}
	text += "\n\nLast time: " + d.Turns[len(d.Turns)-1].Text
	if d.Fate.Why != "" {
		text += "\n\nWhy that draft is not in the plan: " + d.Fate.Why
	}
	return text + "\n\n" + way
}

// askAbout leaves causes to a person. Nothing more is done about them until the answer.
func (r *run) askAbout(ctx context.Context, roleName, text string, causes ...planning.Cause) error {
	question := plan.Entry{Kind: plan.Question, Text: text, Source: planning.Format(causes)}
	if len(causes) == 1 && causes[0].Kind == planning.Stuck {
		question.Step = causes[0].Of
	}
	draft, err := r.addEntries(ctx, "question: "+words.Summary(text), question)
	if err == nil {
		first, _, _ := strings.Cut(text, "\n")
		r.record(journal.Record{Kind: journal.Blocked, Step: question.Step, Role: roleName, Text: first + " (" + r.answerCommand(draft.Entry) + ")"})
	}
	return err
}

// addEntries has them committed to git with the run's other changes.
func (r *run) addEntries(ctx context.Context, message string, entries ...plan.Entry) (*engine.Draft, error) {
	r.changedPlan.Store(true)
	return r.agent.AddEntries(ctx, message, entries...)
}

// closeObsolete takes back the questions and drafts whose cause is gone.
func (g *goalSurvey) closeObsolete() {
	for _, id := range g.history.Needless(g.causes) {
		g.chores = append(g.chores, func(ctx context.Context) error {
			if _, err := g.agent.As(engine.Actor{Name: g.settings.Run.Planner, Agent: true}).Discard(ctx, id); err != nil {
				g.fates[id] = engine.DraftFate{State: engine.DraftDiscarded} // it was committed first, or is another role's
			} else {
				g.record(journal.Record{Kind: journal.Note, Text: "draft " + id + " is discarded, since it is no longer needed"})
			}
			return nil
		})
	}
	for _, id := range g.history.Obsolete(func(c planning.Cause) bool {
		return c.Kind == planning.FollowUps || slices.ContainsFunc(g.causes, c.Is)
	}) {
		g.chores = append(g.chores, func(ctx context.Context) error {
			_, err := g.addEntries(ctx, "close question "+id, plan.Entry{Kind: plan.Note, Ref: id, Source: planning.Source, Text: "This needs no answer any more."})
			return err
		})
	}
}

// turnOf returns the task for a turn of the planner or the judge, or nil if the role cannot be started.
func (g *goalSurvey) turnOf(key, roleName string) *task {
	if g.remote != nil && g.view.TakenElsewhere()[key] {
		g.awaited, g.held = true, fault.New(fault.Conflict, fault.Claimed, "`{flow run}` carries on", "the role %s is at work in another clone", roleName)
		return nil
	}
	config := *g.settings.Role(roleName)
	err := forPerson(g.view.MustTrust([]plan.RoleConfig{config}))
	if g.pool == nil {
		err = fault.New(fault.NotAllowed, fault.NoGit, checkout.NoCommitHint, "the role %s needs a git commit to start from", roleName)
	}
	if err != nil {
		g.held = err
		return nil
	}
	return &task{run: g.run, key: key, engine: g.agent, roles: roles{implementer: config}, claims: g.view.Claims(), turnsBefore: turnsIn(g.plan)}
}

// stuckSteps returns the steps that have used their rounds on what they ask now, if there is a planner to turn to.
func (l *loop) stuckSteps(v *engine.View, states *plan.States, policy plan.Policy) (ids []string) {
	if policy.Run.Planner == "" {
		return nil
	}
	standings := l.journal.Steps()
	for _, id := range slices.Sorted(maps.Keys(standings)) {
		step := v.Plan.Step(id)
		if standings[id].Rounds < l.rounds() || step == nil || !states.Of(step).Offered() || l.running[id] != nil || !l.takesOn(id) {
			continue
		}
		if job, err := v.NewJob(step, states, true); err == nil && assignmentDigest(job) == standings[id].Asked {
			ids = append(ids, id)
		}
	}
	return ids
}
