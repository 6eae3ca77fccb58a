package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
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
		Short: "Read a draft, then approve or reject it, or have the reviewers do so",
		Long: `Show what a draft changes in the graph and in the text, or give a verdict on it.
An agent cannot review its own draft, and only a person can approve a loosening.

--run starts the roles that IMPLEMENTATION.md names, each with a fresh context, and exits 4
unless the draft ends up approved. With no draft, on a terminal, it takes a person through
the waiting drafts and the open questions.
A person can approve or reject a requirement too, which overrules the judge.`,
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
				d, err := p.RunReview(ctx, args[0], flow.RunOptions{Roles: f.roles, Seen: f.Seen, Commit: f.Commit, Stream: a.log.Stream()})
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
	cmd.Flags().BoolVar(&f.run, "run", false, "start the configured reviewers, and record their verdicts")
	cmd.Flags().StringSliceVar(&f.roles, "role", nil, "with --run, start the role with this `name` instead of the panel; can be repeated")
	cmd.Flags().StringVar(&f.reply, "reply", "", "answer the dissent of this `role`; needs -m")
	cmd.Flags().StringVarP(&f.Message, "message", "m", "", "the reason, or the reply")
	cmd.Flags().BoolVar(&f.Commit, "commit", false, "once approved, rebase if that is clean, and commit")
	cmd.Flags().StringVar(&f.Seen, "seen", "", "refuse the verdict unless the draft still has this `digest`")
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
		return usage("usage: {flow review DRAFT}; `{flow drafts}` lists them", "these flags need a draft")
	case actions > 1, f.Commit && !f.approve && !f.run, f.roles != nil && !f.run, f.run && f.Message != "", f.reply != "" && f.Seen != "":
		return usage("give {--approve} [{--commit}], {--reject -m WHY}, {--run} [{--role NAME}] [{--commit}], or {--reply ROLE -m TEXT}", "these flags do not go together")
	}
	return nil
}

// printReview reports whether it left out a part of the diff.
func (a *app) printReview(p *terminal.Printer, r *flow.Review) (shortened bool) {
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
	// A whole new plan would push what only a person can approve off their screen. An agent reads it all.
	rest, newSteps := withoutNewSteps(r.Diff)
	if shortened = newSteps > mostNewStepsShown && !a.actor().Agent; shortened {
		p.Diff(rest)
		p.Line("%s the files of the %s, with their text and boxes: flow diff %s", terminal.Yellow.Of("not shown:"), plural(newSteps, "new step"), r.ID)
	} else {
		p.Diff(r.Diff)
	}
	if r.Code != "" {
		p.Line("\n%s", terminal.Bold.Of("The code:"))
		p.Diff(r.Code)
	}
	p.Line("")
	a.printDiagnostics(p, a.planDir, r.Diagnostics)
	printOverlaps(p, r.Draft)
	printNotes(p, r.Notes)
	printVerdicts(p, r.Draft)
	return shortened
}

const mostNewStepsShown = 3

// withoutNewSteps takes the step files that a diff creates out of it, and counts them.
func withoutNewSteps(diff string) (rest string, newSteps int) {
	const start = "\ndiff --git "
	var kept []string
	for _, file := range strings.Split("\n"+strings.TrimSuffix(diff, "\n"), start) {
		if strings.Contains(file, "/"+string(plan.StepFile)+"\nnew file mode ") {
			newSteps++
		} else {
			kept = append(kept, file)
		}
	}
	return strings.TrimPrefix(strings.Join(kept, start), "\n"), newSteps
}

func printChoices(p *terminal.Printer, d *flow.Draft) {
	if d.State != flow.DraftPending {
		printNext(p, d)
		return
	}
	p.Line("It needs %s:", d.Awaits)
	for _, role := range d.Dissents {
		p.Line("  flow review %s --reply %s -m TEXT", d.ID, role)
	}
	if len(d.Missing) > 0 {
		p.Line("  flow review %s --run", d.ID)
	}
	p.Line("  flow review %s --seen %s --approve --commit", d.ID, d.Digest)
	p.Line("  flow review %s --reject -m WHY", d.ID)
}
