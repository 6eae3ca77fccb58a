package dispatch

import (
	"math"
	"time"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
)

// A Cost is what some work took, by its agents' own reports.
type Cost struct {
	Seconds float64 `json:"seconds"`
	// Tokens and USD are nil when they are unknown: work was done, and no agent reported them.
	Tokens *int64   `json:"tokens"`
	USD    *float64 `json:"usd"`
	// Partial is set when one of the two is unreported for some of the work, so that the true figure may be higher.
	Partial bool `json:"partial,omitempty"`
}

// An Event is one thing that happened in a run.
type Event struct {
	Time time.Time `json:"time"`
	// Kind says what the run does now: "started", "waiting", "verifying" or "ended". With a Step, it says that the step is
	// "preparing", "working", "checking", "reviewing", "merging", "running" or "retrying"; or that it was "returned" to its
	// implementer, "finished", "blocked", "reopened" or "stopped". "spent" carries a Cost, and "note" only a Text.
	// "flaky" tells of a check that passed when it was run again, and "outside" of commits that the run did not make.
	// "delivery" says what came of the policy's deliver command.
	// With a Role and no Step, the planner is "planning" or has "planned", and the judge is "judging" or has "accepted" or
	// "rejected" a requirement. "replanned" gives a step new rounds.
	Kind  string `json:"kind"`
	Step  string `json:"step,omitempty"`
	Round int    `json:"round,omitempty"`
	Role  string `json:"role,omitempty"`
	Text  string `json:"text,omitempty"`
	Cost  *Cost  `json:"cost,omitempty"`
	// Log is the transcript or the checks' output, relative to the plan's folder.
	Log string `json:"log,omitempty"`
	// Reviews are in full the verdicts that Text sums up. It is a pointer so that events can be compared with ==.
	Reviews *[]plan.CodeReview `json:"reviews,omitempty"`
}

// An Account shows what runs cost, what they finished, and what is left.
type Account struct {
	Revision string `json:"revision"`
	// Branch is set if the last run worked on a branch of its own, which is not yet merged or deleted. The account is then of the
	// plan there. Its questions and drafts are answered in the folder Plan, or, if that is "", with the branch checked out.
	Branch string `json:"branch,omitempty"`
	Plan   string `json:"plan,omitempty"`
	// Since is set if the account is narrowed to what came after that time: its events, costs, news, weak finishes and doubts.
	Since time.Time `json:"since,omitzero"`
	// Running is set while a run is at work, and Active is then the latest event of each step under way, and of the planner and the judge.
	Running bool    `json:"running"`
	Active  []Event `json:"active"`
	// Events are the newest, oldest first. Spending is every "spent" event, thinned by merging neighbours if there are very many.
	Events   []Event `json:"events"`
	Spending []Event `json:"spending"`
	// EarlierEvents counts those that Events leaves out.
	EarlierEvents int `json:"earlier_events,omitempty"`
	// LastRun is the run that is at work, or else the last one.
	LastRun *RunAccount `json:"last_run,omitempty"`
	// Total is all that was spent, and Undelivered the part that finished no step, without the planner's and the judge's turns.
	Total        Cost                 `json:"total"`
	Undelivered  Cost                 `json:"undelivered"`
	Steps        []StepAccount        `json:"steps"`
	Requirements []RequirementAccount `json:"requirements"`
	// Roles divides the total by who spent it, the costliest first. Checks and commands have the role "".
	Roles []RoleAccount `json:"roles"`

	// Ending says how the last run ended, and is "" if it has not. Delivery is the text of its event of that kind.
	// Flaky and Outside are all its events of those kinds.
	Ending   string  `json:"ending,omitempty"`
	Delivery string  `json:"delivery,omitempty"`
	Flaky    []Event `json:"flaky"`
	Outside  []Event `json:"outside"`
	// Remedy is what a person must do about the Ending, if no question or draft says so and work is left.
	Remedy string `json:"remedy,omitempty"`
	// New are the steps that are done on Branch and not in the checkout. With no Branch, they are those that the last run finished.
	New []FinishedStep `json:"new"`
	// Doubts are those of the workers on finished steps, and Objections those of reviewers who were outvoted. FollowUps are what
	// the New steps left to do. Decisions are the agents', and like Reopened go back as far as the last run. All are newest first.
	Doubts     []Remark `json:"doubts"`
	Objections []Remark `json:"objections"`
	FollowUps  []Remark `json:"follow_ups"`
	Decisions  []Remark `json:"decisions"`
	Reopened   []Remark `json:"reopened"`

	// Where the plan stands.
	Done      []string       `json:"done"`
	Weak      []WeakFinish   `json:"weak"`
	Blocked   []plan.Reason  `json:"blocked"`
	Questions []engine.Entry `json:"questions"`
	Drafts    []string       `json:"drafts"`
	Next      []string       `json:"next"`
	// ForPerson are those of the Next steps that only a person can do.
	ForPerson []string `json:"for_person"`
	// PersonsParts say what a person is to do in those, and in the Blocked steps that wait for their tick.
	PersonsParts []*plan.PersonsPart `json:"persons_parts,omitempty"`
	// Unconfirmed are the hand edits that wait for a person.
	Unconfirmed []plan.Effect `json:"unconfirmed"`
	// Unmet are the ids of the requirements that are open or unserved.
	Unmet []string `json:"unmet"`

	// Archived is how many steps are archived. They are not among Done, but can be among New.
	Archived int `json:"archived,omitempty"`
	// OtherPlans are those in plans/, each of which has an account of its own.
	OtherPlans []engine.PlanSummary `json:"other_plans,omitempty"`

	// narrowed is set with Since, and for a first look, which has no time to go back to.
	narrowed bool
}

