package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/flow/flow/flow"
)

type contextArgs struct {
	where
	paging
	Step   string `json:"step,omitempty"`
	Budget *int   `json:"budget,omitempty" about:"Tokens"`
}

func contextTool() tool {
	t := define("context", reads, "The brief on a step or the plan. Read before work and after compaction.",
		withPlan(func(ctx context.Context, c *call, args contextArgs) (any, error) {
			opts := flow.ContextOptions{Step: args.Step}
			if args.Budget != nil {
				// To the engine, 0 stands for a budget that was left out.
				if opts.Budget = *args.Budget; opts.Budget == 0 {
					return nil, usage("give a number of tokens, such as 8000, or leave it out", "the budget must be more than 0, not 0")
				}
			}
			return c.plan.Context(ctx, opts)
		}))
	t.limit = maxBrief
	return t
}

type claimArgs struct {
	where
	Step    string `json:"step,omitempty"`
	Label   string `json:"label,omitempty"`
	Release bool   `json:"release,omitempty"`
}

func claimTool() tool {
	return define("claim", adds, "Take a step (default: the best), or release it.", withPlan(claim))
}

func claim(ctx context.Context, c *call, args claimArgs) (any, error) {
	if !args.Release {
		return c.plan.WithLabels(strings.Split(args.Label, ",")...).ClaimInSession(ctx, args.Step, c.session)
	}
	if args.Step == "" {
		return nil, usage("give step", "release needs to know which step")
	}
	released, err := c.plan.Release(ctx, args.Step)
	return map[string]any{"step": args.Step, "released": released}, err
}

type tickArgs struct {
	where
	Step  string `json:"step"`
	Boxes []int  `json:"boxes"`
}

func tickTool() tool {
	return define("tick", adds, "Tick boxes that are now true, counting from 1.",
		withPlan(func(ctx context.Context, c *call, args tickArgs) (any, error) {
			if len(args.Boxes) == 0 {
				return nil, usage("give their numbers, such as [1, 2]", "boxes is empty")
			}
			return c.plan.Tick(ctx, args.Step, args.Boxes...)
		}))
}

type doneArgs struct {
	where
	Step    string   `json:"step"`
	Output  jsonText `json:"output,omitempty" about:"JSON for gates to read"`
	Message string   `json:"message,omitempty"`
}

func doneTool() tool {
	return define("done", runs, "Run a step's checks, and finish it if they pass. Tick boxes first; sum up in message.", withPlan(done))
}

func done(ctx context.Context, c *call, args doneArgs) (any, error) {
	opts := flow.DoneOptions{Stream: c.stream, Message: args.Message}
	if args.Output != "" {
		opts.Output = json.RawMessage(args.Output)
	}
	attempt, err := c.plan.Done(ctx, args.Step, opts)
	if attempt != nil {
		failuresFirst(attempt.Checks, func(r flow.CheckResult) bool { return !r.OK })
	}
	return attempt, err
}

type verifyArgs struct {
	where
	Steps  []string `json:"steps,omitempty"`
	Update bool     `json:"update,omitempty" about:"Renew proofs, reopen failures"`
}

func verifyTool() tool {
	return define("verify", runs, "Run finished steps' checks again.", withPlan(verify))
}

func verify(ctx context.Context, c *call, args verifyArgs) (any, error) {
	v, err := c.plan.Verify(ctx, flow.VerifyOptions{Steps: args.Steps, Update: args.Update, Stream: c.stream})
	if v != nil {
		failuresFirst(v.Checks, func(r flow.CheckResult) bool { return !r.OK })
		failuresFirst(v.Steps, func(step flow.Verified) bool { return step.Result == "failed" })
	}
	return v, err
}

// failuresFirst keeps them in the part of a long list that is sent.
func failuresFirst[T any](list []T, failed func(T) bool) {
	failures := slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !failed(item) })
	copy(list, append(failures, slices.DeleteFunc(slices.Clone(list), failed)...))
}
