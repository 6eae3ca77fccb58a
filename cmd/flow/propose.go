package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
)

func proposeCommand(a *app) *cobra.Command {
	var proposal flow.Proposal
	var puts []string
	var patch string
	cmd := &cobra.Command{
		Use:   "propose -m MESSAGE",
		Short: "Propose any change to plan files, as a draft",
		Long: `Propose a change. flow validates it on the whole plan and keeps it as a draft; no plan file
is written until it is approved and committed. PATH is relative to the plan's folder.`,
		Example: `  flow propose -m 'add search' --put steps/search/STEP.md=new.md
  flow propose -m 'reword' --base 3f2a9c1e --put WORKFLOW.md=-
  flow propose --amend d4k2m9q7x --patch fix.diff`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withPlan(func(ctx context.Context, p *flow.Engine, _ []string) (*view, error) {
			proposal.Put = map[string][]byte{}
			for _, put := range puts {
				target, file, ok := cutPut(put)
				target = planPath(target)
				if _, twice := proposal.Put[target]; !ok || twice {
					return nil, usage("write each file once, as {--put} steps/a/STEP.md=new.md", "%q is not PATH=FILE for a new PATH", put)
				}
				var err error
				if proposal.Put[target], err = a.readInput(file); err != nil {
					return nil, err
				}
			}
			for i, file := range proposal.Delete {
				proposal.Delete[i] = planPath(file)
			}
			if patch != "" {
				var err error
				if proposal.Patch, err = a.readInput(patch); err != nil {
					return nil, err
				}
			}
			return draftView(p.Propose(ctx, proposal))
		}),
	}
	cmd.Flags().StringVarP(&proposal.Message, "message", "m", "", "what the change is for")
	cmd.Flags().StringVar(&proposal.Base, "base", "", "the `revision` that you read; an agent needs it to replace or delete a file")
	cmd.Flags().StringVar(&proposal.Amend, "amend", "", "change this `draft`, which voids its verdicts")
	cmd.Flags().StringArrayVar(&puts, "put", nil, "`PATH=FILE` gives a plan file the content of FILE, or of standard input for -")
	cmd.Flags().StringArrayVar(&proposal.Delete, "delete", nil, "delete the plan file at `PATH`")
	cmd.Flags().StringVar(&patch, "patch", "", "apply the unified diff in `FILE` exactly, or - for standard input")
	completeFlag(cmd, "amend", a.complete(draftIDs))
	completeFlag(cmd, "base", a.complete(revisionIDs))
	return cmd
}

// cutPut splits after the plan file's name, since either path may hold an equals sign.
func cutPut(put string) (target, file string, ok bool) {
	for _, end := range []string{".md=", ".MD="} {
		if before, after, found := strings.Cut(put, end); found {
			return before + end[:len(end)-1], after, true
		}
	}
	return strings.Cut(put, "=")
}
