package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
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
	// Index has a line for each step, in order: its id in lower case, after a + if a step may need it and otherwise a -.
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
	// Index has their lines of the archive's own.
	Index string
}

func wordingOf(item *Item) string { return hex.EncodeToString(item.Meaning[:4]) }

func isArchivePath(file string) bool {
	name, inside := strings.CutPrefix(file, archiveFolder+"/")
	return inside && strings.HasSuffix(name, archiveSuffix) && !strings.Contains(name, "/")
}

// parseArchive reads only the heads of the records.
func parseArchive(file *File, data []byte) {
	var problems problemList
	text := words.LineFeeds(markdown.Decode(data))
	records, brokenAt := readRecords(text)
	if brokenAt > 0 || len(data) > MaxFileSize {
		problems.add(Error, "bad-archive", file.Path, Pos{Line: brokenAt, Column: 1}, "bring the file back from git or `{flow log}`", "this is not a record that `{flow archive}` wrote")
	}
	a := &Archive{text: text}
	var index []string
	work, workers := map[string]int{}, map[int][]string{}
	for _, r := range records {
		switch r.kind {
		case stepRecord:
			mark := "-"
			if state := State(r.field("state")); (state == Done || state == Dropped) && r.field("gate") == "" {
				mark = "+"
			}
			index = append(index, mark+foldID(stepID(r.name))+"\n")
			for served := range strings.FieldsSeq(r.field("serves")) {
				if _, known := work[served]; !known {
					id, wording, _ := strings.Cut(strings.Clone(served), "@")
					work[served], a.Work = len(a.Work), append(a.Work, ArchivedWork{Requirement: id, Wording: wording})
				}
				a.Work[work[served]].add(1, Grade(r.field("evidence")))
				workers[work[served]] = append(workers[work[served]], index[len(index)-1])
			}
		case requirementRecord:
			file.Items = append(file.Items, r.requirement())
		}
	}
	slices.SortFunc(index, compareIndexLines)
	a.Index = strings.Join(index, "")
	for i, lines := range workers {
		slices.SortFunc(lines, compareIndexLines)
		a.Work[i].Index = strings.Join(lines, "")
	}
	sum := file.Digest
	if len(text) != len(data) { // git may have converted the line ends
		sum = sha256.Sum256([]byte(text))
	}
	file.Archive, file.Problems, file.Text = a, problems, Sum(sum[:16])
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
	for _, f := range p.archives {
		if f.find(foldID(id)) != "" || strings.HasPrefix(id, "R") && slices.ContainsFunc(f.Items, func(item Item) bool { return item.ID == id }) {
			return f
		}
	}
	return nil
}

// find returns the index's line for an id in lower case, or "". It halves the text itself, so no table has to be built.
func (f *File) find(id string) string {
	for lines := f.index(); lines != ""; {
		start := strings.LastIndexByte(lines[:len(lines)/2], '\n') + 1
		line, after, _ := strings.Cut(lines[start:], "\n")
		switch strings.Compare(id, line[1:]) {
		case 0:
			return line
		case -1:
			lines = lines[:start]
		default:
			lines = after
		}
	}
	return ""
}

// HasSteps reports whether the plan has any step, archived or not.
func (p *Plan) HasSteps() bool {
	return len(p.Steps) > 0 || slices.ContainsFunc(p.archives, func(f *File) bool { return f.index() != "" })
}

// Archived counts the archived steps, and lists the ids of the archived requirements.
func (p *Plan) Archived() (steps int, requirements []string) {
	seen := make(map[string]bool, len(p.items))
	for _, f := range p.archives {
		for _, item := range f.Items {
			if !seen[item.ID] {
				requirements, seen[item.ID] = append(requirements, item.ID), true
			}
		}
	}
	return countSteps(mapSlice(p.archives, (*File).index)), requirements
}

// countSteps counts each step of the indexes once, though two branches may have archived it.
func countSteps(indexes []string) int { return strings.Count(mergeIndexes(indexes), "\n") }

