package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/markdown"
)

// archiveSize is where the next archive starts, well short of the limit for a file.
const archiveSize = 4 << 20

const archiveHeading = "# Archived steps\n\n`flow archive` wrote this file. `flow show ID` reads any of it, and `flow verify --archived` runs the checks.\n"

// An Archiving is the change that archives a Selection.
type Archiving struct {
	// Files are the new bytes by path, and nil for a file that goes.
	Files        map[string][]byte
	Archives     []string
	Requirements []string

	*Selection
	read    func(path string) ([]byte, error)
	records []string
	tied    map[string]bool
	// cuts are the places of the entries that go, by file.
	cuts map[string][]markdown.Span
	err  error
}

// Archive moves the steps, their entries and their met requirements to new archives. Those are named by the day and by
// what they hold, so that two branches never write the same file differently.
func (sel *Selection) Archive(day string, read func(path string) ([]byte, error)) (*Archiving, error) {
	a := &Archiving{Selection: sel, read: read, Files: map[string][]byte{}, tied: sel.tiedEntries(), cuts: map[string][]markdown.Span{}}
	a.moveRequirements()
	a.moveSteps()
	a.unlinkSteps()
	for file, spans := range a.cuts {
		slices.SortFunc(spans, func(a, b markdown.Span) int { return a.Start - b.Start })
		a.Files[file] = withoutLines(markdown.Parse(a.bytes(file)), spans)
	}
	for len(a.records) > 0 {
		var text strings.Builder
		text.WriteString(archiveHeading)
		for first := true; len(a.records) > 0 && (first || text.Len()+len(a.records[0]) < archiveSize); first = false {
			text.WriteString(a.records[0])
			a.records = a.records[1:]
		}
		file := archiveFolder + "/" + day + "-" + words.ShortSum(text.String()) + archiveSuffix
		a.Files[file], a.Archives = []byte(text.String()), append(a.Archives, file)
	}
	return a, a.err
}

func (a *Archiving) bytes(file string) []byte {
	data, err := a.read(file)
	a.err = cmp.Or(a.err, err)
	return data
}

func (a *Archiving) moveRequirements() {
	goal := a.states.plan.Document(GoalFile)
	if goal == nil {
		return
	}
	doc, met := markdown.Parse(a.bytes(goal.Path)), a.metRequirements()
	spanOn := map[int]markdown.Span{}
	for _, found := range doc.Items(func(string) bool { return true }) {
		line, _ := doc.Position(found.Head.Start)
		spanOn[line] = found.Span
	}
	var cuts []markdown.Span
	for rest := goal.Items; len(rest) > 0; {
		span, n := spanOn[rest[0].At.Line], 1
		for n < len(rest) && spanOn[rest[n].At.Line].Start < span.End {
			n++
		}
		if !slices.ContainsFunc(rest[:n], func(item Item) bool { return !met[item.ID] }) {
			cuts = append(cuts, span)
			for _, item := range rest[:n] {
				a.Requirements = append(a.Requirements, item.ID)
				// Which verdict stands depends on their order, so all go or none.
				verdicts := a.states.plan.Verdicts(item.ID)
				if slices.ContainsFunc(verdicts, func(m *Memo) bool { return a.tied[m.ID] }) {
					verdicts = nil
				}
				a.add(item.ID, requirementAsRecord(&item), verdicts)
			}
		}
		rest = rest[n:]
	}
	if cuts != nil {
		a.Files[goal.Path] = withoutLines(doc, cuts)
	}
}

// moveSteps takes their results and notes along. Decisions, facts and questions stay in force.
func (a *Archiving) moveSteps() {
	entries := map[string][]*Memo{}
	for _, m := range a.states.plan.Memos {
		if (m.Kind == Result || m.Kind == Note) && !a.tied[m.ID] {
			entries[m.About] = append(entries[m.About], m)
		}
	}
	for _, s := range a.Steps {
		r := record{kind: stepRecord, name: s.Path, fields: a.states.fieldsOf(s), text: words.LineFeeds(markdown.Decode(a.bytes(s.Path)))}
		if len(s.Needs) == 1 && s.Needs[0].Implied {
			r.fields += "\nafter: " + s.Needs[0].Step
		}
		a.Files[s.Path] = nil
		a.add(s.ID, r, entries[s.ID])
	}
}

// add puts a step or a requirement in the archive, with its entries.
func (a *Archiving) add(id string, r record, entries []*Memo) {
	text := "\n## " + markdown.Escape(id) + "\n" + r.markdown()
	if entries != nil {
		text += record{kind: entriesRecord, name: id, text: strings.Join(mapSlice(entries, func(m *Memo) string { return m.Markdown() }), "\n")}.markdown()
	}
	for _, m := range entries {
		a.cuts[m.File] = append(a.cuts[m.File], m.Span)
	}
	a.records = append(a.records, text)
}

// withoutLines cuts spans, which are in order, with their line ends. It leaves no two blank lines where they met.
func withoutLines(doc *markdown.Document, spans []markdown.Span) []byte {
	var kept strings.Builder
	text, from, afterBlank := doc.Text, 0, true
	for _, span := range spans {
		start := max(from, strings.LastIndexAny(text[:span.Start], "\r\n")+1)
		if strings.Trim(text[start:max(start, span.Start)], "> \t") != "" {
			start = span.Start
		}
		if before := text[from:start]; before != "" {
			kept.WriteString(before)
			afterBlank = strings.Count(words.LineFeeds(before[len(strings.TrimRight(before, " \t\r\n")):]), "\n") > 1
		}
		_, rest := cutLine(text[len(strings.TrimRight(text[:span.End], "\r\n")):])
		if line, next := cutLine(rest); afterBlank && strings.TrimSpace(line) == "" {
			rest = next
		}
		from = len(text) - len(rest)
	}
	return doc.Splice(markdown.Span{End: from}, kept.String())
}

// unlinkSteps takes the steps out of WORKFLOW.md. A step that followed one of them in a numbered list would then
// follow an earlier one, so its need is written out.
func (a *Archiving) unlinkSteps() {
	p := a.states.plan
	paths, stayed := map[string]bool{}, map[int]bool{}
	for _, link := range p.links {
		s := p.Step(p.stepFiles[link.file].Step.ID)
		if a.going[s] {
			paths[link.Path] = true
			continue
		}
		if len(s.Needs) == 1 && s.Needs[0].Implied && a.going[p.Step(s.Needs[0].Step)] && stayed[link.List] {
			data, err := markdown.Parse(a.bytes(s.Path)).Set("needs", &markdown.Value{Kind: markdown.List, Items: []*markdown.Value{{Kind: markdown.String, Text: s.Needs[0].Step}}})
			a.Files[s.Path], a.err = data, cmp.Or(a.err, err)
		}
		stayed[link.List] = true
	}
	if len(paths) > 0 {
		file := p.Document(WorkflowFile).Path
		a.Files[file] = markdown.Parse(a.bytes(file)).UnlinkAll(func(link markdown.Link) bool { return paths[LinkTarget(link.Dest)] })
	}
}
