package dispatch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
)

const newestEvents, mostSpending = 200, 500

// ReadAccount reads the record that runs keep. It works while one is running, and before any has.
func ReadAccount(ctx context.Context, e *engine.Engine, opts AccountOptions) (a *Account, err error) {
	now := time.Now()
	in, err := periodOf(e, opts.Since, now)
	if err != nil {
		return nil, err
	}
	if opts.Look && (opts.Since == "" || in.seen != nil) {
		in.shown = map[string]bool{}
	}
	records, err := journal.Read(e.JournalPath())
	if err != nil {
		return nil, fault.Wrap(err)
	}
	if w := branchOfLastRun(ctx, e, records); w != nil {
		a, err = accountOfBranch(ctx, w, records, in)
	} else {
		a, err = accountIn(ctx, e, records, in)
	}
	if err == nil && opts.Seen != "" && opts.Seen != a.News() {
		return nil, fault.New(fault.Conflict, fault.Stale, "nothing was marked as read; look again", "the news has changed since it was shown")
	}
	if err == nil && opts.Look {
		a.OtherPlans = e.PlansBelow(ctx)
	}
	if err == nil && in.shown != nil {
		keepLook(e, now.UTC().Truncate(time.Millisecond), len(records), in.shown)
	}
	return a, fault.Wrap(err)
}

func accountIn(ctx context.Context, e *engine.Engine, records []journal.Record, in period) (*Account, error) {
	a := &Account{Since: in.since.UTC(), Running: e.Running(), Active: []Event{}, Events: []Event{}, Spending: []Event{}, Steps: []StepAccount{}, Requirements: []RequirementAccount{},
		Flaky: []Event{}, Outside: []Event{}, New: []FinishedStep{}, Done: []string{}, Blocked: []plan.Reason{}, Questions: []engine.Entry{}, Drafts: []string{}, Next: []string{},
		Doubts: []Remark{}, Objections: []Remark{}, FollowUps: []Remark{}, Decisions: []Remark{}, Reopened: []Remark{}, ForPerson: []string{}}
	counted, last := in.of(records), lastRun(records)
	a.addEvents(counted)
	a.LastRun = runAccount(last)
	a.Roles, a.narrowed = roleCosts(counted), in.narrowed
	if in.narrowed {
		// A step may have been under way for longer.
		whole := Account{Running: a.Running, Active: []Event{}}
		whole.addEvents(last)
		a.Active = whole.Active
		a.addWarnings(counted)
	} else {
		a.addWarnings(last)
	}
	isNew, err := a.addLastRun(ctx, e, last)
	if err != nil {
		return nil, err
	}
	if err := e.View(ctx, func(v *engine.View) error {
		states, _, err := v.States()
		if err != nil {
			return err
		}
		inPeriod := func(string) bool { return true }
		if in.narrowed {
			inPeriod = finishedIn(in, v.Plan)
			isNew = inPeriod
		}
		a.Revision, a.Unconfirmed = v.Revision, v.Unconfirmed()
		a.addCosts(v.Plan, states, records, counted, isNew, inPeriod)
		a.addEntries(v.Plan, states, in, last)
		err = a.addProgress(v, states)
		if _, _, settled := v.Idle(states); settled && len(v.Plan.Steps) > 0 && len(a.Unmet) == 0 {
			a.Remedy = ""
		}
		a.Weak = slices.DeleteFunc(a.Weak, func(w WeakFinish) bool { return !inPeriod(w.Step) })
		return cmp.Or(err, a.addArchived(v.Plan, in, records, isNew))
	}); err != nil {
		return nil, err
	}
	return a, nil
}

func runAccount(records []journal.Record) *RunAccount {
	if len(records) == 0 {
		return nil
	}
	run, spent := &RunAccount{Started: eventOf(records[0]).Time.UTC()}, journal.Tally{}
	for _, r := range records {
		spent, run.Ended = spent.Plus(r.Tally), run.Ended || r.Kind == journal.Ended
		if r.Kind == journal.Waiting {
			run.Waiting = r.Text
		} else if r.Kind != journal.Note && r.Kind != journal.Spent {
			run.Waiting = ""
		}
	}
	run.Cost = costOf(spent)
	return run
}

