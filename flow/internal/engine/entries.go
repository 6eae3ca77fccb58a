package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/plan"
)

// An Entry is an entry of PROGRESS.md, with what later entries have made of it.
type Entry struct {
	plan.Entry
	// State is "current", "superseded" or "retracted"; or, for a question that stands, "open", "answered", or "settled" once its cause is gone.
	State string `json:"state"`
	// By is the entry that superseded, retracted or answered it, and Because is that entry's text.
	By      string `json:"by,omitempty"`
	Because string `json:"because,omitempty"`
	// Unverified is set for a fact that names no source.
	Unverified bool `json:"unverified,omitempty"`
}

func describeEntry(m *plan.Memo) Entry {
	e := Entry{Entry: *m.Entry, State: "current", Unverified: m.Kind == plan.Fact && m.Source == ""}
	e.Step = m.About
	by := cmp.Or(m.RetractedBy, m.SupersededBy, m.Answer())
	switch {
	case m.Open():
		e.State = "open"
	case m.Settled:
		e.State = "settled"
	case by == nil:
	case by == m.RetractedBy:
		e.State = "retracted"
	case by == m.SupersededBy:
		e.State = "superseded"
	default:
		e.State = "answered"
	}
	if by != nil {
		e.By, e.Because = by.ID, by.Text
	}
	return e
}

// An EntryFilter picks entries. The zero value picks all that are not superseded.
type EntryFilter struct {
	Kind   plan.EntryKind
	Step   string
	Author string
	// Search holds words that must all occur, in any letter case and width. They need not be whole words.
	Search string
	// All includes superseded entries.
	All bool
	// Limit keeps only the newest; 0 keeps all.
	Limit int
}

// Entries returns the entries of PROGRESS.md and its archives that pass the filter, oldest first.
func (e *Engine) Entries(ctx context.Context, filter EntryFilter) ([]Entry, error) {
	if filter.Kind != "" && !filter.Kind.Known() {
		return nil, fault.New(fault.Usage, fault.BadUsage, "use note, decision, fact, question, answer, result, verdict, retraction or restoration", "%q is not a kind of entry", filter.Kind)
	}
	if filter.Limit < 0 {
		return nil, fault.New(fault.Usage, fault.BadUsage, "give how many of the newest to list, or 0 for all", "the limit cannot be %d", filter.Limit)
	}
	filter.Step = norm.NFC.String(filter.Step)
	said := strings.Fields(searchForm(filter.Search))
	var entries []Entry
	err := e.view(ctx, func(tx *planTx) (err error) {
		if entries = []Entry{}; filter.Step != "" {
			if tx, err = tx.withArchived(filter.Step); err != nil {
				return err
			}
		}
		if filter.Step != "" && !slices.ContainsFunc(tx.plan.Memos, func(m *plan.Memo) bool { return m.About == filter.Step }) {
			if _, err := tx.step(filter.Step); err != nil {
				return err
			}
		}
		for _, m := range slices.Backward(tx.plan.Memos) {
			if filter.Limit > 0 && len(entries) == filter.Limit {
				break
			}
			if filter.Kind != "" && m.Kind != filter.Kind || filter.Step != "" && m.About != filter.Step ||
				filter.Author != "" && !strings.EqualFold(m.Author, filter.Author) || !filter.All && m.SupersededBy != nil {
				continue
			}
			if len(said) == 0 || containsAll(searchForm(m.Text+"\n"+m.Source), said) {
				entries = append(entries, describeEntry(m))
			}
		}
		slices.Reverse(entries)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return entries, nil
}

func searchForm(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

func containsAll(text string, said []string) bool {
	return !slices.ContainsFunc(said, func(word string) bool { return !strings.Contains(text, word) })
}
