package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
)

// A Preview is the plan as it would be if some files were saved.
type Preview struct {
	// Revision is that of the files on disk.
	Revision string
	Plan     *plan.Plan
	States   *plan.States
	// Diagnostics are those that Check would give.
	Diagnostics []plan.Diagnostic
}

// Preview returns the plan as it would be with these files put, by their paths in the plan; nil bytes
// delete a file. It records nothing and runs no command, and errors in the plan are only diagnostics.
func (e *Engine) Preview(ctx context.Context, files map[string][]byte) (*Preview, error) {
	var preview *Preview
	err := e.view(ctx, func(tx *planTx) (err error) {
		preview, err = tx.preview(files, false)
		return err
	}, withIndex)
	return preview, err
}

func (tx *planTx) preview(files map[string][]byte, skipUnconfirmed bool) (*Preview, error) {
	saved := tx.revision
	if err := tx.overlayUnsaved(files); err != nil {
		return nil, err
	}
	diagnostics, err := tx.diagnose("", skipUnconfirmed)
	if err != nil {
		return nil, err
	}
	states, _, err := tx.states(plan.Given{})
	if err != nil {
		return nil, err
	}
	return &Preview{Revision: saved, Plan: tx.plan, States: states, Diagnostics: quoteSource(diagnostics, tx.read)}, nil
}

// overlayUnsaved makes tx read these files as if they were saved. Use it only in a transaction that writes nothing.
func (tx *planTx) overlayUnsaved(files map[string][]byte) (err error) {
	overlay := source.Overlay{Base: tx.disk, Changed: map[string]*plan.File{}}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if problem := pathProblem(file); problem != "" {
			return fault.New(fault.Usage, fault.BadPath, pathHint, "%s: %s", file, problem)
		}
		overlay.Changed[file] = parseOrNil(file, files[file])
	}
	if len(files) == 0 {
		return nil
	}
	if tx.plan, err = plan.Load(overlay); err != nil {
		return err
	}
	tx.source, tx.unsaved, tx.manifest = overlay, files, manifestOf(tx.plan)
	tx.revision = tx.manifest.ID()
	return nil
}
