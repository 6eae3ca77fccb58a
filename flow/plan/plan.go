// Package plan turns a plan's files into a graph, and judges it: what is wrong
// with it, what state each step is in, and what a change to it means. It is
// pure: it reads no disk and no clock, and runs nothing.
package plan

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
)

// A Plan is the graph of one revision. It is never modified after Load.
type Plan struct {
	Files       []*File // sorted by path
	Steps       []*Step // as WORKFLOW.md lists them, then the rest by path
	Memos       []*Memo // oldest first
	Diagnostics []Diagnostic

	documents []*File
	roles     map[Role]*File
	items     map[string]*Item
	memos     map[string]*Memo
	verdicts  map[string][]*Memo // by requirement
	problems  problemList

	ancestors      []ancestor // the nearest first
	inheritedMemos []*Memo
	lostAncestor   bool
	// policy and listed stand in for what the documents say, once something is added from elsewhere.
	policy *Policy
	listed map[Role][]Item

	archives     []*File
	archivedWork map[string]ArchivedWork // by requirement
	// archivedIndexes lists the steps of that work, from each archive. They are counted only when asked for.
	archivedIndexes map[string][]string
	onlyArchived    map[string]*File // the archive of each requirement that GOAL.md does not have
	// foundInArchived are the steps whose found_in names an archived step.
	foundInArchived map[string]bool
	// These are for unpacking archives.
	read            func(path string) ([]byte, error)
	links           []resolvedLink
	stepFiles       []*File
	unpackedEntries []Entry

	// The graph, by index into Steps.
	index          map[string]int
	needs          [][]int // parallel to each step's Needs; -1 for an unknown step
	users          [][]int
	parent         []int   // -1 for none; nil if no step has the key
	passedOn       [][]int // the positions, in each step's Needs, of those that its parts wait for too
	waits, waiters [][]int // needs and users, and after them the edges that parents bring
	order          []int   // each step after what it waits for; steps in or behind a cycle are left out
	cycle          []int   // the same number for all steps that can reach each other through cycles, or 0
	hasErrors      []bool
	notDoneReasons []string // why a step that is marked done is outdated

	suggestions int // how many unknown ids have been looked up for a suggestion
}

// Document returns the file that has this role, or nil.
func (p *Plan) Document(role Role) *File { return p.roles[role] }

// File returns the plan file at this path, or nil.
func (p *Plan) File(path string) *File {
	if i, ok := slices.BinarySearchFunc(p.Files, path, func(f *File, path string) int { return strings.Compare(f.Path, path) }); ok {
		return p.Files[i]
	}
	return nil
}

// Exists reports whether the files make a plan at all.
func (p *Plan) Exists() bool { return p.Document(WorkflowFile) != nil || p.Document(GoalFile) != nil }

// Title returns the title of WORKFLOW.md, or else of GOAL.md.
func (p *Plan) Title() string {
	for _, role := range []Role{WorkflowFile, GoalFile} {
		if f := p.Document(role); f != nil && f.Title != "" {
			return f.Title
		}
	}
	return ""
}

// Policy returns what IMPLEMENTATION.md asks for, with what it inherits, or the default.
func (p *Plan) Policy() Policy {
	if p.policy != nil {
		return *p.policy
	}
	if f := p.Document(RulesFile); f != nil && f.Policy != nil {
		return *f.Policy
	}
	return Policy{}
}

// Items returns the requirements of GoalFile, the standards of StandardsFile or the words of VoiceFile.
// Inherited must-nots and standards come after the plan's own.
func (p *Plan) Items(role Role) []Item {
	if items, listed := p.listed[role]; listed {
		return items
	}
	if f := p.Document(role); f != nil {
		return f.Items
	}
	return nil
}

// Item returns the requirement, standard or words with this id, or nil.
func (p *Plan) Item(id string) *Item { return p.items[id] }

// Step returns the step with this id, or nil.
func (p *Plan) Step(id string) *Step {
	if i, ok := p.index[normalID(id)]; ok {
		return p.Steps[i]
	}
	return nil
}

// Users returns the steps that need s.
func (p *Plan) Users(s *Step) []*Step { return p.pick(p.users[p.index[s.ID]]) }

// Following returns s, its parts, and every step that waits for them, however indirectly.
func (p *Plan) Following(s *Step) []*Step {
	return p.pick(reachable(p.waiters, mapSlice(s.withParts(), func(s *Step) int { return p.index[s.ID] })...))
}

// SuggestStep returns a hint for an id that names no step.
func (p *Plan) SuggestStep(id, otherwise string) string {
	return words.DidYouMean(p.NearestStep(id), phrase.Of("%s", otherwise)).String()
}

// NearestStep returns the id that a word is probably a typo for, or "".
func (p *Plan) NearestStep(word string) string { return nearest(word, p.ids()) }

func (p *Plan) ids() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, s := range p.Steps {
			if !yield(s.ID) {
				return
			}
		}
	}
}

func (p *Plan) pick(indexes []int) []*Step {
	return mapSlice(indexes, func(i int) *Step { return p.Steps[i] })
}

