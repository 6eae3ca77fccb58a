package importer

import (
	"fmt"
	"slices"
	"strings"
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
	tasksHead = pattern(`(?i)^(?:(?:implementation|next|action|open) )?(?:tasks?|steps|to-? ?dos?|plan|items|task list|backlog|任务|任务列表|步骤|实施步骤|计划|待办)$`)
	proseHead = pattern(`(?i)^(?:overview|summary|introduction|background|context|goals?|non-goals|notes?|risks?|references?|dependencies|open questions|table of contents|contents|概述|背景|目标|备注)$`)
)

// pick returns the blocks that match and are in no other that does.
func (p *page) pick(match func(*block) bool) (found []*block) {
	for _, b := range p.blocks {
		if !p.legends[b] && b != p.heading && match(b) && (len(found) == 0 || found[len(found)-1].end <= b.start) {
			found = append(found, b)
		}
	}
	return found
}

func (p *page) candidates(shape string) []*block {
	switch shape {
	case boxes:
		found := p.pick(func(b *block) bool { return b.box && b.head != "" })
		if !mostHaveIDs(found) {
			return found
		}
		// Beside tasks with ids, a section of boxes without any is a check list.
		hasIDs := map[*block]bool{}
		for _, b := range found {
			hasIDs[b.inside((*block).isHeading)] = hasIDs[b.inside((*block).isHeading)] || b.label.id != ""
		}
		return slices.DeleteFunc(found, func(b *block) bool {
			section := b.inside((*block).isHeading)
			return section != nil && !hasIDs[section] && checklistHead().MatchString(section.head)
		})
	case rows:
		return p.pick(func(b *block) bool { return p.tables[b] != nil })
	case headings:
		return p.taskHeadings()
	}
	kind := map[string]blockKind{numbers: numberedBlock, bullets: bulletBlock}[shape]
	found := p.pick(func(b *block) bool {
		return b.kind == kind && b.inside((*block).isItem) == nil && b.inside(func(h *block) bool { return h != p.heading && proseHead().MatchString(bare(h.head)) }) == nil
	})
	if slices.ContainsFunc(found, func(b *block) bool { return b.inside(p.headsTasks) != nil }) {
		return slices.DeleteFunc(found, func(b *block) bool { return !p.underTasks(b) })
	}
	return found
}

var checklistHead = pattern(`(?i)checklist|definition of done|success criteria|acceptance criteria|task completeness|验收标准|检查清单`)

func (p *page) headsTasks(b *block) bool {
	return b != p.heading && b.isHeading() && tasksHead().MatchString(bare(b.head))
}

func (p *page) underTasks(b *block) bool {
	return b.inside(func(h *block) bool {
		_, isStatus, _ := statusWord(h.head) // a column of a board
		return p.headsTasks(h) || isStatus && h != p.heading && h.isHeading() && h.head != ""
	}) != nil
}

// taskHeadings prefers headings that call themselves tasks, then the innermost numbered ones, then the fullest level.
func (p *page) taskHeadings() []*block {
	if found := p.pick(func(b *block) bool { return b.isHeading() && b.label.namesTask() }); len(found) > 0 {
		return found
	}
	numbered := func(b *block) bool { return b.isHeading() && (b.label.id != "" || b.label.status != "") }
	groups := map[*block]bool{}
	for _, b := range p.blocks {
		if numbered(b) {
			groups[b.inside(numbered)] = true
		}
	}
	best := p.pick(func(b *block) bool { return numbered(b) && !groups[b] })
	if len(best) > 0 {
		return best
	}
	for level := 1; level <= 3; level++ {
		found := p.pick(func(b *block) bool {
			return b.isHeading() && b.level == level && !proseHead().MatchString(bare(b.head)) && !tasksHead().MatchString(bare(b.head))
		})
		if len(found) > len(best) && (len(best) < 2 || distinct(found, func(b *block) string { return bare(b.head) }) == len(found)) {
			best = found
		}
	}
	return best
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

// chooseShape decides what the tasks are: whatever has ids, and otherwise whatever records a status.
func (p *page) chooseShape() (shape string, tasks []*block) {
	if shape = p.src.Tasks; shape != "" {
		return shape, p.candidates(shape)
	}
	found := map[string][]*block{}
	for _, shape := range Shapes() {
		found[shape] = p.candidates(shape)
	}
	has := func(shape string) bool { return len(found[shape]) > 0 }
	every := func(shape string, match func(*block) bool) bool {
		return has(shape) && !slices.ContainsFunc(found[shape], func(b *block) bool { return !match(b) })
	}
	subSteps := every(boxes, func(b *block) bool { return b.label.word == "step" || b.label.id == "" })
	namedHeadings := every(headings, func(b *block) bool { return b.label.namesTask() })
	switch {
	case mostHaveIDs(found[boxes]) && (!subSteps || !namedHeadings):
		shape = boxes
	case namedHeadings && len(found[headings]) >= len(found[rows]) && (len(found[headings]) > 1 || every(boxes, func(b *block) bool { return b.start > found[headings][0].start && b.end <= found[headings][0].end })):
		shape = headings
	case has(rows) && (p.tables[found[rows][0]].id >= 0 || len(found[rows]) >= len(found[boxes])):
		shape = rows
	case has(numbers) && every(boxes, func(b *block) bool { return b.inside(func(p *block) bool { return p.kind == numberedBlock }) != nil }):
		shape = numbers
	case has(boxes):
		shape = boxes
	case mostHaveIDs(found[bullets]):
		shape = bullets
	case len(found[headings]) > 1 && mostHaveIDs(found[headings]) && (!has(numbers) || found[headings][0].label.word == "" && !p.underTasks(found[numbers][0])):
		shape = headings
	case has(numbers):
		shape = numbers
	case has(bullets) && (every(bullets, p.underTasks) || len(found[headings]) < 2 && p.heading != nil && tasksHead().MatchString(bare(p.heading.head))):
		shape = bullets
	case len(found[headings]) > 1 || namedHeadings:
		shape = headings
	default:
		return "", nil
	}
	p.noteShape(shape, found)
	return shape, found[shape]
}

// noteShape says what else could have been the tasks.
func (p *page) noteShape(shape string, found map[string][]*block) {
	var rivals []string
	for _, other := range []string{boxes, numbers, rows} {
		n := 0
		for _, b := range found[other] {
			i, same := slices.BinarySearchFunc(found[shape], b.start, func(t *block, at int) int { return t.start - at })
			if !same && (i == 0 || found[shape][i-1].end <= b.start) {
				n++
			}
		}
		if n > 0 && other != shape {
			rivals = append(rivals, fmt.Sprintf("%s (%d)", other, n))
		}
	}
	at := Place{p.name, found[shape][0].line}
	if kind := found[shape][0].kind; shape == numbers || shape == bullets {
		if left := len(p.pick(func(b *block) bool { return b.kind == kind && b.inside((*block).isItem) == nil })) - len(found[shape]); left > 0 {
			p.note(notCarried, at, "items in sections that do not seem to list tasks stay as prose in WORKFLOW.md (%d)", left)
		}
	}
	if len(rivals) > 0 {
		p.note(guessed, at, "the tasks are taken to be the %s; other %s stay as prose in WORKFLOW.md, unless --tasks picks them", shape, strings.Join(rivals, " and "))
	} else if shape == headings || shape == bullets {
		p.note(guessed, at, "the tasks are taken to be the %s; --tasks picks something else", shape)
	}
}
