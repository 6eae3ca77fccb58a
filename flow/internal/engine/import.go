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
}

// Imported is what Import found, and what it did with it.
type Imported struct {
	// Format is flow, deepseek, openspec, spec-kit, backlog, taskmaster or markdown.
	Format string         `json:"format"`
	Dir    string         `json:"dir"`
	DryRun bool           `json:"dry_run"`
	Steps  []ImportedStep `json:"steps"`
	// Report is all that was guessed, changed or left out.
	Report []ImportNote `json:"report"`
	// Revision is the revision that holds the steps, once they are written.
	Revision string `json:"revision,omitempty"`
	// Draft is set when the folder had a plan already. In JSON its fields stand beside these.
	*Draft
}

// An ImportedStep is a step as Import writes it.
type ImportedStep struct {
	ID     string      `json:"id"`
	Title  string      `json:"title"`
	Status plan.Status `json:"status"`
	Needs  []string    `json:"needs"`
}

// An ImportNote is one line of the report. Line is 0 for a note on a whole file.
type ImportNote struct {
	Code    string `json:"code"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Import reads a plan in another format from a file or folder, and starts a plan in dir from it.
// If dir has a plan, the steps are added to it as by Add: in a draft, committed at once if it needs
// no approval. Import never replaces a step or a document, and never changes its source.
func Import(ctx context.Context, from, dir string, opts ImportOptions, actor Actor) (*Imported, error) {
	job, err := readImport(from, opts)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, fault.Wrap(err)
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
	if dir, err = realFolder(dir); err != nil {
		return nil, err
	}
	if marked, _ := isPlan(dir); !marked {
		if marked, _ = isPlan(filepath.Join(dir, agentFolder)); marked {
			dir = filepath.Join(dir, agentFolder)
		}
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
	draft, err := e.shortcut(ctx, "import "+filepath.Base(j.from), func(ed *edit) error {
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
