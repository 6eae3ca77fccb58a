package importer

import (
	"fmt"
	"slices"

	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/gates"
	"github.com/flow/flow/markdown"
)

// A Graph is a plan as its source gives it. Until Files resolves it, its ids may be
// illegal or repeated, and its edges may dangle or form cycles.
type Graph struct {
	Format string
	Steps  []*Step
	Notes  []Note
	// Requirements are those that come with the tasks.
	Requirements []*Requirement
	// Main is the file or folder that holds the tasks, within the source.
	Main string
	// Sources are the files that were read.
	Sources []string

	title string // inline Markdown
	after string // the prose that follows the last step
	// documents are whole plan files, by name.
	documents map[string]string
	// record is what this import leaves for the next, and again is set if the plan had some of the source before.
	record Record
	again  bool
	// list is as in Record.
	list string
}

// A Step is a task, a node or a step of an export.
type Step struct {
	ID     string
	Status plan.Status
	Needs  []Need
	// Group is set for a step that the source has only as a heading over others.
	Group bool
	// Updated is set for a step that an earlier import wrote.
	Updated bool

	parent   *Step
	serves   []*Requirement
	priority plan.Priority
	labels   []string
	optional bool
	stated   bool // the source gives its status

	at      Place
	title   string // inline Markdown
	body    string // the file below its front matter
	before  string // the prose between the previous step and this one
	aliases []string
	kind    plan.Kind
	gate    gates.Gate
	loop    *plan.Loop
	each    *Need
	keys    []markdown.Field // the rest of the front matter
	path    string           // in the plan that was exported
}

// A Need is an edge from the step that is needed.
type Need struct {
	Step  string          `json:"step"`
	Field string          `json:"field,omitempty"`
	Is    gates.Predicate `json:"is,omitempty"`

	at      Place
	guessed bool
	from    *Step // nil until resolved, and for a step of the plan that is imported into
}

// A Place is a line of a source file, or the whole file if Line is 0.
type Place struct {
	File string
	Line int
}

// A Note tells of something that was guessed, changed or left out.
type Note struct {
	Place
	Code, Message string
	// Count is how many things were left out, in a note that counts them.
	Count int
}

// The codes of notes.
const (
	guessed           = "guessed"
	notCarried        = "not-carried"
	renamed           = "renamed"
	statusChanged     = "status"
	unknownDependency = "unknown-dependency"
	cycleBroken       = "cycle"
	loopMade          = "loop"
	commandInert      = "command"
	keptHere          = "kept"
)

// An Error is a source that cannot be imported.
type Error struct {
	Place
	phrase.Wording
	// Unsure is set if the source has tasks, and the user has to say which they are.
	Unsure bool
}

func (e *Error) Error() string { return e.Message.String() }

func fail(at Place, hint phrase.Text, template string, values ...any) error {
	return &Error{Place: at, Wording: phrase.Wording{Message: phrase.Of(template, values...), Hint: hint}}
}

// IsExport reports whether the source is a whole plan, which is copied as it is.
func (g *Graph) IsExport() bool { return g.Format == ownFormat || g.Format == "deepseek" }

func (g *Graph) note(code string, at Place, format string, args ...any) {
	g.Notes = append(g.Notes, Note{Place: at, Code: code, Message: fmt.Sprintf(format, args...)})
}

func (g *Graph) noteCount(at Place, count int, format string, args ...any) {
	g.Notes = append(g.Notes, Note{Place: at, Code: notCarried, Message: fmt.Sprintf(format, args...), Count: count})
}

func (s *Step) open() bool { return s.Status != plan.MarkedDone && s.Status != plan.MarkedDropped }

// follow adds a need that the source only implies.
func (s *Step) follow(earlier *Step) {
	s.Needs = append(s.Needs, Need{Step: earlier.ID, from: earlier, at: s.at, guessed: true})
}

func (s *Step) key(name string) *markdown.Value {
	return (&markdown.Value{Kind: markdown.Map, Fields: s.keys}).Get(name)
}

// keep holds on to fields that flow has no meaning for, under one key so that none can pass for its own.
func (s *Step) keep(fields []markdown.Field) {
	if kept := s.key("imported"); kept != nil && kept.Kind == markdown.Map {
		kept.Fields = append(slices.DeleteFunc(kept.Fields, func(old markdown.Field) bool {
			return slices.ContainsFunc(fields, func(f markdown.Field) bool { return f.Key == old.Key })
		}), fields...)
	} else if len(fields) > 0 {
		s.keys = append(s.keys, markdown.Field{Key: "imported", Value: &markdown.Value{Kind: markdown.Map, Fields: fields}})
	}
}

func only[T any](all []T, match func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !match(v) })
}

func mapped[T, U any](all []T, convert func(T) U) (out []U) {
	for _, v := range all {
		out = append(out, convert(v))
	}
	return out
}

// Clone returns a graph that can be resolved without changing g.
func (g *Graph) Clone() *Graph {
	clone, copies := *g, map[*Step]*Step{}
	clone.Steps, clone.Notes = nil, slices.Clone(g.Notes)
	for _, s := range g.Steps {
		copies[s] = new(*s)
		clone.Steps = append(clone.Steps, copies[s])
	}
	required := map[*Requirement]*Requirement{}
	clone.Requirements = nil
	for _, q := range g.Requirements {
		required[q] = new(*q)
		clone.Requirements = append(clone.Requirements, required[q])
	}
	for _, s := range clone.Steps {
		s.parent, s.serves = copies[s.parent], slices.Clone(s.serves)
		for i, q := range s.serves {
			s.serves[i] = required[q]
		}
		s.Needs, s.keys = slices.Clone(s.Needs), slices.Clone(s.keys)
		for i, need := range s.Needs {
			s.Needs[i].from = copies[need.from]
		}
		if s.loop != nil {
			s.loop = new(*s.loop)
		}
		if s.each != nil {
			s.each = new(*s.each)
		}
	}
	return &clone
}
