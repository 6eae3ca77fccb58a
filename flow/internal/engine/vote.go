package engine

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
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

// Vote puts a question to a panel, and records the option with the most votes as a decision. More than half of
// the voters must vote, or all if the policy needs all. A tie or too few votes is recorded as a note, and is an error.
func (e *Engine) Vote(ctx context.Context, question string, opts VoteOptions) (*panel.VoteResult, error) {
	if err := e.mustWrite(); err != nil {
		return nil, err
	}
	options, err := checkOptions(opts.Options)
	if err = cmp.Or(checkText(question), err); err != nil {
		return nil, err
	}
	var turns []*panel.Turn
	var least int
	err = e.view(ctx, func(tx *planTx) (err error) {
		turns, least, err = tx.prepareVote(question, options, opts)
		return err
	})
	if err != nil {
		return nil, err
	}
	if e.askRoles(ctx, turns, opts.Stream); ctx.Err() != nil {
		return nil, fault.Wrap(ctx.Err())
	}
	result := panel.CountVotes(question, options, turns)
	undecided := panel.Decide(result, least)
	d, err := e.shortcut(ctx, "vote: "+words.Summary(question), func(ed *edit) error {
		entry := plan.Entry{Kind: plan.Decision, Text: panel.EntryText(result, undecided)}
		if undecided != "" {
			entry.Kind = plan.Note
		}
		// The step may have gone meanwhile, which is no reason to lose the vote.
		_ = ed.setEntryStep(&entry, opts.Step)
		ed.draft.Entry = ed.log(entry)
		return nil
	})
	if err != nil {
		return result, err
	}
	if result.Entry, result.Revision = d.Entry, d.Revision; undecided != "" {
		return result, fault.New(fault.NotAllowed, fault.NoDecision, phrase.Of("leave it to a person with `{flow ask}`; note %s has the statements", d.Entry), "the vote decided nothing: %s", undecided)
	}
	return result, nil
}

func checkOptions(given []string) (options []string, err error) {
	const hint, longest, most = "give each choice once, as one short line: {--option A --option B}", 500, 50
	for _, option := range given {
		option = strings.TrimSpace(option)
		if checkText(option) != nil || len(option) > longest || strings.ContainsAny(option, "\r\n") {
			return nil, fault.New(fault.Usage, fault.BadUsage, hint, "%q cannot be an option", words.Summary(option))
		}
		if slices.ContainsFunc(options, func(other string) bool { return strings.EqualFold(other, option) }) {
			return nil, fault.New(fault.Usage, fault.BadUsage, hint, "the option %q is given twice", option)
		}
		options = append(options, option)
	}
	if len(options) < 2 || len(options) > most {
		return nil, fault.New(fault.Usage, fault.BadUsage, hint, "a vote needs from 2 to %d options, and has %d", most, len(options))
	}
	return options, nil
}

// prepareVote also says how many must vote.
func (tx *planTx) prepareVote(question string, options []string, opts VoteOptions) (turns []*panel.Turn, least int, err error) {
	if err := tx.setEntryStep(&plan.Entry{}, opts.Step); err != nil {
		return nil, 0, err
	}
	roles, err := tx.panelRoles(opts.Roles)
	if err != nil {
		return nil, 0, err
	}
	packet := role.Packet{Task: panel.VoteTask, Key: "vote", Choices: options, Numbered: true}
	if err := tx.addBackground(&packet); err != nil {
		return nil, 0, err
	}
	if opts.Step != "" {
		question += "\n\n(This is about the step " + opts.Step + ".)"
	}
	packet.Add("The question", question)
	for _, config := range roles {
		if turns = append(turns, &panel.Turn{Role: config, Packet: packet}); !config.Advisory {
			least++
		}
	}
	if least == 0 {
		return nil, 0, fault.New(fault.Usage, fault.NoRole, "ask a role that is not advisory, or a person with `{flow ask}`", "nobody on this panel has a vote")
	}
	if tx.plan.Policy().Need != "all" {
		least = least/2 + 1
	}
	return turns, least, nil
}
