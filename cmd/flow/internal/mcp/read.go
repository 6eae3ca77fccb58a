package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

type statusArgs struct {
	where
	paging
	State  plan.State `json:"state,omitempty" enum:"waiting ready doing blocked done outdated skipped dropped"`
	Next   bool       `json:"next,omitempty" about:"Ready steps, best first"`
	Label  string     `json:"label,omitempty"`
	Values jsonText   `json:"values,omitempty" about:"What if: JSON of outputs by step id"`
	Graph  string     `json:"graph,omitempty" enum:"mermaid dot svg"`
}

func statusTool() tool {
	return define("status", reads, "The state of steps and requirements.", withPlan(status))
}

func status(ctx context.Context, c *call, args statusArgs) (any, error) {
	labelled := c.plan.WithLabels(strings.Split(args.Label, ",")...)
	var got *flow.Status
	var err error
	switch {
	case args.Graph != "":
		if err := only(args, "graph", "graph"); err != nil {
			return nil, err
		}
		drawing, err := c.plan.Graph(ctx, args.Graph)
		return map[string]string{"format": args.Graph, "graph": drawing}, err
	case args.Next:
		if err := only(args, "next", "next", "state", "label"); err != nil {
			return nil, err
		}
		got, err = labelled.Next(ctx)
	case args.Values != "":
		var outputs map[string]json.RawMessage
		if json.Unmarshal([]byte(args.Values), &outputs) != nil {
			return nil, usage(`give each step's output by its id: {"test": {"ok": true}}`, "values is not a JSON object")
		}
		got, err = labelled.Eval(ctx, outputs)
	default:
		got, err = labelled.Status(ctx)
	}
	if got == nil {
		return nil, err
	}
	// The counts spare a model from paging through a large plan to learn how far it has come.
	counts := map[plan.State]int{}
	for _, step := range got.Steps {
		counts[step.State]++
	}
	got.Steps = slices.DeleteFunc(got.Steps, func(step flow.Step) bool { return args.State != "" && step.State != args.State })
	return merge(got, map[string]any{"counts": counts}), err
}

type showArgs struct {
	where
	paging
	ID    string `json:"id,omitempty" about:"Step, R1, S1, V1, entry, or file path"`
	At    string `json:"at,omitempty" about:"Revision"`
	Diff  bool   `json:"diff,omitempty"`
	Draft string `json:"draft,omitempty"`
}

func showTool() tool {
	return define("show", reads, "Read one thing with its revision; a step with its work, or its diff; a draft.", withPlan(show))
}

func show(ctx context.Context, c *call, args showArgs) (any, error) {
	switch {
	case args.Draft != "":
		if err := only(args, "draft", "draft"); err != nil {
			return nil, err
		}
		return c.plan.Review(ctx, args.Draft)
	case args.ID == "":
		return nil, usage("give id or draft", "there is nothing to show")
	case args.Diff:
		if err := only(args, "diff", "diff", "id"); err != nil {
			return nil, err
		}
		return c.plan.DiffStep(ctx, args.ID)
	case args.At != "":
		return c.plan.Show(ctx, args.ID, args.At)
	}
	shown, err := c.plan.Inspect(ctx, args.ID)
	if err != nil || shown.StepWork == nil || shown.Branch != "" {
		return shown, err
	}
	reasons, err := c.plan.Why(ctx, shown.ID)
	return merge(shown, map[string]any{"reasons": reasons}), err
}

type listArgs struct {
	where
	paging
	What   string         `json:"what" enum:"plans drafts entries revisions report"`
	Since  string         `json:"since,omitempty"`
	Search string         `json:"search,omitempty"`
	Kind   plan.EntryKind `json:"kind,omitempty"`
	Step   string         `json:"step,omitempty"`
	Author string         `json:"author,omitempty"`
	All    bool           `json:"all,omitempty" about:"Superseded too"`
	Limit  int            `json:"limit,omitempty"`
}

func listTool() tool {
	return define("list", reads, "List plans, drafts, revisions, entries (with filters), a report of runs.", list)
}

