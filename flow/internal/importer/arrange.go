package importer

import (
	"cmp"
	"slices"
	"strings"
)

// arrange makes tasks of the blocks that were found, of the numbered headings around them, and of what is nested
// in them under an id of its own. What a page lists twice, as in a summary and a section, is one task.
// It returns the tasks, each before its parts, and the task that each block went into.
func (p *page) arrange(found []*block) (tasks []*task, taken map[*block]*task) {
	a := arranger{page: p, taken: map[*block]*task{}, named: map[string]*task{}}
	listed, holds, series := map[*block]bool{}, map[*block]bool{}, map[string]bool{}
	for _, b := range found {
		listed[b], series[b.label.series()] = true, true
		for h := b.parent; h != nil && !holds[h]; h = h.parent {
			if holds[h] = true; p.numberedHeading(h) {
				series[h.label.series()] = true
			}
		}
	}
	delete(series, "")
	var others []*block
	inTask := map[*block]*block{}
	for _, b := range p.blocks {
		holder := inTask[b.parent]
		switch inTask[b] = holder; {
		case listed[b] || holder != nil && isPart(b, holder):
			listed[b], inTask[b] = true, b
		case holder == nil && !p.legends[b] && b.label.id != "" && (p.numberedHeading(b) || b.box || p.tables[b] != nil || b.isItem() && b.label.status != ""):
			others = append(others, b)
		}
	}
	// Headings go first, so that the form with the most text is the one that the others join.
	for _, heading := range []bool{true, false} {
		for _, b := range p.blocks {
			if b.isHeading() == heading && (listed[b] || holds[b] && p.numberedHeading(b)) {
				a.add(b, a.twin(b, false))
			}
		}
		for _, b := range others {
			if b.isHeading() != heading || a.taken[b] != nil {
				continue
			}
			// spec-kit's template has fixed phases, which are kept even where they have nothing to do.
			inSeries := series[b.label.series()] && !idRange().MatchString(b.label.id) && (!b.isPhase() || !specKitID().MatchString(found[0].label.id))
			if twin := a.twin(b, true); twin != nil || inSeries || heading && namesAny(b, found) {
				a.add(b, twin)
			}
		}
	}
	return a.nest(), a.taken
}

var idRange = pattern(`\d-`)

type arranger struct {
	*page
	all   []*task
	taken map[*block]*task
	named map[string]*task
}

func (p *page) numberedHeading(b *block) bool {
	return b.isHeading() && b != p.heading && b.label.id != ""
}

// isPart reports whether a block inside a task is a step too.
func isPart(b, holder *block) bool {
	if b.isHeading() {
		return b.label.namesTask() && b.label.word != "step" && (b.label.word != "" || strings.HasPrefix(b.label.id, holder.label.id+"."))
	}
	return b.box && holder.box && b.label.standsAlone()
}

// namesAny reports whether a heading is the section of one of these tasks.
func namesAny(heading *block, found []*block) bool {
	return slices.ContainsFunc(found, func(b *block) bool { return b.label.id == heading.label.id && sameTask(b, heading) })
}

func sameTask(a, b *block) bool {
	if a.label.name() != b.label.name() || a.start < b.end && b.start < a.end {
		return false
	}
	// A bare number may count anything.
	return a.label.series() != "" && b.label.series() != "" || firstWord(a) == firstWord(b)
}

func firstWord(b *block) string {
	word, _, _ := strings.Cut(slug(b.label.title), "-")
	return word
}

// twin returns the task that b is another form of. A second block of one kind is a task of its own, unless it is only a mention.
func (a *arranger) twin(b *block, mention bool) *task {
	if k := a.named[b.label.name()]; k != nil && b.label.id != "" && sameTask(k.block, b) && (mention || k.block.kind != b.kind) {
		return k
	}
	return nil
}

func (a *arranger) add(b *block, twin *task) {
	if twin != nil {
		a.taken[b], twin.twins, twin.order = twin, append(twin.twins, b), min(twin.order, b.start)
		return
	}
	k := &task{block: b, label: b.label, order: b.start}
	a.all, a.taken[b] = append(a.all, k), k
	a.named[k.name()] = cmp.Or(a.named[k.name()], k)
}

// nest gives each task its parent: task 2 for 2.1, and otherwise the one that it is inside.
func (a *arranger) nest() (tasks []*task) {
	// A row or a section that an earlier summary leaves out keeps its place among its neighbours.
	type list struct {
		*table
		parent *block
	}
	next := map[list]*task{}
	for _, b := range slices.Backward(a.blocks) {
		if k, in := a.taken[b], (list{a.tables[b], b.parent}); k != nil && !b.isItem() {
			if k.block == b && k.order == b.start && next[in] != nil {
				k.order = min(k.order, next[in].order)
			}
			next[in] = k
		}
	}
	slices.SortStableFunc(a.all, func(x, y *task) int {
		return cmp.Or(x.order-y.order, cmp.Compare(y.block.kind, x.block.kind), x.block.start-y.block.start)
	})
	var top []*task
	latest := map[string]*task{}
	for _, k := range a.all {
		if around := k.block.inside(func(b *block) bool { return a.taken[b] != nil }); around != nil {
			k.parent = a.taken[around]
		}
		// "Phase 2.1", "T002.1" and a "2.5" alone are put in after 2, and are no parts of it.
		if dot := strings.LastIndexByte(k.id, '.'); dot > 0 && !k.namesGroup() && !specKitID().MatchString(k.id) {
			if whole := latest[k.id[:dot]]; whole != nil && whole.block.kind == k.block.kind && whole.parent == k.parent && !whole.namesGroup() && (len(whole.parts) > 0 || k.id[dot:] == ".1") {
				k.parent = whole
			}
		}
		for above := k.parent; above != nil; above = above.parent {
			if above == k { // each lists the other, in a summary
				k.parent = nil
				break
			}
		}
		if latest[k.id] = k; k.parent == nil {
			top = append(top, k)
		} else {
			k.parent.parts = append(k.parent.parts, k)
		}
	}
	var walk func([]*task)
	walk = func(list []*task) {
		for _, k := range list {
			tasks = append(tasks, k)
			walk(k.parts)
		}
	}
	walk(top)
	return tasks
}
