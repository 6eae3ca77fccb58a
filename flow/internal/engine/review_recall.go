package engine

import (
	"errors"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/role"
)

// isBindingRejection reports whether a rejection still applies when the same change is proposed again.
// That is so for one by a person, or by a role that flow started.
func isBindingRejection(v panel.Verdict) bool {
	return !v.Approve && v.Absent == nil && (v.Started || !v.Agent)
}

// recallRejections copies to a draft the binding rejections of the same change in other drafts, so that proposing
// it again does not get a second try. It returns the rejected drafts that touch the same files, oldest first.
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
			if err == nil && id != d.ID && other.Revision == "" && slices.ContainsFunc(other.Verdicts, isBindingRejection) && d.sharesFileWith(other) {
				related = append(related, other)
			}
		}
	}
	slices.SortFunc(related, func(a, b *draft) int { return a.Time.Compare(b.Time) })
	had := len(d.Verdicts)
	for _, other := range related {
		if other.approvedContent() != d.approvedContent() {
			continue
		}
		for _, v := range other.standing() {
			heard := slices.ContainsFunc(d.standing(), func(own panel.Verdict) bool { return reviewerOf(own).is(reviewerOf(v)) && own.Started == v.Started })
			if isBindingRejection(v) && !heard && (v.Started || !d.hasPerson()) {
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

// sharesFileWith reports whether two drafts change the same file. It ignores the entry that comes with a change, unless that is the whole change.
func (d *draft) sharesFileWith(other *draft) bool {
	for path, c := range d.Files {
		if other.Files[path] != nil && (len(d.Files) == 1 || !c.appends(path)) {
			return true
		}
	}
	return false
}

// withObjections tells a role why it, or a person, last rejected one of the drafts,
// so that a trivial change does not make it forget the objection.
func withObjections(packet role.Packet, name string, drafts []*draft) role.Packet {
	var own, persons string
	for _, d := range drafts {
		for _, v := range d.Verdicts {
			if isBindingRejection(v) && !v.Agent {
				persons = v.Message
			} else if isBindingRejection(v) && strings.EqualFold(v.Reviewer, name) {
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
