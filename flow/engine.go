package flow

import (
	"context"
	"encoding/json"

	"github.com/flow/flow/flow/internal/engine"
)

// An Engine works on one plan, for one actor.
type Engine struct{ core *engine.Engine }

// An Actor is who is calling. It keeps an agent from drifting or cutting corners.
// It is not authentication: any program with the user's rights can claim to be a person.
type Actor = engine.Actor

// DetectActor tells from the environment, read through a function such as os.Getenv, whether a coding
// agent or a person is calling.
func DetectActor(getenv func(string) string) Actor {
	return engine.DetectActor(getenv)
}

// Open finds the plan in dir or the nearest folder above it, looking into .agent/ too.
func Open(dir string, actor Actor) (*Engine, error) {
	core, err := engine.Open(dir, actor)
	if err != nil {
		return nil, err
	}
	return &Engine{core}, nil
}

// Find is [Open], and also looks below dir if there is no plan above: it opens the only plan in plans/,
// and otherwise its error lists the plans that it saw.
func Find(ctx context.Context, dir string, actor Actor) (*Engine, error) {
	core, err := engine.Find(ctx, dir, actor)
	if err != nil {
		return nil, err
	}
	return &Engine{core}, nil
}

// Init starts a plan in dir, from a built-in template ("minimal" if empty) or the plan in a folder.
// It never overwrites a file, and refuses a folder that has a plan. A plan that is started inside another extends it.
func Init(ctx context.Context, dir, template string, actor Actor) (*Created, error) {
	return engine.Init(ctx, dir, template, actor)
}

// Created is a plan that Init started.
type Created = engine.Created

// Templates returns the names of the built-in templates.
func Templates() (names []string) {
	return engine.Templates()
}

// Plans returns the folders of the plans in dir and below it, in order. It follows no links, and leaves out
// other checkouts, hidden folders besides .agent/, and what lies below a folder that git ignores.
func Plans(ctx context.Context, dir string) ([]string, error) {
	return engine.Plans(ctx, dir)
}

// Dir returns the plan's folder. Paths in results are relative to it.
func (e *Engine) Dir() string {
	return e.core.Dir()
}

// ProjectDir returns the folder in which checks run and agents work: the plan's, or the parent of .agent/.
func (e *Engine) ProjectDir() string {
	return e.core.ProjectDir()
}

// Import reads a plan in another format from a file or folder, and starts a plan in dir from it.
// If dir has a plan, the steps are added to it as by Add: in a draft, committed at once if it needs
// no approval. Import never changes its source, and only an update replaces a step.
// If from is "", it imports the task list that the project has, or returns a list of them if there are several.
func Import(ctx context.Context, from, dir string, opts ImportOptions, actor Actor) (*Imported, error) {
	return engine.Import(ctx, from, dir, opts, actor)
}

// ImportOptions change how Import reads its source. All of them are optional.
type ImportOptions = engine.ImportOptions

// Imported is what Import found, and what it did with it.
type Imported = engine.Imported

// An ImportedStep is a step as Import writes it.
type ImportedStep = engine.ImportedStep

// An ImportedRequirement is a requirement as Import writes it.
type ImportedRequirement = engine.ImportedRequirement

// A FoundSource is a task list that Import found in a project.
type FoundSource = engine.FoundSource

// An ImportNote is one line of the report. Line is 0 for a note on a whole file.
type ImportNote = engine.ImportNote

// Export returns the plan as JSON that Import reads back: in flow's own format ("flow" or ""),
// or as DeepSeek Flow's flow.json ("deepseek"). The notes say what the other tool will read differently.
func (e *Engine) Export(ctx context.Context, format string) (data json.RawMessage, notes []string, err error) {
	return e.core.Export(ctx, format)
}

// WorksElsewhere returns the plan's folder in another worktree, if the caller has claimed this step there. For no
// step, or one that the caller has not claimed, it does so if all the caller's claims are elsewhere. Otherwise it returns "".
func (e *Engine) WorksElsewhere(ctx context.Context, step string) string {
	return e.core.WorksElsewhere(ctx, step)
}
