package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/revision"
)

// DiscardOptions change how a draft is discarded.
type DiscardOptions struct {
	// Seen is the Digest of the draft as the caller read it. If it is given and the draft has changed, nothing happens.
	Seen string
	// Message tells the author why. It is recorded as a rejection.
	Message string
	// Undo opens a discarded draft again, with its verdicts. Only a person can.
	Undo bool
}

// Discard withdraws a draft. Its author or a person can. [Engine.Review] still shows it for some time.
func (e *Engine) Discard(ctx context.Context, id string) (*Draft, error) {
	if e.relay != "" {
		return relayed[Draft](ctx, e, "discard", id)
	}
	return e.DiscardWith(ctx, id, DiscardOptions{})
}

// DiscardWith is [Engine.Discard] with options.
func (e *Engine) DiscardWith(ctx context.Context, id string, opts DiscardOptions) (*Draft, error) {
	return e.withDraft(ctx, id, func(tx *planTx, d *draft) error {
		if err := d.mustBeAsSeen(opts.Seen); err != nil {
			return err
		}
		switch {
		case d.Revision != "":
			return d.mustBeOpen()
		case d.Discarded != opts.Undo:
			return nil
		case opts.Undo:
			if err := e.requirePerson("bring a discarded draft back", "propose it again"); err != nil {
				return err
			}
			d.Discarded, d.Closed = false, time.Time{}
			return tx.history.Put(revision.State{openFolder + "/" + d.ID: d.encode(), closedFolder + "/" + d.ID: nil})
		case e.actor.Agent && !d.by(e.actor):
			return fault.New(fault.NotAllowed, fault.NotAuthor, phrase.Of("reject it instead: {flow review %s --reject -m WHY}", d.ID), "draft %s is %s's, and only its author or a person can discard it", d.ID, d.Authors[0].Name)
		case strings.TrimSpace(opts.Message) != "":
			if err := tx.giveVerdict(d, false, ReviewOptions{Message: opts.Message}); err != nil {
				return err
			}
		}
		d.Discarded = true
		return tx.history.Put(tx.closingRecords(d))
	})
}

// TurnedDown returns the caller's drafts that a person rejected, and that were discarded in the last day, oldest first.
func (e *Engine) TurnedDown(ctx context.Context) (drafts []*Draft, err error) {
	err = e.view(ctx, func(tx *planTx) error {
		ids, err := tx.history.List(closedFolder)
		for _, id := range ids {
			d, unreadable := tx.readDraft(closedFolder, id)
			if unreadable != nil || !d.Discarded || !d.by(e.actor) || d.personsRejection() == nil || time.Since(d.Closed) > 24*time.Hour {
				continue
			}
			described, err := tx.describe(d)
			if err != nil {
				return err
			}
			drafts = append(drafts, described)
		}
		return err
	})
	slices.SortFunc(drafts, func(a, b *Draft) int { return a.Time.Compare(b.Time) })
	return drafts, err
}

func (d *draft) personsRejection() *panel.Verdict {
	for _, v := range slices.Backward(d.standing()) {
		if !v.Approve && !v.Agent {
			return &v
		}
	}
	return nil
}
