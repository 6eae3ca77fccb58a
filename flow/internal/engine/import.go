package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// ImportOptions change how Import reads its source. All of them are optional.
type ImportOptions struct {
	// Data is the source itself, if it is not on disk. The source's name is then used only in messages.
	Data []byte
	// DryRun reports what would be imported, and writes nothing.
	DryRun bool
	// Commands lets the source's commands become checks, run steps and roles.
	Commands bool
	// Prefix goes before every id.
	Prefix string
	// Tasks says what a Markdown file's tasks are: boxes, numbers, headings, rows or bullets.
	Tasks string
	// Tag picks one of the lists in a Task Master file.
	Tag string
	// Update brings in what the source has gained since it was imported, and leaves alone what was edited in the plan.
	Update bool
	// Project is the folder to look in when no source is named. The default is the one that the plan is for.
	Project string
}

// Imported is what Import found, and what it did with it.
type Imported struct {
	// Format is flow, deepseek, openspec, spec-kit, kiro, gsd, backlog, taskmaster, beads, ralph, github or markdown.
	Format string         `json:"format"`
	Dir    string         `json:"dir"`
	DryRun bool           `json:"dry_run"`
	Steps  []ImportedStep `json:"steps"`
	// Requirements are the ones that are added to GOAL.md, or reworded there.
	Requirements []ImportedRequirement `json:"requirements,omitempty"`
	// Sources are what was read.
	Sources []string `json:"sources,omitempty"`
	// Found are the task lists to choose from, when none was named and nothing was imported.
	Found []FoundSource `json:"found,omitempty"`
	// Report is all that was guessed, changed or left out.
	Report []ImportNote `json:"report"`
	// Revision is the revision that holds the steps, once they are written.
	Revision string `json:"revision,omitempty"`
	// Draft is set when the folder had a plan already. In JSON its fields stand beside these.
	*Draft
}

// An ImportedStep is a step as Import writes it.
type ImportedStep struct {
	ID       string        `json:"id"`
	Title    string        `json:"title"`
	Status   plan.Status   `json:"status"`
	Needs    []string      `json:"needs"`
	Parent   string        `json:"parent,omitempty"`
	Serves   []string      `json:"serves,omitempty"`
	Priority plan.Priority `json:"priority,omitempty"`
	Labels   []string      `json:"labels,omitempty"`
	// Group is set if the source has the step only as a heading over others.
	Group bool `json:"group,omitempty"`
	// Updated is set if the plan had the step, and an update rewrites it.
	Updated bool `json:"updated,omitempty"`
}

// An ImportedRequirement is a requirement as Import writes it. Name is what the source calls it.
type ImportedRequirement struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Text string `json:"text"`
}

// An ImportNote is one line of the report. Line is 0 for a note on a whole file.
type ImportNote struct {
	// Code is "guessed", "not-carried" (left out, or kept only as prose), "renamed" (the id), "status" (no exact match),
	// "unknown-dependency" or "cycle" (the edge is left out), "loop" (an edge became one), "command" (kept from running),
	// or "kept" (an update left the plan as it is).
	Code    string `json:"code"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	// Count is how many things were left out, in a note that counts them.
	Count int `json:"count,omitempty"`
}

// Import reads a plan in another format from a file or folder, and starts a plan in dir from it.
// If dir has a plan, the steps are added to it as by Add: in a draft, committed at once if it needs
// no approval. Import never changes its source, and only an update replaces a step.
// If from is "", it imports the task list that the project has, or returns a list of them if there are several.
func Import(ctx context.Context, from, dir string, opts ImportOptions, actor Actor) (*Imported, error) {
	dir = roomForPlan(resolved(dir))
	if marked, _ := isPlan(dir); !marked {
		if marked, _ = isPlan(filepath.Join(dir, agentFolder)); marked {
			dir = filepath.Join(dir, agentFolder)
		}
	}
	if from == "" && opts.Data == nil && (!opts.Update || recordsIn(dir) == nil) {
		found, list, err := findSource(dir, opts)
		if from = found; from == "" {
			return list, err
		}
	}
	job, err := readImport(from, dir, opts)
	if err != nil {
		return nil, err
	}
	if _, err := actor.checked(); err != nil {
		return nil, err
	}
	info, err := os.Stat(dir)
	switch {
	case os.IsNotExist(err):
		// Try on an empty plan first, so that a failed import does not even create the folder.
		empty, _ := plan.Load(noFiles{}) // nothing is read
		if err := job.build(dir, noFiles{}, empty, "steps", nil); err != nil || opts.DryRun {
			return job.result, err
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return nil, fault.Wrap(err)
		}
	case isMissing(err) || err == nil && !info.IsDir():
		return nil, fault.New(fault.Usage, fault.BadUsage, "give {--into} a folder, which need not exist yet", "%s is not a folder", dir)
	}
	e, err := newEngine(dir, actor)
	if err != nil {
		return nil, err
	}
	return job.run(ctx, e)
}

func (j *importJob) run(ctx context.Context, e *Engine) (*Imported, error) {
	exists := false
	err := e.view(ctx, func(tx *planTx) error {
		exists = tx.plan.Exists()
		return j.buildIn(tx)
	})
	if err != nil || j.opts.DryRun {
		return j.result, err
	}
	if !exists {
		return j.start(ctx, e)
	}
	if len(j.files) == 0 {
		return j.result, nil
	}
	draft, err := e.shortcut(ctx, "import "+filepath.Base(j.sources[0].from), func(ed *edit) error {
		err := j.buildIn(ed.planTx)
		for file, data := range j.files {
			err = cmp.Or(err, ed.put(file, data))
		}
		return err
	})
	if draft == nil {
		return nil, err
	}
	j.result.Draft, j.result.Revision = draft, draft.Revision
	return j.result, err
}

func (j *importJob) start(ctx context.Context, e *Engine) (*Imported, error) {
	err := e.writeStore(ctx, func(tx *revision.Tx) error {
		return e.begin(ctx, tx, func(tx *planTx) error {
			if tx.plan.Exists() {
				return fault.New(fault.Conflict, fault.Stale, "nothing was written; import again to add to that plan", "stale: someone started a plan in %s just now", tx.dir)
			}
			if err := j.buildIn(tx); err != nil {
				return err
			}
			if !j.sources[0].graph.IsExport() {
				if _, err := e.extendPlanAbove(j.files); err != nil {
					return err
				}
			}
			created, err := tx.create("import", j.files)
			if err == nil {
				j.result.Revision = created.Revision
			}
			return err
		}, nil)
	})
	if err != nil {
		return nil, fault.Wrap(err)
	}
	return j.result, nil
}
