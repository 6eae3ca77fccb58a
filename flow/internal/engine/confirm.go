package engine

import (
	"context"
	"slices"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// A Confirmation is what a person confirmed, or took back.
type Confirmation struct {
	Revision  string        `json:"revision"`
	Confirmed []plan.Effect `json:"confirmed"`
	// The rest is set by [Engine.ConfirmFiles]. Diff leads from the confirmed versions of the Files to the edited ones.
	Files []string `json:"files,omitzero"`
	Diff  string   `json:"diff,omitempty"`
	// Digest names the edits of the Files.
	Digest string `json:"digest,omitempty"`
	// Undone is what was taken back, and Left what still waits to be confirmed.
	Undone []plan.Effect `json:"undone,omitzero"`
	Left   []plan.Effect `json:"left,omitempty"`
	// Before is the revision that has the plan's files as they were before an undo, and Commit the git commit that has the protected ones.
	Before string `json:"before,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// HandEdits are all that [Engine.Confirm] would accept.
type HandEdits struct {
	Revision string
	Effects  []plan.Effect
	// Digest names them, with the bytes of their files. Work elsewhere in the plan does not change it.
	Digest string
}

// HandEdits returns what waits to be confirmed. It lists nothing if all of it comes from errors, as in a file that is half typed.
func (e *Engine) HandEdits(ctx context.Context) (edits *HandEdits, err error) {
	err = e.view(ctx, func(tx *planTx) error {
		if edits, err = tx.handEdits(); err == nil && tx.comeFromErrors(edits.Effects) {
			edits.Effects = nil
		}
		return err
	})
	return edits, err
}

// comeFromErrors reports whether errors, as in a file that is half typed, are all that passes for loosening.
func (tx *planTx) comeFromErrors(effects []plan.Effect) bool {
	return len(tx.unconfirmedDiagnostics(tx.plan, effects, plan.Warning)) == 0
}

func (tx *planTx) handEdits() (*HandEdits, error) {
	effects, err := tx.unconfirmed()
	if err != nil {
		return nil, err
	}
	protected, err := tx.changedProtected()
	if err != nil {
		return nil, err
	}
	sums := map[string]string{}
	for _, file := range tx.manifest {
		sums[file.Path] = file.Digest.String()
	}
	for file, sum := range protected {
		sums[tx.inPlan(file)] = sum
	}
	var lines []byte
	for _, effect := range effects {
		lines = append(lines, effect.File+"\x00"+sums[effect.File]+"\x00"+effect.Text+"\n"...)
	}
	return &HandEdits{Revision: tx.revision, Effects: effects, Digest: revision.Sum(lines).String()}, nil
}

// Confirm accepts the plan and its protected files as they are, hand edits and all. Only a person can.
func (e *Engine) Confirm(ctx context.Context) (*Confirmation, error) {
	return e.confirm(ctx, func(*HandEdits) bool { return true })
}

// ConfirmSeen is [Engine.Confirm] for someone who was shown the [HandEdits] with this digest, and refuses any others.
// The plan's revision will do too, as long as all the edits are in the plan's own files.
func (e *Engine) ConfirmSeen(ctx context.Context, seen string) (*Confirmation, error) {
	return e.confirm(ctx, func(edits *HandEdits) bool {
		outside := func(effect plan.Effect) bool { return plan.RoleOf(effect.File) == "" }
		return seen == edits.Digest || seen == edits.Revision && !slices.ContainsFunc(edits.Effects, outside)
	})
}

func (e *Engine) confirm(ctx context.Context, asSeen func(*HandEdits) bool) (*Confirmation, error) {
	if err := e.mustBeAbleToConfirm(); err != nil {
		return nil, err
	}
	var result *Confirmation
	err := e.update(ctx, func(tx *planTx) error {
		edits, err := tx.handEdits()
		if err != nil {
			return err
		}
		if !asSeen(edits) {
			return editsChangedError()
		}
		own := slices.DeleteFunc(slices.Clone(edits.Effects), func(e plan.Effect) bool { return tx.ancestorOf(e.File) != "" })
		result = &Confirmation{Revision: tx.revision, Confirmed: orEmpty(own)}
		if err := tx.confirmAll(); err != nil {
			return err
		}
		return tx.mustConfirmThere(edits.Effects)
	})
	return result, err
}

func editsChangedError() error {
	return fault.New(fault.Conflict, fault.Stale, "nothing was confirmed; read the edits again", "the hand edits have changed since they were shown")
}

func (e *Engine) mustBeAbleToConfirm() error {
	return e.requirePerson("confirm a hand edit", "ask a person to run `{person: flow confirm}`, or undo the edit; `{flow check}` says how to propose it instead")
}

func (tx *planTx) confirmAll() error {
	b, _ := tx.baseline()
	if err := b.confirmFiles(); err != nil {
		return err
	}
	if err := b.confirmProtected(tx.protectGlobs(tx.plan.Policy())); err != nil {
		return err
	}
	return tx.history.Put(b.state())
}

func (b *baseline) confirmFiles() error {
	if b.repo == nil {
		b.storedBaseline = storedBaseline{Pinned: true}
		return nil
	}
	confirmed, err := b.version()
	if err != nil {
		return err
	}
	var before revision.Manifest
	if confirmed != nil {
		before = manifestOf(confirmed.plan)
	}
	for _, path := range changedPaths(before, b.tx.manifest) {
		data, err := b.tx.current().read(path)
		if err != nil {
			return err
		}
		b.confirmEdit(path, data)
	}
	return nil
}
