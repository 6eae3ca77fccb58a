package importer

import (
	"slices"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// resolve makes the graph one that a plan can hold, and notes each change.
func (g *Graph) resolve(opts Options) error {
	x := newIndex(g.Steps)
	for _, s := range g.Steps {
		g.connect(s, x, opts.Into)
	}
	g.breakCycles()
	g.settleParents()
	g.rename(opts.Prefix)
	g.recognise(opts)
	for _, s := range g.Steps {
		for i, need := range s.Needs {
			if need.from != nil {
				s.Needs[i].Step = need.from.ID
			}
		}
		if parent := x.exact[scalar(s.key("parent"))]; parent != nil { // of an export
			s.keys[slices.IndexFunc(s.keys, func(f markdown.Field) bool { return f.Key == "parent" })].Value = str(parent.ID)
		}
		if s.loop != nil && x.exact[s.loop.To] != nil {
			s.loop.To = x.exact[s.loop.To].ID
		}
		if s.each != nil && x.exact[s.each.Step] != nil {
			s.each.Step = x.exact[s.each.Step].ID
		}
		if s.gate != "" && !s.gate.Accepts(len(s.Needs)) {
			return fail(s.at, "if and not take one input, and the other gates two or more", "the %s gate %s has %s", s.gate, s.ID, phrase.Count(len(s.Needs), "input"))
		}
	}
	return nil
}

// connect finds the step that each need means, and drops those that mean nothing.
func (g *Graph) connect(s *Step, x *index, into *plan.Plan) {
	var kept []Need
	seen := map[Need]bool{}
	for _, need := range s.Needs {
		outside := need.from == nil && x.exact[need.Step] == nil && into != nil && (into.Step(need.Step) != nil || into.ArchiveOf(need.Step) != nil)
		if need.from == nil && !outside {
			if need.from = x.find(need.Step); need.from == nil {
				g.note(unknownDependency, need.at, "%s depends on %s, which is not in the source, so that edge is left out", s.ID, words.Summary(need.Step))
				continue
			}
			if fold(need.from.ID) != fold(need.Step) {
				g.note(guessed, need.at, "%s depends on %s, which is taken to mean %s", s.ID, words.Summary(need.Step), need.from.ID)
			}
			need.Step = need.from.ID
		}
		// A gate counts each operand, also one that it reads twice.
		if same := (Need{Step: need.Step, Is: need.Is, from: need.from}); s.gate != "" || !seen[same] {
			seen[same], kept = true, append(kept, need)
		}
	}
	s.Needs = kept
}

// rename gives every step a legal id of its own. Ids that are fine are served first, and so never change.
func (g *Graph) rename(prefix string) {
	names := namer{}
	var rest []*Step
	for _, s := range g.Steps {
		if id := prefix + s.ID; legalID(id) == id && names[fold(id)] == 0 {
			s.ID = names.free(id)
		} else {
			rest = append(rest, s)
		}
	}
	for _, s := range rest {
		was, why := s.ID, plan.IDProblem(prefix+s.ID)
		if why == "" {
			why = "an earlier step has that id, or one that differs only in letter case"
		}
		s.ID = names.free(legalID(prefix + was))
		g.note(renamed, s.at, "%q becomes %s: %s", words.Summary(was), s.ID, why)
	}
}
