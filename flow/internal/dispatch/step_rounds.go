package dispatch

import (
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
)

// A Round is one attempt at a step in a run, with what its worker and its reviewers said.
type Round struct {
	// Round counts all of the step's attempts, from 1.
	Round int       `json:"round"`
	Time  time.Time `json:"time"`
	Role  string    `json:"role"`
	// Outcome is "returned", "approved", "finished", "blocked" or "stopped", or "" while it is under way. Text says why,
	// and Detail has the output of a check that failed, or the words of reviewers that are not in Reviews.
	Outcome string `json:"outcome"`
	Text    string `json:"text,omitempty"`
	Detail  string `json:"detail,omitempty"`
	plan.HandOver
	Notes []string `json:"notes,omitempty"`
	// Logs are transcripts and the output of checks. Only the newest are kept.
	Logs []string `json:"logs"`
}

// roundsOf tells the rounds of one step from its records. A round that was cut off goes on at the next start of a worker.
func roundsOf(records []journal.Record) []Round {
	rounds, open, logs := []Round{}, false, []string{}
	for _, r := range records {
		if r.Kind == journal.Working && !open {
			rounds, open = append(rounds, Round{Round: len(rounds) + 1, Time: r.Time, Role: r.Role}), true
			logs = []string{}
		}
		if r.Kind == journal.Reopened {
			open = false
		}
		// Between two rounds, only the question of a step that is out of them is worth telling. The plan has that.
		if !open {
			continue
		}
		round := &rounds[len(rounds)-1]
		// A worker's call comes just before the record that it works, which has the same log.
		if r.Log != "" && !slices.Contains(logs, r.Log) {
			logs = append(logs, r.Log)
		}
		round.Logs = logs
		round.take(r)
		open = r.Kind != journal.Returned && r.Kind != journal.Finished
	}
	return rounds
}

func (round *Round) take(r journal.Record) {
	switch r.Kind {
	case journal.Working:
		round.Outcome, round.Text = "", ""
	case journal.HandedOver:
		if r.HandOver != nil {
			round.HandOver = *r.HandOver
		}
	case journal.Note, journal.Flaky:
		round.Notes = append(round.Notes, r.Text)
	case journal.Merging:
		round.Outcome, round.Text, round.Reviews = "approved", "", nil
		for _, a := range r.Approvals {
			round.Reviews = append(round.Reviews, plan.CodeReview{Reviewer: a.Role, Approve: true, Text: a.Reason})
		}
	case journal.Returned, journal.Finished, journal.Blocked, journal.Stopped:
		round.Outcome, round.Text, round.Detail = r.Kind, r.Text, r.Detail
	}
	if r.Kind != journal.HandedOver && r.HandOver != nil && r.HandOver.Reviews != nil {
		round.Reviews, round.Detail, round.FollowUps = r.HandOver.Reviews, "", union(round.FollowUps, r.HandOver.FollowUps)
	}
}
