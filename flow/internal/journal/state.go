package journal

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/flow/flow/flow/plan"
)

// A Tally is what was spent.
type Tally struct {
	Seconds float64 `json:"seconds,omitempty"`
	Tokens  int64   `json:"tokens,omitempty"`
	USD     float64 `json:"usd,omitempty"`
	// NoTokens and NoUSD are set when some agent did not report that figure, or not all of it.
	NoTokens bool `json:"no_tokens,omitempty"`
	NoUSD    bool `json:"no_usd,omitempty"`
	// Open counts the agents that have started and not given their last report: they are at work, or flow was killed.
	Open int `json:"open,omitempty"`
}

// Plus returns the sum.
func (t Tally) Plus(u Tally) Tally {
	return Tally{t.Seconds + u.Seconds, t.Tokens + u.Tokens, t.USD + u.USD, t.NoTokens || u.NoTokens, t.NoUSD || u.NoUSD, t.Open + u.Open}
}

// A Standing is how far one step has come since it was last finished.
type Standing struct {
	Asked string
	// Rounds and Spent count against the step's limits. A person's answer renews both.
	Rounds int
	Spent  Tally
	// Findings are why each round was returned, oldest first.
	Findings []Record
	// AtWork is the commit that a worker started from, until its round moves on. A stop leaves it set, since a full
	// disk may have kept the work from reaching the step's branch.
	AtWork string
	// Elements are the results so far of this round of an `each` step.
	Elements []json.RawMessage
	// Worked is the work that is complete, and Approved is set once its review has passed.
	Worked, Approved *Record
	// Briefed is the start of the last round's first worker, and HandOver what the workers have said so far.
	Briefed  *Record
	HandOver plan.HandOver
	// Replanned is the planner's turn that last gave it new rounds.
	Replanned string
}

// state is what the records add up to.
type state struct {
	Steps map[string]Standing
	// Run is what the last run spent, and Lasted how long it took.
	Run    Tally
	Lasted time.Duration

	open bool
	last time.Time
}

func (s *state) apply(r Record) {
	switch {
	case r.Kind == Started && !s.open:
		s.Run, s.Lasted = Tally{}, 0
	case r.Kind != Started:
		s.Run, s.Lasted = s.Run.Plus(r.Tally), s.Lasted+max(r.Time.Sub(s.last), 0)
	}
	s.open, s.last = r.Kind != Ended, r.Time
	if r.Kind == Finished {
		delete(s.Steps, r.Step)
	} else if r.Step != "" {
		s.Steps[r.Step] = s.Steps[r.Step].after(r)
	}
}

func (s Standing) after(r Record) Standing {
	s.Spent = s.Spent.Plus(r.Tally)
	switch r.Kind {
	case Preparing:
		// What was said of an earlier text would mislead, but the money is gone, and the work is kept.
		if s.Asked != "" && s.Asked != r.Asked {
			s = Standing{Spent: s.Spent, HandOver: s.HandOver, Replanned: s.Replanned}
		}
		s.Asked, s.AtWork = r.Asked, ""
	case Working:
		if s.AtWork, s.Worked, s.Approved = r.Commit, nil, nil; len(s.Elements) == 0 {
			s.Briefed = &r
		}
	case HandedOver:
		if r.HandOver != nil {
			s.HandOver = *r.HandOver
		}
	case Element:
		s.Elements = append(slices.Clip(s.Elements), r.Output)
	case Checking:
		s.AtWork, s.Worked, s.Approved, s.Elements = "", &r, nil, nil
	case Merging:
		s.Approved = &r
	case Returned:
		if !r.Free {
			s.Rounds++
		}
		s.Findings, s.AtWork, s.Worked, s.Approved, s.Elements = append(slices.Clip(s.Findings), r), "", nil, nil, nil
	case Blocked:
		s.Rounds, s.Spent, s.AtWork = 0, Tally{}, ""
	case Replanned:
		s.Rounds, s.Replanned = 0, r.Asked
	case Reopened:
		s = Standing{Findings: []Record{r}}
	}
	return s
}
