package plan

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
)

// Digest names what a person acts on: what a step asks and its last finish, or a requirement's work and the verdict on it.
// A tick does not change it. It is "" for any other id.
func (st *States) Digest(id string) string {
	p := st.plan
	var parts []string
	if s := p.Step(id); s != nil {
		parts = []string{p.Asked(s), string(s.Status)}
		if m := p.lastResult(s); m != nil {
			parts = append(parts, m.ID)
		}
		if s.Proof != nil {
			parts = append(parts, s.Proof.At)
		}
		return words.ShortSum(strings.Join(parts, "\n"))
	}
	all := st.Requirements()
	i := slices.IndexFunc(all, func(r Requirement) bool { return r.ID == id })
	if i < 0 {
		return ""
	}
	parts = []string{st.Subject(all[i])}
	if m := st.VerdictOn(all[i]); m != nil {
		parts = append(parts, m.ID)
	}
	return words.ShortSum(strings.Join(parts, "\n"))
}

func (p *Plan) lastResult(s *Step) *Memo {
	for _, m := range slices.Backward(p.Memos) {
		if m.Kind == Result && m.About == s.ID {
			return m
		}
	}
	return nil
}
