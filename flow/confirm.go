package flow

import (
	"context"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// A Confirmation is what a person confirmed.
type Confirmation struct {
	Revision  string        `json:"revision"`
	Confirmed []plan.Effect `json:"confirmed"`
}

// Confirm accepts the plan and its protected files as they are, hand edits and all. Only a person can.
func (e *Engine) Confirm(ctx context.Context) (*Confirmation, error) {
	if err := e.requirePerson("confirm a hand edit", "undo the edit and propose it as a draft, or ask a person to run `flow confirm`"); err != nil {
		return nil, err
	}
	var result *Confirmation
	err := e.write(ctx, func(s *scene) error {
		unconfirmed, err := s.unconfirmed()
		if err != nil {
			return err
		}
		b, _ := s.baseline()
		if err := b.confirmFiles(); err != nil {
			return err
		}
		if err := b.confirmProtected(s.plan.Policy().Protect); err != nil {
			return err
		}
		result = &Confirmation{Revision: s.revision, Confirmed: orEmpty(unconfirmed)}
		return s.tx.Put(b.state())
	})
	return result, err
}

func (b *baseline) confirmFiles() error {
	if b.repo == nil {
		b.ledger = ledger{Pinned: true}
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
	for _, path := range differing(before, b.scene.manifest) {
		data, err := b.scene.current().read(path)
		if err != nil {
			return err
		}
		b.confirm(path, data, true)
	}
	return nil
}
