package engine

import (
	"cmp"
	"context"
	"maps"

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
		index, in, err := tx.briefFor(opts)
		if err != nil {
			return err
		}
		in.Failure = tx.lastFailure(func(id string) bool {
			step := tx.plan.Step(id)
			return step != nil && (in.Step == nil || step == in.Step) && !index.States.Of(step).Settled()
		})
		b := index.Write(in)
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

func (tx *planTx) briefFor(opts ContextOptions) (index *brief.Index, in brief.Request, err error) {
	in.Budget = cmp.Or(opts.Budget, DefaultBudget)
	if index, err = tx.briefIndex(); err != nil || opts.Step == "" {
		return index, in, err
	}
	if in.Step, err = tx.step(opts.Step); err == nil {
		in.StepText, err = tx.briefText(in.Step.Path)
		in.Changed, in.ParentTexts = tx.whatChanged(in.Step), tx.parentTexts(in.Step)
	}
	return index, in, err
}

func (tx *planTx) loadBriefIndex() (*brief.Index, error) {
	states, claims, err := tx.states(plan.Given{})
	if err != nil {
		return nil, err
	}
	in := brief.Input{Plan: tx.plan, States: states, Texts: map[string]string{}, Holders: map[string]string{}}
	for id, claim := range claims {
		in.Holders[id] = claim.Holder
	}
	in.Folder = tx.planPrefix()
	for _, role := range []plan.Role{plan.StandardsFile, plan.RulesFile} {
		texts, err := tx.inheritedText(role)
		if err != nil {
			return nil, err
		}
		maps.Copy(in.Texts, texts)
	}
	for _, role := range []plan.Role{plan.WorkflowFile, plan.GoalFile, plan.StandardsFile, plan.RulesFile, plan.ProgressFile} {
		path := PathOf(tx.plan, role)
		if in.Texts[path], err = tx.briefText(path); err != nil {
			return nil, err
		}
	}
	return brief.NewIndex(in), nil
}

func (tx *planTx) briefText(path string) (string, error) {
	data, err := tx.current().read(path)
	if plan.RoleOf(path) == plan.ProgressFile {
		return markdown.Decode(data), err
	}
	return bodyOf(data), err
}
