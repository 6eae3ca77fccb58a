package plan

import (
	"cmp"
	"encoding/hex"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/markdown"
)

const (
	archiveFolder = "archive"
	archiveSuffix = ".steps.md"
)

// An Archive is what every command must know of a file of archived steps. The steps themselves are read only when
// one is asked for, so that they cost next to nothing. The file's requirements are its Items.
type Archive struct {
	// Index has a line for each step: its id, after a + if a step may need it and otherwise a -.
	Index string
	// Work is what its steps have done for each requirement.
	Work []ArchivedWork

	// text is the whole file. The cache leaves it out.
	text string `cache:"-"`
}

// ArchivedWork counts the archived steps that were done for one wording of a requirement.
type ArchivedWork struct {
	Requirement, Wording string
	Done                 int
	Evidence             Grade // the weakest
}

func wordingOf(item *Item) string { return hex.EncodeToString(item.Meaning[:4]) }

func isArchivePath(file string) bool {
	name, inside := strings.CutPrefix(file, archiveFolder+"/")
	return inside && strings.HasSuffix(name, archiveSuffix) && !strings.Contains(name, "/")
}

// parseArchive reads only the heads of the records.
func parseArchive(file *File, data []byte) {
	var problems problemList
	text := markdown.Decode(data)
	records, brokenAt := readRecords(text)
	if brokenAt > 0 || len(data) > MaxFileSize {
		problems.add(Error, "bad-archive", file.Path, Pos{Line: brokenAt, Column: 1}, "bring the file back from git or `{flow log}`", "this is not a record that `{flow archive}` wrote")
	}
	a := &Archive{text: text}
	var index strings.Builder
	work := map[string]int{}
	for _, r := range records {
		switch r.kind {
		case stepRecord:
			mark := "-"
			if state := State(r.field("state")); (state == Done || state == Dropped) && r.field("gate") == "" {
				mark = "+"
			}
			index.WriteString(mark + stepID(r.name) + "\n")
			for served := range strings.FieldsSeq(r.field("serves")) {
				if _, known := work[served]; !known {
					id, wording, _ := strings.Cut(strings.Clone(served), "@")
					work[served], a.Work = len(a.Work), append(a.Work, ArchivedWork{Requirement: id, Wording: wording})
				}
				a.Work[work[served]].add(1, Grade(r.field("evidence")))
			}
		case requirementRecord:
			file.Items = append(file.Items, r.requirement())
		}
	}
	a.Index = index.String()
	file.Archive, file.Problems, file.Text = a, problems, sumText(text)
}

func (w *ArchivedWork) add(done int, grade Grade) {
	if w.Done == 0 || grade.Below(w.Evidence) {
		w.Evidence = grade
	}
	w.Done += done
}

func (l *loader) archives() {
	if n, _ := l.list("").find(archiveFolder); !n.Folder || n.Name != archiveFolder {
		return
	}
	var paths []string
	for _, n := range l.list(archiveFolder).names {
		if file := archiveFolder + "/" + n.Name; isArchivePath(file) {
			paths = append(paths, file)
		}
	}
	l.plan.archivedIDs = sync.OnceValue(l.plan.indexArchives)
	l.plan.archives = slices.DeleteFunc(l.files(paths), func(f *File) bool { return f == nil })
	if src, ok := l.src.(interface{ Read(string) ([]byte, error) }); ok && paths != nil {
		l.plan.read = src.Read
	}
}

// index is "" for something that stands in the place of an archive.
func (f *File) index() string {
	if f.Archive == nil {
		return ""
	}
	return f.Archive.Index
}

// ArchiveOf returns the archive that has a step with this id, in any letter case, or this requirement. Otherwise it returns nil.
func (p *Plan) ArchiveOf(id string) *File {
	if len(p.archives) == 0 {
		return nil
	}
	return cmp.Or(p.archivedIDs()[id], p.archivedIDs()[foldID(id)])
}

// indexArchives has the steps' ids in lower case, and so apart from the requirements'.
func (p *Plan) indexArchives() map[string]*File {
	files := map[string]*File{}
	for _, f := range slices.Backward(p.archives) {
		for line := range strings.Lines(f.index()) {
			files[strings.ToLower(line[1:len(line)-1])] = f
		}
		for _, item := range f.Items {
			files[item.ID] = f
		}
	}
	return files
}

// Archived counts the archived steps, and lists the ids of the archived requirements.
func (p *Plan) Archived() (steps int, requirements []string) {
	for _, f := range p.archives {
		steps += strings.Count(f.index(), "\n")
		for _, item := range f.Items {
			requirements = append(requirements, item.ID)
		}
	}
	return steps, requirements
}

