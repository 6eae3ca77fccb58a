package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/setup"
	"github.com/flow/flow/flow"
)

// nextIsStart ends the commands that come before the first run.
const nextIsStart = "To have agents work through the plan unattended: flow start"

func startCommand(a *app) *cobra.Command {
	var agent string
	cmd := takesText(&cobra.Command{
		Use:   "start [TEXT]",
		Short: "Say what you want, approve the plan, and have agents build it",
		Long: `Say what you want, in a sentence or a page. An agent, the planner, asks you what
it needs to know, and proposes a goal and steps. Once you approve those, agents
build and review each step, until a judge accepts the result.

With no TEXT, it runs the plan that is there, such as one from "flow import".
Either way it first gives a coding agent the roles that the plan lacks, and
commits the plan if git does not have it yet.

You need a git repository, and Claude Code, Codex, Gemini CLI, OpenCode or
DeepSeek Harness; or name cursor or copilot with --agent. If you stop it,
nothing is lost: "flow start" carries on. With no terminal, it exits with 4 when
it needs you; "flow review" shows what for.`,
		Example: `  flow start 'A page where visitors can search my posts'
  flow start --agent codex - < wish.txt
  flow start`,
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
	cmd.Flags().StringVar(&agent, "agent", "", "the `name` of the coding agent to use (default: one that is installed)")
	completeFlag(cmd, "agent", cobra.FixedCompletions(setup.Agents(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) prepareStart(ctx context.Context, said, agent string) (*flow.Engine, error) {
	p, started, err := flow.Start(ctx, a.startDir(), said, a.actor())
	if p == nil {
		return nil, err
	}
	a.planDir = p.Dir()
	defer func() { _ = a.log.Flush() }() // the run goes on without a reader
	if started.Created != nil {
		a.log.Line("started a plan in %s", p.Dir())
	}
	if started.Words != "" {
		a.log.Line("recorded your words in VOICE.md, as %s", started.Words)
	}
	if printNotes(a.log, started.Notes); err != nil {
		return nil, err
	}
	done, err := setup.Roles(ctx, p, agent, said != "")
	for _, line := range done {
		a.log.Line("%s", line)
	}
	return p, err
}

// agreeOnPlan has the planner and a person at the terminal take turns, until the planner has nothing left to do.
func (a *app) agreeOnPlan(ctx context.Context, p *flow.Engine) (*flow.Outcome, error) {
	w := a.newWalk(ctx, p)
	for {
		outcome, err := a.showRun(ctx, p, flow.WorkOptions{OnlyPlan: true})
		if !hasCode(err, "needs-person") || !a.atTerminal() {
			return outcome, err
		}
		settled, walkErr := w.answerPlanner()
		switch {
		case errors.Is(walkErr, errQuit):
			return nil, flow.NewError(flow.NotAllowed, "needs-person", "your answers are kept, and `{flow start}` carries on", "you have not approved a plan yet")
		case walkErr != nil:
			return nil, walkErr
		case !settled:
			return outcome, err
		}
	}
}

// answerPlanner asks the open questions about the whole plan, or else shows the drafts of the goal. It reports whether any was settled.
func (w *walk) answerPlanner() (settled bool, err error) {
	questions, err := w.openQuestions()
	if err != nil {
		return false, err
	}
	questions = slices.DeleteFunc(questions, func(e flow.Entry) bool { return e.Step != "" })
	for i, question := range questions {
		w.heading("Question", i, len(questions))
		w.out.Block("  ", question.Text)
		text, err := w.prompt("Your answer, or Enter to leave it to the planner: ")
		if err != nil {
			return settled, err
		} else if text == "" {
			text = "Use your own judgement."
		}
		if _, err := w.engine.Answer(w.ctx, question.ID, text); w.carryOn(err) != nil {
			return settled, err
		}
		settled = true
	}
	if settled {
		w.out.Line("")
		return true, nil
	}
	drafts, err := w.engine.Drafts(w.ctx)
	for _, d := range drafts {
		if !waitsForPerson(d) {
			continue
		}
		if err := w.draft(d.ID, printPlanDraft); err != nil {
			return settled, err
		}
		after, err := w.engine.Review(w.ctx, d.ID)
		if err != nil {
			return settled, err
		}
		settled = settled || !waitsForPerson(after.Draft)
	}
	return settled, err
}
