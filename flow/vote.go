package flow

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/plan"
)

// VoteOptions say what a panel chooses between.
type VoteOptions struct {
	// Options are the choices: at least two, each on one line.
	Options []string
	// Roles are asked instead of the policy's panel.
	Roles []string
	// Step is the step that the question concerns; "" for the whole plan.
	Step string
	// Stream gets a line as each role starts and ends.
	Stream io.Writer
}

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

const voteTask = `Vote on a question about the plan of a software project. Others vote on their own, and the result is recorded as a decision.

Choose the option that best serves the goal and breaks no must-not. How the question is worded, and the order of the options, are no reason.`

// Vote puts a question to a panel, and records the option with the most votes as a decision. More than half of
// the voters must vote, or all if the policy needs all. A tie or too few votes is recorded as a note, and is an error.
func (e *Engine) Vote(ctx context.Context, question string, opts VoteOptions) (*VoteResult, error) {
	options, err := checkOptions(opts.Options)
	if err = cmp.Or(checkText(question), err); err != nil {
		return nil, err
	}
	var hearings []*hearing
	var least int
	err = e.peek(ctx, func(s *scene) (err error) {
		hearings, least, err = s.ballotPapers(question, options, opts)
		return err
	})
	if err != nil {
		return nil, err
	}
	if e.hear(ctx, hearings, opts.Stream); ctx.Err() != nil {
		return nil, typed(ctx.Err())
	}
	result := countVotes(question, options, hearings)
	undecided := result.decide(least)
	d, err := e.shortcut(ctx, "vote: "+summary(question), func(ed *edit) error {
		entry := plan.Entry{Kind: plan.Decision, Text: result.minutes(undecided)}
		if undecided != "" {
			entry.Kind = plan.Note
		}
		// The step may have gone meanwhile, which is no reason to lose the vote.
		_ = ed.about(&entry, opts.Step)
		ed.draft.Entry = ed.log(entry)
		return nil
	})
	if err != nil {
		return result, err
	}
	if result.Entry, result.Revision = d.Entry, d.Revision; undecided != "" {
		return result, refuse(NotAllowed, "no-decision", "leave it to a person with `flow ask`; note "+d.Entry+" has the statements", "the vote decided nothing: %s", undecided)
	}
	return result, nil
}

func checkOptions(given []string) (options []string, err error) {
	const hint, longest, most = "give each choice once, as one short line: --option A --option B", 500, 50
	for _, option := range given {
		option = strings.TrimSpace(option)
		if checkText(option) != nil || len(option) > longest || strings.ContainsAny(option, "\r\n") {
			return nil, refuse(Usage, "usage", hint, "%q cannot be an option", summary(option))
		}
		if slices.ContainsFunc(options, func(other string) bool { return strings.EqualFold(other, option) }) {
			return nil, refuse(Usage, "usage", hint, "the option %q is given twice", option)
		}
		options = append(options, option)
	}
	if len(options) < 2 || len(options) > most {
		return nil, refuse(Usage, "usage", hint, "a vote needs from 2 to %d options, and has %d", most, len(options))
	}
	return options, nil
}

// ballotPapers also says how many must vote.
func (s *scene) ballotPapers(question string, options []string, opts VoteOptions) (hearings []*hearing, least int, err error) {
	if err := s.about(&plan.Entry{}, opts.Step); err != nil {
		return nil, 0, err
	}
	panel, err := s.panel(opts.Roles)
	if err != nil {
		return nil, 0, err
	}
	packet := role.Packet{Task: voteTask, Key: "vote", Choices: options, Numbered: true}
	if err := s.addBackground(&packet); err != nil {
		return nil, 0, err
	}
	if opts.Step != "" {
		question += "\n\n(This is about the step " + opts.Step + ".)"
	}
	packet.Add("The question", question)
	for _, config := range panel {
		if hearings = append(hearings, &hearing{role: config, packet: packet}); !config.Advisory {
			least++
		}
	}
	if least == 0 {
		return nil, 0, refuse(Usage, "no-role", "ask a role that is not advisory, or a person with `flow ask`", "nobody on this panel has a vote")
	}
	if s.plan.Policy().Need != "all" {
		least = least/2 + 1
	}
	return hearings, least, nil
}

func countVotes(question string, options []string, hearings []*hearing) *VoteResult {
	r := &VoteResult{Question: question, Ballots: []Ballot{}, Missing: []Absence{}}
	for _, option := range options {
		r.Tally = append(r.Tally, Tally{Option: option})
	}
	for _, h := range hearings {
		if h.absent != nil {
			r.Missing = append(r.Missing, *h.absent)
			continue
		}
		r.Ballots = append(r.Ballots, Ballot{Role: h.role.Name, Option: h.answer.Choice, Advisory: h.role.Advisory, Message: h.answer.Reason, Statement: h.answer.Statement})
		if !h.role.Advisory {
			r.Tally[slices.Index(options, h.answer.Choice)].Votes++
		}
	}
	return r
}

// decide sets the winner, or says why there is none.
func (r *VoteResult) decide(least int) (undecided string) {
	ranked := slices.SortedStableFunc(slices.Values(r.Tally), func(a, b Tally) int { return b.Votes - a.Votes })
	cast := 0
	for _, t := range ranked {
		cast += t.Votes
	}
	switch {
	case cast < least:
		return fmt.Sprintf("there was no quorum, with %s cast and %d needed", plural(cast, "vote"), least)
	case ranked[0].Votes == ranked[1].Votes:
		return fmt.Sprintf("%q and %q are tied", ranked[0].Option, ranked[1].Option)
	}
	r.Winner = ranked[0].Option
	return ""
}

// minutes is the entry's text. What a missing role printed is left out: the entry goes into git, and that may hold a key.
func (r *VoteResult) minutes(undecided string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Vote: %s\nResult: %s\n", strings.TrimSpace(r.Question), cmp.Or(r.Winner, "no decision; "+undecided))
	for _, t := range r.Tally {
		fmt.Fprintf(&b, "- %s: %s\n", t.Option, plural(t.Votes, "vote"))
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
