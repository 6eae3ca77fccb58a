package importer

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

var (
	relation    = pattern(`(?i)\b(blocks?|before|unblocks|enables)\b|(→|-+>|=>|⟶)|\b(?:depends? (?:up)?on|requires?|needs?|after|blocked by)\b|依赖于?`)
	orderHead   = pattern(`(?i)dependenc|execution order|critical path|依赖|执行顺序`)
	clauseBreak = pattern(`[;；。]|\. `)
	noOrder     = pattern(`(?i)\b(?:not|never|no longer)\b|n't|不依赖`)
)

// orderSections reads sentences such as "T3 blocks T5" in the sections about dependencies.
func (p *page) orderSections() {
	isTask, holdsTask := map[*block]bool{}, map[*block]bool{}
	for _, k := range p.tasks {
		isTask[k.block] = true
		for b := k.block; b != nil; b = b.parent {
			holdsTask[b] = true
		}
	}
	for _, section := range p.pick(func(b *block) bool {
		return b.isHeading() && orderHead().MatchString(b.head) && !holdsTask[b] && b.inside(func(h *block) bool { return isTask[h] }) == nil
	}) {
		edges := 0
		text := hidden().ReplaceAllStringFunc(p.doc.Text[section.start:section.end], func(text string) string { return strings.Repeat("\n", strings.Count(text, "\n")) })
		for i, line := range strings.Split(text, "\n") {
			for _, clause := range clauseBreak().Split(line[len(listMarker().FindString(line)):], -1) {
				edges += p.relate(clause, Place{p.name, section.line + i})
			}
		}
		p.note(notCarried, Place{p.name, section.line}, "%q gave %s; diagrams, and sentences that do not name tasks by id, stay as prose in WORKFLOW.md", words.Summary(section.head), words.Plural(edges, "edge"))
	}
}

func (p *page) relate(clause string, at Place) (edges int) {
	words := relation().FindAllStringSubmatchIndex(clause, -1)
	if len(words) == 0 || noOrder().MatchString(clause) {
		return 0
	}
	left := p.mentioned(clause[:words[0][0]])
	for i, m := range words {
		end := len(clause)
		if i+1 < len(words) {
			end = words[i+1][0]
		}
		// In "T1 before T2, T3 before T4", T3 belongs to the second half.
		text, next := clause[m[1]:end], ""
		if comma := strings.LastIndex(text, ","); end < len(clause) && m[4] < 0 && comma >= 0 {
			text, next = text[:comma], text[comma:]
		}
		text, _, _ = strings.Cut(text, "parallel")
		right := p.mentioned(text)
		first, then := right, left
		if m[2] >= 0 || m[4] >= 0 {
			first, then = left, right
		}
		for _, s := range then {
			for _, from := range first {
				if from != s {
					s.Needs, edges = append(s.Needs, Need{Step: from.ID, from: from, at: at}), edges+1
				}
			}
		}
		if left = right; next != "" {
			left = p.mentioned(next)
		}
	}
	return edges
}

// sequence makes each task that states nothing wait for its earlier neighbours that nothing waits for yet.
// A run of parallel tasks in one section all wait for the same ones. Nothing waits for an optional task.
func (p *page) sequence(list []*task) {
	var loose, awaited []*task
	for i, k := range list {
		if p.sequence(k.parts); i == 0 || !k.parallel || !list[i-1].parallel || k.block.section() != list[i-1].block.section() {
			awaited = slices.Clone(loose)
		}
		if !k.stated {
			for _, earlier := range awaited {
				k.step.follow(earlier.step)
			}
		}
		if k.aside() {
			continue
		}
		needed := map[*Step]bool{}
		for _, need := range k.step.Needs {
			needed[p.index.target(need)] = true
		}
		// A task that was finished out of turn holds nothing up, so the next one waits for the open ones before it too.
		loose = append(slices.DeleteFunc(loose, func(earlier *task) bool { return needed[earlier.step] && (k.open() || !earlier.open()) }), k)
	}
}

// open reports whether a task has work left that the next one would wait for.
func (k *task) open() bool {
	if parts := only(k.parts, func(part *task) bool { return !part.aside() }); len(parts) > 0 && k.step.Status != plan.MarkedDropped {
		return slices.ContainsFunc(parts, (*task).open)
	}
	return k.step.open()
}

// aside reports whether a task is optional within one that is not.
func (k *task) aside() bool { return k.step.optional && (k.parent == nil || !k.parent.step.optional) }

// setOptionalAside takes optional tasks out of their parents, which would wait for them.
func (p *page) setOptionalAside() {
	var optional []*Step
	for _, k := range only(p.tasks, (*task).aside) {
		s := k.step
		if s.parent != nil && len(s.Needs) == 0 {
			s.follow(s.parent)
		}
		s.parent, s.priority, optional = nil, "low", append(optional, s)
		s.label("optional")
	}
	if optional != nil {
		p.note(guessed, optional[0].at, "optional tasks get that label and a low priority, have no parent and serve no requirement, so that they hold nothing up: %s", listSteps(optional))
	}
}