// resolveArchived lets the steps name what is archived, and keeps them from taking its ids.
func (p *Plan) resolveArchived() {
	if len(p.archives) == 0 {
		return
	}
	p.resolveArchivedSteps()
	served := map[string]bool{}
	for _, s := range p.Steps {
		for _, ref := range s.Serves {
			served[ref.ID] = served[ref.ID] || s.Status != MarkedDropped && s.Gate == ""
		}
	}
	var again []Item
	for _, f := range p.archives {
		for i := range f.Items {
			switch item, other := &f.Items[i], p.items[f.Items[i].ID]; {
			case other == nil:
				// A requirement that has new work is part of the goal again, until that is archived too.
				if p.items[item.ID] = item; served[item.ID] {
					again = append(again, *item)
				}
			case !item.SameAs(other):
				file := p.fileWith(other)
				p.problems.add(Error, "duplicate-id", file.Path, other.At, "give this one an id of its own", "%s is the id of another requirement, in %s", item.ID, f.Path)
			}
		}
	}
	if again != nil {
		p.addItems(GoalFile, again...)
	}
	p.archivedWork = map[string]ArchivedWork{}
	for _, r := range p.Items(GoalFile) {
		if !r.MustNot {
			p.archivedWork[r.ID] = ArchivedWork{Wording: wordingOf(&r)}
		}
	}
	for _, f := range p.archives {
		for _, work := range cmp.Or(f.Archive, &Archive{}).Work {
			// Work for an earlier wording is as outdated as its proof would be.
			if sum, open := p.archivedWork[work.Requirement]; open && sum.Wording == work.Wording {
				sum.add(work.Done, work.Evidence)
				p.archivedWork[work.Requirement] = sum
			}
		}
	}
}

// fileWith returns the file that has a requirement.
func (p *Plan) fileWith(item *Item) *File {
	if goal := p.Document(GoalFile); goal != nil && slices.ContainsFunc(goal.Items, func(own Item) bool { return own.ID == item.ID }) {
		return goal
	}
	return p.ArchiveOf(item.ID)
}

// resolveArchivedSteps moves each need of an archived step from Needs to ArchivedNeeds, so that the graph has only the steps in hand.
func (p *Plan) resolveArchivedSteps() {
	type match struct {
		step     *Step // that has this id too
		file     *File
		needable bool
	}
	// The plan's own ids are few beside the archive's, so those are what is put in a table.
	wanted := make(map[string]*match, len(p.Steps))
	want := func(id string) {
		if id = strings.ToLower(id); wanted[id] == nil {
			wanted[id] = &match{}
		}
	}
	missing := func(id string) bool { _, known := p.index[id]; return !known }
	for _, s := range p.Steps {
		wanted[strings.ToLower(s.ID)] = &match{step: s}
	}
	for _, s := range p.Steps {
		want(s.FoundIn.ID)
		for _, need := range s.Needs {
			want(need.Step)
		}
	}
	for _, f := range p.archives {
		for line := range strings.Lines(f.index()) {
			m := wanted[strings.ToLower(line[1:len(line)-1])]
			if m == nil || m.file != nil {
				continue
			}
			if m.file, m.needable = f, line[0] == '+'; m.step != nil {
				p.problems.add(Error, "duplicate-id", m.step.Path, m.step.At, phrase.Of("give this one another id with `{flow rename %s NEW}`, or remove it", m.step.ID),
					"the id %q is taken by a step in %s", m.step.ID, f.Path)
			}
		}
	}
	p.foundInArchived = map[string]bool{}
	for i, s := range p.Steps {
		if wanted[strings.ToLower(s.FoundIn.ID)].file != nil {
			p.foundInArchived[s.ID] = true
		}
		passed := func(need Need) bool {
			return missing(need.Step) && wanted[strings.ToLower(need.Step)].needable && !s.readsNeeds()
		}
		if slices.ContainsFunc(s.Needs, passed) {
			own := *s
			own.ArchivedNeeds = slices.DeleteFunc(slices.Clone(s.Needs), func(need Need) bool { return !passed(need) })
			own.Needs, p.Steps[i] = slices.DeleteFunc(slices.Clone(s.Needs), passed), &own
		}
	}
}

// readsNeeds reports whether it matters to a step how its needs ended, and not only that they did.
func (s *Step) readsNeeds() bool { return s.Gate != "" || s.Kind == Merge }

// linksToArchived reports whether a link is to a step that has been archived, as one from another branch may be.
func (p *Plan) linksToArchived(link *Link) bool {
	return p.ArchiveOf(path.Base(path.Dir(link.Path))) != nil
}
