package source

import (
	"math"

	"github.com/flow/flow/flow/plan"
)

func encode(f *plan.File) string {
	w := &wire{encoder: encoder{buf: make([]byte, 0, 1024)}}
	wireFile(w, f)
	return string(w.buf)
}

func (r *record) decode(path string) bool {
	w, f := &wire{decoder: decoder{rest: r.encoded}, reading: true}, &plan.File{}
	if wireFile(w, f); w.failed || f.Path != path {
		return false
	}
	r.file = f
	return true
}

func wireFile(w *wire, f *plan.File) {
	text(w, &f.Path)
	digest(w, f.Digest[:])
	digest(w, f.Text[:])
	digest(w, f.Prose[:])
	text(w, &f.Title)
	text(w, &f.Irregular)
	slice(w, &f.Problems, wireDiagnostic)
	optional(w, &f.Step, wireStep)
	slice(w, &f.Links, func(w *wire, l *plan.Link) {
		text(w, &l.Path)
		wirePos(w, &l.At)
		number(w, &l.List)
		number(w, &l.Item)
	})
	slice(w, &f.Items, func(w *wire, item *plan.Item) {
		text(w, &item.ID)
		text(w, &item.Text)
		wirePos(w, &item.At)
		digest(w, item.Sum[:])
		flag(w, &item.MustNot)
		slice(w, &item.Checks, text)
	})
	optional(w, &f.Policy, wirePolicy)
	slice(w, &f.Entries, wireEntry)
}

func wirePos(w *wire, p *plan.Pos) {
	number(w, &p.Line)
	number(w, &p.Column)
	number(w, &p.Width)
}

func wireDiagnostic(w *wire, d *plan.Diagnostic) {
	text(w, &d.Severity)
	wirePos(w, &d.Pos)
	texts(w, &d.Code, &d.File, &d.Message, &d.Hint, &d.Meant, &d.Source)
}

func texts(w *wire, all ...*string) {
	for _, s := range all {
		text(w, s)
	}
}

func wireStep(w *wire, s *plan.Step) {
	texts(w, &s.ID, &s.Path, &s.Title, &s.Run, &s.Role)
	wirePos(w, &s.At)
	text(w, &s.Kind)
	text(w, &s.Gate)
	wirePos(w, &s.GateAt)
	slice(w, &s.Needs, wireNeed)
	flag(w, &s.NeedsGiven)
	slice(w, &s.Serves, func(w *wire, ref *plan.Ref) {
		text(w, &ref.ID)
		wirePos(w, &ref.At)
	})
	slice(w, &s.Checks, func(w *wire, c *plan.Check) {
		texts(w, &c.Run, &c.Expect, &c.Count)
		number(w, &c.Tests)
	})
	wirePos(w, &s.CheckAt)
	number(w, &s.Timeout)
	slice(w, &s.Watch, text)
	slice(w, &s.Boxes, func(w *wire, b *plan.Box) {
		text(w, &b.Text)
		flag(w, &b.Ticked)
		wirePos(w, &b.Pos)
	})
	optional(w, &s.Loop, func(w *wire, l *plan.Loop) {
		text(w, &l.To)
		number(w, &l.Max)
		wirePos(w, &l.At)
	})
	optional(w, &s.Each, wireNeed)
	text(w, &s.Status)
	wirePos(w, &s.StatusAt)
	output := string(s.Output)
	if text(w, &output); w.reading && output != "" {
		s.Output = []byte(output)
	}
	number(w, &s.Round)
	optional(w, &s.Proof, func(w *wire, p *plan.Proof) {
		texts(w, &p.Asked, &p.Watched, &p.Output, &p.By, &p.At)
		number(w, &p.Tests)
	})
	digest(w, s.Body[:])
	digest(w, s.Keys[:])
	flag(w, &s.Unreadable)
}

func wireNeed(w *wire, n *plan.Need) {
	texts(w, &n.Step, &n.Field)
	text(w, &n.Is)
	wirePos(w, &n.At)
	flag(w, &n.Implied)
}

func wirePolicy(w *wire, p *plan.Policy) {
	flag(w, &p.ReviewDone)
	slice(w, &p.Reviewers, text)
	text(w, &p.Need)
	flag(w, &p.PersonOnly)
	flag(w, &p.StartedOnly)
	slice(w, &p.Roles, func(w *wire, r *plan.RoleConfig) {
		texts(w, &r.Name, &r.Agent, &r.Run, &r.Model, &r.Prompt)
		number(w, &r.Timeout)
		flag(w, &r.Advisory)
		number(w, &r.Window)
	})
	slice(w, &p.Protect, text)
	number(w, &p.Lease)
	flag(w, &p.Unreadable)
	texts(w, &p.Remote, &p.Run.Setup, &p.Run.Notify)
	number(w, &p.Run.Rounds)
	number(w, &p.Run.Silence)
	number(w, &p.Run.Backoff)
	wireBudget(w, &p.Run.StepBudget)
	wireBudget(w, &p.Run.RunBudget)
}

func wireBudget(w *wire, b *plan.Budget) {
	number(w, &b.Time)
	number(w, &b.Tokens)
	bits := int64(math.Float64bits(b.USD))
	if number(w, &bits); w.reading {
		b.USD = math.Float64frombits(uint64(bits))
	}
}

func wireEntry(w *wire, e *plan.Entry) {
	texts(w, &e.ID, &e.Time, &e.Author, &e.Step, &e.Ref, &e.Source, &e.Was, &e.Text, &e.File)
	text(w, &e.Kind)
	flag(w, &e.Agent)
	number(w, &e.Line)
	number(w, &e.Span.Start)
	number(w, &e.Span.End)
}