// addEvents fills in what happened, and what is under way.
func (a *Account) addEvents(records []journal.Record) {
	active := map[string]Event{}
	var spending []journal.Record
	for _, r := range records {
		switch key := cmp.Or(r.Step, "role/"+r.Role); r.Kind {
		case journal.Spent:
			spending = append(spending, r)
			continue
		case journal.Element, journal.Calling, journal.HandedOver:
			continue
		case journal.Note, journal.Flaky, journal.Outside, journal.Delivery, journal.Replanned:
		case journal.Started, journal.Ended:
			clear(active)
		case journal.Finished, journal.Blocked, journal.Stopped, journal.Reopened, journal.Planned, journal.Accepted, journal.Rejected:
			delete(active, key)
		default:
			// The reviewer of a draft has no step, and no event that says when it is done.
			if r.Step != "" || r.Kind == journal.Planning || r.Kind == journal.Judging {
				active[key] = eventOf(r)
			}
		}
		a.Events = append(a.Events, eventOf(r))
	}
	a.EarlierEvents = max(len(a.Events)-newestEvents, 0)
	a.Events = a.Events[a.EarlierEvents:]
	for _, id := range slices.Sorted(maps.Keys(active)) {
		if a.Running {
			a.Active = append(a.Active, active[id])
		}
	}
	for neighbours := range slices.Chunk(spending, len(spending)/(mostSpending+1)+1) {
		merged := neighbours[len(neighbours)-1]
		for _, r := range neighbours[:len(neighbours)-1] {
			if merged.Tally = merged.Tally.Plus(r.Tally); r.Step != merged.Step || r.Role != merged.Role {
				merged.Step, merged.Role = "", ""
			}
		}
		a.Spending = append(a.Spending, eventOf(merged))
	}
}

// A stepCost is what was spent on one step.
type stepCost struct {
	spent  journal.Tally
	rounds int
	// open is set while a round has been counted and not returned.
	open, finished bool
	// unseen is set for a step of which runs have no record.
	unseen bool
}

// planningAndJudging stands in for a step's id, for turns that are not meant to deliver a step. No id has a slash.
const planningAndJudging = "/"

func stepCosts(p *plan.Plan, records []journal.Record) map[string]*stepCost {
	renamed, all, run := renames(p), map[string]*stepCost{}, p.Policy().Run
	for _, r := range records {
		if now := renamed[r.Step]; now != "" {
			r.Step = now
		} else if r.Step == "" && (run.Planner != "" || run.Judge != "" && r.Role == run.Judge) {
			r.Step = planningAndJudging // the review of a planner's drafts is part of that
		}
		if all[r.Step] == nil {
			all[r.Step] = &stepCost{}
		}
		o := all[r.Step]
		switch o.spent = o.spent.Plus(r.Tally); r.Kind {
		case journal.Working:
			if !o.open {
				o.rounds, o.open = o.rounds+1, true
			}
		case journal.Returned:
			o.open = false
		case journal.Finished, journal.Reopened:
			o.open, o.finished = false, r.Kind == journal.Finished
		}
	}
	return all
}

func roleCosts(records []journal.Record) []RoleAccount {
	spent, roles := map[string]journal.Tally{}, []RoleAccount{}
	for _, r := range records {
		if r.Tally != (journal.Tally{}) {
			spent[r.Role] = spent[r.Role].Plus(r.Tally)
		}
	}
	for _, role := range slices.Sorted(maps.Keys(spent)) {
		roles = append(roles, RoleAccount{role, costOf(spent[role])})
	}
	slices.SortStableFunc(roles, func(a, b RoleAccount) int {
		x, y := spent[a.Role], spent[b.Role]
		return cmp.Or(cmp.Compare(y.USD, x.USD), cmp.Compare(y.Tokens, x.Tokens), cmp.Compare(y.Seconds, x.Seconds))
	})
	return roles
}

