package plan

import "slices"

// validateLoops wants each loop to go back to a step that comes before its own. It follows
// 64 of those steps in one pass, so that a deep plan with many loops stays quick.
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
	// With a cycle there is no "before", and the cycle is the error to mend.
	if len(targets) == 0 || len(p.order) < len(p.Steps) {
		return
	}
	own, behind := make([]uint64, len(p.Steps)), make([]uint64, len(p.Steps))
	for batch := range slices.Chunk(targets, 64) {
		clear(own)
		clear(behind)
		for bit, to := range batch {
			own[to] = 1 << bit
		}
		for _, i := range p.order {
			for _, user := range p.users[i] {
				behind[user] |= behind[i] | own[i]
			}
		}
		for _, to := range batch {
			for _, i := range loopsTo[to] {
				if s := p.Steps[i]; behind[i]&own[to] == 0 {
					p.problems.add(Error, "bad-loop", s.Path, s.Loop.At, "loop back to a step that this one needs, directly or through others", "%q does not come before this step", s.Loop.To)
				}
			}
		}
	}
}
