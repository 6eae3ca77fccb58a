package mcp

import (
	"context"

	"github.com/flow/flow/flow"
)

type draftArgs struct {
	where
	Draft   string   `json:"draft"`
	Action  string   `json:"action" enum:"commit rebase discard approve reject run reply"`
	Message string   `json:"message,omitempty"`
	Seen    string   `json:"seen,omitempty" about:"Digest you read"`
	Commit  bool     `json:"commit,omitempty" about:"Once approved"`
	Rebase  bool     `json:"rebase,omitempty"`
	Roles   []string `json:"roles,omitempty"`
}

func draftTool() tool {
	return define("draft", runs, "Commit, rebase or discard a draft; approve or reject another's; run its reviewers; reply to one role's dissent.", withPlan(draft))
}

func draft(ctx context.Context, c *call, args draftArgs) (any, error) {
	takes := map[string][]string{
		"commit": {"rebase"}, "approve": {"message", "seen", "commit"}, "reject": {"message", "seen"},
		"run": {"roles", "seen", "commit"}, "reply": {"roles", "message"},
	}
	if err := only(args, args.Action, takes[args.Action]...); err != nil {
		return nil, err
	}
	verdict := flow.ReviewOptions{Message: args.Message, Seen: args.Seen, Commit: args.Commit}
	switch args.Action {
	case "commit":
		return c.plan.Commit(ctx, args.Draft, flow.CommitOptions{Rebase: args.Rebase})
	case "rebase":
		return c.plan.Rebase(ctx, args.Draft)
	case "discard":
		return c.plan.Discard(ctx, args.Draft)
	case "approve":
		return c.plan.Approve(ctx, args.Draft, verdict)
	case "reject":
		return c.plan.Reject(ctx, args.Draft, verdict)
	case "run":
		return c.plan.RunReview(ctx, args.Draft, flow.RunOptions{Roles: args.Roles, Seen: args.Seen, Commit: args.Commit, Stream: c.stream})
	}
	if len(args.Roles) != 1 {
		return nil, usage("give roles the name of the one that dissented", "a reply answers one role")
	}
	return c.plan.Reply(ctx, args.Draft, args.Roles[0], args.Message)
}
