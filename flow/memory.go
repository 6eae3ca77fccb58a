package flow

import (
	"context"

	"github.com/flow/flow/flow/internal/dispatch"
	"github.com/flow/flow/flow/internal/engine"
)

// Note appends an entry to PROGRESS.md. The draft's Entry is its id.
func (e *Engine) Note(ctx context.Context, text string, opts NoteOptions) (*Draft, error) {
	return e.core.Note(ctx, text, opts)
}

// NoteOptions say what kind of entry a note is, and what it is about.
type NoteOptions = engine.NoteOptions

// Retract marks an entry as wrong. It stays in the brief as a lesson, with the reason.
func (e *Engine) Retract(ctx context.Context, id, why string) (*Draft, error) {
	return e.core.Retract(ctx, id, why)
}

// Restore makes a superseded or retracted entry current again. why may be empty.
func (e *Engine) Restore(ctx context.Context, id, why string) (*Draft, error) {
	return e.core.Restore(ctx, id, why)
}

// Ask queues a question for a person. If it names a step, that step is blocked until the answer.
// A question that is open already is not asked twice, and one that was answered gets that answer back.
func (e *Engine) Ask(ctx context.Context, text, step string) (*Asked, error) {
	return e.core.Ask(ctx, text, step)
}

// Asked is a question that was queued, or that had been asked before.
type Asked = engine.Asked

// Answer records a person's decision on a question, and so unblocks its step. A second answer supersedes the first.
func (e *Engine) Answer(ctx context.Context, id, text string) (*Draft, error) {
	return e.core.Answer(ctx, id, text)
}

// Say records a person's words, verbatim, in VOICE.md. The draft's Entry is their id.
// Check fails until a requirement or a decision mentions that id. While a run works on a branch, they go to the plan there.
func (e *Engine) Say(ctx context.Context, words string) (*Draft, error) {
	return dispatch.Steer(ctx, e.core, func(core *engine.Engine) (*Draft, error) { return core.Say(ctx, words) })
}

// Entries returns the entries of PROGRESS.md and its archives that pass the filter, oldest first.
func (e *Engine) Entries(ctx context.Context, filter EntryFilter) ([]Entry, error) {
	return e.core.Entries(ctx, filter)
}

// An Entry is an entry of PROGRESS.md, with what later entries have made of it.
type Entry = engine.Entry

// An EntryFilter picks entries. The zero value picks all that are not superseded.
type EntryFilter = engine.EntryFilter

// Compact moves old entries from PROGRESS.md to an archive beside it, in one commit, leaving the newest keep
// (100 if negative). The archive is part of the plan, so every id still resolves.
func (e *Engine) Compact(ctx context.Context, keep int) (*Compaction, error) {
	return e.core.Compact(ctx, keep)
}

// A Compaction is what Compact moved.
type Compaction = engine.Compaction

// Context returns the brief. The same files, claims and check logs give the same text.
// A plan with errors still has a brief, which says so.
func (e *Engine) Context(ctx context.Context, opts ContextOptions) (*Brief, error) {
	return e.core.Context(ctx, opts)
}

// ContextOptions say which brief to write.
type ContextOptions = engine.ContextOptions

// DefaultBudget is the size of a brief, in tokens, when none is asked for.
const DefaultBudget = engine.DefaultBudget

// A Brief is what an agent needs to know to work on a step, or to take over the plan.
type Brief = engine.Brief

// A BriefSection is the size of one part of a brief.
type BriefSection = engine.BriefSection
