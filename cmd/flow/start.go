package main

import (
	"bufio"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/setup"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func startCommand(a *app) *cobra.Command {
	var agent string
	cmd := takesText(&cobra.Command{
		Use:   "start [TEXT]",
		Short: "Say what you want, approve the plan, and have agents build it",
		Long: `Record your words, set up the roles, and have the planner ask what it must and draft the goal and the
steps. Once you approve that draft, the run begins. With no terminal, the questions and the draft wait for you.
Nothing is lost if you stop: "flow start" with no text carries on.`,
		Example: `  flow start 'A page where visitors can search my posts'
  flow start --agent codex - < wish.txt`,
		Args:              takes(0, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.do(func(ctx context.Context, args []string) (_ *view, err error) {
			said := ""
			if len(args) > 0 {
				if said, err = a.textArg(args[0]); err != nil {
					return nil, err
				}
			}
			p, err := a.prepareStart(ctx, said, agent)
			if err != nil {
				return nil, err
			}
			if outcome, err := a.agreeOnPlan(ctx, p); err != nil && a.json {
				return outcomeView(outcome, err)
			} else if err != nil {
				return nil, err
			}
			return outcomeView(a.showRun(ctx, p, flow.WorkOptions{}))
		}),
	})
	cmd.Flags().StringVar(&agent, "agent", "", "the coding agent's `name`, for the roles that the plan lacks (default: the first that is installed)")
	completeFlag(cmd, "agent", cobra.FixedCompletions(setup.Presets(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) prepareStart(ctx context.Context, said, agent string) (*flow.Engine, error) {
	p, started, err := flow.Start(ctx, a.start(), said, a.actor())
	if p == nil {
		return nil, err
	}
	a.planDir = p.Dir()
	defer func() { _ = a.log.Flush() }() // the run goes on without a reader
	if started.Created != nil {
		a.log.Line("started a plan in %s", p.Dir())
	}
	if started.Words != "" {
		a.log.Line("your words are %s in VOICE.md", started.Words)
	}
	if printNotes(a.log, started.Notes); err != nil {
		return nil, err
	}
	done, err := setup.Roles(ctx, p, agent)
	for _, line := range done {
		a.log.Line("%s", line)
	}
	return p, err
}

// agreeOnPlan has the planner and a person at the terminal take turns, until the planner has nothing left to do.
func (a *app) agreeOnPlan(ctx context.Context, p *flow.Engine) (*flow.Outcome, error) {
	w := &walk{app: a, ctx: ctx, engine: p, typed: bufio.NewReader(a.stdin)}
	for {
		outcome, err := a.showRun(ctx, p, flow.WorkOptions{OnlyPlan: true})
		if waiting, ok := errors.AsType[*flow.Error](err); !ok || waiting.Code != "needs-person" || !a.atTerminal() {
			return outcome, err
		}
		moved, walkErr := w.withPlanner()
		switch {
		case errors.Is(walkErr, errQuit):
			return nil, flow.NewError(flow.NotAllowed, "needs-person", "your answers are kept, and `{flow start}` carries on", "the plan is not agreed yet")
		case walkErr != nil:
			return nil, walkErr
		case !moved:
			return outcome, err
		}
	}
}

// withPlanner asks the open questions about the whole plan, or else shows the drafts of the goal. It reports whether any was settled.
func (w *walk) withPlanner() (moved bool, err error) {
	questions, err := w.engine.Entries(w.ctx, flow.EntryFilter{Kind: plan.Question})
	if err != nil {
		return false, err
	}
	questions = slices.DeleteFunc(questions, func(e flow.Entry) bool { return e.State != "open" || e.Step != "" })
	for i, question := range questions {
		w.heading("Question", i, len(questions))
		w.out.Block("  ", question.Text)
		text, err := w.prompt("Your answer, or Enter to leave it to the planner: ")
		if err != nil {
			return moved, err
		} else if text == "" {
			text = "Use your own judgement."
		}
		if _, err := w.engine.Answer(w.ctx, question.ID, text); w.carryOn(err) != nil {
			return moved, err
		}
		moved = true
	}
	if moved {
		w.out.Line("")
		return true, nil
	}
	drafts, err := w.engine.Drafts(w.ctx)
	for _, d := range drafts {
		if !waitsForPerson(d) {
			continue
		}
		if err := w.draft(d.ID, printPlanDraft); err != nil {
			return moved, err
		}
		after, err := w.engine.Review(w.ctx, d.ID)
		if err != nil {
			return moved, err
		}
		moved = moved || !waitsForPerson(after.Draft)
	}
	return moved, err
}
