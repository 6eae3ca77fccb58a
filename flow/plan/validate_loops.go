package plan

import "slices"

// validateLoops checks that each loop goes back to a step that comes before its own. It follows
// 64 targets in one pass, a bit for each, so that a deep plan with many loops stays quick.
func (p *Plan) validateLoops() {
	loopsTo := map[int][]int{}
	var targets []int
	for i, s := range p.Steps {
		if s.Loop == nil {
			continue
		}
		to, known := p.index[s.Loop.To]
		if !known {
			p.unknownStep(s, s.Loop.To, s.Loop.At)
			continue
		}
		if loopsTo[to] == nil {
			targets = append(targets, to)
		}
		loopsTo[to] = append(loopsTo[to], i)
	}
	// With a cycle there is no "before", and the cycle is the error to fix.
	if len(targets) == 0 || len(p.order) < len(p.Steps) {
		return
	}
	targetBit, targetsBefore := make([]uint64, len(p.Steps)), make([]uint64, len(p.Steps))
	for batch := range slices.Chunk(targets, 64) {
		clear(targetBit)
		clear(targetsBefore)
		for bit, to := range batch {
			targetBit[to] = 1 << bit
		}
		for _, i := range p.order {
			for _, user := range p.waiters[i] {
				targetsBefore[user] |= targetsBefore[i] | targetBit[i]
			}
		}
		for _, to := range batch {
			for _, i := range loopsTo[to] {
				if s := p.Steps[i]; targetsBefore[i]&targetBit[to] == 0 {
					p.problems.add(Error, "bad-loop", s.Path, s.Loop.At, "loop back to a step that this one needs, directly or through others", "%q does not come before this step", s.Loop.To)
				}
			}
		}
	}
}
