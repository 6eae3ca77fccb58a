package plan

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
)

// A Pick is a step that can be taken up, and why it has its rank.
type Pick struct {
	Step   *Step
	Reason string
}

// Rank orders the steps that can be taken up: by priority, then those that start on a requirement with nothing
// done yet, then those that most unfinished steps wait for, then as WORKFLOW.md lists them. Filed steps come after planned ones.
func (st *States) Rank() []Pick {
	var offered []int
	for i, state := range st.state {
		if state.Offered() {
			offered = append(offered, i)
		}
	}
	unstarted, unblocks, urgent := st.unstartedRequirements(), st.countWaiting(offered), st.prioritySources()
	// Serving such a requirement ranks above leading to a step that does.
	tier := func(i int) int {
		switch s := st.plan.Steps[i]; {
		case s.FoundIn.ID != "" && st.plan.Filed(s):
			return -1
		case unstarted[i] == "":
			return 0
		case s.serves(unstarted[i]):
			return 2
		}
		return 1
	}
	level := make([]int, len(st.state))
	for _, i := range offered {
		level[i] = urgent[i].Priority.level()
	}
	slices.SortStableFunc(offered, func(a, b int) int {
		return cmp.Or(cmp.Compare(level[a], level[b]), cmp.Compare(tier(b), tier(a)), cmp.Compare(unblocks[b], unblocks[a]))
	})
	picks := make([]Pick, len(offered))
	for n, i := range offered {
		var reasons []string
		if source := urgent[i]; source.Priority.Compare("") != 0 && source == st.plan.Steps[i] {
			reasons = append(reasons, fmt.Sprintf("%s priority", source.Priority))
		} else if source.Priority.Compare("") != 0 {
			reasons = append(reasons, fmt.Sprintf("%s priority, from %s", source.Priority, source.ID))
		}
		if st.state[i] == Outdated {
			reasons = append(reasons, "outdated: "+st.plan.notDoneReasons[i])
		}
		if t := tier(i); t > 0 {
			reasons = append(reasons, fmt.Sprintf("%s %s, which has nothing done yet", []string{1: "leads to", 2: "serves"}[t], unstarted[i]))
		} else if t < 0 {
			reasons = append(reasons, "found in "+st.plan.Steps[i].FoundIn.ID+", and nothing waits for it")
		}
		if unblocks[i] > 0 {
			reasons = append(reasons, "unblocks "+words.Plural(unblocks[i], "step"))
		}
		picks[n] = Pick{Step: st.plan.Steps[i], Reason: cmp.Or(strings.Join(reasons, "; "), "next in the plan's order")}
	}
	return picks
}

// unstartedRequirements gives, for each step, a requirement with nothing done that it serves or leads to.
func (st *States) unstartedRequirements() []string {
	untouched := map[string]bool{}
	for _, r := range st.Requirements() {
		untouched[r.ID] = r.Done+r.Archived == 0
	}
	unstarted := make([]string, len(st.state))
	for _, i := range slices.Backward(st.plan.order) {
		if st.state[i].Settled() {
			continue
		}
		for _, ref := range st.plan.Steps[i].Serves {
			if unstarted[i] == "" && untouched[ref.ID] {
				unstarted[i] = ref.ID
			}
		}
		for _, user := range st.plan.waiters[i] {
			unstarted[i] = cmp.Or(unstarted[i], unstarted[user])
		}
	}
	return unstarted
}

// countWaiting counts the unfinished steps behind each source, following 64 sources in one pass.
func (st *States) countWaiting(sources []int) []int {
	counts, masks := make([]int, len(st.state)), make([]uint64, len(st.state))
	place, settled, noWork := make([]int, len(st.state)), make([]bool, len(st.state)), make([]bool, len(st.state))
	for n, i := range st.plan.order {
		place[i], settled[i], noWork[i] = n, st.state[i].Settled(), st.plan.Steps[i].Gate != "" || st.plan.Steps[i].FinishesWithParts()
	}
	sources = slices.DeleteFunc(slices.Clone(sources), func(i int) bool { return len(st.plan.waiters[i]) == 0 })
	for batch := range slices.Chunk(sources, 64) {
		first := len(st.plan.order)
		// Bit b of digits[k] is binary digit k of source b's count, so that one addition serves all 64.
		var digits [bits.UintSize]uint64
		for bit, i := range batch {
			for _, user := range st.plan.waiters[i] {
				masks[user] |= 1 << bit
			}
			first = min(first, place[i])
		}
		for _, i := range st.plan.order[first:] {
			mask := masks[i]
			if masks[i] = 0; mask == 0 || settled[i] {
				continue
			}
			for _, user := range st.plan.waiters[i] {
				masks[user] |= mask
			}
			for k := 0; mask != 0 && !noWork[i]; k++ {
				digits[k], mask = digits[k]^mask, digits[k]&mask
			}
		}
		for k, digit := range digits {
			for ; digit != 0; digit &= digit - 1 {
				counts[batch[bits.TrailingZeros64(digit)]] += 1 << k
			}
		}
	}
	return counts
}

// Tunnel warns when the steps finished last all served one requirement while another has open
// work. It returns "" otherwise.
func (st *States) Tunnel() string {
	const recent = 3
	var finished []*Step
	for i, s := range st.plan.Steps {
		if st.state[i] == Done && s.hasProof() && len(s.Serves) > 0 {
			finished = append(finished, s)
		}
	}
	if len(finished) < recent {
		return ""
	}
	slices.SortStableFunc(finished, func(a, b *Step) int { return strings.Compare(a.Proof.At, b.Proof.At) })
	finished = finished[len(finished)-recent:]
	worked := func(id string) (n int) {
		for _, s := range finished {
			if s.serves(id) {
				n++
			}
		}
		return n
	}
	var favourite string
	var waiting []string
	for _, r := range st.Requirements() {
		if n := worked(r.ID); n == recent {
			favourite = cmp.Or(favourite, r.ID)
		} else if n == 0 && r.Open > 0 {
			waiting = append(waiting, r.ID)
		}
	}
	if favourite == "" || waiting == nil {
		return ""
	}
	return fmt.Sprintf("the last %d finished steps all served %s, while work is open for %s", recent, favourite, shorten(strings.Join(waiting, ", ")))
}
