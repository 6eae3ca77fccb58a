package engine

import (
	"slices"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// A writtenEntry is an entry that flow has added lately. git takes uncommitted entries away and merges them
// back, as for a stash. The file is then one that flow never wrote, and they would pass for typed.
type writtenEntry struct {
	Sum string `json:"sum"`
	// Head is the commit that was checked out, and Mark how far its reflog reached.
	Head string `json:"head"`
	Mark int64  `json:"mark"`
}

func sumOfEntry(m *plan.Memo) string { return revision.Sum([]byte(m.Markdown())).String()[:32] }

// noteEntries remembers the entries that a commit adds, and forgets those that it changes or removes.
func (b *baseline) noteEntries(effects []plan.Effect, after *plan.Plan) {
	const remembered = 64
	for _, e := range effects {
		if was := b.tx.plan.Memo(e.Entry); was != nil {
			sum := sumOfEntry(was)
			b.Entries = slices.DeleteFunc(b.Entries, func(w writtenEntry) bool { return w.Sum == sum })
		} else if m := after.Memo(e.Entry); m != nil && b.repo != nil {
			b.Entries = append(b.Entries, writtenEntry{sumOfEntry(m), b.repo.Head, b.Mark})
		}
	}
	b.Entries = b.Entries[max(len(b.Entries)-remembered, 0):]
}

// mergedBack returns the ids of those entries of a plan which an earlier version lacks, and flow has written.
func (tx *planTx) mergedBack(earlier, p *plan.Plan) map[string]bool {
	b, err := tx.baseline()
	if err != nil || b.repo == nil {
		return nil
	}
	own, first := map[string]bool{}, len(b.Entries)
	var headings []string
	for _, m := range p.Memos {
		if earlier.Memo(m.ID) != nil {
			continue
		}
		sum := sumOfEntry(m)
		if i := slices.IndexFunc(b.Entries, func(w writtenEntry) bool { return w.Sum == sum }); i >= 0 {
			own[m.ID], first, headings = true, min(first, i), append(headings, "### "+m.ID)
		}
	}
	if len(own) == 0 || !b.repo.MayHaveStashedSince(b.Entries[first].Mark) {
		return nil
	}
	// An entry that git has had and no longer has was taken back on purpose, as by `git revert`.
	if b.repo.LastToAdd(tx.ctx, b.Entries[first].Head, headings, []string{b.repo.Prefix + PathOf(p, plan.ProgressFile)}) != "" {
		return nil
	}
	return own
}

// withoutMergedBack drops the effects of adding the entries that git has merged back.
func (tx *planTx) withoutMergedBack(effects []plan.Effect, confirmed, edited *plan.Plan) []plan.Effect {
	if !slices.ContainsFunc(effects, func(e plan.Effect) bool { return edited.Memo(e.Entry) != nil }) {
		return effects
	}
	own := tx.mergedBack(confirmed, edited)
	return slices.DeleteFunc(effects, func(e plan.Effect) bool { return own[e.Entry] })
}

// onlyMergedBack reports whether a file is as it was committed, but for entries that flow has written.
func (tx *planTx) onlyMergedBack(head *plan.Plan, file string, committed []byte) bool {
	f := tx.plan.File(file)
	if f == nil || plan.RoleOf(file) != plan.ProgressFile {
		return false
	}
	own := tx.mergedBack(head, tx.plan)
	if len(own) == 0 {
		return false
	}
	is, err := tx.current().read(file)
	// Another of them may have been cut out by hand, and a git commit would confirm that.
	return err == nil && sameProgress(committed, withoutEntries(is, f.Entries, own)) && !tx.asView().HasUnconfirmed()
}