// mergeIndexes makes use of their order, which is several times quicker than a set.
func mergeIndexes(indexes []string) string {
	if len(indexes) < 2 {
		return strings.Join(indexes, "")
	}
	a, b := mergeIndexes(indexes[:len(indexes)/2]), mergeIndexes(indexes[len(indexes)/2:])
	var merged strings.Builder
	merged.Grow(len(a) + len(b))
	for a != "" && b != "" {
		x, y := a[:strings.IndexByte(a, '\n')+1], b[:strings.IndexByte(b, '\n')+1]
		order := compareIndexLines(x, y)
		if order >= 0 {
			b = b[len(y):]
		}
		if order <= 0 {
			a, y = a[len(x):], x
		}
		merged.WriteString(y)
	}
	merged.WriteString(a)
	merged.WriteString(b)
	return merged.String()
}

func compareIndexLines(a, b string) int { return strings.Compare(a[1:len(a)-1], b[1:len(b)-1]) }

// resolveArchived lets the steps name what is archived, and keeps them from taking its ids.
func (p *Plan) resolveArchived() {
	if len(p.archives) == 0 {
		return
	}
	p.resolveArchivedSteps()
	p.inheritFromArchived()
	served := map[string]bool{}
	for _, s := range p.Steps {
		for _, ref := range s.Serves {
			served[ref.ID] = served[ref.ID] || s.Status != MarkedDropped && s.Gate == ""
		}
	}
	var again []Item
	p.onlyArchived = map[string]*File{}
	for _, f := range p.archives {
		for i := range f.Items {
			switch item, other := &f.Items[i], p.items[f.Items[i].ID]; {
			case other == nil:
				p.onlyArchived[item.ID] = f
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
	p.archivedIndexes = map[string][]string{}
	for _, f := range p.archives {
		for _, work := range cmp.Or(f.Archive, &Archive{}).Work {
			// Work for an earlier wording is as outdated as its proof would be.
			if sum, open := p.archivedWork[work.Requirement]; open && sum.Wording == work.Wording {
				sum.add(work.Done, work.Evidence)
				p.archivedWork[work.Requirement] = sum
				p.archivedIndexes[work.Requirement] = append(p.archivedIndexes[work.Requirement], work.Index)
			}
		}
	}
}

// fileWith returns the file that has a requirement.
func (p *Plan) fileWith(item *Item) *File {
	if f := p.onlyArchived[item.ID]; f != nil {
		return f
	}
	return p.Document(GoalFile)
}

// resolveArchivedSteps moves each need of an archived step from Needs to ArchivedNeeds, so that the graph has only the steps in hand.
func (p *Plan) resolveArchivedSteps() {
	type match struct {
		step     *Step // that has this id too
		file     *File
		needable bool
	}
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
		for line := range f.linesAmong(maps.Keys(wanted), len(wanted)) {
			m := wanted[line[1:]]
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

// linesAmong yields at least the index's lines for these n ids, by going through whichever is shorter.
func (f *File) linesAmong(ids iter.Seq[string], n int) iter.Seq[string] {
	const bytesReadInOneSearch = 100
	return func(yield func(string) bool) {
		if len(f.index()) < n*bytesReadInOneSearch {
			for line := range strings.Lines(f.index()) {
				if !yield(line[:len(line)-1]) {
					return
				}
			}
			return
		}
		for id := range ids {
			if line := f.find(id); line != "" && !yield(line) {
				return
			}
		}
	}
}

// readsNeeds reports whether it matters to a step how its needs ended, and not only that they did.
func (s *Step) readsNeeds() bool { return s.Gate != "" || s.Kind == Merge }

// linksToArchived reports whether a link is to a step that has been archived, as one from another branch may be.
func (p *Plan) linksToArchived(link *Link) bool {
	return p.ArchiveOf(path.Base(path.Dir(link.Path))) != nil
}