func (p *Plan) build(links []resolvedLink, stepFiles []*File) {
	p.Files = make([]*File, 0, len(p.documents)+len(stepFiles))
	p.Files = append(append(p.Files, p.documents...), p.archives...)
	p.links, p.stepFiles = links, stepFiles
	for _, f := range stepFiles {
		if f != nil {
			p.Files = append(p.Files, f)
		}
	}
	slices.SortFunc(p.Files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	for _, f := range p.Files {
		p.problems = append(p.problems, f.Problems...)
	}
	p.indexItems()
	p.inherit()
	p.indexEntries()
	p.orderSteps(links, stepFiles)
	p.resolveArchived()
	p.connect()
	p.validate()
	p.Diagnostics = p.problems
	Sort(p.Diagnostics)
	p.settleQuestions()
}

func (p *Plan) indexItems() {
	count := len(p.Items(GoalFile)) + len(p.Items(VoiceFile))
	for _, f := range p.archives {
		count += len(f.Items)
	}
	p.items = make(map[string]*Item, count)
	for _, f := range p.documents {
		role := roleByName(f.Path)
		if used := p.Document(role); used != f && role != ArchiveFile {
			p.problems.add(Error, "duplicate-file", f.Path, Pos{}, "merge the two into one", "this file and %s both count as %s", used.Path, role)
			continue
		}
		for i := range f.Items {
			item := &f.Items[i]
			if first := p.items[item.ID]; first != nil {
				p.problems.add(Error, "duplicate-id", f.Path, item.At, phrase.Of("the first is on line %d; give this one an id of its own", first.At.Line), "%s is defined twice", item.ID)
				continue
			}
			p.items[item.ID] = item
		}
	}
}

// orderSteps puts linked steps first, and gives those in a numbered list the item before as their need.
func (p *Plan) orderSteps(links []resolvedLink, files []*File) {
	p.Steps = make([]*Step, 0, len(files))
	p.index = make(map[string]int, len(files))
	folded := map[string]*Step{} // the steps that p.index does not have under their id in lower case
	added := make([]bool, len(files))
	add := func(file int, s *Step) {
		if added[file] {
			return
		}
		added[file] = true
		fold := strings.ToLower(s.ID)
		first := folded[fold]
		if i, taken := p.index[fold]; taken {
			first = p.Steps[i]
		}
		if first != nil {
			p.problems.add(Error, "duplicate-id", s.Path, s.At, "rename one of the folders; ids must differ by more than letter case", "the id %q is taken by %s", s.ID, first.Path)
			return
		}
		if p.index[s.ID], p.Steps = len(p.Steps), append(p.Steps, s); fold != s.ID {
			folded[fold] = s
		}
	}

	sequenced := make([]*Step, len(files))
	last := map[int]resolvedLink{}
	for _, link := range links {
		before, follows := last[link.List]
		// Only the first link of an item is the item's step; others are mentions.
		if link.List == 0 || follows && before.Item == link.Item {
			continue
		}
		last[link.List] = link
		if sequenced[link.file] != nil {
			continue
		}
		s := files[link.file].Step
		if follows && !s.NeedsGiven && !s.Unreadable {
			implied := *s
			implied.Needs = []Need{{Step: files[before.file].Step.ID, At: link.At, Implied: true}}
			s = &implied
		}
		sequenced[link.file] = s
	}
	for _, link := range links {
		if s := sequenced[link.file]; s == nil || link.List != 0 {
			add(link.file, cmp.Or(s, files[link.file].Step))
		}
	}
	for i, f := range files {
		if f != nil {
			add(i, f.Step)
		}
	}
}

// Earlier returns the steps that s waits for, however indirectly, nearest first. The parents of s and of those steps come before them.
func (p *Plan) Earlier(s *Step) []*Step {
	found, seen := []int{p.index[s.ID]}, make([]bool, len(p.Steps))
	seen[found[0]] = true
	add := func(i int) {
		if i >= 0 && !seen[i] {
			found, seen[i] = append(found, i), true
		}
	}
	for next := 0; next < len(found); next++ {
		for _, i := range p.waits[found[next]] {
			add(i)
		}
	}
	// Only now, since a parent waits for its other parts too, and they do not come before s.
	var parents []int
	for _, i := range found {
		for a := p.parentOf(i); a >= 0 && !seen[a]; a = p.parent[a] {
			parents, seen[a] = append(parents, a), true
		}
	}
	return p.pick(append(parents, found[1:]...))
}

// Sources returns the steps whose results s works from: those that it or a parent of it needs, its parts, behind
// a gate those that the gate reads, behind a step that finishes with its parts those parts, and the one whose output it goes through.
func (p *Plan) Sources(s *Step) (sources []*Step) {
	seen, queue := map[*Step]bool{s: true, nil: true}, p.WaitsFor(s)
	if s.Each != nil {
		queue = append(queue, p.Step(s.Each.Step))
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if step := queue[0]; !seen[step] {
			seen[step], sources = true, append(sources, step)
			if step.Gate != "" || step.FinishesWithParts() && step.Kind == Merge {
				queue = append(queue, p.WaitsFor(step)...)
			} else if step.FinishesWithParts() {
				queue = append(queue, step.Parts()...)
			}
		}
	}
	return sources
}
