package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
)

// The things that a Markdown file's tasks can be.
const (
	boxes    = "boxes"
	numbers  = "numbers"
	headings = "headings"
	rows     = "rows"
	bullets  = "bullets"
)

// Shapes returns the values of Source.Tasks.
func Shapes() []string { return []string{boxes, numbers, headings, rows, bullets} }

var (
	tasksHead     = pattern(`(?i)^(?:(?:implementation|next|action|open) )?(?:tasks?|steps|to-? ?dos?|plan|items|task list|task queue|backlog|now|soon|later|someday|today|this week|upcoming|任务|任务列表|步骤|实施步骤|计划|待办)$`)
	proseHead     = pattern(`(?i)^(?:overview|summary|introduction|background|context|goals?|non-goals|notes?|risks?|references?|dependencies|open questions|table of contents|contents|概述|背景|目标|备注)$`)
	checklistHead = pattern(`(?i)checklist|definition of done|(?:success|acceptance|exit|completion) criteria|task completeness|^(?:final )?(?:verification|validation)$|验收标准|检查清单`)
)

// A reading takes the blocks of one shape for a page's tasks.
type reading struct {
	shape string
	found []*block
}

func (r reading) String() string {
	first := r.found[0]
	return fmt.Sprintf("the %s (%d, from line %d: %q)", r.shape, len(r.found), first.line, words.Summary(cmp.Or(first.label.title, first.head)))
}

// pick returns the blocks that match and are in no other that does.
func (p *page) pick(match func(*block) bool) (found []*block) {
	for _, b := range p.blocks {
		if !p.legends[b] && b != p.heading && match(b) && (len(found) == 0 || found[len(found)-1].end <= b.start) {
			found = append(found, b)
		}
	}
	return found
}

// candidates returns all that could be a task of this shape.
func (p *page) candidates(shape string) []*block {
	switch shape {
	case boxes:
		return p.pick(func(b *block) bool { return b.box && b.head != "" })
	case rows:
		return p.pick(func(b *block) bool { return p.tables[b] != nil })
	case headings:
		return p.taskHeadings()
	}
	kind := map[string]blockKind{numbers: numberedBlock, bullets: bulletBlock}[shape]
	found := p.pick(func(b *block) bool {
		return b.kind == kind && b.inside((*block).isItem) == nil && b.inside(func(h *block) bool { return h != p.heading && proseHead().MatchString(bare(h.head)) }) == nil
	})
	if declared := only(found, p.underTasks); len(declared) > 0 {
		return declared
	}
	return found
}

// underTasks reports whether an item's section is called Tasks or the like, or is a column of a board.
func (p *page) underTasks(b *block) bool {
	section := b.section()
	if section == nil || section == p.heading || section.head == "" {
		return false
	}
	_, isStatus, _ := statusWord(section.head)
	return tasksHead().MatchString(bare(section.head)) || isStatus && !strings.EqualFold(bare(section.head), "review")
}

// taskHeadings prefers headings that call themselves tasks, then phases, then those that state a status or
// dependencies, then the innermost numbered ones, then the fullest level.
func (p *page) taskHeadings() []*block {
	named := p.pick((*block).isTaskHeading)
	if worded := p.pick(func(b *block) bool { return b.isTaskHeading() && b.label.word != "" && b.label.word != "step" }); len(worded) > 0 {
		named = p.pick(func(b *block) bool {
			return b.isTaskHeading() && (b.label.word != "" || b.level == worded[0].level && b.parent == worded[0].parent)
		})
	}
	phases := p.innermost(func(b *block) bool {
		return b.label.namesGroup() || b.label.id != "" && b.inside((*block).isPhase) != nil && strings.Contains(b.label.id, ".")
	})
	// A plan in phases may also divide the same work into weeks.
	uses, most := map[string]int{}, ""
	for _, b := range only(phases, (*block).isPhase) {
		if uses[b.label.word]++; uses[b.label.word] > uses[most] {
			most = b.label.word
		}
	}
	phases = only(phases, func(b *block) bool { return !b.isPhase() || b.label.word == most || b.inside((*block).isPhase) != nil })
	if len(named) >= max(1, len(phases)) || slices.ContainsFunc(named, func(b *block) bool { return b.inside((*block).isPhase) != nil }) {
		return named
	}
	if len(phases) > 0 {
		return phases
	}
	best := p.innermost(p.tracked)
	if len(best) < 2 {
		best = p.innermost(func(b *block) bool { return b.label.id != "" })
	} else if !mostHaveIDs(best) { // their neighbours are tasks that state nothing
		best = p.pick(func(b *block) bool { return p.mayBeTask(b) && b.level == best[0].level })
	}
	if len(best) > 0 {
		return best
	}
	for level := 1; level <= 3; level++ {
		found := p.pick(func(b *block) bool { return p.mayBeTask(b) && b.level == level })
		if len(found) > len(best) && (len(best) < 2 || distinct(found, func(b *block) string { return bare(b.head) }) == len(found)) {
			best = found
		}
	}
	return best
}

