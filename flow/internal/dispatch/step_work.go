package dispatch

import (
	"context"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
)

// An Inspection is one thing in a plan, and for a step the work on it. StepWork is nil for anything else.
type Inspection struct {
	*engine.Shown
	*StepWork
}

// StepWork is what has been done on a step. Its rounds, cost and logs are known only where it was run.
type StepWork struct {
	// Branch is set if this is the work on the branch of the last run, which the checkout does not have yet.
	Branch string `json:"branch,omitempty"`
	// Evidence is the grade of a step that is finished, and EvidenceWhy explains it.
	Evidence    plan.Grade `json:"evidence,omitempty"`
	EvidenceWhy string     `json:"evidence_why,omitempty"`
	// Commits, Rounds and Results are oldest first.
	Commits []StepCommit `json:"commits"`
	Rounds  []Round      `json:"rounds"`
	Results []StepResult `json:"results"`
	Cost    *Cost        `json:"cost,omitempty"`
	// Log is the output of its last checks.
	Log string `json:"log,omitempty"`
	// GitError says why Commits may lack some.
	GitError string `json:"git_error,omitempty"`
}

// A StepCommit holds work on a step.
type StepCommit struct {
	Commit string `json:"commit"`
	// State is "merged" for a run's commit, "undone" once the commit UndoneBy has taken it back, and "kept" for work that
	// is only on its own Branch. "outside" is for a commit that flow did not make: it has the step's finish, and may hold other work too.
	State    string `json:"state"`
	UndoneBy string `json:"undone_by,omitempty"`
	Branch   string `json:"branch,omitempty"`
	// Files are those of the project that it changes, by their paths in the repository.
	Files []string `json:"files"`

	parent string
	ofPlan []git.Delta
}

// A StepResult is an entry that says how a step was finished, blocked or reopened.
type StepResult struct {
	Entry  string `json:"entry"`
	Time   string `json:"time"`
	Author string `json:"author"`
	// Text is the entry without its hand-over.
	Text string `json:"text"`
	plan.HandOver
}

// Inspect is [engine.Engine.Show] for the plan as it is now, with all that is known of the work on a step.
func Inspect(ctx context.Context, e *engine.Engine, name string) (*Inspection, error) {
	shown, missing := e.Show(ctx, name, "")
	if missing != nil && fault.CodeOf(missing) != fault.NoStep {
		return nil, missing
	} else if missing == nil && shown.Step == nil {
		return &Inspection{Shown: shown}, nil
	}
	var work *StepWork
	err := whereWorkIs(ctx, e, name, func(there *engine.Engine, branch string, records []journal.Record) (err error) {
		if shown == nil {
			if shown, err = there.Show(ctx, name, ""); err != nil {
				return err
			}
		}
		if work, err = readWork(ctx, there, name, records); err == nil {
			work.Branch = branch
		} else if fault.CodeOf(err) == fault.NoStep {
			return nil // it has left the plan
		}
		return err
	})
	if err != nil {
		return nil, fault.Wrap(err)
	}
	return &Inspection{shown, work}, nil
}

// whereWorkIs calls fn with the plan on the last run's branch if the step is there and is not done in the checkout, and otherwise with e.
func whereWorkIs(ctx context.Context, e *engine.Engine, id string, fn func(there *engine.Engine, branch string, records []journal.Record) error) error {
	records, _ := journal.Read(e.JournalPath()) // without them, the plan and git still tell most
	find := func(e *engine.Engine) (step *plan.Step) {
		_ = e.View(ctx, func(v *engine.View) (err error) {
			step, err = v.Step(id)
			return err
		})
		return step
	}
	if w := branchOfLastRun(ctx, e, records); w != nil {
		if here := find(e); here == nil || here.Status != plan.MarkedDone {
			found := false
			if err := w.Read(ctx, false, func(there *engine.Engine) error {
				if found = find(there) != nil; !found {
					return nil
				}
				return fn(there, w.Name, records)
			}); found {
				return err
			}
		}
	}
	return fn(e, "", records)
}

func readWork(ctx context.Context, e *engine.Engine, id string, records []journal.Record) (*StepWork, error) {
	w := &StepWork{Commits: []StepCommit{}, Results: []StepResult{}}
	var step *plan.Step
	if err := e.View(ctx, func(v *engine.View) (err error) {
		if err := v.IncludeArchived(id); err != nil {
			return err
		}
		if step, err = v.Step(id); err != nil {
			return err
		}
		records = recordsOf(v.Plan, step.ID, records)
		for _, m := range v.Plan.Memos {
			if m.Kind == plan.Result && m.About == step.ID && m.Was == "" {
				w.Results = append(w.Results, resultOf(m))
			}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	if step.Status == plan.MarkedDone && step.Gate == "" {
		w.Evidence = step.Grade()
		w.EvidenceWhy, _ = step.ExplainGrade()
	}
	if w.Rounds, w.Log = roundsOf(records), e.LastLog(step.ID); len(records) > 0 {
		var spent journal.Tally
		for _, r := range records {
			spent = spent.Plus(r.Tally)
		}
		w.Cost = new(costOf(spent))
	}
	// A long history takes a while to search, and most steps that are shown are yet to be done.
	if len(records)+len(w.Results) == 0 && step.Status != plan.MarkedDone {
		return w, nil
	}
	var g gitPast
	err := g.read(ctx, e, id)
	if err == nil {
		w.Commits, err = g.workOn(ctx, step)
	}
	if err != nil {
		w.GitError = err.Error()
	}
	return w, ctx.Err()
}

func resultOf(m *plan.Memo) StepResult {
	r := StepResult{Entry: m.ID, Time: m.Time, Author: m.Author, Text: m.Text, HandOver: m.HandOver()}
	if r.Markdown() != "" {
		r.Text, _, _ = strings.Cut(r.Text, "\n\n")
	}
	return r
}

// recordsOf returns the records of a step, under whichever id it had at the time.
func recordsOf(p *plan.Plan, id string, records []journal.Record) []journal.Record {
	renames := renamesIn(p)
	return slices.DeleteFunc(slices.Clone(records), func(r journal.Record) bool { return renames.presentID(r.Step, r.Time) != id })
}

// workOn returns the commits that hold work on a step, oldest first.
func (g *gitPast) workOn(ctx context.Context, step *plan.Step) ([]StepCommit, error) {
	found := []StepCommit{}
	add := func(c stepCommit, state, branch string) {
		files := []string{}
		for _, d := range c.code {
			files = append(files, d.Path)
		}
		found = append(found, StepCommit{c.ID, state, c.undoneBy, branch, files, c.Parent, c.ofPlan})
	}
	landed, _, err := g.commitsOf(ctx, step)
	if err != nil {
		return found, err
	}
	for _, c := range slices.Backward(landed) {
		if c.undoneBy == "" {
			add(c, "merged", "")
		} else {
			add(c, "undone", "")
		}
	}
	if c := g.commitOfFinish(ctx, step); c.ID != "" && (len(standing(landed)) == 0 || step.Proof.By != engine.RunName) &&
		!slices.ContainsFunc(landed, func(own stepCommit) bool { return own.ID == c.ID }) {
		if err := g.readChanges(ctx, &c); err != nil {
			return found, err
		}
		add(c, "outside", "")
	}
	if work, branch := g.keptWork(ctx, step.ID); branch != "" {
		c := stepCommit{Logged: git.Logged{ID: work.Commit, Parent: work.Base}}
		if err := g.readChanges(ctx, &c); err != nil {
			return found, err
		}
		add(c, "kept", branch)
	}
	return found, nil
}
