package dispatch

import (
	"encoding/json"

	"github.com/flow/flow/flow/internal/words"
)

// News returns a digest of what is new or deserves a look, or "" if nothing is. What a run spends meanwhile does not change it.
func (a *Account) News() string {
	var finished []string
	for _, step := range a.New {
		finished = append(finished, step.ID)
	}
	if len(finished)+len(a.Events)+len(a.Doubts)+len(a.Objections)+len(a.Decisions)+len(a.Reopened) == 0 {
		return ""
	}
	data, _ := json.Marshal([]any{finished, a.Weak, a.Doubts, a.Objections, a.FollowUps, a.Decisions, a.Reopened, a.Flaky, a.Outside}) // plain values
	return words.ShortSum(string(data))
}

// Stalled reports whether no step is under way or ready for an agent, so that only a person can get an unmet requirement met.
func (a *Account) Stalled() bool { return len(a.Next) == len(a.ForPerson) && len(a.Active) == 0 }
