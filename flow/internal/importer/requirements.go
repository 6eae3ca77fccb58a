package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
)

// A Requirement is one that the source has, and becomes an item of GOAL.md.
type Requirement struct {
	// ID is its id in the plan, once the graph is resolved. Name is what the source calls it.
	ID, Name string

	at          Place
	title, text string
	section     bool // its title is a heading, and not the start of its text
}

var (
	requirementHead = pattern(`(?i)^\W*(?:(requirement|req\.?|需求|要件|要求|requisito|anforderung|exigence|요구사항)\s*(\d+(?:\.\d+)*)?|user story\s*(\d+))[*_]*\s*(?:[:：.]|[-–—]\s|\s|$)[*_]*\s*(.*)`)
	requirementID   = pattern(`^[*_\[]*((?:[A-Z][A-Z0-9]{0,11}[-_]){1,2}\d+(?:\.\d+)*[a-z]?|(?:N?FR|US|R)\d+(?:\.\d+)*)[*_\]]*\s*(?:[:：.|]|[-–—]\s|\s|$)[*_]*\s*(.*)`)
	notRequired     = pattern(`(?i)^\W*(?:future|deferred|out of scope|non-goals|removed|renamed|traceability|assumptions|clarifications)`)
	versionHead     = pattern(`(?i)^\W*v\d\S* requirements`)
	linkField       = pattern(`(?im)(?:^[-*+ ]*|[(|_] *[*_]*|validates:[*_ ]*)(?:requirements?|reqs?|需求|要件|requisitos|요구사항)[*_]*(?: *[:：][*_ ]*|\s+(\d))(.*)`)
	linkNumber      = pattern(`(?:^|[^\w.-])(\d+)(?:\.\w+)*(?: *[-–~] *(\d+)\.\d+|[-–~](\d+)\b)?`)
	linkName        = pattern(`\b(?:[A-Z][A-Z0-9]{0,11}[-_]){0,2}[A-Z]{0,3}\d+(?:\.\d+)*[a-z]?\b|(?i:user story )\d+`)
	subheading      = pattern(`(?m)^#{1,6} +(.*?)[ #]*$`)
	flowItem        = pattern("(?m)^([ \t]*(?:[-*+|]|\\d+[.)])[ \t]*(?:\\[.\\] )?)([*_`]*R\\d)")
)

// requirementFiles returns the files in which a tool keeps the requirements of a task list.
func (r *reader) requirementFiles(tasks string) (names []string) {
	if base := strings.ToLower(path.Base(tasks)); r.src.Folder == nil || base != "tasks.md" && base != "roadmap.md" {
		return nil
	}
	dir := path.Dir(tasks)
	names = only(r.markdownIn(dir), holdsRequirements)
	if path.Base(tasks) == "tasks.md" && (dir != "." || r.exists("proposal.md") || r.exists(".openspec.yaml")) {
		for _, name := range r.glob(dir, "specs/*/spec.md", "specs/*/*/spec.md") {
			names, r.Format = append(names, path.Join(dir, name)), "openspec"
		}
	}
	return names
}

func holdsRequirements(name string) bool {
	return slices.Contains([]string{"requirements.md", "spec.md"}, strings.ToLower(path.Base(name)))
}

// requirements reads headings such as "Requirement 2" and "User Story 1", and items such as "FR-001: …".
func (r *reader) requirements(name, text string) error {
	p, err := r.newPage(name, text)
	if err != nil {
		return err
	}
	had, seen := len(r.Requirements), map[string]bool{}
	var later []string
	var current *block // the first section such as "v1 Requirements"
	for _, b := range p.pick(func(b *block) bool { return readRequirement(b) != nil }) {
		q := readRequirement(b)
		q.at, q.text = Place{name, b.line}, p.doc.Text[min(b.rest, b.end):b.end]
		if q.section = b.isHeading(); b.isItem() {
			q.text = dedent(q.text, b.indent)
		}
		version := b.inside(headed(versionHead))
		if len(seen) == 0 {
			current = version
		}
		switch {
		case seen[q.Name]: // as in a table that traces it to tasks
		case version != nil && version != current, b.inside(headed(notRequired)) != nil:
			later = append(later, words.Summary(q.Name))
		default:
			r.Requirements = append(r.Requirements, q)
		}
		seen[q.Name] = true
	}
	if later != nil {
		r.noteCount(Place{File: name}, len(later), "left out, as being for later, removed or out of scope: %s (%s)", words.Plural(len(later), "requirement"), words.List(later))
	}
	if n := len(r.Requirements) - had; n > 0 {
		r.note(notCarried, Place{File: name}, "this gave %s; the rest of the file is not copied", words.Plural(n, "requirement"))
	} else if later == nil {
		r.note(notCarried, Place{File: name}, `this is left out: it has no heading such as "Requirement 1", and no item such as "FR-001"`)
	}
	return nil
}

