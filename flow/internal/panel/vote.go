package panel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
)

// A VoteResult is how a panel voted.
type VoteResult struct {
	Question string `json:"question"`
	// Winner is "" after a tie, or when too few voted.
	Winner  string    `json:"winner"`
	Tally   []Tally   `json:"tally"`
	Ballots []Ballot  `json:"ballots"`
	Missing []Absence `json:"missing"`
	// Entry is the decision, or with no winner the note, that holds all this, and Revision is the plan with it.
	Entry    string `json:"entry"`
	Revision string `json:"revision"`
}

// A Tally is how many votes an option got. Advisory ones are not counted.
type Tally struct {
	Option string `json:"option"`
	Votes  int    `json:"votes"`
}

// A Ballot is one role's choice.
type Ballot struct {
	Role     string `json:"role"`
	Option   string `json:"option"`
	Advisory bool   `json:"advisory,omitempty"`
	Message  string `json:"message"`
	// Statement is the role's whole answer, word for word, when it said more than the Message.
	Statement string `json:"statement,omitempty"`
}

// CountVotes collects the roles' answers.
func CountVotes(question string, options []string, turns []*Turn) *VoteResult {
	r := &VoteResult{Question: question, Ballots: []Ballot{}, Missing: []Absence{}}
	for _, option := range options {
		r.Tally = append(r.Tally, Tally{Option: option})
	}
	for _, h := range turns {
		if h.Absent != nil {
			r.Missing = append(r.Missing, *h.Absent)
			continue
		}
		r.Ballots = append(r.Ballots, Ballot{Role: h.Role.Name, Option: h.Answer.Choice, Advisory: h.Role.Advisory, Message: h.Answer.Reason, Statement: h.Answer.Statement})
		if !h.Role.Advisory {
			r.Tally[slices.Index(options, h.Answer.Choice)].Votes++
		}
	}
	return r
}

// Decide sets the winner, or says why there is none.
func Decide(r *VoteResult, least int) (undecided string) {
	ranked := slices.SortedStableFunc(slices.Values(r.Tally), func(a, b Tally) int { return b.Votes - a.Votes })
	cast := 0
	for _, t := range ranked {
		cast += t.Votes
	}
	switch {
	case cast < least:
		return fmt.Sprintf("there was no quorum, with %s cast and %d needed", words.Plural(cast, "vote"), least)
	case ranked[0].Votes == ranked[1].Votes:
		return fmt.Sprintf("%q and %q are tied", ranked[0].Option, ranked[1].Option)
	}
	r.Winner = ranked[0].Option
	return ""
}

// EntryText is how a vote is recorded. What a missing role printed is left out: the entry goes into git, and that may hold a key.
func EntryText(r *VoteResult, undecided string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Vote: %s\nResult: %s\n", strings.TrimSpace(r.Question), cmp.Or(r.Winner, "no decision; "+undecided))
	for _, t := range r.Tally {
		fmt.Fprintf(&b, "- %s: %s\n", t.Option, words.Plural(t.Votes, "vote"))
	}
	for _, ballot := range r.Ballots {
		verb := "voted for"
		if ballot.Advisory {
			verb = "has no vote, and advised"
		}
		// Indented, so that a statement cannot pass for another role's.
		fmt.Fprintf(&b, "\n%s %s %s:\n  %s\n", ballot.Role, verb, ballot.Option, strings.ReplaceAll(cmp.Or(ballot.Statement, ballot.Message), "\n", "\n  "))
	}
	for _, absence := range r.Missing {
		fmt.Fprintf(&b, "\n%s is missing: it %s\n", absence.Role, absence.Why)
	}
	return strings.TrimSuffix(b.String(), "\n")
}
