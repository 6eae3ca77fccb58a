package plan

import (
	"cmp"
	"slices"
	"strings"
)

// A Memo is an entry, with what later entries have made of it.
type Memo struct {
	*Entry
	// About is the present id of the entry's step, which may have been renamed since.
	About string
	// SupersededBy, RetractedBy and AnsweredBy are the entries that did so, or nil.
	SupersededBy, RetractedBy, AnsweredBy *Memo
	// Settled is set for a run's question that needs no answer, because its cause is gone.
	Settled bool
}

// Current reports whether the entry still stands.
func (m *Memo) Current() bool { return m.SupersededBy == nil && m.RetractedBy == nil }

// Open reports whether the entry is a question that waits for an answer.
func (m *Memo) Open() bool {
	return m.Kind == Question && m.Current() && m.Answer() == nil && !m.Settled
}

// Answer returns what now stands as the answer to a question, or nil.
func (m *Memo) Answer() *Memo {
	answer := m.AnsweredBy
	for seen := map[*Memo]bool{}; answer != nil && answer.SupersededBy != nil && !seen[answer]; answer = answer.SupersededBy {
		seen[answer] = true
	}
	if answer == nil || !answer.Current() {
		return nil
	}
	return answer
}

// Memo returns the entry with this id, or nil.
func (p *Plan) Memo(id string) *Memo { return p.memos[id] }

// indexEntries reads the archives, oldest first, and then PROGRESS.md.
func (p *Plan) indexEntries() {
	var files []*File
	for _, f := range p.documents {
		if roleByName(f.Path) == ArchiveFile {
			files = append(files, f)
		}
	}
	slices.SortStableFunc(files, func(a, b *File) int { return len(a.Path) - len(b.Path) })
	if f := p.Document(ProgressFile); f != nil {
		files = append(files, f)
	}
	if p.unpackedEntries != nil {
		files = append(files, &File{Entries: p.unpackedEntries})
	}
	count := 0
	for _, f := range files {
		count += len(f.Entries)
	}
	memos := make([]Memo, 0, count)
	p.memos = make(map[string]*Memo, count)
	for _, m := range p.inheritedMemos {
		p.memos[m.ID], p.Memos = m, append(p.Memos, m)
	}
	for _, f := range files {
		for i := range f.Entries {
			e := &f.Entries[i]
			if first := p.memos[e.ID]; first != nil && p.inherits(first) {
				// The plan was copied from the one that it extends, and its own entry stands.
				p.Memos = slices.DeleteFunc(p.Memos, func(m *Memo) bool { return m == first })
			} else if first != nil {
				// A git merge can bring the same entry in twice, which does no harm.
				if !sameEntry(first.Entry, e) {
					p.problems.add(Error, "duplicate-id", e.File, e.pos(), "keep the original, and add the other with `{flow note}`", "two different entries are called %s", e.ID)
				}
				continue
			}
			memos = append(memos, Memo{Entry: e})
			p.memos[e.ID] = &memos[len(memos)-1]
			p.Memos = append(p.Memos, p.memos[e.ID])
		}
	}
	// The order in the files decides which entries are current, since clocks differ and times are only to the second.
	p.followRenames()
	for _, m := range p.Memos {
		p.applyRef(m)
	}
	// An archive holds only some of the old entries, so the files' order is not that of time.
	if len(files) > 1 {
		slices.SortStableFunc(p.Memos, func(a, b *Memo) int { return strings.Compare(a.Time, b.Time) })
	}
	p.findEntryCycles()
	p.indexVerdicts()
}

func (p *Plan) followRenames() {
	renamed := map[string]string{}
	for _, m := range slices.Backward(p.Memos) {
		if m.About = m.Step; renamed[m.Step] != "" {
			m.About = renamed[m.Step]
		}
		if m.Was != "" {
			renamed[m.Was] = m.About
		}
	}
}

func (p *Plan) applyRef(m *Memo) {
	if m.Ref == "" {
		return
	}
	target := p.memos[m.Ref]
	switch {
	case target == nil:
		p.problems.add(Warning, "unknown-entry", m.File, m.pos(), "bring that entry back from `{flow log}` or git", "%s %s %s, which is not here", m.ID, m.Kind.verb(), shorten(m.Ref))
	case m.Kind == Answer:
		if m.Agent {
			break
		}
		if earlier := target.Answer(); earlier != nil {
			earlier.SupersededBy = m
		}
		target.AnsweredBy = m
	case m.Kind == Retraction:
		target.RetractedBy = cmp.Or(target.RetractedBy, m)
	case m.Kind == Restoration:
		// Choosing between answers is answering, which no agent does.
		if m.Agent && (target.Kind == Answer || target.SupersededBy != nil && target.SupersededBy.Kind == Answer) {
			break
		}
		target.RetractedBy, target.SupersededBy = nil, nil
		if question := p.memos[target.Ref]; target.Kind == Answer && !target.Agent && question != nil {
			question.AnsweredBy = target
		}
	default:
		target.SupersededBy = m
	}
}

// findEntryCycles reports entries that supersede each other, so that none of them stands.
func (p *Plan) findEntryCycles() {
	walk := map[*Memo]int{}
	for i, m := range p.Memos {
		for ; m.SupersededBy != nil && walk[m] == 0; m = m.SupersededBy {
			walk[m] = i + 1
		}
		if walk[m] == i+1 {
			p.problems.add(Error, "cycle", m.File, m.pos(), "run `{flow restore}` on the entry that should be current", "%s is one of several entries that supersede each other", m.ID)
		}
	}
}

func (e *Entry) pos() Pos { return Pos{Line: e.Line, Column: len("### ") + 1, Width: entryIDLength} }

// sameEntry ignores where the entries stand and how their text is formatted.
func sameEntry(a, b *Entry) bool {
	moved := *b
	moved.File, moved.Line, moved.Span, moved.Text = a.File, a.Line, a.Span, a.Text
	return *a == moved && (a.Text == b.Text || sumQuoted(a.Text) == sumQuoted(b.Text))
}

// Claimants returns the requirements and current decisions that mention each V id.
func (p *Plan) Claimants() map[string][]string {
	claimants := map[string][]string{}
	claim := func(id, text string) {
		for _, words := range Claims(text) {
			if have := claimants[words]; have == nil || have[len(have)-1] != id {
				claimants[words] = append(claimants[words], id)
			}
		}
	}
	for _, r := range p.Items(GoalFile) {
		if !r.Inherited() {
			claim(r.ID, r.Text)
		}
	}
	for _, f := range p.archives {
		for i, r := range f.Items {
			if p.items[r.ID] == &f.Items[i] { // or it is listed above, or in an earlier archive
				claim(r.ID, r.Text)
			}
		}
	}
	for _, m := range p.Memos {
		if (m.Kind == Decision || m.Kind == Answer) && m.Current() && !m.Inherited() {
			claim(m.ID, m.Text)
		}
	}
	return claimants
}
