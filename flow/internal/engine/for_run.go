package engine

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/planning"
	"github.com/flow/flow/flow/internal/shell"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
)

// RunName is who holds a run's claims and signs its entries.
const RunName = planning.Author

// A run that shares its claims takes these for a turn of its planner or judge, as it takes a step. No step's id has a slash.
const PlannerClaim, JudgeClaim = "role/planner", "role/judge"

const runFolder = "run"

// memory is what a run or a server keeps from one look at the plan to the next, so that a look costs little however far the plan
// has come. Each part first makes sure that it is still true. Elsewhere all are nil, and keep nothing.
type memory struct {
	recent *git.Recent
	parsed *source.Memory
	leases *lease.Memory
	// unloosened is the last state in which no hand edit had loosened the plan.
	unloosened *atomic.Pointer[baselineState]
}

// ForRun returns the engine as a run uses it: under the run's name, and with a memory.
func (e *Engine) ForRun(recent *git.Recent) *Engine {
	return e.As(Actor{Name: RunName, Agent: e.actor.Agent}).withMemory(recent)
}

// WithMemory returns an engine that keeps what it has read from one call to the next.
func (e *Engine) WithMemory() *Engine { return e.withMemory(&git.Recent{}) }

func (e *Engine) withMemory(recent *git.Recent) *Engine {
	other := *e
	other.memory = memory{recent, source.NewMemory(), &lease.Memory{}, &atomic.Pointer[baselineState]{}}
	return &other
}

// Asking returns an engine that starts its roles by ask.
func (e *Engine) Asking(ask panel.Asker) *Engine {
	other := *e
	other.ask = ask
	return &other
}

// Checking returns an engine whose checks are run by what checker returns. A step's own command still runs in the project's folder.
func (e *Engine) Checking(checker func(log io.Writer) checks.Checker) *Engine {
	other := *e
	other.checker = checker
	return &other
}

// Launching returns an engine that starts an agent's commands by launch.
func (e *Engine) Launching(launch shell.Launcher) *Engine {
	other := *e
	other.launch = launch
	return &other
}

// Actor returns the caller.
func (e *Engine) Actor() Actor { return e.actor }

// RunPath is the path of a file that runs keep.
func (e scope) RunPath(name string) string {
	return filepath.Join(e.records().storePath(runFolder), name)
}

// JournalPath is where runs record what they do.
func (e scope) JournalPath() string { return e.RunPath("journal.jsonl") }

// MakeRunFolder makes the folder of [Engine.RunPath].
func (e scope) MakeRunFolder() error {
	_, err := e.records().store.Dir(runFolder)
	return err
}

// wasRun reports whether a run has worked on a step, whose branch and cost must then follow it to a new id.
func (e scope) wasRun(id string) bool {
	records, _ := journal.Read(e.JournalPath())
	return slices.ContainsFunc(records, func(r journal.Record) bool { return r.Step == id })
}

// Block asks a person about a step. Unlike Ask it asks again what was answered before, since the trouble has come back.
func (e *Engine) Block(ctx context.Context, id, text string) (*Draft, error) {
	return e.addEntry(ctx, text, func(ed *edit, entry *plan.Entry) error {
		entry.Kind = plan.Question
		return ed.setEntryStep(entry, id)
	})
}

// ProposeEdits submits, as the caller's draft, what it did to copies of the plan's files.
// If that conflicts, loosens the plan or adds errors, nothing is kept, and refused says why.
func (e *Engine) ProposeEdits(ctx context.Context, message string, files map[string]*Change) (refused []string, err error) {
	err = e.update(ctx, func(tx *planTx) error {
		d := tx.newDraft(message)
		for file, c := range files {
			now, err := tx.current().read(file)
			if err != nil {
				return err
			}
			d.Files[file] = c.checkedOutLike(now)
		}
		refused = nil
		if err := d.moveTo(tx.current()); fault.CodeOf(err) == fault.MergeConflict {
			refused = []string{"its edits of the plan's files conflict with the plan as it is now; use flow's commands for those"}
			return nil
		} else if err != nil || len(d.Files) == 0 {
			return err
		}
		if _, err := tx.validate(d, tx.current()); err != nil {
			return err
		}
		for _, e := range d.Effects {
			if e.Loosens {
				refused = append(refused, e.File+": "+e.Text)
			} else if e.Class == plan.ProtectedClass {
				delete(d.Files, e.File) // it is only formatted, which is worth neither a round nor a person's time
			}
		}
		for _, problem := range d.Diagnostics {
			refused = append(refused, problem.File+": "+problem.Message)
		}
		if refused != nil || len(d.Files) == 0 {
			return nil
		}
		// A draft that is kept for review is no failure.
		if err := tx.submit(d); !d.stored {
			return err
		}
		return nil
	})
	return refused, err
}

// Running reports whether a run is at work on the plan.
func (e scope) Running() bool {
	lock := flock.New(e.RunPath("lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && err == nil
}

// AddEntries appends entries for a run, in one commit. It is the only way for an agent's verdict to count.
func (e *Engine) AddEntries(ctx context.Context, message string, entries ...plan.Entry) (*Draft, error) {
	return e.shortcut(ctx, message, func(ed *edit) error {
		ed.draft.fromRun = true
		for _, entry := range entries {
			ed.draft.Entry = ed.log(entry)
		}
		return nil
	})
}

// besideRun makes unclaimed words a warning while a run is at work, so that `flow say` fails nobody's commit or check.
func (e scope) besideRun(diagnostics []plan.Diagnostic) []plan.Diagnostic {
	unclaimed := func(d plan.Diagnostic) bool { return d.Code == "unclaimed-words" }
	if !slices.ContainsFunc(diagnostics, unclaimed) || !e.Running() {
		return diagnostics
	}
	diagnostics = slices.Clone(diagnostics)
	for i, d := range diagnostics {
		if unclaimed(d) {
			diagnostics[i].Severity = plan.Warning
		}
	}
	return diagnostics
}
