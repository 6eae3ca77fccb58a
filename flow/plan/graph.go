package plan

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
)

// connect resolves the edges and orders the steps. Nothing here recurses, so a chain may be any depth.
func (p *Plan) connect() {
	n, edges := len(p.Steps), 0
	for _, s := range p.Steps {
		edges += len(s.Needs)
	}
	p.needs, p.users = make([][]int, n), make([][]int, n)
	forward, backward := make([]int, 0, edges), make([]int, edges)
	fanOut, open := make([]int, n), make([]int, n)
	for i, s := range p.Steps {
		start := len(forward)
		for _, need := range s.Needs {
			j, known := p.index[need.Step]
			if known {
				fanOut[j]++
				open[i]++
			} else {
				j = -1
			}
			forward = append(forward, j)
		}
		p.needs[i] = forward[start:]
	}
	for j, count := range fanOut {
		p.users[j], backward = backward[:0:count], backward[count:]
	}
	p.order = make([]int, 0, n)
	for i, needs := range p.needs {
		for _, j := range needs {
			if j >= 0 {
				p.users[j] = append(p.users[j], i)
			}
		}
		if open[i] == 0 {
			p.order = append(p.order, i)
		}
	}
	for next := 0; next < len(p.order); next++ {
		for _, user := range p.users[p.order[next]] {
			if open[user]--; open[user] == 0 {
				p.order = append(p.order, user)
			}
		}
	}
	p.cycle = make([]int, n)
	if len(p.order) < n {
		p.findCycles()
	}
}

// reachable returns from and what can be reached from it, nearest first.
func reachable(from int, edges [][]int) []int {
	found, seen := []int{from}, make([]uint64, len(edges)/64+1)
	seen[from/64] = 1 << (from % 64)
	for next := 0; next < len(found); next++ {
		for _, j := range edges[found[next]] {
			if j >= 0 && seen[j/64]>>(j%64)&1 == 0 {
				found, seen[j/64] = append(found, j), seen[j/64]|1<<(j%64)
			}
		}
	}
	return found
}

// findCycles reports one cycle for each strongly connected component (Kosaraju).
func (p *Plan) findCycles() {
	assigned := make([]bool, len(p.Steps))
	for _, root := range slices.Backward(p.finishOrder()) {
		if assigned[root] {
			continue
		}
		component := []int{root}
		assigned[root] = true
		for next := 0; next < len(component); next++ {
			for _, j := range p.users[component[next]] {
				if !assigned[j] {
					component, assigned[j] = append(component, j), true
				}
			}
		}
		if len(component) > 1 || slices.Contains(p.needs[root], root) {
			for _, i := range component {
				p.cycle[i] = root + 1
			}
			p.reportCycle(slices.Min(component))
		}
	}
}

// finishOrder lists the steps as a depth-first walk along needs leaves them.
func (p *Plan) finishOrder() []int {
	var order, stack []int
	visited, cursor := make([]bool, len(p.Steps)), make([]int, len(p.Steps))
	for root := range p.Steps {
		if !visited[root] {
			stack, visited[root] = append(stack, root), true
		}
		for len(stack) > 0 {
			i := stack[len(stack)-1]
			if cursor[i] == len(p.needs[i]) {
				order, stack = append(order, i), stack[:len(stack)-1]
				continue
			}
			j := p.needs[i][cursor[i]]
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
		"each needs the next (a numbered list in WORKFLOW.md counts too): remove one need, or use loop: {to: STEP, max: 3} to repeat work",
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
