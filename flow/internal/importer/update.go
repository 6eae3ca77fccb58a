package importer

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// A Record is what an import leaves in a comment in WORKFLOW.md, so that an update can tell what the source
// has gained from what was edited or removed in the plan. It is in a plan file so that it travels with git.
type Record struct {
	// Source is a path from the plan's folder, or - for standard input.
	Source   string `json:"source"`
	Prefix   string `json:"prefix,omitempty"`
	Tasks    string `json:"tasks,omitempty"`
	Tag      string `json:"tag,omitempty"`
	Commands bool   `json:"commands,omitempty"`
	// List is a digest of what the source calls its list, for a file that holds one list after another.
	List string `json:"list,omitempty"`
	// Steps and Requirements are by their ids in the plan.
	Steps        map[string]trace `json:"steps,omitempty"`
	Requirements map[string]trace `json:"requirements,omitempty"`
}

// A trace is three words: a digest of the id in the source, one of the title, and one of what was written.
type trace string

func traceOf(name, title string) trace {
	return trace(words.ShortSum(fold(name)) + " " + words.ShortSum(bare(progressMark().ReplaceAllString(title, ""))) + " ")
}

func (t trace) word(i int) string { return append(strings.Split(string(t), " "), "", "")[i] }

func (t trace) with(text string) trace { return trace(t.word(0) + " " + t.word(1) + " " + sum(text)) }

// sum ignores line ends and blanks, which git and formatters change.
func sum(text string) string { return words.ShortSum(oneLine(text)) }

var recordLine = pattern(`(?m)^<!-- flow import (\{.*\}) -->`)

// Records returns what the imports into a plan left in its WORKFLOW.md.
func Records(workflow []byte) (records []Record) {
	for _, m := range recordLine().FindAllStringSubmatch(markdown.Decode(workflow), -1) {
		var record Record
		if json.Unmarshal([]byte(m[1]), &record) == nil {
			records = append(records, record)
		}
	}
	return records
}

func (r Record) follows(old Record) bool {
	return r.Source == old.Source && r.Prefix == old.Prefix && r.Tag == old.Tag
}

// After returns r with what the last import of its source wrote.
func (r Record) After(records []Record) Record {
	if i := slices.IndexFunc(records, r.follows); i >= 0 {
		r.List, r.Steps, r.Requirements = records[i].List, records[i].Steps, records[i].Requirements
	}
	return r
}

// withRecord puts this import's record at the end of WORKFLOW.md, or in the place of the last one's.
func (g *Graph) withRecord(workflow []byte) []byte {
	if g.record.Source == "" || g.IsExport() {
		return workflow
	}
	data, _ := json.Marshal(g.record) // it holds only text, in which > is escaped
	line, doc := "<!-- flow import "+string(data)+" -->", markdown.Parse(workflow)
	for _, m := range recordLine().FindAllStringSubmatchIndex(doc.Text, -1) {
		var old Record
		if json.Unmarshal([]byte(doc.Text[m[2]:m[3]]), &old) == nil && g.record.follows(old) {
			return doc.Splice(markdown.Span{Start: m[0], End: m[1]}, line)
		}
	}
	return doc.Append(line + "\n")
}

func (t trace) id() string    { return t.word(0) }
func (t trace) title() string { return t.word(1) }
func (t trace) both() string  { return t.id() + t.title() }

// match returns the id in the plan that each thing of the source had before, or "". It tries the keys in turn.
func match(now []trace, before map[string]trace, keys ...func(trace) string) []string {
	ids, used := make([]string, len(now)), map[string]bool{}
	for _, key := range keys {
		free := map[string][]string{}
		for id, t := range before {
			if !used[id] {
				free[key(t)] = append(free[key(t)], id)
			}
		}
		for i, t := range now {
			if found := free[key(t)]; ids[i] == "" && len(found) == 1 && !used[found[0]] {
				ids[i], used[found[0]] = found[0], true
			}
		}
	}
	return ids
}

// recognise gives steps and requirements the ids that the last import gave them, and starts this import's record.
func (g *Graph) recognise(opts Options) {
	g.record, g.again = opts.Record, len(opts.Record.Steps)+len(opts.Record.Requirements) > 0
	g.record.Steps, g.record.Requirements = map[string]trace{}, map[string]trace{}
	g.numberRequirements(opts)
	names := namer{}
	for id, t := range opts.Record.Steps {
		names[fold(id)], g.record.Steps[id] = 1, t
	}
	for _, s := range opts.Into.Steps {
		names[fold(s.ID)] = 1
	}
	traces := mapped(g.Steps, func(s *Step) trace { return traceOf(s.ID, s.title) })
	ids, gone, recorded := g.matchSteps(traces, opts.Record), map[*Step]bool{}, g.again
	for i, s := range g.Steps {
		here := opts.Into.Step(s.ID)
		switch was := s.ID; {
		case ids[i] != "":
			s.ID, s.Updated, gone[s] = ids[i], true, opts.Into.Step(ids[i]) == nil
			traces[i] += trace(opts.Record.Steps[s.ID].word(2))
		case opts.Update && here != nil && opts.Record.Steps[s.ID] == "" && slug(here.Title) == slug(s.title): // added by hand, or imported without a record
			s.Updated, g.again = true, true
		case recorded:
			for s.ID = names.free(was); opts.Into.ArchiveOf(s.ID) != nil; {
				s.ID = names.free(was)
			}
			if s.ID != was {
				g.note(renamed, s.at, "%q becomes %s, since the plan has or had another step with that id", was, s.ID)
			}
		}
		g.record.Steps[s.ID] = traces[i]
	}
	g.noteLost(opts, ids)
	g.leaveOut(gone, opts.Into)
}