func (p *page) mayBeTask(b *block) bool {
	return b.isHeading() && !proseHead().MatchString(bare(b.head)) && !tasksHead().MatchString(bare(b.head))
}

// innermost returns the headings that match and hold no other that does.
func (p *page) innermost(match func(*block) bool) []*block {
	heading := func(b *block) bool { return b.isHeading() && match(b) }
	outer := map[*block]bool{}
	for _, b := range only(p.blocks, heading) {
		outer[b.inside(heading)] = true
	}
	return p.pick(func(b *block) bool { return heading(b) && !outer[b] })
}

var trackingField = pattern(`(?im)^[-*+ ]*(?:status|状态|depends on|blocked by|依赖)[*_]*[ ]*[:：]`)

// tracked reports whether a heading has a status, or states one or its dependencies before the next heading.
func (p *page) tracked(b *block) bool {
	text, _, _ := strings.Cut(p.doc.Text[b.start:b.end], "\n#")
	_, isColumn, _ := statusWord(b.head)
	return b != p.heading && !isColumn && (b.label.status != "" || trackingField().MatchString(text))
}

func distinct(all []*block, key func(*block) string) int {
	seen := map[string]bool{"": true}
	for _, b := range all {
		seen[key(b)] = true
	}
	return len(seen) - 1
}

func mostHaveIDs(all []*block) bool {
	return 2*distinct(all, func(b *block) string { return b.label.id }) > len(all)
}

// choose decides what the tasks are. Each shape's blocks that look like tasks give a reading, and the one that
// accounts for most of them all wins. If it leaves out much of another, the user has to choose.
func (p *page) choose() (reading, error) {
	if shape := p.src.Tasks; shape != "" {
		return reading{shape, p.candidates(shape)}, nil
	}
	readings := p.likelyReadings()
	if len(readings) == 0 && !p.src.onlyMarked {
		return p.lastResort()
	}
	var best reading
	var covered map[*block]bool
	weight := 0
	for _, r := range readings {
		covers, n := p.covers(r), 0
		for _, other := range readings {
			n += len(only(other.found, func(b *block) bool { return covers[b] }))
		}
		if r.shape == headings { // it has the boxes of its tasks to its credit
			n += len(only(p.blocks, func(b *block) bool { return b.box && covers[b] && isAcceptanceBox(b) }))
		}
		if n > weight {
			best, covered, weight = r, covers, n
		}
	}
	for _, rival := range readings {
		left := only(rival.found, func(b *block) bool { return !covered[b] })
		if len(left) > 1 && (2*len(left) >= weight || len(only(left, func(b *block) bool { return b.isHeading() && b.label.word == "task" })) > 1) {
			return best, p.unsure(best, rival)
		}
	}
	return best, nil
}

// likelyReadings are in the order that settles a tie.
func (p *page) likelyReadings() (readings []reading) {
	heads := p.taskHeadings()
	if len(only(heads, func(b *block) bool { return b.label.namesTask() || b.label.namesGroup() })) == 0 && len(only(heads, p.tracked)) < min(2, len(heads)) {
		heads = nil
	}
	all, hasBoxes := p.candidates(boxes), map[*block]bool{}
	for _, b := range all {
		hasBoxes[b.section()] = true
	}
	if heads != nil && heads[0].label.namesTask() {
		all = slices.DeleteFunc(all, isAcceptanceBox)
	}
	list := func(shape string) reading {
		found := p.candidates(shape)
		if shape == numbers && len(all) > 0 && len(only(all, func(b *block) bool { return b.inside(func(n *block) bool { return n.kind == numberedBlock }) == nil })) == 0 {
			return reading{shape, found} // every box is in one of them
		}
		return reading{shape, only(found, func(b *block) bool {
			// Under a heading with an id, a list with no marks only details that task.
			owner := b.inside(p.numberedHeading)
			return p.underTasks(b) && !hasBoxes[b.section()] && (owner == nil || owner.isPhase() || owner == b.parent)
		})}
	}
	numbered, bulleted, table := list(numbers), list(bullets), reading{rows, p.candidates(rows)}
	// Beside anything else that looks like tasks, a check list is not the plan.
	plain := only(all, func(b *block) bool {
		section := b.section()
		return b.label.standsAlone() || section == nil || section == p.heading || section.label.id != "" || !checklistHead().MatchString(bare(section.head))
	})
	if len(plain) > 0 || len(heads) > 0 || len(table.found)+len(numbered.found) > 0 {
		all = plain
	}
	readings = []reading{numbered, {boxes, all}, table, bulleted, {headings, heads}}
	if heads != nil && !heads[0].label.namesGroup() && len(only(all, func(b *block) bool { return b.label.standsAlone() })) == 0 {
		readings = slices.Insert(readings[:4], 0, readings[4])
	}
	readings = only(readings, func(r reading) bool { return len(r.found) > 0 })
	// Numbered headings are a rival too, unless they are only the chapters around the tasks.
	if chapters := p.taskHeadings(); heads == nil && len(readings) > 0 && len(chapters) > 1 && mostHaveIDs(chapters) &&
		!slices.ContainsFunc(readings, func(r reading) bool {
			return r.found[0].inside(func(h *block) bool { return h != p.heading && h.label.id != "" }) != nil
		}) {
		readings = append(readings, reading{headings, chapters})
	}
	return readings
}

