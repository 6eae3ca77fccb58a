package importer

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

var (
	gsdTask     = pattern(`(?ms)^[ \t]*<task(\s[^>]*)?>(.*?)</task>[ \t]*\n?`)
	gsdTaskOpen = pattern(`(?m)^[ \t]*<task[\s>]`)
	gsdTasks    = pattern(`(?m)^[ \t]*</?tasks>[ \t]*$`)
	gsdName     = pattern(`(?s)<(name|title|what-built|decision|action)>(.*?)</`)
	gsdTag      = pattern(`(?m)^[ \t]*<([a-z][a-z_-]*)>[ \t]*\n?`)
	gsdCommand  = pattern("(?s)<automated>(.*?)</automated>|<verify>\\s*`([^`]+)`\\s*</verify>")
	gsdPlanID   = pattern(`^(\d+(?:\.\d+)?)-\d+[a-zA-Z]?`)
)

// isGSDPlan reports whether text has <task> tags that are not just an example in a code block.
func isGSDPlan(text string) bool {
	return gsdTaskOpen().MatchString(text) && gsdTask().MatchString(visible(text))
}

// gsdPlan reads the <task> tags of a PLAN.md. They look like XML, but hold any text unescaped.
func (r *reader) gsdPlan(name, text string) error {
	p, err := r.newPage(name, text)
	if err != nil {
		return err
	}
	r.Format, text = "gsd", p.doc.Text
	r.title = inline(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	summary := strings.TrimSuffix(name, "PLAN.md") + "SUMMARY.md"
	from, inStep, finished := p.doc.Body, map[int]bool{}, r.exists(summary)
	for i, m := range gsdTask().FindAllStringSubmatchIndex(text, -1) {
		inner := text[m[4]:m[5]]
		s := &Step{ID: strconv.Itoa(i + 1), Status: plan.Todo, at: Place{name, p.lineAt(m[0])}, before: gsdTasks().ReplaceAllString(text[from:max(from, m[0])], "")}
		if gsdTaskOpen().MatchString(inner) {
			return fail(s.at, "end it with </task>", "this task is never closed")
		}
		if title := gsdName().FindStringSubmatch(inner); title != nil {
			first, _, _ := strings.Cut(strings.TrimSpace(title[2]), "\n")
			if s.title = readLabel(first).title; title[1] == "name" {
				inner = strings.Replace(inner, title[0]+"name>", "", 1)
			}
		}
		s.title = cmp.Or(s.title, "Task "+s.ID)
		s.body = blocks("# "+s.title, untag(inner))
		if m[2] >= 0 && strings.Contains(text[m[2]:m[3]], "checkpoint") {
			s.keys = append(s.keys, markdown.Field{Key: "role", Value: str("person")})
		}
		var commands []string
		for _, c := range gsdCommand().FindAllStringSubmatch(inner, -1) {
			commands = append(commands, strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace(c[1]+c[2]))
		}
		if s.check(commands); finished {
			s.Status = plan.MarkedDone
		}
		for line := s.at.Line; line < p.lineAt(m[1]); line++ {
			inStep[line] = true
		}
		r.Steps, from = append(r.Steps, s), m[1]
	}
	if at := gsdTaskOpen().FindStringIndex(text[from:]); at != nil {
		return fail(Place{name, p.lineAt(from + at[0])}, "end it with </task>", "this task is never closed")
	}
	if r.after = gsdTasks().ReplaceAllString(text[from:], ""); finished {
		r.note(guessed, Place{File: name}, "the tasks are taken as done, since %s is there", path.Base(summary))
	}
	r.inOrder()
	r.noteLeft(Place{name, 1}, "its front matter", others(p.doc.Front))
	p.account(func(line int) bool { return inStep[line] })
	return nil
}

// untag makes a paragraph of each tag that starts a line.
func untag(text string) string {
	var pieces []string
	for {
		m := gsdTag().FindStringSubmatchIndex(text)
		if m == nil {
			return blocks(append(pieces, text)...)
		}
		tag := text[m[2]:m[3]]
		value, rest, _ := strings.Cut(text[m[1]:], "</"+tag+">")
		value = strings.NewReplacer("<automated>", "", "</automated>", "").Replace(trimLines(value))
		head := "**" + strings.ToUpper(tag[:1]) + strings.NewReplacer("_", " ", "-", " ").Replace(tag[1:]) + ":**"
		if value = dedent(value, len(value)-len(strings.TrimLeft(value, " "))); strings.Contains(value, "\n") {
			head += "\n\n"
		} else {
			head += " "
		}
		pieces, text = append(pieces, text[:m[0]], head+value), rest
	}
}

// gsdPlans gives a roadmap's tasks what their plans' own files say: where the work is described, and what it depends on.
func (p *page) gsdPlans() {
	listed, left := map[string]*task{}, 0
	for _, k := range p.tasks {
		listed[looseID(k.id)] = k
	}
	for _, file := range p.glob(path.Dir(p.name), "phases/*/*-PLAN.md") {
		id := gsdPlanID().FindStringSubmatch(path.Base(file))
		if id == nil || listed[looseID(id[0])] == nil {
			left++
			continue
		}
		k, name := listed[looseID(id[0])], path.Join(path.Dir(p.name), file)
		k.step.body = blocks(k.step.body, "Its tasks are in "+markdown.Escape(path.Join(".planning", file))+".")
		if k.step.Status == plan.Todo && p.exists(strings.TrimSuffix(name, "PLAN.md")+"SUMMARY.md") {
			p.note(statusChanged, k.step.at, "%s has a summary, but the roadmap has it open, so it is todo", k.step.ID)
		}
		data, _ := p.bytes(name) // without it, the plans stay in the roadmap's order
		t := &tree{file: name, doc: markdown.Parse(data)}
		k.stated = k.stated || t.doc.Front.Get("depends_on") != nil
		for _, need := range t.ids(t.doc.Front, "depends_on") {
			if need.Step = cmp.Or(gsdPlanID().FindString(need.Step), need.Step); digits().FindString(need.Step) == need.Step {
				need.Step = id[1] + "-" + need.Step
			}
			k.step.Needs = append(k.step.Needs, need)
		}
	}
	if left > 0 {
		p.noteCount(Place{File: path.Join(path.Dir(p.name), "phases")}, left, "plans that the roadmap does not list are left out (%d)", left)
	}
}