// matchSteps knows a task by its title, since lists are renumbered and their numbers used again. Only a tracker's ids last.
func (g *Graph) matchSteps(now []trace, old Record) []string {
	ids := match(now, old.Steps, trace.both, trace.title)
	known := len(only(ids, func(id string) bool { return id != "" }))
	switch g.record.List = g.list; {
	case old.List != "" && old.List != g.list && known < len(only(slices.Collect(maps.Values(old.Steps)), func(t trace) bool { return t != retired })):
		for id := range old.Steps {
			g.record.Steps[id] = retired
		}
		return make([]string, len(now))
	case (g.Format == "github" || g.Format == "beads") && 2*known >= min(len(now), len(old.Steps)): // or else they are another project's
		return match(now, old.Steps, trace.id)
	}
	return ids
}

// retired is the trace of a step of an earlier list. It matches nothing, and keeps the id from being used again.
const retired trace = "-"

// noteLost reports what the plan has from the last import, and the source no longer has. A new task may be one of those, reworded.
func (g *Graph) noteLost(opts Options, found []string) {
	var lost, archived []string
	still, added := map[string]bool{}, only(g.Steps, func(s *Step) bool { return !s.Updated })
	for _, id := range append(found, mapped(g.Requirements, func(q *Requirement) string { return q.ID })...) {
		still[id] = true
	}
	for _, s := range opts.Into.Steps {
		if t := opts.Record.Steps[s.ID]; t != "" && t != retired && !still[s.ID] && s.Status != plan.MarkedDropped {
			lost = append(lost, s.ID)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(opts.Record.Steps)) {
		if g.record.Steps[id] != retired && !still[id] && opts.Into.ArchiveOf(id) != nil {
			archived = append(archived, id+" (archived)")
		}
	}
	const twice = "; if so, drop one of the two with `flow set ID status=dropped`, or the work is done twice"
	switch old := slices.Concat(lost, archived); {
	case len(added) == 0 || !opts.Update:
	case len(old) > 0:
		g.note(keptHere, added[0].at, "a task is known by its title, so one of the new steps (%s) may only reword one of the old (%s)"+twice, listSteps(added), words.List(old))
	case len(opts.Record.Steps) == 0 && opts.Into.HasSteps():
		g.note(keptHere, added[0].at, "the plan has no record of this source, so one of the new steps (%s) may only reword one that it has"+twice, listSteps(added))
	}
	for _, item := range opts.Into.Items(plan.GoalFile) {
		if opts.Record.Requirements[item.ID] != "" && !still[item.ID] {
			lost = append(lost, item.ID)
		}
	}
	if lost != nil {
		g.note(keptHere, Place{File: g.Main}, "the source no longer has these, which stay in the plan: %s; remove any that you no longer want", words.List(lost))
		// In a list that was rewritten, a familiar title may be new work.
		if open := only(g.Steps, func(s *Step) bool {
			here := opts.Into.Step(s.ID)
			return s.Updated && !s.Group && s.Status == plan.Todo && here != nil && here.Status == plan.MarkedDone && here.Proof != nil
		}); len(open) > 0 {
			g.note(keptHere, open[0].at, "these steps are open in the source, and stay done here; reopen any that is new work: %s", listSteps(open))
		}
	}
}

// leaveOut keeps steps that were removed from the plan from coming back. One that was archived can still be needed.
func (g *Graph) leaveOut(gone map[*Step]bool, into *plan.Plan) {
	removed := func(s *Step) bool { return gone[s] && into.ArchiveOf(s.ID) == nil }
	if steps := only(g.Steps, removed); len(steps) > 0 {
		g.note(keptHere, Place{File: g.Main}, "these steps were removed or renamed here, so they are not brought back, and nothing new waits for them: %s", listSteps(steps))
	}
	if open := only(g.Steps, func(s *Step) bool { return gone[s] && !removed(s) && s.Status == plan.Todo && s.stated && !s.Group }); len(open) > 0 {
		g.note(keptHere, Place{File: g.Main}, "these steps are open in the source, and stay archived here: %s", listSteps(open))
	}
	g.Steps = slices.DeleteFunc(g.Steps, func(s *Step) bool { return gone[s] })
	for _, s := range g.Steps {
		if s.Needs = slices.DeleteFunc(s.Needs, func(need Need) bool { return removed(need.from) }); gone[s.parent] {
			s.parent = nil
		}
	}
}

// leaveEdited takes out of files the steps that the source has not changed, and those that were edited in the plan.
func (g *Graph) leaveEdited(opts Options, files map[string][]byte) (err error) {
	var edited []*Step
	g.Steps = slices.DeleteFunc(g.Steps, func(s *Step) bool {
		data, before := files[s.path], g.record.Steps[s.ID]
		if !s.Updated {
			g.record.Steps[s.ID] = before.with(string(data))
			return false
		}
		delete(files, s.path)
		if sum(string(data)) == before.word(2) {
			return true
		}
		here := opts.Into.Step(s.ID)
		old, readErr := opts.Read(here.Path)
		switch err = cmp.Or(err, readErr); {
		case sum(markdown.Decode(old)) == before.word(2):
			files[here.Path], g.record.Steps[s.ID] = data, before.with(string(data))
			return false
		case sum(markdown.Decode(old)) == sum(string(data)):
			g.record.Steps[s.ID] = before.with(string(data))
		case here.Status != plan.MarkedDone || s.Status != plan.MarkedDone:
			edited = append(edited, s)
		}
		return true
	})
	if edited != nil {
		g.note(keptHere, edited[0].at, "these steps differ in the source, but may have been edited here, so they stay as they are: %s", listSteps(edited))
	}
	return err
}

// numberRequirements gives new requirements the numbers after the last that the plan has or had.
func (g *Graph) numberRequirements(opts Options) {
	last, exists := 0, map[string]bool{}
	count := func(id string) {
		n, _ := strconv.Atoi(digits().FindString(id))
		last = max(last, n)
	}
	for _, item := range opts.Into.Items(plan.GoalFile) {
		count(item.ID)
		exists[item.ID] = true
	}
	_, archived := opts.Into.Archived()
	for _, id := range archived {
		count(id)
	}
	for id, t := range opts.Record.Requirements {
		count(id)
		g.record.Requirements[id] = t
	}
	traces := mapped(g.Requirements, func(q *Requirement) trace { return traceOf(q.Name, cmp.Or(q.title, q.text)) })
	gone := map[*Requirement]bool{}
	ids := match(traces, opts.Record.Requirements, trace.both, trace.title)
	// A new wording under an old id rewords a requirement that the plan still has, unless most of them are new.
	if 2*len(only(ids, func(id string) bool { return id != "" })) >= min(len(traces), len(opts.Record.Requirements)) {
		for i, id := range match(traces, opts.Record.Requirements, trace.both, trace.title, trace.id) {
			if exists[id] {
				ids[i] = id
			}
		}
	}
	for i, id := range ids {
		q := g.Requirements[i]
		if q.ID, gone[q] = id, id != "" && !exists[id]; id == "" {
			last++
			q.ID = "R" + strconv.Itoa(last)
		}
		g.record.Requirements[q.ID] = traces[i] + trace(opts.Record.Requirements[q.ID].word(2))
	}
	g.Requirements = slices.DeleteFunc(g.Requirements, func(q *Requirement) bool { return gone[q] })
	for _, s := range g.Steps {
		s.serves = slices.DeleteFunc(s.serves, func(q *Requirement) bool { return gone[q] && opts.Into.ArchiveOf(q.ID) == nil })
	}
}

// writeGoal adds the new requirements to GOAL.md, and rewords those that only the source has changed.
func (g *Graph) writeGoal(opts Options, files map[string][]byte) error {
	if len(g.Requirements) == 0 {
		return nil
	}
	return opts.rewrite(files, plan.GoalFile, func(goal []byte) []byte {
		var added strings.Builder
		g.Requirements = slices.DeleteFunc(g.Requirements, func(q *Requirement) bool {
			item, before := q.item(), g.record.Requirements[q.ID]
			if before.word(2) == sum(item) {
				return true
			}
			if before.word(2) == "" {
				added.WriteString(item)
			} else if doc, at := itemIn(goal, q.ID); sum(doc.Text[at.Start:at.End]) == before.word(2) {
				goal = doc.Splice(at, strings.ReplaceAll(strings.TrimSpace(item), "\n", lineEndOf(doc.Text)))
			} else {
				g.note(keptHere, q.at, "%s differs in the source, but was edited here, so it stays as it is", q.ID)
				return true
			}
			g.record.Requirements[q.ID] = before.with(item)
			return false
		})
		if goal == nil {
			return []byte("# Goal\n\n" + added.String())
		}
		return appendTo(goal, added.String())
	})
}

// itemIn returns where GOAL.md has the item that import wrote for a requirement.
func itemIn(goal []byte, id string) (doc *markdown.Document, at markdown.Span) {
	doc = markdown.Parse(goal)
	for _, item := range doc.Items(func(line string) bool { return strings.HasPrefix(line, id+":") }) {
		at = markdown.Span{Start: strings.LastIndexByte(doc.Text[:item.Head.Start], '\n') + 1, End: item.Head.Start + len(item.Text)}
	}
	return doc, at
}

func lineEndOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
