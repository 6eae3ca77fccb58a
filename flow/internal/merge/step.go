package merge

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// progressKeys say how far a step has come. Those of a finished step only make sense together.
func progressKeys() (names []string) {
	for _, key := range plan.Keys(plan.StepFile) {
		if key.Progress {
			names = append(names, key.Name)
		}
	}
	return names
}

// A version is one side's step.
type version struct {
	*plan.Step
	doc *markdown.Document
}

func (m *merger) version(text string) version {
	return version{plan.Parse(m.path, []byte(text)).Step, parse(text)}
}

// progress joins the values of the progress keys, so that they can be compared as one.
func (v version) progress() (joined string) {
	for _, key := range progressKeys() {
		joined += valueOf(v.doc, key) + "\x00"
	}
	return joined
}

func (v version) done() bool { return v.Status == plan.MarkedDone }

func (v version) proof() plan.Proof { return *cmp.Or(v.Proof, &plan.Proof{}) }

// asksAs reports whether a proof of one would be a proof of the other.
func (v version) asksAs(other version) bool {
	// Both would be judged against the same requirements, so their text can be left out.
	var empty plan.Plan
	return empty.Asked(v.Step) == empty.Asked(other.Step)
}

// step never edits a proof, so one that meets other text or checks leaves the step outdated.
// What a proof does not show, an output or a tick that changed, is a conflict.
func (m *merger) step(texts trio[string]) string {
	v := each(texts, m.version)
	docs := each(v, func(s version) *markdown.Document { return s.doc })
	if slices.ContainsFunc(docs.all(), broken) {
		merged := m.lines(texts, nil)
		if got := m.version(merged); m.conflicts == nil && got.done() && got.progress() != v.ours.progress() && got.progress() != v.theirs.progress() {
			return m.around("both sides changed how far the step has come", texts.ours, texts.theirs)
		}
		return merged
	}
	bodies := each(docs, bodyOf)
	body := m.body(bodies, bothAddBoxes)
	// What the merged step asks for decides between two proofs.
	asked := m.version((&merger{}).front(docs, takeAll(v.ours)) + body)
	front := m.front(docs, m.rule(v, asked))
	if got := m.version(front + body); m.conflicts == nil && got.done() && opensABox(got, v) {
		body = m.around("one side finished the step, and the other opened one of its boxes", bodies.ours, bodies.theirs)
	}
	return front + body
}

// opensABox reports whether the merged step would be done with an open box that was ticked when it was finished.
func opensABox(got version, v trio[version]) bool {
	for _, side := range []version{v.ours, v.theirs} {
		if side.progress() != got.progress() || side.progress() == v.base.progress() || side.Body != got.Body {
			continue
		}
		for i, box := range got.Boxes {
			if !box.Ticked && i < len(side.Boxes) && side.Boxes[i].Ticked {
				return true
			}
		}
	}
	return false
}

func takeAll(from version) *ruling {
	rule := &ruling{from: map[string]*markdown.Document{}}
	for _, key := range progressKeys() {
		rule.from[key] = from.doc
	}
	return rule
}

func dispute(why string) *ruling { return &ruling{disputed: progressKeys(), why: why} }

// rule decides the progress keys where both sides changed any of them.
func (m *merger) rule(v trio[version], asked version) *ruling {
	if _, ok := pick(each(v, version.progress)); ok || !m.settles {
		return nil
	}
	ahead, behind := v.ours, v.theirs
	if further(behind, ahead, asked) > 0 {
		ahead, behind = behind, ahead
	}
	otherOutput := !bytes.Equal(ahead.Output, behind.Output)
	switch {
	case behind.done() && otherOutput:
		// Each side's gates may have taken another branch.
		return dispute("both sides finished the step, with different outputs")
	case behind.done():
		return takeAll(ahead)
	case v.base.done() && ahead.done():
		return dispute("one side reopened or dropped the step, and the other finished it again")
	case ahead.done() && behind.Status == plan.MarkedDropped:
		return dispute("one side finished the step, and the other dropped it")
	case ahead.done() && (otherOutput && !bytes.Equal(behind.Output, v.base.Output) || behind.Round > ahead.Round):
		return dispute("one side finished the step, and the other changed its output or round")
	case ahead.done():
		return takeAll(ahead)
	case ahead.Status == plan.MarkedDropped && v.base.done() && behind.Status != plan.MarkedDropped:
		return dispute("one side reopened the step, and the other dropped it")
	}
	rule := &ruling{from: map[string]*markdown.Document{}}
	if _, ok := pick(each(v, func(s version) string { return valueOf(s.doc, "status") })); !ok {
		// A new spelling of the old status, such as in_progress, gives way to a new status.
		if rule.from["status"] = ahead.doc; ahead.Status == v.base.Status && behind.Status != v.base.Status {
			rule.from["status"] = behind.doc
		}
	}
	if min(ahead.Round, behind.Round) > v.base.Round {
		if rule.from["round"] = ahead.doc; behind.Round > ahead.Round {
			rule.from["round"] = behind.doc
		}
	}
	return rule
}

// further orders two versions by how far they have come, whichever side each is on.
func further(a, b, asked version) int {
	rank := func(v version) []int {
		fits := 0
		if v.proof().Asked != "" {
			if fits = 1; v.asksAs(asked) {
				fits = 2
			}
		}
		tests := 0
		if slices.ContainsFunc(v.Checks, plan.Check.Counts) {
			tests = v.proof().Tests
		}
		return []int{slices.Index([]plan.Status{plan.Todo, plan.MarkedBlocked, plan.MarkedDropped, plan.MarkedDone}, v.Status), fits, v.Round, tests}
	}
	return cmp.Or(slices.Compare(rank(a), rank(b)), cmp.Compare(a.proof().At, b.proof().At), cmp.Compare(a.progress(), b.progress()))
}