// addCosts adds up what each step and requirement cost in the counted records, and how much of that finished nothing.
// A step that is new has its cost in all of the records.
func (a *Account) addCosts(p *plan.Plan, states *plan.States, records, counted []journal.Record, isNew, finishedInPeriod func(id string) bool) {
	spentOn := stepCosts(p, counted)
	ever := spentOn
	if len(counted) < len(records) {
		ever = stepCosts(p, records)
	}
	for _, step := range p.Steps {
		// The work was done by hand, in an agent's own session or in another clone. A command costs nothing wherever it runs.
		if o := ever[step.ID]; (o == nil || !o.finished) && finishedInPeriod(step.ID) && states.Of(step) == plan.Done && step.Gate == "" && step.Run == "" && step.Kind == plan.Task && !step.FinishesWithParts() {
			for _, costs := range []map[string]*stepCost{spentOn, ever} {
				o = cmp.Or(costs[step.ID], &stepCost{unseen: true})
				o.spent, costs[step.ID] = o.spent.Plus(unknownCost()), o
			}
		}
	}
	sum := func(ids []string) (Cost, Cost) {
		var all, undelivered journal.Tally
		for _, id := range ids {
			o, step := spentOn[id], p.Step(id)
			if o == nil {
				continue
			}
			// A loop's step ends up skipped, after rounds that it did finish.
			if all = all.Plus(o.spent); step == nil && id != planningAndJudging && (!o.finished || p.ArchiveOf(id) == nil) ||
				step != nil && states.Of(step) != plan.Done && (states.Of(step) != plan.Skipped || !o.finished) {
				undelivered = undelivered.Plus(o.spent)
			}
		}
		spent := costOf(all)
		// Before any run the figures are numbers, which programs rely on. Partial says that they are not the whole cost.
		if len(records) == 0 {
			spent.Tokens, spent.USD = new(int64), new(float64)
		}
		return spent, costOf(undelivered)
	}
	a.Total, a.Undelivered = sum(slices.Sorted(maps.Keys(spentOn)))
	for _, step := range p.Steps {
		o := cmp.Or(spentOn[step.ID], &stepCost{})
		account := StepAccount{ID: step.ID, Title: step.Title, State: states.Of(step), Rounds: o.rounds, Cost: costOf(o.spent)}
		if spentOn[step.ID] != nil && !o.unseen {
			a.Steps = append(a.Steps, account)
		}
		if account.State == plan.Done && step.Gate == "" && isNew(step.ID) {
			if whole := ever[step.ID]; whole != nil {
				account.Rounds, account.Cost = whole.rounds, costOf(whole.spent)
			}
			a.New = append(a.New, FinishedStep{StepAccount: account})
		}
	}
	for _, r := range states.Requirements() {
		if len(r.Steps) > 0 || !r.MustNot || r.Verdict != "" {
			account := RequirementAccount{ID: r.ID, State: r.State, Verdict: r.Verdict, Reason: r.Reason, Steps: len(r.Steps), Delivered: r.Done}
			account.Cost, account.Undelivered = sum(r.Steps)
			a.Requirements = append(a.Requirements, account)
		}
	}
}

// addProgress fills in what is done, what is blocked, and what comes next.
func (a *Account) addProgress(v *engine.View, states *plan.States) error {
	for _, step := range v.Plan.Steps {
		if part := states.PersonsPart(step); part != nil {
			a.PersonsParts = append(a.PersonsParts, part)
		}
		if state := states.Of(step); state == plan.Done && step.Gate == "" {
			a.Done = append(a.Done, step.ID)
		} else if state == plan.Blocked {
			a.Blocked = append(a.Blocked, plan.Reason{Step: step.ID, State: state, Text: states.Reason(step)})
		}
	}
	a.Weak, a.Questions = weakFinishes(v.Plan, a.Done), v.Questions()
	a.Unmet = v.Unmet(states)
	inReview := v.InReview()
	for _, pick := range states.Rank() {
		if inReview[pick.Step.ID] == "" {
			if a.Next = append(a.Next, pick.Step.ID); v.Plan.ForPerson(pick.Step) {
				a.ForPerson = append(a.ForPerson, pick.Step.ID)
			}
		}
	}
	return a.addDrafts(v)
}

func (a *Account) addDrafts(v *engine.View) error {
	open, err := v.Drafts()
	for _, d := range open {
		a.Drafts = append(a.Drafts, d.ID)
	}
	return err
}
