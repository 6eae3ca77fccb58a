package plan

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/markdown"
)

// An Unpacked is a plan as it would be if some of its archives had never been made.
type Unpacked struct {
	*Plan
	// records are those of the steps that came back, by path.
	records map[string]archivedRecord
	all     []archivedRecord
}

type archivedRecord struct {
	record
	archive string
}

// From returns the place in an archive that a step's file came back from, and its text. The archive is "" for any other path.
func (u *Unpacked) From(file string) (archive string, line int, text string) {
	r := u.records[file]
	return r.archive, r.line, r.text + "\n"
}

// Unpack brings back the archives that have any of these steps, requirements or entries, or that bear on
// them. With no id it brings back all. It returns nil if there is nothing to bring back.
func (p *Plan) Unpack(ids ...string) (*Unpacked, error) {
	if len(p.archives) == 0 {
		return nil, nil
	}
	wanted, claimants := map[*File]bool{}, p.Claimants()
	for _, id := range ids {
		for _, id := range append([]string{id}, claimants[id]...) {
			wanted[p.ArchiveOf(id)] = true
			for _, f := range p.archives {
				wanted[f] = wanted[f] || isEntryID(id) && p.Memo(id) == nil ||
					f.Archive != nil && slices.ContainsFunc(f.Archive.Work, func(w ArchivedWork) bool { return w.Requirement == id })
			}
		}
	}
	opened := func(f *File) bool { return len(ids) == 0 || wanted[f] }
	if !slices.ContainsFunc(p.archives, opened) {
		return nil, nil
	}
	return p.unpack(opened)
}

func (p *Plan) recordsOf(f *File) ([]record, error) {
	if f.Archive == nil {
		return nil, nil
	}
	text := f.Archive.text
	if text == "" {
		if p.read == nil {
			return nil, fmt.Errorf("reading %s: %w", f.Path, errors.ErrUnsupported)
		}
		data, err := p.read(f.Path)
		if err != nil {
			return nil, err
		} else if sha256.Sum256(data) != f.Digest {
			return nil, fmt.Errorf("%s changed while it was read", f.Path)
		}
		text = words.LineFeeds(markdown.Decode(data))
	}
	records, _ := readRecords(text) // the file's problems are known
	return records, nil
}

// inheritFromArchived lets a part keep its parent's requirements and grade when another branch has archived that parent.
func (p *Plan) inheritFromArchived() {
	parents, read := map[string]record{}, map[*File]bool{}
	for i, s := range p.Steps {
		if s.Parent.ID == "" || s.Gate != "" || p.Step(s.Parent.ID) != nil {
			continue
		}
		if f := p.ArchiveOf(s.Parent.ID); f != nil && !read[f] {
			records, _ := p.recordsOf(f) // the parent is reported in any case
			for _, r := range records {
				if r.kind == stepRecord {
					parents[stepID(r.name)] = r
				}
			}
			read[f] = true
		}
		parent, found := parents[s.Parent.ID]
		if !found {
			continue
		}
		part := *s
		part.Evidence, part.Serves = cmp.Or(s.Evidence, parent.step().Step.Evidence), slices.Clip(s.Serves)
		for served := range strings.FieldsSeq(parent.field("serves")) {
			if id, _, _ := strings.Cut(served, "@"); !part.serves(id) {
				part.Serves = append(part.Serves, Ref{ID: id, At: s.Parent.At, Inherited: true})
			}
		}
		p.Steps[i] = &part
	}
}

func (p *Plan) unpack(opened func(*File) bool) (*Unpacked, error) {
	u := &Unpacked{records: map[string]archivedRecord{}, Plan: &Plan{documents: slices.Clone(p.documents), roles: maps.Clone(p.roles), ancestors: p.ancestors, read: p.read}}
	for _, f := range p.archives {
		if !opened(f) {
			u.archives = append(u.archives, f)
			continue
		}
		records, err := p.recordsOf(f)
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			u.all = append(u.all, archivedRecord{r, f.Path})
		}
	}
	// Two branches may each have archived the same thing.
	steps, stepFiles := map[string]bool{}, slices.Clone(p.stepFiles)
	var requirements []Item
	for _, r := range u.all {
		switch r.kind {
		case stepRecord:
			if id := stepID(r.name); p.Step(id) == nil && !steps[id] {
				steps[id], u.records[r.name], stepFiles = true, r, append(stepFiles, r.step())
				stepFiles[len(stepFiles)-1].Step.family.archive = r.archive
			}
		case requirementRecord:
			requirements = append(requirements, r.requirement())
		case entriesRecord:
			for _, e := range Parse(string(ProgressFile), []byte(r.text+"\n")).Entries {
				e.File, e.Line = r.archive, r.line+1+e.Line
				u.unpackedEntries = append(u.unpackedEntries, e)
			}
		}
	}
	u.restoreGoal(requirements)
	u.build(p.links, stepFiles)
	return u, nil
}

// step parses a step's record, with the need that it had from a numbered list.
func (r record) step() *File {
	f := Parse(r.name, []byte(r.text+"\n"))
	if before := r.field("after"); before != "" && !f.Step.NeedsGiven {
		f.Step.Needs = []Need{{Step: before}}
	}
	return f
}

// restoreGoal puts requirements back in a copy of GOAL.md. Its digests leave out their order, which an archive does not keep.
func (u *Unpacked) restoreGoal(requirements []Item) {
	was := u.Document(GoalFile)
	goal := *cmp.Or(was, &File{Path: string(GoalFile)})
	if was == nil && requirements == nil {
		return
	}
	goal.Items = slices.Clone(goal.Items)
	have := map[string]bool{}
	for _, item := range goal.Items {
		have[item.ID] = true
	}
	for _, item := range requirements {
		if item.At = (Pos{Line: 1, Column: 1}); !have[item.ID] {
			have[item.ID], goal.Items = true, append(goal.Items, item)
		}
	}
	meanings := mapSlice(goal.Items, func(item Item) string { return item.ID + string(item.Meaning[:]) })
	slices.Sort(meanings)
	goal.Digest = sha256.Sum256([]byte(string(goal.Prose[:]) + strings.Join(meanings, "")))
	goal.Text, goal.Meaning = Sum(goal.Digest[:16]), Sum(goal.Digest[:16])
	u.documents = append(slices.DeleteFunc(u.documents, func(f *File) bool { return f == was }), &goal)
	u.roles[GoalFile] = &goal
}