func list(ctx context.Context, c *call, args listArgs) (any, error) {
	takes := map[string][]string{"entries": {"search", "kind", "step", "author", "all", "limit"}, "revisions": {"limit"}, "report": {"since"}}
	if err := only(args, args.What, takes[args.What]...); err != nil {
		return nil, err
	}
	if args.Limit < 0 {
		return nil, usage("leave it out to list all", "limit cannot be negative")
	}
	if args.What == "plans" {
		return listPlans(ctx, c)
	}
	if err := c.openPlan(ctx); err != nil {
		return nil, err
	}
	if args.What == "report" {
		return report(ctx, c.plan, args.Since)
	}
	// The revision is read first: if the plan moves in between, a write based on it is stale, which is the safe side.
	result := map[string]any{}
	if newest, _ := c.plan.Log(ctx, 1); len(newest) > 0 {
		result["revision"] = newest[0].Revision
	}
	var err error
	switch args.What {
	case "drafts":
		result[args.What], err = listDrafts(ctx, c.plan)
	case "revisions":
		result[args.What], err = c.plan.Log(ctx, args.Limit)
	case "entries":
		var entries []flow.Entry
		entries, err = c.plan.Entries(ctx, flow.EntryFilter{Kind: args.Kind, Step: args.Step, Author: args.Author, Search: args.Search, All: args.All, Limit: args.Limit})
		slices.Reverse(entries) // the first page is the one that gets read
		result[args.What] = entries
	}
	return result, err
}

// report leaves out the events and the spending over time, which are for charts. It makes no look, so that the next page is of the same report.
func report(ctx context.Context, p *flow.Engine, since string) (any, error) {
	if since == "last" {
		return nil, usage("give a time ago such as 8h or 2d, or a date such as 2026-03-01", "this tool does not keep when you last looked")
	}
	account, err := p.AccountWith(ctx, flow.AccountOptions{Since: since})
	if err != nil {
		return nil, err
	}
	result := merge(account)
	delete(result, "events")
	delete(result, "spending")
	return result, nil
}

// listDrafts adds the caller's drafts that a person has just turned down. It leaves each draft's long lists to show.
func listDrafts(ctx context.Context, p *flow.Engine) ([]fields, error) {
	drafts, err := p.Drafts(ctx)
	if err != nil {
		return nil, err
	}
	turnedDown, err := p.TurnedDown(ctx)
	drafts = append(drafts, turnedDown...)
	listed := make([]fields, len(drafts))
	for i, d := range drafts {
		listed[i] = merge(d)
		for _, long := range []string{"effects", "diagnostics", "files", "overlaps"} {
			delete(listed[i], long)
		}
	}
	return listed, err
}

// listPlans looks below the folder given, or else in every worktree.
func listPlans(ctx context.Context, c *call) (any, error) {
	folders, err := c.checkouts(ctx)
	if c.Folder != "" {
		folders = make([]string, 1)
		folders[0], _, err = c.locate(ctx, c.Folder)
	}
	if err != nil {
		return nil, err
	}
	type listed struct {
		Dir string `json:"dir"`
		// Default marks the plan that a call with no dir works on.
		Default bool `json:"default"`
	}
	plans, own := []listed{}, ""
	if p, err := flow.Open(c.Dir, c.actor); err == nil && c.Folder == "" {
		own = p.Dir()
		plans = append(plans, listed{own, true})
	}
	for _, folder := range folders {
		dirs, err := flow.Plans(ctx, folder)
		if err != nil && codeOf(err) != "no-plan" {
			return nil, err
		}
		for _, dir := range dirs {
			if dir != own {
				plans = append(plans, listed{Dir: dir})
			}
		}
	}
	return map[string]any{"plans": plans}, nil
}

type checkArgs struct {
	where
	paging
	Staged  bool   `json:"staged,omitempty"`
	Against string `json:"against,omitempty" about:"List loosening since this git ref"`
	Strict  bool   `json:"strict,omitempty"`
	Doctor  bool   `json:"doctor,omitempty" about:"Check the set-up"`
}

func checkTool() tool {
	return define("check", reads, "Find errors in the plan. Runs no commands.", withPlan(check))
}

func check(ctx context.Context, c *call, args checkArgs) (any, error) {
	opts := flow.CheckOptions{Against: args.Against, Strict: args.Strict}
	switch {
	case args.Doctor:
		if err := only(args, "doctor", "doctor"); err != nil {
			return nil, err
		}
		findings, err := c.plan.Doctor(ctx)
		return map[string]any{"findings": findings}, err
	case args.Staged:
		return flow.CheckStaged(ctx, c.plan.Dir(), c.actor, opts)
	}
	return c.plan.Check(ctx, opts)
}
