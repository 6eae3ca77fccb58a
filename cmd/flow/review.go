package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func reviewCommand(a *app) *cobra.Command {
	var approve, reject bool
	var opts flow.ReviewOptions
	cmd := &cobra.Command{
		Use:   "review DRAFT",
		Short: "Read a draft, then approve or reject it",
		Long: `Show what a draft changes in the graph and in the text, or give a verdict on it.
An agent cannot review its own draft, and only a person can approve a loosening.`,
		Example: `  flow review d4k2m9q7x
  flow review d4k2m9q7x --approve --commit
  flow review d4k2m9q7x --reject -m 'keep the check'`,
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeFirst(draftIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			switch {
			case approve && reject || opts.Commit && !approve:
				return nil, usage("give --approve, --approve --commit, or --reject -m WHY", "these flags do not go together")
			case approve:
				return draftView(p.Approve(ctx, args[0], opts))
			case reject:
				return draftView(p.Reject(ctx, args[0], opts))
			}
			review, err := p.Review(ctx, args[0])
			return show(review, a.printReview), err
		}),
	}
	cmd.Flags().BoolVar(&approve, "approve", false, "approve the draft")
	cmd.Flags().BoolVar(&reject, "reject", false, "reject the draft; needs -m")
	cmd.Flags().StringVarP(&opts.Message, "message", "m", "", "the reason")
	cmd.Flags().BoolVar(&opts.Commit, "commit", false, "after approving, rebase if that is clean, and commit")
	cmd.Flags().StringVar(&opts.Seen, "seen", "", "refuse the verdict unless the draft still has this `digest`")
	return cmd
}

func (a *app) printReview(p *terminal.Printer, r *flow.Review) {
	p.Line("draft %s is %s (%s), by %s, on revision %s", terminal.Bold.Of(r.ID), terminal.State(r.State), terminal.State(r.Class), who(r.Author, r.Agent), r.Base)
	p.Block("    ", r.Message)
	if len(r.Effects) > 0 {
		p.Line("\n%s", terminal.Bold.Of("In the graph:"))
		printEffects(p, r.Effects, len(r.Effects))
	}
	if len(r.MustNots) > 0 {
		p.Line("\n%s", terminal.Bold.Of("The goal says that it must not:"))
		for _, text := range r.MustNots {
			p.Line("  %s", text)
		}
	}
	p.Line("")
	p.Diff(r.Diff)
	p.Line("")
	a.printDiagnostics(p, a.planDir, r.Diagnostics)
	printOverlaps(p, r.Draft)
	for _, v := range r.Verdicts {
		verdict := flow.DraftRejected
		if v.Approve {
			verdict = flow.DraftApproved
		}
		p.Line("%s by %s", terminal.State(verdict), who(v.Reviewer, v.Agent))
		p.Block("    ", v.Message)
	}
	if r.State != flow.DraftPending {
		printNext(p, r.Draft)
		return
	}
	p.Line("It needs %s:", r.Awaits)
	p.Line("  flow review %s --seen %s --approve --commit", r.ID, r.Digest)
	p.Line("  flow review %s --reject -m WHY", r.ID)
}
