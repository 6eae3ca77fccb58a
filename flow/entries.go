package flow

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/flow/flow/flow/plan"
)

const maxEntry = 1 << 20

// An Entry is an entry of PROGRESS.md, with what later entries have made of it.
type Entry struct {
	plan.Entry
	// State is "current", "superseded" or "retracted"; or, for a question that stands, "open" or "answered".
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
	by := cmp.Or(m.RetractedBy, m.SupersededBy, m.AnsweredBy)
	switch {
	case m.Open():
		e.State = "open"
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
		return nil, refuse(Usage, "usage", "use note, decision, fact, question, answer, result, retraction or restoration", "%q is not a kind of entry", filter.Kind)
	}
	words := strings.Fields(searchForm(filter.Search))
	var entries []Entry
	err := e.peek(ctx, func(s *scene) error {
		entries = []Entry{}
		if filter.Step != "" && !slices.ContainsFunc(s.plan.Memos, func(m *plan.Memo) bool { return m.About == filter.Step }) {
			if _, err := s.step(filter.Step); err != nil {
				return err
			}
		}
		for _, m := range slices.Backward(s.plan.Memos) {
			if filter.Limit > 0 && len(entries) == filter.Limit {
				break
			}
			if filter.Kind != "" && m.Kind != filter.Kind || filter.Step != "" && m.About != filter.Step ||
				filter.Author != "" && !strings.EqualFold(m.Author, filter.Author) || !filter.All && m.SupersededBy != nil {
				continue
			}
			if len(words) == 0 || containsAll(searchForm(m.Text+"\n"+m.Source), words) {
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

func containsAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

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
	if !slices.Contains([]plan.EntryKind{"", plan.Note, plan.Decision, plan.Fact}, opts.Kind) {
		return nil, refuse(Usage, "usage", "use note, decision or fact; a question is `flow ask`", "%q is not a kind of note", opts.Kind)
	}
	return e.addEntry(ctx, text, func(ed *edit, entry *plan.Entry) error {
		entry.Kind, entry.Source, entry.Ref = opts.Kind, strings.TrimSpace(opts.Source), opts.Supersedes
		if opts.Supersedes != "" {
			old, err := ed.standing(opts.Supersedes, "superseded")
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
		return ed.about(entry, opts.Step)
	})
}

// Retract marks an entry as wrong. It stays in the brief as a lesson, with the reason.
func (e *Engine) Retract(ctx context.Context, id, why string) (*Draft, error) {
	if strings.TrimSpace(why) == "" {
		return nil, refuse(Usage, "usage", "say why it was wrong, so that nobody tries it again: -m WHY", "a retraction needs a reason")
	}
	return e.addEntry(ctx, why, func(ed *edit, entry *plan.Entry) error {
		old, err := ed.standing(id, "retracted")
		if err == nil {
			entry.Kind, entry.Ref, entry.Step = plan.Retraction, old.ID, old.About
		}
		return err
	})
}

// Restore makes a superseded or retracted entry current again. why may be empty.
func (e *Engine) Restore(ctx context.Context, id, why string) (*Draft, error) {
	return e.addEntry(ctx, cmp.Or(why, "Restored."), func(ed *edit, entry *plan.Entry) error {
		old, err := ed.memo(id)
		if err != nil {
			return err
		}
		if old.Current() {
			return refuse(Usage, "usage", "`flow entries --all` shows which are superseded or retracted", "%s stands, so there is nothing to restore", id)
		}
		if newer := old.SupersededBy; newer != nil && newer.Current() {
			ed.draft.Notes = []string{newer.ID + ", which superseded it, stands too; retract it if it should not"}
		}
		entry.Kind, entry.Ref, entry.Step = plan.Restoration, old.ID, old.About
		return nil
	})
}

func checkText(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return refuse(Usage, "usage", "give the text as an argument, or - to read it from standard input", "the text is empty")
	case !utf8.ValidString(text):
		return refuse(Usage, "usage", "convert it to UTF-8", "the text is not UTF-8")
	case len(text) > maxEntry:
		return refuse(Invalid, "too-large", "put it in a file, and note that file's path", "the text is larger than the limit of 1 MiB")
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
		ed.draft.Message, ed.draft.Entry = string(entry.Kind)+": "+summary(text), ed.log(entry)
		return nil
	})
}

func summary(text string) string {
	const most = 60
	line := []rune(strings.Join(strings.FieldsFunc(text[:min(len(text), 8*most)], unicode.IsSpace), " "))
	if len(line) > most {
		return string(line[:most]) + "…"
	}
	return string(line)
}

func (s *scene) about(entry *plan.Entry, id string) error {
	if id == "" {
		return nil
	}
	step, err := s.step(id)
	if err == nil {
		entry.Step = step.ID
	}
	return err
}

func (s *scene) memo(id string) (*plan.Memo, error) {
	if m := s.plan.Memo(id); m != nil {
		return m, nil
	}
	return nil, refuse(Usage, "no-entry", "`flow entries` lists them", "there is no entry %q", id)
}

// standing returns an entry that can still be superseded or retracted. Refusing any other is what rules out circles.
func (s *scene) standing(id, verb string) (*plan.Memo, error) {
	m, err := s.memo(id)
	switch {
	case err != nil:
		return nil, err
	case m.Kind == plan.Retraction || m.Kind == plan.Restoration:
		return nil, refuse(Usage, "usage", "retract or restore "+m.Ref+" itself", "%s is a %s, which cannot be %s", id, m.Kind, verb)
	case m.RetractedBy != nil:
		return nil, refuse(Conflict, "not-current", "`flow restore "+id+"` brings it back", "%s cannot be %s: it is retracted", id, verb)
	case m.SupersededBy != nil:
		return nil, refuse(Conflict, "not-current", "work on "+m.SupersededBy.ID+" instead, or bring this one back with `flow restore "+id+"`", "%s cannot be %s: %s has superseded it", id, verb, m.SupersededBy.ID)
	}
	return m, nil
}
