package plan

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/gates"
	"github.com/flow/flow/markdown"
)

func (r *reader) step() {
	s := &Step{ID: stepID(r.file.Path), Path: r.file.Path, Kind: Task, Status: Todo, Unreadable: Errors(r.problems) > 0}
	r.file.Step = s
	r.stepBody(s)
	if r.doc.Front == nil {
		if key, fenced := r.misplacedKey(); fenced && !s.Unreadable {
			r.fail("bad-front-matter", key, "front matter starts on the file's first line, with ---", "this looks like front matter, but flow would read it as prose")
			s.Unreadable = true
		} else if key.End > 0 && !s.Unreadable {
			r.problems.add(Warning, "no-front-matter", s.Path, r.pos(key), "move it to the top of the file, between two lines of ---; if it is prose, put it in backticks",
				"%q is not in front matter, so it has no effect", r.doc.Text[key.Start:key.End])
		}
		s.Keys = sumText("")
		return
	}
	// s.Keys digests the front matter's text, without the lines of the keys that record progress.
	var keys strings.Builder
	from := r.doc.Body
	if len(r.doc.Front.Fields) > 0 {
		from = len(firstLine(r.doc.Text))
	}
	for _, field := range r.doc.Front.Fields {
		key := findStepKey(field.Key)
		if key == nil {
			r.unknownKey(field)
			continue
		}
		key.read(r, s, field.Value)
		if key.Progress && field.Lines.Start >= from {
			keys.WriteString(r.doc.Text[from:field.Lines.Start])
			from = field.Lines.End
		}
	}
	keys.WriteString(r.doc.Text[from:max(from, r.doc.Body)])
	// Without its fences, front matter that holds only progress is the same as none.
	s.Keys = sumText(strings.Trim(keys.String(), "-+. \t\r\n"))

	if s.Gate != "" && (s.Checked() || s.Loop != nil || s.Each != nil) {
		r.problems.add(Error, "bad-gate", s.Path, s.GateAt, "move that to a step of its own, and let the gate read the step's output",
			"a gate is never worked on, so it cannot have check, run, loop or each")
	}
}

func (r *reader) stepBody(s *Step) {
	title, span := r.doc.Title()
	s.Title, s.At = title, r.pos(span)
	if title == "" {
		s.Title, s.At = s.ID, Pos{Line: 1, Column: 1}
	}
	var marks []markdown.Span
	for _, box := range r.doc.Boxes() {
		s.Boxes = append(s.Boxes, Box{Text: box.Text, Ticked: box.Ticked, Pos: r.pos(box.Span)})
		marks = append(marks, markdown.Span{Start: box.Mark.Start - r.doc.Body, End: box.Mark.End - r.doc.Body})
	}
	body := cutSpans(r.doc.Text[r.doc.Body:], marks)
	s.Body, s.Meaning = sumText(body), sumMeaning(body)
}

func (r *reader) unknownKey(field markdown.Field) {
	meant := meantKey(field.Key)
	if meant == nil {
		return
	}
	severity := Warning
	if meant.essential {
		severity = Error
	}
	r.problems.add(severity, "unknown-key", r.file.Path, r.pos(field.KeySpan),
		phrase.Of("did you mean %q? To keep it as a key of your own, call it %q", meant.Name, "x-"+field.Key),
		"flow does not read %q, so it has no effect", field.Key)
	r.problems[len(r.problems)-1].Meant = meant.Name
}

func (r *reader) status(v *markdown.Value) Status {
	text := r.text("status", v)
	switch strings.ToLower(text) {
	case "", "todo", "to do", "to-do", "to_do", "pending", "open", "new", "ready", "planned", "backlog", "not started", "not_started", "not-started",
		"doing", "wip", "started", "active", "in progress", "in_progress", "in-progress", "inprogress", "review", "in review", "in_review", "in-review",
		"待办", "待处理", "未开始", "未完成", "进行中":
		return Todo
	case "blocked", "on hold", "on_hold", "on-hold", "paused", "deferred", "阻塞", "已阻塞", "受阻", "暂停":
		return MarkedBlocked
	case "done", "complete", "completed", "finished", "closed", "resolved", "完成", "已完成":
		return MarkedDone
	case "dropped", "cancelled", "canceled", "abandoned", "wontfix", "won't do", "取消", "已取消", "放弃", "已放弃": //nolint:misspell // people use both
		return MarkedDropped
	}
	r.fail("bad-status", v.Span, "use todo, blocked, done or dropped", "%q is not a status", shorten(text))
	r.problems.suggest(nearest(text, slices.Values([]string{"todo", "blocked", "done", "dropped"})))
	return Todo
}

func (r *reader) kind(v *markdown.Value) Kind {
	switch kind := Kind(strings.ToLower(r.text("kind", v))); kind {
	case Task, Input, Output, Merge:
		return kind
	case "":
	default:
		r.fail("bad-value", v.Span, "use task, input, output or merge; a gate is made with the key gate", "%q is not a kind of step", shorten(v.Text))
		r.problems.suggest(nearest(v.Text, slices.Values([]string{"task", "input", "output", "merge"})))
	}
	return Task
}

func (r *reader) gate(v *markdown.Value) gates.Gate {
	name := r.text("gate", v)
	gate, ok := gates.Parse(name)
	if !ok && name != "" {
		r.fail("bad-gate", v.Span, "use if, not, and, or, nand, nor, xor or xnor", "%q is not a gate", shorten(name))
		// It still has operands, which should not be reported as edges to no gate.
		r.file.Step.Unreadable = true
	}
	return gate
}

// stepRef reads a key that names one step.
func (r *reader) stepRef(key string, v *markdown.Value) Ref {
	if v.Kind == markdown.List || v.Kind == markdown.Map {
		r.unusable(key, v, "write the id of one step")
		return Ref{}
	}
	return Ref{ID: normalID(r.text(key, v)), At: r.pos(v.Span)}
}

func (r *reader) labels(v *markdown.Value) (labels []string) {
	for _, item := range v.AsList() {
		if item.Kind == markdown.List || item.Kind == markdown.Map {
			r.unusable("labels", item, "write a list of words, such as [bug, ui]")
			continue
		}
		// --label splits at commas, so a label that held one could never be picked.
		for label := range strings.FieldsFuncSeq(r.text("labels", item), func(c rune) bool { return strings.ContainsRune(",，、", c) }) {
			if label = strings.TrimSpace(label); label != "" {
				labels = append(labels, label)
			}
		}
	}
	return labels
}