// A RunAccount is what one run has spent. Ended is unset while it is at work, and if it was killed.
type RunAccount struct {
	Started time.Time `json:"started"`
	Ended   bool      `json:"ended"`
	Cost    Cost      `json:"cost"`
	// Waiting says what it waits for, if that is the last thing that it has told.
	Waiting string `json:"waiting,omitempty"`
}

// A StepAccount is what runs have spent on a step.
type StepAccount struct {
	ID     string     `json:"id"`
	Title  string     `json:"title"`
	State  plan.State `json:"state"`
	Rounds int        `json:"rounds"`
	Cost   Cost       `json:"cost"`
}

// A FinishedStep is a step that was finished in the period of an [Account].
type FinishedStep struct {
	StepAccount
	// Summary and Files are what its worker left.
	Summary string   `json:"summary,omitempty"`
	Files   []string `json:"files,omitempty"`
}

// A RoleAccount is what one role has spent, on steps and on other turns, such as a planner's.
type RoleAccount struct {
	Role string `json:"role"`
	Cost Cost   `json:"cost"`
}

// A RequirementAccount is what runs have spent on the steps that serve a requirement.
// A step that serves several counts in each.
type RequirementAccount struct {
	ID    string `json:"id"`
	State string `json:"state"`
	// Verdict and Reason are as in [plan.Requirement].
	Verdict string `json:"verdict,omitempty"`
	Reason  string `json:"reason,omitempty"`
	// Steps is how many steps serve it, and Delivered how many of those are done.
	Steps       int  `json:"steps"`
	Delivered   int  `json:"delivered"`
	Cost        Cost `json:"cost"`
	Undelivered Cost `json:"undelivered"`
}

func unknownCost() journal.Tally { return journal.Tally{NoTokens: true, NoUSD: true} }

func costOf(t journal.Tally) Cost {
	if t.Open > 0 {
		t = t.Plus(unknownCost())
	}
	c := Cost{Seconds: math.Round(t.Seconds*1e3) / 1e3, Partial: t.NoTokens || t.NoUSD}
	if t.Tokens > 0 || !t.NoTokens {
		c.Tokens = &t.Tokens
	}
	if t.USD > 0 || !t.NoUSD {
		c.USD = new(math.Round(t.USD*1e6) / 1e6)
	}
	return c
}

func eventOf(r journal.Record) Event {
	e := Event{Time: r.Time, Kind: r.Kind, Step: r.Step, Round: r.Round, Role: r.Role, Text: r.Text, Log: r.Log}
	if r.Kind == journal.Returned && r.HandOver != nil && len(r.HandOver.Reviews) > 0 {
		e.Reviews = &r.HandOver.Reviews
	}
	if r.Kind == journal.Spent {
		spent := r.Tally
		// Only an agent's last report has a time. Before that, a figure that it leaves out may be yet to come.
		if spent.Seconds == 0 {
			spent.NoTokens, spent.NoUSD = spent.Tokens == 0, spent.USD == 0
		}
		e.Cost = new(costOf(spent))
	}
	return e
}
