package mcp

import (
	"context"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

type noteArgs struct {
	where
	Text       string         `json:"text"`
	Kind       plan.EntryKind `json:"kind,omitempty" enum:"note decision fact"`
	Step       string         `json:"step,omitempty"`
	Source     string         `json:"source,omitempty"`
	Supersedes string         `json:"supersedes,omitempty"`
	Retract    string         `json:"retract,omitempty"`
	Restore    string         `json:"restore,omitempty"`
}

func noteTool() tool {
	return define("note", adds, "Add an entry to the plan's memory. supersedes, retract and restore take an entry's id; text says why.", withPlan(note))
}

func note(ctx context.Context, c *call, args noteArgs) (any, error) {
	switch {
	case args.Retract != "":
		if err := only(args, "retract", "retract"); err != nil {
			return nil, err
		}
		return c.plan.Retract(ctx, args.Retract, args.Text)
	case args.Restore != "":
		if err := only(args, "restore", "restore"); err != nil {
			return nil, err
		}
		return c.plan.Restore(ctx, args.Restore, args.Text)
	}
	return c.plan.Note(ctx, args.Text, flow.NoteOptions{Kind: args.Kind, Step: args.Step, Source: args.Source, Supersedes: args.Supersedes})
}

type askArgs struct {
	where
	Text string `json:"text"`
	Step string `json:"step,omitempty" about:"Blocked until answered"`
}

func askTool() tool {
	return define("ask", adds, "Queue a question for a person.", withPlan(func(ctx context.Context, c *call, args askArgs) (any, error) {
		return c.plan.Ask(ctx, args.Text, args.Step)
	}))
}

type voteArgs struct {
	where
	Text    string   `json:"text"`
	Options []string `json:"options"`
	Roles   []string `json:"roles,omitempty"`
	Step    string   `json:"step,omitempty"`
}

func voteTool() tool {
	return define("vote", runs, "Have the plan's roles decide a question.",
		withPlan(func(ctx context.Context, c *call, args voteArgs) (any, error) {
			return c.plan.Vote(ctx, args.Text, flow.VoteOptions{Options: args.Options, Roles: args.Roles, Step: args.Step, Stream: c.stream})
		}))
}
