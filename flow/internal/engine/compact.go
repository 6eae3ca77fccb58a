package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

const (
	keepEntries = 100
	// archiveSize is where the next archive starts, well short of the limit for a file.
	archiveSize = 4 << 20
)

// A Compaction is what Compact moved.
type Compaction struct {
	*Draft
	Moved int `json:"moved"`
}

// archivable returns the entries of PROGRESS.md that are older than the newest keep,
// and that a person reading the file does not need: not decisions, lessons or open questions.
func (tx *planTx) archivable(keep int) []*plan.Entry {
	f := tx.plan.Document(plan.ProgressFile)
	if f == nil {
		return nil
	}
	formerIDs := map[string]bool{}
	for _, m := range tx.plan.Memos {
		if m.Was != "" {
			formerIDs[m.Was] = true
		}
	}
	// An archive is read before PROGRESS.md. So if an entry stays, the entries that must be read after it stay too.
	stays, renamesStay := map[*plan.Memo]bool{}, false
	var old []*plan.Entry
	for i := range f.Entries[:max(len(f.Entries)-keep, 0)] {
		e := &f.Entries[i]
		m := tx.plan.Memo(e.ID)
		thread, renamed := tx.firstInChain(m), m.Was != "" || formerIDs[m.Step]
		if !tx.readersNeed(m) && !stays[thread] && (!renamed || !renamesStay) {
			old = append(old, e)
			continue
		}
		stays[thread], renamesStay = stays[thread] || m.Ref != "", renamesStay || renamed
	}
	return old
}

func (tx *planTx) readersNeed(m *plan.Memo) bool {
	if target := tx.plan.Memo(m.Ref); m.RetractedBy != nil || target != nil && target.RetractedBy == m {
		return true
	}
	return m.Current() && (m.Kind == plan.Decision || m.Kind == plan.Answer || m.Kind == plan.Question || m.Kind == plan.Verdict && m == tx.lastVerdict(m))
}

// firstInChain returns the first entry of the chain that ends in m, in which each supersedes, answers, retracts or restores another.
func (tx *planTx) firstInChain(m *plan.Memo) *plan.Memo {
	const longest = 1000 // hand-edited entries can form a circle
	for range longest {
		earlier := tx.plan.Memo(m.Ref)
		if earlier == nil {
			break
		}
		m = earlier
	}
	return m
}

// Compact moves old entries from PROGRESS.md to an archive beside it, in one commit, leaving the newest keep
// (100 if negative). The archive is part of the plan, so every id still resolves.
func (e *Engine) Compact(ctx context.Context, keep int) (*Compaction, error) {
	if keep < 0 {
		keep = keepEntries
	}
	moved := 0
	draft, err := e.shortcut(ctx, "compact", func(ed *edit) error {
		old := ed.archivable(keep)
		if moved = len(old); moved == 0 {
			return nil
		}
		var blocks []string
		if err := ed.splice(old[0].File, func(doc *markdown.Document) ([]byte, error) {
			var kept strings.Builder
			from := 0
			for _, e := range old {
				blocks = append(blocks, strings.TrimRight(words.LineFeeds(doc.Text[e.Span.Start:e.Span.End]), "\n")+"\n")
				kept.WriteString(doc.Text[from:e.Span.Start])
				from = len(doc.Text) - len(strings.TrimLeft(doc.Text[e.Span.End:], "\r\n"))
			}
			return doc.Splice(markdown.Span{End: from}, kept.String()), nil
		}); err != nil {
			return err
		}
		if err := ed.appendToArchive(blocks); err != nil {
			return err
		}
		return ed.mustKeepAllEntries()
	})
	if draft == nil {
		return nil, err
	}
	return &Compaction{Draft: draft, Moved: moved}, err
}

func (ed *edit) appendToArchive(blocks []string) error {
	for n := 1; len(blocks) > 0; n++ {
		file := string(plan.ArchiveFile)
		if n > 1 {
			file = fmt.Sprintf("PROGRESS.archive-%d.md", n)
		}
		data, err := ed.read(file)
		if err != nil {
			return err
		}
		fit := 0
		for size := len(data); fit < len(blocks) && size < archiveSize; fit++ {
			size += len(blocks[fit]) + 1
		}
		if fit > 0 {
			if err := ed.put(file, appendTo(data, strings.Join(blocks[:fit], "\n"))); err != nil {
				return err
			}
		}
		blocks = blocks[fit:]
	}
	return nil
}

// mustKeepAllEntries refuses a move that would lose an entry or change its state.
// The brief is made from the entries, so it then keeps every decision, lesson and question.
func (ed *edit) mustKeepAllEntries() error {
	after, err := ed.validate(ed.draft, ed.base)
	if err != nil {
		return err
	}
	standing := func(m *plan.Memo) Entry {
		e := describeEntry(m)
		e.File, e.Line, e.Span = "", 0, markdown.Span{}
		return e
	}
	if i := slices.IndexFunc(ed.plan.Memos, func(m *plan.Memo) bool { return after.Memo(m.ID) == nil || standing(after.Memo(m.ID)) != standing(m) }); i >= 0 {
		return fault.New(fault.Invalid, fault.InvalidDraft, "nothing was moved; see whether that entry's time or place was edited by hand", "compacting would change the state of the entry %s", ed.plan.Memos[i].ID)
	}
	return nil
}
