package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

// A choices lists ids to complete, each with a description.
type choices func(*cobra.Command, *flow.Engine) [][2]string

// complete offers choices for a flag, or for any argument.
func (a *app) complete(list choices) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		engine, err := a.open()
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		// In a list such as a,b only the last id is being typed.
		done := typed[:strings.LastIndexByte(typed, ',')+1]
		for _, choice := range list(cmd, engine) {
			if strings.HasPrefix(done+choice[0], typed) && !strings.ContainsFunc(choice[0], terminal.Unsafe) {
				offers = append(offers, done+choice[0]+"\t"+strings.Join(strings.FieldsFunc(headline(choice[1]), terminal.Unsafe), " "))
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// completeFirst offers choices for the first argument only.
func (a *app) completeFirst(list choices) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.complete(list)(cmd, args, typed)
	}
}

func completeFlag(cmd *cobra.Command, name string, fn cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, fn); err != nil {
		panic(err) // a misspelled flag, which any test of the command meets
	}
}

func oneOf(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// Completion goes through Eval where it can, because that records nothing.
func stepIDs(cmd *cobra.Command, p *flow.Engine) (ids [][2]string) {
	if status, _ := p.Eval(cmd.Context(), nil); status != nil {
		for _, step := range status.Steps {
			ids = append(ids, [2]string{step.ID, step.Title})
		}
	}
	return ids
}

func requirementIDs(cmd *cobra.Command, p *flow.Engine) (ids [][2]string) {
	if status, _ := p.Eval(cmd.Context(), nil); status != nil {
		for _, r := range status.Requirements {
			ids = append(ids, [2]string{r.ID, r.Text})
		}
	}
	return ids
}

func shownIDs(cmd *cobra.Command, p *flow.Engine) [][2]string {
	return slices.Concat(stepIDs(cmd, p), requirementIDs(cmd, p))
}

func draftIDs(cmd *cobra.Command, p *flow.Engine) (ids [][2]string) {
	drafts, _ := p.Drafts(cmd.Context())
	for _, d := range drafts {
		ids = append(ids, [2]string{d.ID, d.Message})
	}
	return ids
}

const mostOffered = 50

func revisionIDs(cmd *cobra.Command, p *flow.Engine) (ids [][2]string) {
	revisions, _ := p.Log(cmd.Context(), mostOffered)
	for _, r := range revisions {
		ids = append(ids, [2]string{r.Revision, r.Message})
	}
	return ids
}

func entryIDs(filter flow.EntryFilter) choices {
	filter.Limit = mostOffered
	return func(cmd *cobra.Command, p *flow.Engine) (ids [][2]string) {
		entries, _ := p.Entries(cmd.Context(), filter)
		for _, e := range slices.Backward(entries) {
			ids = append(ids, [2]string{e.ID, e.Text})
		}
		return ids
	}
}
