package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

// reviewFlags say what to do with a draft. With none, it is shown.
type reviewFlags struct {
	flow.ReviewOptions
	approve, reject, run bool
	reply                string
	roles                []string
}

func reviewCommand(a *app) *cobra.Command {
	var f reviewFlags
	cmd := &cobra.Command{
		Use:   "review [DRAFT]",
		Short: "Approve or reject drafts, and answer questions",
		Long: `On a terminal, "flow review" takes you through the drafts and the questions that
wait for you. With a DRAFT, it shows what that changes; add --approve or
--reject to decide.

An agent cannot review its own draft, and only a person can approve one that
loosens the plan. --run has the reviewers in IMPLEMENTATION.md decide, and exits
with 4 unless they approve.

A person can also approve or reject a requirement, which overrules the judge.`,
		Example: `  flow review
  flow review d4k2m9q7x
  flow review d4k2m9q7x --approve --commit
  flow review d4k2m9q7x --reject -m 'keep the check'
  flow review R1 --reject -m 'the wheel zooms in jumps'
  flow review d4k2m9q7x --run --commit
  flow review d4k2m9q7x --reply test-user -m 'the next step covers that'`,
		Args:              takes(0, 1),
		ValidArgsFunction: a.completeFirst(draftIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			if err := f.check(len(args) > 0); err != nil {
				return nil, err
			}
			switch {
			case len(args) == 0:
				return nil, a.walkThrough(ctx, p)
			case f.approve:
				return draftView(p.Approve(ctx, args[0], f.ReviewOptions))
			case f.reject:
				return draftView(p.Reject(ctx, args[0], f.ReviewOptions))
			case f.reply != "":
				return draftView(p.Reply(ctx, args[0], f.reply, f.Message))
			case f.run:
				d, err := p.RunReview(ctx, args[0], flow.RunOptions{Roles: f.roles, Seen: f.Seen, Commit: f.Commit, Stream: a.stream()})
				return show(d, func(p *terminal.Printer, d *flow.Draft) {
					printVerdicts(p, d)
					printDraft(p, d, err == nil)
				}), err
			}
			review, err := p.Review(ctx, args[0])
			return show(review, func(p *terminal.Printer, r *flow.Review) {
				a.printReview(p, r)
				printChoices(p, r.Draft)
			}), err
		}),
	}
	cmd.Flags().BoolVar(&f.approve, "approve", false, "approve the draft")
	cmd.Flags().BoolVar(&f.reject, "reject", false, "reject the draft; needs -m")
	cmd.Flags().BoolVar(&f.run, "run", false, "start the plan's reviewers, and record their verdicts")
	cmd.Flags().StringSliceVar(&f.roles, "role", nil, "with --run, ask the role of this `name`; may be repeated")
	cmd.Flags().StringVar(&f.reply, "reply", "", "answer the objection of this `role`; needs -m")
	cmd.Flags().StringVarP(&f.Message, "message", "m", "", "the reason, or the reply")
	cmd.Flags().BoolVar(&f.Commit, "commit", false, "once it is approved, write it into the plan")
	cmd.Flags().StringVar(&f.Seen, "seen", "", "refuse if the draft no longer has this `digest`")
	return cmd
}

func (f reviewFlags) check(hasDraft bool) error {
	actions := 0
	for _, given := range []bool{f.approve, f.reject, f.run, f.reply != ""} {
		if given {
			actions++
		}
	}
	switch {
	case !hasDraft && (actions > 0 || f.ReviewOptions != flow.ReviewOptions{}):
		return usage("give one: {flow review DRAFT}; `{flow drafts}` lists them", "these flags need the id of a draft")
	case actions > 1, f.Commit && !f.approve && !f.run, f.roles != nil && !f.run, f.run && f.Message != "", f.reply != "" && f.Seen != "":
		return usage("give {--approve} [{--commit}], {--reject -m WHY}, {--run} [{--role NAME}] [{--commit}], or {--reply ROLE -m TEXT}", "these flags do not go together")
	}
	return nil
}