func readRequirement(b *block) *Requirement {
	head := b.head
	if b.kind == rowBlock {
		head = strings.Join(cells(head), " | ")
	}
	if m := requirementID().FindStringSubmatch(head); m != nil && (m[2] != "" || b.end > b.rest) {
		if strings.Count(m[2], "**")%2 == 1 {
			m[2] = strings.Replace(m[2], "**", "", 1)
		}
		return &Requirement{Name: m[1], title: m[2]}
	}
	switch m := requirementHead().FindStringSubmatch(head); {
	case m == nil || !b.isHeading():
	case m[3] != "":
		return &Requirement{Name: "US" + m[3], title: m[4]}
	case m[2] != "":
		return &Requirement{Name: m[2], title: m[4]}
	case m[4] != "" && strings.ContainsAny(head[:len(head)-len(m[4])], ":："):
		return &Requirement{Name: m[4], title: m[4]}
	}
	return nil
}

// item returns the requirement as an item of GOAL.md, which ends with its name in the source.
func (q *Requirement) item() string {
	head, text := q.title, strings.TrimSuffix(trimLines(q.text), "\n\n---")
	if head == "" {
		head, text, _ = strings.Cut(strings.TrimSpace(text), "\n")
		head = strings.TrimLeft(head, "# ")
	}
	if head = "- " + q.ID + ": " + strings.TrimSpace(head); q.Name != q.title && "R"+q.Name != q.ID && q.Name != q.ID {
		name := " (" + q.Name + ")"
		if idShape(q.Name) == "" {
			name = " (requirement " + q.Name + ")"
		}
		first, more, wrapped := strings.Cut(text, "\n\n")
		if text == "" || q.section || startsBlock().MatchString(text) {
			head += name
		} else if text = first + name; wrapped {
			text += "\n\n" + more
		}
	}
	text = flowItem().ReplaceAllString(subheading().ReplaceAllString(text, "**$1**"), "${1}Its $2")
	var out strings.Builder
	out.WriteString(head + "\n")
	for line := range strings.Lines(strings.TrimRight(text, "\n")) {
		out.WriteString(strings.TrimRight("  "+line, " \t\n") + "\n")
	}
	return harmless(out.String())
}

// link makes each step serve the requirements that its text names.
func (r *reader) link(texts map[*Step]string) {
	named, place := map[string]*Requirement{}, map[*Requirement]int{}
	for i, q := range r.Requirements {
		named[looseID(q.Name)], place[q] = q, i
	}
	find := func(name string) *Requirement {
		name = looseID(strings.Replace(strings.ToLower(name), "user story ", "us", 1))
		whole, _, _ := strings.Cut(name, ".")
		return cmp.Or(named[name], named[whole], named[strings.TrimPrefix(whole, "r")])
	}
	var unread []*Step
	for _, s := range r.Steps {
		text := visible(texts[s])
		for _, name := range linkName().FindAllString(text, -1) {
			if q := find(name); q != nil && name[0] > '9' {
				s.serves = append(s.serves, q)
			}
		}
		for _, m := range linkField().FindAllStringSubmatch(text, -1) {
			value, known := m[1]+m[2], true
			names := only(linkName().FindAllString(value, -1), func(name string) bool { return name[0] > '9' })
			for _, n := range linkNumber().FindAllStringSubmatch(value, -1) {
				first, last := find(strings.TrimLeftFunc(n[0], func(c rune) bool { return c < '0' || c > '9' })), find(cmp.Or(n[2], n[1]))
				if !strings.Contains(n[0], ".") && n[3] != "" {
					last = find(n[3])
				}
				if first = cmp.Or(first, find(n[1])); first == nil {
					known = false
					continue
				}
				s.serves = append(s.serves, r.Requirements[place[first]:max(place[first], place[last])+1]...)
				names = append(names, first.Name)
			}
			if !known || len(names) == 0 && m[1] == "" && !nothing().MatchString(bare(value)) || slices.ContainsFunc(names, func(name string) bool { return find(name) == nil }) {
				unread = append(unread, s)
			}
		}
	}
	if unread = slices.Compact(unread); len(unread) > 0 {
		r.note(notCarried, unread[0].at, "these steps name requirements that flow cannot find in the source, so that is kept only as text: %s", listSteps(unread))
	}
	r.serveTheRest()
}

// serveTheRest deals with the requirements that no task names. OpenSpec's and spec-kit's tasks are not meant to name them.
func (r *reader) serveTheRest() {
	served := map[*Requirement]bool{}
	for _, s := range r.Steps {
		if s.optional && len(s.serves) > 0 { // it would hold them open
			s.serves = nil
		}
		for _, q := range s.serves {
			served[q] = true
		}
	}
	rest := only(r.Requirements, func(q *Requirement) bool { return !served[q] })
	names := mapped(rest, func(q *Requirement) string { return words.Summary(q.Name) })
	switch {
	case len(rest) == 0 || len(r.Steps) == 0:
	case len(served) == 0 && r.Format != "gsd" || r.Format == "spec-kit" || r.Format == "openspec":
		for _, s := range r.Steps {
			if s.parent == nil && !s.optional {
				s.serves = append(s.serves, rest...)
			}
		}
		r.note(guessed, rest[0].at, "no task names these requirements, so the whole list serves them: %s", words.List(names))
	default:
		r.note(notCarried, rest[0].at, "no task that has to be done names these requirements, so no step serves them: %s", words.List(names))
	}
}

func listSteps(steps []*Step) string {
	return words.List(mapped(steps, func(s *Step) string { return s.ID }))
}
