package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

const (
	maxEntry  = 1 << 20
	maxSource = 2000
)

// NoteOptions say what kind of entry a note is, and what it is about.
type NoteOptions struct {
	// Kind is plan.Note (the default), plan.Decision or plan.Fact. A superseding entry takes the old one's by default.
	Kind plan.EntryKind
	// Step is the step that it concerns; "" for the whole plan.
	Step string
	// Source says where a fact can be checked.
	Source string
	// Supersedes is an entry that this one replaces.
	Supersedes string
}

// Note appends an entry to PROGRESS.md. The draft's Entry is its id.
func (e *Engine) Note(ctx context.Context, text string, opts NoteOptions) (*Draft, error) {
	if e.relay != "" {
		return relayed[Draft](ctx, e, "note", text, opts)
	}
	if !slices.Contains([]plan.EntryKind{"", plan.Note, plan.Decision, plan.Fact}, opts.Kind) {
		return nil, fault.New(fault.Usage, fault.BadUsage, "use note, decision or fact; a question is `{flow ask}`", "%q is not a kind of note", opts.Kind)
	}
	if len(opts.Source) > maxSource || !utf8.ValidString(opts.Source) {
		return nil, fault.New(fault.Usage, fault.BadUsage, "give a path, an address or a command, and put the rest in the text", "a source must be UTF-8, and at most %d bytes", maxSource)
	}
	return e.addEntry(ctx, text, func(ed *edit, entry *plan.Entry) error {
		entry.Kind, entry.Source, entry.Ref = opts.Kind, strings.TrimSpace(opts.Source), opts.Supersedes
		if opts.Supersedes != "" {
			old, err := ed.currentEntry(opts.Supersedes, "superseded")
			if err != nil {
				return err
			}
			if entry.Step = old.About; old.Kind == plan.Answer {
				entry.Kind = cmp.Or(entry.Kind, plan.Decision)
			} else if old.Kind == plan.Decision || old.Kind == plan.Fact {
				entry.Kind = cmp.Or(entry.Kind, old.Kind)
			}
		}
		entry.Kind = cmp.Or(entry.Kind, plan.Note)
		return ed.setEntryStep(entry, opts.Step)
	})
}

// Retract marks an entry as wrong. It stays in the brief as a lesson, with the reason.
func (e *Engine) Retract(ctx context.Context, id, why string) (*Draft, error) {
	if e.relay != "" {
		return relayed[Draft](ctx, e, "retract", id, why)
	}
	if strings.TrimSpace(why) == "" {
		return nil, fault.New(fault.Usage, fault.BadUsage, "say why it was wrong, so that nobody tries it again: {-m WHY}", "a retraction needs a reason")
	}
	return e.addEntry(ctx, why, func(ed *edit, entry *plan.Entry) error {
		old, err := ed.currentEntry(id, "retracted")
		if err == nil {
			entry.Kind, entry.Ref, entry.Step = plan.Retraction, old.ID, old.About
		}
		return err
	})
}

// Restore makes a superseded or retracted entry current again. why may be empty.
func (e *Engine) Restore(ctx context.Context, id, why string) (*Draft, error) {
	if e.relay != "" {
		return relayed[Draft](ctx, e, "restore", id, why)
	}
	return e.addEntry(ctx, cmp.Or(why, "Restored."), func(ed *edit, entry *plan.Entry) error {
		old, err := ed.memo(id)
		if err != nil {
			return err
		}
		if old.Current() {
			return fault.New(fault.Usage, fault.BadUsage, "`{flow entries --all}` shows which are superseded or retracted", "%s is still current, so there is nothing to restore", id)
		}
		if old.Kind == plan.Answer || old.SupersededBy != nil && old.SupersededBy.Kind == plan.Answer {
			if err := ed.requirePerson("choose which answer counts", "ask again with `{flow ask}`, and say why"); err != nil {
				return err
			}
		}
		if newer := old.SupersededBy; newer != nil && newer.Current() {
			ed.draft.note("%s, which superseded it, is current too; retract that if it no longer holds", newer.ID)
		}
		entry.Kind, entry.Ref, entry.Step = plan.Restoration, old.ID, old.About
		return nil
	})
}

func checkText(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return fault.New(fault.Usage, fault.BadUsage, "give the text as an argument, or - to read it from standard input", "the text is empty")
	case !utf8.ValidString(text):
		return fault.New(fault.Usage, fault.BadUsage, "convert it to UTF-8", "the text is not UTF-8")
	case len(text) > maxEntry:
		return fault.New(fault.Invalid, fault.TooLarge, "put it in a file, and note that file's path", "the text is larger than the limit of 1 MiB")
	}
	return nil
}

// addEntry appends the entry that fill describes, unless fill names an existing one as the draft's Entry.
func (e *Engine) addEntry(ctx context.Context, text string, fill func(*edit, *plan.Entry) error) (*Draft, error) {
	if err := checkText(text); err != nil {
		return nil, err
	}
	return e.shortcut(ctx, "", func(ed *edit) error {
		entry := plan.Entry{Text: text}
		if err := fill(ed, &entry); err != nil || ed.draft.Entry != "" {
			return err
		}
		ed.draft.Message, ed.draft.Entry = string(entry.Kind)+": "+words.Summary(text), ed.log(entry)
		return nil
	})
}

func (tx *planTx) setEntryStep(entry *plan.Entry, id string) error {
	if id == "" {
		return nil
	}
	step, err := tx.step(id)
	if err == nil {
		entry.Step = step.ID
	}
	return err
}

func (tx *planTx) memo(id string) (*plan.Memo, error) {
	if m := tx.plan.Memo(id); m != nil {
		return m, nil
	}
	return nil, fault.New(fault.Usage, fault.NoEntry, "`{flow entries}` lists them", "there is no entry %q", id)
}

// currentEntry returns an entry that can still be superseded or retracted. Refusing all others prevents cycles.
func (tx *planTx) currentEntry(id, verb string) (*plan.Memo, error) {
	m, err := tx.memo(id)
	switch {
	case err != nil:
		return nil, err
	case m.Kind == plan.Retraction || m.Kind == plan.Restoration:
		return nil, fault.New(fault.Usage, fault.BadUsage, phrase.Of("retract or restore %s itself", m.Ref), "%s is a %s, which cannot be %s", id, m.Kind, verb)
	case m.RetractedBy != nil:
		return nil, fault.New(fault.Conflict, fault.NotCurrent, phrase.Of("`{flow restore %s}` brings it back", id), "%s cannot be %s: it is retracted", id, verb)
	case m.SupersededBy != nil:
		return nil, fault.New(fault.Conflict, fault.NotCurrent, phrase.Of("work on %s instead, or bring this one back with `{flow restore %s}`", m.SupersededBy.ID, id), "%s cannot be %s: %s has superseded it", id, verb, m.SupersededBy.ID)
	}
	return m, nil
}
