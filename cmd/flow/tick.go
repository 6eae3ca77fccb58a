package main

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
)

func tickCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "tick ID N...",
		Short: "Tick a step's boxes",
		Long: `Tick boxes in a step's check list, once what they say is true. They are counted
from 1, as "flow show ID" numbers them. "flow done" needs them all ticked.`,
		Example:           `  flow tick search 1 2`,
		Args:              takes(2, -1),
		ValidArgsFunction: a.completeFirst(stepIDs),
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, args []string) (*view, error) {
			var boxes []int
			for _, arg := range args[1:] {
				n, err := strconv.Atoi(arg)
				if err != nil {
					return nil, usage(phrase.Of("`{flow show %s}` numbers the boxes", args[0]), "%q is not the number of a box", arg)
				}
				boxes = append(boxes, n)
			}
			return draftView(p.Tick(ctx, args[0], boxes...))
		}),
	}
}
