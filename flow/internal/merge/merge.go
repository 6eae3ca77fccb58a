// Package merge combines two versions of a plan file by what the file means: front matter by key,
// boxes by box, progress by entry, and prose by line. It reads and writes nothing.
package merge

import (
	"bytes"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// A Result is a merged file.
type Result struct {
	// Data is nil for no file. It has git's markers around each conflict, unless one side
	// deleted the file or is not text: then it is the version that is left, or ours.
	Data []byte
	// Conflicts says what could not be merged. It is empty for a clean merge.
	Conflicts []string
}

// Branches merges what two branches made of a file, nil standing for no file. path is within the plan.
// Where both moved a step on, the one that got further wins.
func Branches(path string, base, ours, theirs []byte) Result {
	return (&merger{path: path, settles: true}).file(base, ours, theirs)
}

// Edits is Branches for edits that must both survive, so two statuses for one step are a conflict.
func Edits(path string, base, ours, theirs []byte) Result {
	return (&merger{path: path}).file(base, ours, theirs)
}

type merger struct {
	path      string
	settles   bool
	conflicts []string
}

// A trio is the three versions of something.
type trio[T any] struct{ base, ours, theirs T }

func each[T, U any](v trio[T], fn func(T) U) trio[U] {
	return trio[U]{fn(v.base), fn(v.ours), fn(v.theirs)}
}

func (v trio[T]) all() []T { return []T{v.base, v.ours, v.theirs} }

// pick returns the version that changed, unless both did and differently.
func pick[T comparable](v trio[T]) (picked T, ok bool) {
	if v.ours == v.base {
		return v.theirs, true
	}
	return v.ours, v.theirs == v.base || v.theirs == v.ours
}

func (m *merger) file(base, ours, theirs []byte) Result {
	same := func(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }
	switch {
	case same(base, ours):
		return Result{Data: theirs}
	case same(base, theirs), same(ours, theirs):
		return Result{Data: ours}
	case ours == nil:
		return Result{theirs, []string{"one side deleted it, and the other changed it"}}
	case theirs == nil:
		return Result{ours, []string{"one side deleted it, and the other changed it"}}
	}
	files := trio[[]byte]{base, ours, theirs}
	docs := each(files, markdown.Parse)
	if slices.ContainsFunc(docs.all(), func(d *markdown.Document) bool { return has(d, markdown.BadEncoding) || has(d, markdown.TooLarge) }) {
		return Result{ours, []string{"one version is too large or is not text, so ours was left as it is"}}
	}
	texts := each(docs, func(d *markdown.Document) string { return words.LineFeeds(d.Text) })
	text, ok := pick(texts)
	if !ok {
		text = m.text(each(texts, terminated))
		if open, _ := pick(each(texts, func(t string) bool { return t != terminated(t) })); open && m.conflicts == nil {
			text = strings.TrimSuffix(text, "\n")
		}
	}
	return Result{encode(text, files, docs), m.conflicts}
}

func (m *merger) text(v trio[string]) string {
	switch plan.RoleOf(m.path) {
	case plan.ProgressFile, plan.ArchiveFile:
		return m.progress(v)
	case plan.VoiceFile:
		return m.voice(v)
	case plan.StepFile:
		return m.step(v)
	}
	docs := each(v, parse)
	if slices.ContainsFunc(docs.all(), broken) {
		return m.lines(v, nil)
	}
	return m.distinct(v, m.front(docs, nil)+m.body(each(docs, bodyOf), m.removals(v)), "items")
}

// conflict returns both versions between markers.
func (m *merger) conflict(why, ours, theirs string) string {
	if !slices.Contains(m.conflicts, why) {
		m.conflicts = append(m.conflicts, why)
	}
	return "<<<<<<< ours\n" + ours + "=======\n" + theirs + ">>>>>>> theirs\n"
}

// around is conflict for long texts. It leaves out the lines that both start and end with.
func (m *merger) around(why, ours, theirs string) string {
	a, b := split(ours), split(theirs)
	head := commonHead(a, b)
	tail := commonTail(a[head:], b[head:])
	return join(a[:head]) + m.conflict(why, join(a[head:len(a)-tail]), join(b[head:len(b)-tail])) + join(a[len(a)-tail:])
}

func parse(text string) *markdown.Document { return markdown.Parse([]byte(text)) }

func bodyOf(d *markdown.Document) string { return d.Text[d.Body:] }

func has(d *markdown.Document, kind markdown.ProblemKind) bool {
	return slices.ContainsFunc(d.Problems, func(p markdown.Problem) bool { return p.Kind == kind })
}

// broken reports whether the document's keys cannot be told.
func broken(d *markdown.Document) bool {
	return has(d, markdown.BadFrontMatter) || d.Front == nil && has(d, markdown.ConflictMarkers)
}
