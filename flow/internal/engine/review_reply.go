package engine

import (
	"context"
	"slices"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/phrase"
)

// Reply answers a dissent: a rejection by a role that is advisory, or that a majority can outvote.
// An agent's draft is not committed while one is unanswered. The draft's author or a person can reply.
func (e *Engine) Reply(ctx context.Context, id, role, text string) (*Draft, error) {
	if e.relay != "" {
		return relayed[Draft](ctx, e, "reply", id, role, text)
	}
	if checkText(text) != nil {
		return nil, fault.New(fault.Usage, fault.BadUsage, "say why the draft should go ahead: {--reply ROLE -m TEXT}", "a reply needs text, in UTF-8 and under 1 MiB")
	}
	return e.withDraft(ctx, id, func(tx *planTx, d *draft) error {
		if err := d.mustBeOpen(); err != nil {
			return err
		}
		if tx.actor.Agent && !d.by(tx.actor) {
			return fault.New(fault.NotAllowed, fault.NotAuthor, "leave the reply to them", "draft %s is %s's, and only its author or a person can answer a dissent", d.ID, d.Authors[0].Name)
		}
		dissent := d.verdictOf(role, true)
		if dissent == nil || dissent.Approve {
			return fault.New(fault.Usage, fault.NoDissent, phrase.Of("`{flow review %s}` shows who said what", d.ID), "no role %q has rejected draft %s as it is now", role, d.ID)
		}
		policies, err := tx.policies()
		if err != nil {
			return err
		}
		for _, policy := range policies {
			if panel.Vetoes(*dissent, d.standing(), policy) {
				return fault.New(fault.NotAllowed, fault.Rejected, phrase.Of("change the draft with `{flow propose --amend %s --put PATH=FILE}`, or ask a person to approve it", d.ID), "%s's rejection of draft %s stands, and a reply cannot lift it", dissent.Reviewer, d.ID)
			}
		}
		for i, v := range slices.Backward(d.Verdicts) {
			if v == *dissent {
				d.Verdicts[i].Reply = &panel.Reply{Author: tx.actor.Name, Agent: tx.actor.Agent, Text: text, Time: now()}
				break
			}
		}
		return tx.save(d)
	})
}
