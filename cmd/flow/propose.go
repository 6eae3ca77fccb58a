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
		Short: "Propose a change to the plan's files, as a draft",
		Long: `Propose a change to the plan's files. flow validates the plan as it would be,
and keeps the change as a draft. No file is written until the draft is approved
("flow review") and committed ("flow commit").

PATH is relative to the plan's folder. To replace or delete a file, an agent
must give --base: the revision at which it read the file, which "flow show"
prints.`,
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
	cmd.Flags().StringVar(&proposal.Base, "base", "", "the `revision` at which you read the files")
	cmd.Flags().StringVar(&proposal.Amend, "amend", "", "change this `draft`; it then needs a new review")
	cmd.Flags().StringArrayVar(&puts, "put", nil, "`PATH=FILE`: write FILE (- for standard input) to PATH")
	cmd.Flags().StringArrayVar(&proposal.Delete, "delete", nil, "delete the plan file at `PATH`")
	cmd.Flags().StringVar(&patch, "patch", "", "apply the unified diff in `FILE` (- for standard input)")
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
