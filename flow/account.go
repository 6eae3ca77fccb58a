package flow

import (
	"context"
	"time"

	"github.com/flow/flow/flow/plan"
)

// A Cost is what some work took, by its agents' own reports.
type Cost struct {
	Seconds float64 `json:"seconds"`
	// Tokens and USD are nil when they are unknown: an agent worked, and none reported them.
	Tokens *int64   `json:"tokens"`
	USD    *float64 `json:"usd"`
	// Partial is set when some agent left one of the two unreported, so that the true figure may be higher.
	Partial bool `json:"partial,omitempty"`
}

// An Event is one thing that happened in a run.
type Event struct {
	Time time.Time `json:"time"`
	// Kind says what the run does now: "started", "waiting", "verifying" or "ended". With a Step, it says that the step is
	// "preparing", "working", "checking", "reviewing", "merging", "running" or "retrying"; or that it was "returned" to its
	// implementer, "finished", "blocked", "reopened" or "stopped". "spent" carries a Cost, and "note" only a Text.
	Kind  string `json:"kind"`
	Step  string `json:"step,omitempty"`
	Round int    `json:"round,omitempty"`
	Role  string `json:"role,omitempty"`
	Text  string `json:"text,omitempty"`
	Cost  *Cost  `json:"cost,omitempty"`
	// Log is the transcript or the checks' output, relative to the plan's folder.
	Log string `json:"log,omitempty"`
}

// An Account sets what all runs have cost against what they delivered, and says where the plan stands.
type Account struct {
	Revision string `json:"revision"`
	// Running is set while a run is at work, and Active is then the latest event of each step under way.
	Running bool    `json:"running"`
	Active  []Event `json:"active"`
	// Events are the newest, oldest first. Spending is every "spent" event, thinned by merging neighbours if there are very many.
	Events   []Event `json:"events"`
	Spending []Event `json:"spending"`
	// Total is all that was spent, and Undelivered the part that finished no step.
	Total        Cost                 `json:"total"`
	Undelivered  Cost                 `json:"undelivered"`
	Steps        []StepAccount        `json:"steps"`
	Requirements []RequirementAccount `json:"requirements"`

	// The hand-over.
	Done      []string      `json:"done"`
	Blocked   []plan.Reason `json:"blocked"`
	Questions []Entry       `json:"questions"`
	Drafts    []string      `json:"drafts"`
	Next      []string      `json:"next"`
}

// A StepAccount is what runs have spent on a step.
type StepAccount struct {
	ID     string     `json:"id"`
	Title  string     `json:"title"`
	State  plan.State `json:"state"`
	Rounds int        `json:"rounds"`
	Cost   Cost       `json:"cost"`
}

// A RequirementAccount is what runs have spent on the steps that serve a requirement.
// A step that serves several counts in each.
type RequirementAccount struct {
	ID    string `json:"id"`
	State string `json:"state"`
	// Steps is how many steps serve it, and Delivered how many of those are done.
	Steps       int  `json:"steps"`
	Delivered   int  `json:"delivered"`
	Cost        Cost `json:"cost"`
	Undelivered Cost `json:"undelivered"`
}

// Account reads the record that runs keep. It works while one is running, and before any has.
func (e *Engine) Account(ctx context.Context) (*Account, error) {
	a := &Account{Active: []Event{}, Events: []Event{}, Spending: []Event{}, Steps: []StepAccount{}, Requirements: []RequirementAccount{}}
	return a, e.peek(ctx, func(s *scene) error {
		a.Revision = s.revision
		return nil
	})
}
