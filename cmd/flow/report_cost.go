package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func printSpending(p *terminal.Printer, a *flow.Account) {
	const costliest = 10
	if len(a.Events) == 0 {
		if a.Since.IsZero() {
			p.Line("no run has been recorded here; `flow run` starts one")
		} else {
			p.Line("no run has been at work since then")
		}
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
		rows := [][]any{heading("requirement", "state", "steps done", "time", "tokens", "money", "of that, on unfinished steps")}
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
	rows = [][]any{heading("role", "time", "tokens", "money")}
	for _, r := range a.Roles {
		if r.Role == "" {
			rows = append(rows, []any{"checks and commands", durationText(r.Cost.Seconds)})
		} else {
			rows = append(rows, append([]any{terminal.Bold.Of(r.Role)}, figures(r.Cost)...))
		}
	}
	if len(a.Roles) > 1 {
		p.Table("", rows)
		p.Line("")
	}
	p.Table("", [][]any{{terminal.Bold.Of("spent"), costText(a.Total)}, {terminal.Bold.Of("on unfinished steps"), costText(a.Undelivered)}})
	if a.Total.Partial {
		p.Line("%s", terminal.Dim.Of("a figure may be too low: an agent did not report all that it used, or a step was done outside these runs"))
	}
}

// costText leaves out tokens and money where no agent was involved.
func costText(c flow.Cost) string {
	if !c.Partial && *c.Tokens == 0 && *c.USD == 0 {
		return durationText(c.Seconds)
	}
	tokens, money := tokensText(c)+" tokens", moneyText(c)
	if c.Partial {
		tokens, money = "at least "+tokens, "at least "+money
	}
	if c.Tokens == nil {
		tokens = "tokens unknown"
	}
	if c.USD == nil {
		money = "money unknown"
	}
	return durationText(c.Seconds) + ", " + tokens + ", " + money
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
