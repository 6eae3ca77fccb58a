package plan

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
)

// connect resolves the edges and orders the steps. Nothing here recurses, so a chain may be any depth.
func (p *Plan) connect() {
	p.findParents()
	edges := 0
	for _, s := range p.Steps {
		edges += len(s.Needs)
	}
	p.needs = make([][]int, len(p.Steps))
	forward := make([]int, 0, edges)
	for i, s := range p.Steps {
		start := len(forward)
		for _, need := range s.Needs {
			j, known := p.index[need.Step]
			if !known {
				j = -1
			}
			forward = append(forward, j)
		}
		p.needs[i] = forward[start:]
	}
	p.users = reverse(p.needs)
	p.waits, p.waiters = p.needs, p.users
	p.order = sortByEdges(p.waits, p.waiters)
	if p.parent != nil {
		p.connectParts()
	}
	p.cycle = make([]int, len(p.Steps))
	if len(p.order) < len(p.Steps) {
		p.findCycles()
	}
}

// reverse turns every edge round. An edge to -1 is left out.
func reverse(edges [][]int) [][]int {
	counts, total := make([]int, len(edges)), 0
	for _, targets := range edges {
		for _, j := range targets {
			if j >= 0 {
				counts[j]++
				total++
			}
		}
	}
	reversed, room := make([][]int, len(edges)), make([]int, total)
	for j, count := range counts {
		reversed[j], room = room[:0:count], room[count:]
	}
	for i, targets := range edges {
		for _, j := range targets {
			if j >= 0 {
				reversed[j] = append(reversed[j], i)
			}
		}
	}
	return reversed
}

// sortByEdges lists each step after those that it waits for. Steps in or behind a cycle are left out.
func sortByEdges(waits, waiters [][]int) []int {
	order, open := make([]int, 0, len(waits)), make([]int, len(waits))
	for i, targets := range waits {
		for _, j := range targets {
			if j >= 0 {
				open[i]++
			}
		}
		if open[i] == 0 {
			order = append(order, i)
		}
	}
	for next := 0; next < len(order); next++ {
		for _, waiter := range waiters[order[next]] {
			if open[waiter]--; open[waiter] == 0 {
				order = append(order, waiter)
			}
		}
	}
	return order
}

// reachable returns from and what can be reached from there, nearest first.
func reachable(edges [][]int, from ...int) (found []int) {
	seen := make([]uint64, len(edges)/64+1)
	visit := func(steps []int) {
		for _, j := range steps {
			if j >= 0 && seen[j/64]>>(j%64)&1 == 0 {
				found, seen[j/64] = append(found, j), seen[j/64]|1<<(j%64)
			}
		}
	}
	visit(from)
	for next := 0; next < len(found); next++ {
		visit(edges[found[next]])
	}
	return found
}

// findCycles reports one cycle for each group of steps that need each other.
func (p *Plan) findCycles() {
	p.cycle = components(p.needs, p.users)
	reported := map[int]bool{0: true}
	for i, group := range p.cycle {
		if !reported[group] {
			reported[group] = true
			p.reportCycle(i)
		}
	}
}

// components gives the same number to steps that can reach each other (Kosaraju), and 0 to those on no cycle.
func components(edges, reversed [][]int) []int {
	numbers, assigned := make([]int, len(edges)), make([]bool, len(edges))
	for _, root := range slices.Backward(finishOrder(edges)) {
		if assigned[root] {
			continue
		}
		component := []int{root}
		assigned[root] = true
		for next := 0; next < len(component); next++ {
			for _, j := range reversed[component[next]] {
				if !assigned[j] {
					component, assigned[j] = append(component, j), true
				}
			}
		}
		if len(component) > 1 || slices.Contains(edges[root], root) {
			for _, i := range component {
				numbers[i] = root + 1
			}
		}
	}
	return numbers
}

// finishOrder lists the steps as a depth-first walk along the edges leaves them.
func finishOrder(edges [][]int) []int {
	var order, stack []int
	visited, cursor := make([]bool, len(edges)), make([]int, len(edges))
	for root := range edges {
		if !visited[root] {
			stack, visited[root] = append(stack, root), true
		}
		for len(stack) > 0 {
			i := stack[len(stack)-1]
			if cursor[i] == len(edges[i]) {
				order, stack = append(order, i), stack[:len(stack)-1]
				continue
			}
			j := edges[i][cursor[i]]
			cursor[i]++
			if j >= 0 && !visited[j] {
				stack, visited[j] = append(stack, j), true
			}
		}
	}
	return order
}

// reportCycle shows the shortest way from a step back to itself.
func (p *Plan) reportCycle(start int) {
	cameFrom := map[int]int{}
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		for _, j := range p.needs[queue[0]] {
			if _, seen := cameFrom[j]; j >= 0 && !seen && p.cycle[j] == p.cycle[start] {
				cameFrom[j], queue = queue[0], append(queue, j)
			}
		}
	}
	path, second := []string{p.Steps[start].ID}, start
	for i := cameFrom[start]; i != start; i = cameFrom[i] {
		path, second = append(path, p.Steps[i].ID), i
	}
	path = append(path, p.Steps[start].ID)
	slices.Reverse(path)
	if len(path) > 24 {
		path = slices.Concat(path[:12], []string{"(" + words.Plural(len(path)-22, "more step") + ")"}, path[len(path)-10:])
	}
	s := p.Steps[start]
	need := s.Needs[slices.Index(p.needs[start], second)]
	p.problems.add(Error, "cycle", p.fileOf(s, need), need.At,
		"each step needs the next (a numbered list in WORKFLOW.md counts too): remove one need, or use loop: {to: STEP, max: 3} to repeat work",
		"steps wait for each other: %s", strings.Join(path, " → "))
}

// fileOf returns the file in which a step's need is written.
func (p *Plan) fileOf(s *Step, need Need) string {
	if need.Implied {
		return p.Document(WorkflowFile).Path
	}
	return s.Path
}

// addsCycle reports whether some edge lies on a cycle here that did not in old.
func (p *Plan) addsCycle(old *Plan) bool {
	for i, s := range p.Steps {
		for _, j := range p.needs[i] {
			if j < 0 || p.cycle[i] == 0 || p.cycle[i] != p.cycle[j] {
				continue
			}
			from, wasFrom := old.index[s.ID]
			to, wasTo := old.index[p.Steps[j].ID]
			if !wasFrom || !wasTo || old.cycle[from] == 0 || old.cycle[from] != old.cycle[to] || !slices.Contains(old.needs[from], to) {
				return true
			}
		}
	}
	return false
}
