package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
)

func reportCommand(a *app) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Show what runs cost, what they finished, and what is left",
		Example: `  flow report
  flow report --format markdown
  flow report --json`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			if format != "text" && format != "markdown" {
				return nil, usage("use text or markdown", "%q is not a format", format)
			}
			account, err := p.Account(ctx)
			return show(account, func(p *terminal.Printer, account *flow.Account) {
				if format == "markdown" {
					p.Block("", account.Markdown())
					return
				}
				if account.Branch != "" {
					p.Line("this is the plan on the branch %s, where the last run worked\n", terminal.Bold.Of(account.Branch))
				}
				printSpending(p, account)
				printHandOver(p, account)
				if len(account.Weak) > 0 {
					p.Line("")
					printWeak(p, account.Weak)
				}
				printWayToAnswer(p, account)
			}), err
		}),
	}
	cmd.Flags().StringVar(&format, "format", "text", "text, or markdown for a pull request")
	completeFlag(cmd, "format", oneOf("text", "markdown"))
	return cmd
}

func printWayToAnswer(p *terminal.Printer, a *flow.Account) {
	switch {
	case a.Branch == "" || len(a.Questions)+len(a.Drafts) == 0:
	case a.Plan == "":
		p.Line("\nto answer, switch to %s, use `flow answer`, commit, and switch back", a.Branch)
	default:
		p.Line("")
		if len(a.Questions) > 0 {
			p.Line("to answer: %s", phrase.Of("{flow answer -C %s %s TEXT}", a.Plan, a.Questions[0].ID).String())
		}
		if len(a.Drafts) > 0 {
			p.Line("to review: %s", phrase.Of("{flow review -C %s %s}", a.Plan, a.Drafts[0]).String())
		}
	}
}

func printSpending(p *terminal.Printer, a *flow.Account) {
	const costliest = 10
	if len(a.Events) == 0 {
		p.Line("no run has been recorded here; `flow run` starts one\n")
		return
	}
	heading := func(names ...string) (row []any) {
		for _, name := range names {
			row = append(row, terminal.Dim.Of(name))
		}
		return row
	}
	figures := func(c flow.Cost) []any { return []any{durationText(c.Seconds), tokensText(c), moneyText(c)} }
	if len(a.Requirements) > 0 {
		rows := [][]any{heading("requirement", "state", "delivered", "time", "tokens", "money", "of that, undelivered")}
		for _, r := range a.Requirements {
			rows = append(rows, slices.Concat([]any{terminal.Bold.Of(r.ID), terminal.State(r.State), fmt.Sprintf("%d of %d", r.Delivered, r.Steps)}, figures(r.Cost), []any{costText(r.Undelivered)}))
		}
		p.Table("", rows)
		p.Line("")
	}
	steps := slices.SortedStableFunc(slices.Values(a.Steps), func(x, y flow.StepAccount) int {
		return cmp.Or(cmp.Compare(*cmp.Or(y.Cost.Tokens, new(int64)), *cmp.Or(x.Cost.Tokens, new(int64))), cmp.Compare(y.Cost.Seconds, x.Cost.Seconds))
	})
	rows := [][]any{heading("costliest steps", "state", "rounds", "time", "tokens", "money")}
	for _, s := range steps[:min(len(steps), costliest)] {
		rows = append(rows, append([]any{terminal.Bold.Of(s.ID), terminal.State(s.State), s.Rounds}, figures(s.Cost)...))
	}
	if len(steps) > 0 {
		p.Table("", rows)
		p.Line("")
	}
	p.Table("", [][]any{{terminal.Bold.Of("spent"), costText(a.Total)}, {terminal.Bold.Of("undelivered"), costText(a.Undelivered)}})
	if a.Total.Partial {
		p.Line("%s", terminal.Dim.Of("some agent did not report its tokens or its money, or a step was done outside these runs, so a figure may be too low"))
	}
	p.Line("")
}

func printHandOver(p *terminal.Printer, a *flow.Account) {
	var rows [][]any
	add := func(style terminal.Style, label string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				rows, label = append(rows, []any{style.Of(label), line}), ""
			}
		}
	}
	var active, blocked, questions []string
	for _, e := range a.Active {
		active = append(active, e.Step+": "+e.Kind+", for "+durationText(time.Since(e.Time).Seconds()))
	}
	if a.Running && active == nil {
		active = []string{"a run is up, with no step under way"}
	}
	for _, r := range a.Blocked {
		blocked = append(blocked, r.Step)
	}
	for _, q := range a.Questions {
		if q.Step != "" {
			q.ID += " (" + q.Step + ")"
		}
		questions = append(questions, q.ID+": "+q.Text)
	}
	add(terminal.Magenta, "running", active...)
	add(terminal.Plain, "delivery", a.Delivery)
	add(terminal.Yellow, "flaky", eventLines(a.Flaky)...)
	add(terminal.Yellow, "outside", eventLines(a.Outside)...)
	add(terminal.Green, "done", cmp.Or(someOf(a.Done), "nothing yet"))
	add(terminal.Yellow, "unmet", someOf(a.Unmet))
	add(terminal.Red, "blocked", someOf(blocked))
	add(terminal.Yellow, "questions", questions...)
	add(terminal.Yellow, "drafts", someOf(a.Drafts))
	add(terminal.Cyan, "next", cmp.Or(someOf(a.Next), "no step is ready"))
	p.Table("", rows)
}

func eventLines(events []flow.Event) (lines []string) {
	const most = 20
	for _, e := range events[:min(len(events), most)] {
		lines = append(lines, strings.TrimPrefix(e.Step+": "+e.Text, ": "))
	}
	if len(events) > most {
		lines = append(lines, fmt.Sprintf("and %d more, which --json has", len(events)-most))
	}
	return lines
}

func someOf(ids []string) string {
	const most = 12
	if len(ids) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(ids[:most], ", "), len(ids)-most)
	}
	return strings.Join(ids, ", ")
}

// costText leaves out tokens and money where no agent was involved.
func costText(c flow.Cost) string {
	if !c.Partial && *c.Tokens == 0 && *c.USD == 0 {
		return durationText(c.Seconds)
	}
	tokens, money := tokensText(c)+" tokens", moneyText(c)
	if c.Tokens == nil {
		tokens = "tokens unknown"
	}
	if c.USD == nil {
		money = "money unknown"
	}
	text := durationText(c.Seconds) + ", " + tokens + ", " + money
	if c.Partial && c.Tokens != nil && c.USD != nil {
		text += ", and more that is unknown"
	}
	return text
}

func tokensText(c flow.Cost) string {
	if c.Tokens == nil {
		return "unknown"
	}
	return countText(*c.Tokens)
}

func moneyText(c flow.Cost) string {
	if c.USD == nil {
		return "unknown"
	} else if 0 < *c.USD && *c.USD < 0.01 {
		return fmt.Sprintf("$%.4f", *c.USD)
	}
	return fmt.Sprintf("$%.2f", *c.USD)
}

func countText(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%dk", n/1e3)
	}
	return fmt.Sprint(n)
}

func durationText(seconds float64) string {
	if seconds < 10 {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", seconds), ".0") + "s"
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}