// isAcceptanceBox reports whether a box only details the task whose heading it is under.
func isAcceptanceBox(b *block) bool {
	return !b.label.standsAlone() && b.inside(func(h *block) bool { return h.isTaskHeading() && (h.parent != nil || h.level > 1) }) != nil
}

// covers returns the blocks that a reading makes steps of, and all that is inside its tasks.
// A phase only groups tasks, so it does not account for any that it holds.
func (p *page) covers(r reading) map[*block]bool {
	covered, whole := map[*block]bool{}, map[*block]bool{}
	for _, b := range r.found {
		whole[b] = !b.isPhase()
	}
	_, taken := p.arrange(r.found)
	for _, b := range p.blocks {
		whole[b] = whole[b] || whole[b.parent]
		covered[b] = whole[b] || taken[b] != nil
	}
	return covered
}

// lastResort reads a page on which nothing is marked as a task. Only a list that is most of the page will do.
func (p *page) lastResort() (reading, error) {
	heads, numbered, bulleted := reading{headings, p.taskHeadings()}, reading{numbers, p.candidates(numbers)}, reading{bullets, p.candidates(bullets)}
	isMostOfPage := func(r reading) bool {
		size := 0
		for _, b := range r.found {
			size += b.end - b.start
		}
		for _, b := range p.blocks {
			if b.isHeading() && r.shape != headings {
				size += b.rest - b.start
			}
		}
		return len(r.found) > 0 && 2*size > len(p.doc.Text)-p.doc.Body
	}
	// Several lists in one section are lists of different things.
	lists := map[*block]int{}
	for i, b := range numbered.found {
		if i == 0 || b.start != numbered.found[i-1].end && b.number == "1" {
			lists[b.section()]++
		}
	}
	oneEach := !slices.ContainsFunc(numbered.found, func(b *block) bool { return lists[b.section()] > 1 })
	var sure reading
	switch {
	case len(heads.found) > 1 && mostHaveIDs(heads.found) && isMostOfPage(heads):
		sure = heads
	case mostHaveIDs(bulleted.found) && isMostOfPage(bulleted):
		sure = bulleted
	case oneEach && isMostOfPage(numbered):
		sure = numbered
	case len(numbered.found) == 0 && p.heading != nil && tasksHead().MatchString(bare(p.heading.head)) && len(heads.found) < 2:
		sure = bulleted
	case len(only(heads.found, p.tracked)) > 0 && isMostOfPage(heads):
		sure = heads
	}
	if len(sure.found) > 0 {
		return sure, nil
	}
	if possible := only([]reading{heads, numbered, bulleted}, func(r reading) bool { return len(r.found) > 1 }); len(possible) > 0 {
		err := p.unsure(possible...)
		// A plan may be only prose, but a file that is called a to-do list is one.
		err.Message, err.Unsure = phrase.Of("nothing here is marked as a task; %s", err.Message), toDoName().MatchString(path.Base(p.name))
		return sure, err
	}
	return sure, nil
}

func (p *page) unsure(readings ...reading) *Error {
	all, shapes := mapped(readings, reading.String), mapped(readings, func(r reading) string { return r.shape })
	return &Error{Place: Place{File: p.name}, Unsure: true, Wording: phrase.Wording{
		Message: phrase.Of("the tasks could be %s", strings.Join(all, ", or ")),
		Hint:    phrase.Of("say which with {--tasks} %s; {--dry-run} shows what each gives", strings.Join(shapes, " or ")),
	}}
}
