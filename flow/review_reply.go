package flow

import (
	"context"
	"slices"
	"time"
)

// A Reply is the written answer to a role's dissent.
type Reply struct {
	Author string    `json:"author"`
	Agent  bool      `json:"agent"`
	Text   string    `json:"text"`
	Time   time.Time `json:"time"`
}

// Reply answers a dissent: a rejection by a role that is advisory, or that a majority can outvote.
// An agent's draft is not committed while one is unanswered. The draft's author or a person can reply.
func (e *Engine) Reply(ctx context.Context, id, role, text string) (*Draft, error) {
	if checkText(text) != nil {
		return nil, refuse(Usage, "usage", "say why the draft should go ahead: --reply ROLE -m TEXT", "a reply needs text, in UTF-8 and under 1 MiB")
	}
	return e.withDraft(ctx, id, func(s *scene, d *draft) error {
		if err := d.mustBeOpen(); err != nil {
			return err
		}
		if s.actor.Agent && !d.by(s.actor) {
			return refuse(NotAllowed, "not-author", "leave the reply to them", "draft %s is %s's, and only its author or a person can answer a dissent", d.ID, d.Authors[0].Name)
		}
		dissent := d.verdictOf(role, true)
		if dissent == nil || dissent.Approve {
			return refuse(Usage, "no-dissent", "`flow review "+d.ID+"` shows who said what", "no role %q has rejected draft %s as it is now", role, d.ID)
		}
		policies, err := s.policies()
		if err != nil {
			return err
		}
		for _, policy := range policies {
			if d.vetoes(*dissent, policy) {
				return refuse(NotAllowed, "rejected", "change the draft with `flow propose --amend "+d.ID+"`, or ask a person to approve it", "%s's rejection of draft %s stands, and a reply cannot lift it", dissent.Reviewer, d.ID)
			}
		}
		for i, v := range slices.Backward(d.Verdicts) {
			if v == *dissent {
				d.Verdicts[i].Reply = &Reply{Author: s.actor.Name, Agent: s.actor.Agent, Text: text, Time: now()}
				break
			}
		}
		return s.save(d)
	})
}
