package engine

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/flow/flow/flow/internal/brief"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// DefaultBudget is the size of a brief, in tokens, when none is asked for.
const DefaultBudget = 8000

// ContextOptions say which brief to write.
type ContextOptions struct {
	// Step is the step to brief on; "" for the hand-over of the whole plan.
	Step string
	// Budget is the most tokens that the brief should take; 0 for DefaultBudget.
	Budget int
}

// A Brief is what an agent needs to know to work on a step, or to take over the plan.
type Brief struct {
	Revision string `json:"revision"`
	Step     string `json:"step,omitempty"`
	Text     string `json:"text"`
	// Tokens is an estimate for the whole of Text.
	Tokens int `json:"tokens"`
	Budget int `json:"budget"`
	// OverBudget is set when what is never cut passes the budget alone.
	OverBudget bool           `json:"over_budget"`
	Sections   []BriefSection `json:"sections"`
}

// A BriefSection is the size of one part of a brief.
type BriefSection struct {
	Name   string `json:"name"`
	Tokens int    `json:"tokens"`
	// Fixed is set for a section that is never cut.
	Fixed bool `json:"fixed"`
	// LeftOut is how many of its items did not fit.
	LeftOut int `json:"left_out"`
}

// Context returns the brief. The same files, claims and check logs give the same text.
// A plan with errors still has a brief, which says so.
func (e *Engine) Context(ctx context.Context, opts ContextOptions) (*Brief, error) {
	if opts.Budget < 0 {
		return nil, fault.New(fault.Usage, fault.BadUsage, "give a number of tokens, such as 8000", "the budget must be more than 0, not %d", opts.Budget)
	}
	var result *Brief
	err := e.viewRecorded(ctx, func(tx *planTx) error {
		in, err := tx.briefInput(opts)
		if err != nil {
			return err
		}
		b := brief.Write(in)
		result = &Brief{Revision: tx.revision, Text: b.Text, Tokens: b.Tokens, Budget: in.Budget, OverBudget: b.Tokens > in.Budget}
		if in.Step != nil {
			result.Step = in.Step.ID
		}
		for _, section := range b.Sections {
			result.Sections = append(result.Sections, BriefSection(section))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (tx *planTx) briefInput(opts ContextOptions) (brief.Input, error) {
	states, claims, err := tx.states(plan.Given{})
	in := brief.Input{Plan: tx.plan, States: states, Texts: map[string]string{}, Holders: map[string]string{}, Budget: cmp.Or(opts.Budget, DefaultBudget)}
	if err != nil {
		return in, err
	}
	for id, claim := range claims {
		in.Holders[id] = claim.Holder
	}
	if filepath.Base(tx.dir) == agentFolder {
		in.Folder = agentFolder + "/"
	}
	var paths []string
	for _, role := range []plan.Role{plan.WorkflowFile, plan.GoalFile, plan.StandardsFile, plan.RulesFile, plan.ProgressFile} {
		paths = append(paths, PathOf(tx.plan, role))
	}
	if opts.Step != "" {
		if in.Step, err = tx.step(opts.Step); err != nil {
			return in, err
		}
		paths = append(paths, in.Step.Path)
	}
	for _, path := range paths {
		data, err := tx.current().read(path)
		if err != nil {
			return in, err
		}
		if plan.RoleOf(path) == plan.ProgressFile {
			in.Texts[path] = markdown.Decode(data)
		} else {
			doc := markdown.Parse(data)
			in.Texts[path] = doc.Text[doc.Body:]
		}
	}
	in.Failure = tx.lastFailure(func(id string) bool {
		step := tx.plan.Step(id)
		return step != nil && (in.Step == nil || step == in.Step) && !states.Of(step).Settled()
	})
	return in, nil
}
