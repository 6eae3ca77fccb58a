package engine

import (
	"errors"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/role"
)

// binds reports whether a verdict is a rejection that proposing again must not shed: a person's, or a started role's.
func binds(v panel.Verdict) bool { return !v.Approve && v.Absent == nil && (v.Started || !v.Agent) }

// recallRejections gives a draft the binding rejections of the same change in other drafts, or proposing
// it anew would be a way to ask again. It returns the rejected drafts that touch the same files, oldest first.
func (tx *planTx) recallRejections(d *draft) (related []*draft, err error) {
	for _, folder := range []string{openFolder, closedFolder} {
		ids, err := tx.history.List(folder)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			other, err := tx.readDraft(folder, id)
			if err != nil && !errors.Is(err, errDamagedDraft) {
				return nil, err
			}
			if err == nil && id != d.ID && other.Revision == "" && slices.ContainsFunc(other.Verdicts, binds) && d.sharesFileWith(other) {
				related = append(related, other)
			}
		}
	}
	slices.SortFunc(related, func(a, b *draft) int { return a.Time.Compare(b.Time) })
	had := len(d.Verdicts)
	for _, other := range related {
		if other.substance() != d.substance() {
			continue
		}
		for _, v := range other.standing() {
			heard := slices.ContainsFunc(d.standing(), func(own panel.Verdict) bool { return reviewerOf(own).is(reviewerOf(v)) && own.Started == v.Started })
			if binds(v) && !heard && (v.Started || !d.hasPerson()) {
				v.Digest, v.Reply = d.Digest, nil
				d.Verdicts = append(d.Verdicts, v)
				d.note("%s rejected this same change as draft %s", v.Reviewer, other.ID)
			}
		}
	}
	if len(d.Verdicts) > had {
		err = tx.save(d)
	}
	return related, err
}

// sharesFileWith passes over the entry that comes with a change, unless that is all there is.
func (d *draft) sharesFileWith(other *draft) bool {
	for path, c := range d.Files {
		if other.Files[path] != nil && (len(d.Files) == 1 || !c.appends(path)) {
			return true
		}
	}
	return false
}

// withObjections tells a role why it, or a person, last rejected one of the drafts,
// so that a token change does not start from a clean slate.
func withObjections(packet role.Packet, name string, drafts []*draft) role.Packet {
	var own, persons string
	for _, d := range drafts {
		for _, v := range d.Verdicts {
			if binds(v) && !v.Agent {
				persons = v.Message
			} else if binds(v) && strings.EqualFold(v.Reviewer, name) {
				own = v.Message
			}
		}
	}
	if own != "" {
		packet.Add("Why you rejected this draft, or one like it, before", own)
	}
	if persons != "" {
		packet.Add("Why a person rejected this draft, or one like it, before; reject it unless that is answered", persons)
	}
	return packet
}
