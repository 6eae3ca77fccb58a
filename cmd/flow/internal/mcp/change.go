package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
)

type initArgs struct {
	where
	Template string `json:"template,omitempty"`
}

func initTool() tool {
	return define("init", adds, "Start a plan in dir. Templates: "+strings.Join(flow.Templates(), ", ")+".", initPlan)
}

func initPlan(ctx context.Context, c *call, args initArgs) (any, error) {
	dir, _, err := c.locate(ctx, cmp.Or(c.Folder, "."))
	if err == nil && args.Template != "" && !slices.Contains(flow.Templates(), args.Template) {
		args.Template, _, err = c.locate(ctx, args.Template)
	}
	if err != nil {
		return nil, err
	}
	return flow.Init(ctx, dir, args.Template, c.actor)
}

type file struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

type proposeArgs struct {
	where
	Message string   `json:"message,omitempty"`
	Base    string   `json:"base,omitempty" about:"Revision you read; needed to replace or delete"`
	Amend   string   `json:"amend,omitempty" about:"Draft id"`
	Put     []file   `json:"put,omitempty"`
	Delete  []string `json:"delete,omitempty"`
	Patch   string   `json:"patch,omitempty" about:"Unified diff"`
}

func proposeTool() tool {
	// Amending replaces what a draft held.
	return define("propose", changes, "Draft a change to plan files, for another to approve.", withPlan(propose))
}

func propose(ctx context.Context, c *call, args proposeArgs) (any, error) {
	p := flow.Proposal{Message: args.Message, Base: args.Base, Amend: args.Amend, Delete: args.Delete, Put: map[string][]byte{}}
	for _, f := range args.Put {
		if p.Put[f.Path] != nil {
			return nil, usage("name each file once", "the draft puts %s twice", f.Path)
		}
		p.Put[f.Path] = []byte(f.Text)
	}
	if args.Patch != "" {
		p.Patch = []byte(args.Patch)
	}
	return c.plan.Propose(ctx, p)
}

type editArgs struct {
	where
	Action   string   `json:"action" enum:"add set rename remove revert compact"`
	Step     string   `json:"step,omitempty"`
	Title    string   `json:"title,omitempty"`
	Needs    []string `json:"needs,omitempty"`
	Serves   []string `json:"serves,omitempty"`
	Checks   []string `json:"checks,omitempty"`
	Boxes    []string `json:"boxes,omitempty"`
	Text     string   `json:"text,omitempty"`
	Parent   string   `json:"parent,omitempty"`
	Priority string   `json:"priority,omitempty"`
	Labels   []string `json:"labels,omitempty"`
	Set      []string `json:"set,omitempty" about:"KEY=VALUE"`
	To       string   `json:"to,omitempty"`
	Only     bool     `json:"only,omitempty"`
	Keep     *int     `json:"keep,omitempty"`
}

func editTool() tool {
	return define("edit", changes, "Add a step, set its keys, rename it to an id, remove it; revert to a revision; compact old entries.", withPlan(edit))
}

func edit(ctx context.Context, c *call, args editArgs) (any, error) {
	takes := map[string][]string{
		"add": {"step", "title", "needs", "serves", "checks", "boxes", "text", "parent", "priority", "labels"},
		"set": {"step", "set"}, "rename": {"step", "to"}, "remove": {"step"}, "revert": {"to", "only"}, "compact": {"keep"},
	}[args.Action]
	if err := only(args, args.Action, takes...); err != nil {
		return nil, err
	}
	if slices.Contains(takes, "step") && args.Step == "" || slices.Contains(takes, "to") && args.To == "" || args.Action == "set" && len(args.Set) == 0 {
		return nil, usage(phrase.Of("%s takes %s", args.Action, strings.Join(takes, ", ")), "a parameter is missing")
	}
	switch args.Action {
	case "add":
		return c.plan.Add(ctx, args.Step, flow.NewStep{Title: args.Title, Needs: args.Needs, Serves: args.Serves, Checks: args.Checks, Boxes: args.Boxes,
			Text: args.Text, Parent: args.Parent, Priority: args.Priority, Labels: args.Labels})
	case "set":
		settings, err := flow.ParseSettings(args.Set)
		if err != nil {
			return nil, err
		}
		return c.plan.Set(ctx, args.Step, settings...)
	case "rename":
		return c.plan.Rename(ctx, args.Step, args.To)
	case "remove":
		return c.plan.Remove(ctx, args.Step)
	case "revert":
		if args.Only {
			return c.plan.RevertOnly(ctx, args.To)
		}
		return c.plan.Revert(ctx, args.To)
	}
	return c.plan.Compact(ctx, *cmp.Or(args.Keep, new(-1)))
}
