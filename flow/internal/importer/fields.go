package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

const priorityWords = `critical|urgent|high|medium|normal|low|p[0-4]`

var (
	// A field is a line such as "- **Status**: done", or one of several that bars set apart.
	statusField   = pattern(`(?im)(?:^[-*+> ]*|\| *[*_]*)(?:status|状态)[*_]*[ ]*[:：][*_ ]*([^|\n]+)`)
	labelsField   = pattern(`(?im)^[-*+ ]*(?:labels?|tags|标签)[*_]*[ ]*[:：][*_ ]*([^|\n]+)`)
	commandField  = pattern("(?im)^[-*+ ]*(check|verify|verification|test|run|验证|检查)[*_]*[ ]*[:：][*_ ]*`([^`\n]+)`[.。]?[ ]*$")
	fileName      = pattern(`^\.?[^\s./]\S*(?:\.\w+(?::\S+)?|/)$`)
	priorityField = pattern("(?im)(?:^[-*+ ]*|[|(] *[*_]*)(?:priority|prio|优先级)[*_]*[ ]*[:：][^\\p{L}\n]*(" + priorityWords + `)\b|\((?:[^()\n]* [-–—] )?(` + priorityWords + `)[ -]priority\)`)
	priorityHead  = pattern(`(?i)^\W*(?:(p[0-4])\b(?:\W*$|\W+(?:` + priorityWords + `|must|should|nice))|(` + priorityWords + `)[ -]priority)`)
	priorityLabel = pattern(`(?i)^(?:(?:priority|prio)\W+(` + priorityWords + `)|(p[0-4])(?:\W.*)?|(` + priorityWords + `)\W+priority)$`)
)

// priorityIn returns the priority that a pattern finds in text, or "".
func priorityIn(text string, where func() *regexp.Regexp) plan.Priority {
	m := where().FindStringSubmatch(text)
	if m == nil {
		return ""
	}
	return readPriority(strings.Join(m[1:], ""))
}

func readPriority(word string) plan.Priority {
	priority, _ := plan.ParsePriority(strings.NewReplacer("urgent", "critical", "normal", "medium").Replace(strings.ToLower(word)))
	return priority
}

// finish gives a task's step its text, status and keys.
func (p *page) finish(k *task) {
	s := k.step
	text := visible(k.text)
	inner := asBody(k.text).Boxes()
	p.readStatus(k, inner)
	// A parent with no box finishes with its parts, and nobody would do what it lists besides.
	if k.block.box && len(inner) == 0 && slices.ContainsFunc(k.parts, func(part *task) bool { return !part.optional }) && s.Status == plan.Todo && ownWork(text) {
		k.text = blocks(k.text, "- [ ] What is listed here is done, besides the parts")
		p.note(guessed, s.at, "%s lists work besides its parts, so it gets a box that keeps it open", s.ID)
	}
	s.body = blocks("# "+s.title, k.text)
	for _, box := range inner {
		if id := readLabel(box.Text).id; id != "" {
			s.aliases = append(s.aliases, id)
		}
	}
	s.priority = priorityIn(k.title+"\n"+text, priorityField)
	if section := k.block.inside(func(h *block) bool { return h.isHeading() && priorityIn(h.head, priorityHead) != "" }); s.priority == "" && section != nil {
		s.priority = priorityIn(section.head, priorityHead)
	}
	if m := labelsField().FindStringSubmatch(text); m != nil {
		s.label(strings.FieldsFunc(m[1], func(c rune) bool { return strings.ContainsRune(",，、`[]", c) })...)
	}
	var commands []string
	for _, m := range commandField().FindAllStringSubmatch(text, -1) {
		// "Test: tests/a.py" names a file to write. A script is a command if the line says to run it.
		if !fileName().MatchString(m[2]) || strings.HasSuffix(m[2], ".sh") && !strings.EqualFold(m[1], "test") {
			commands = append(commands, m[2])
		}
	}
	s.check(commands)
}

func ownWork(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "- ") && !strings.HasPrefix(line, "- _") && !linkField().MatchString(line)
	})
}

// readStatus takes a task's status from what it and its other forms state, or else from its boxes or its section.
func (p *page) readStatus(k *task, inner []markdown.Box) {
	s, b := k.step, k.block
	open := slices.ContainsFunc(inner, func(box markdown.Box) bool { return !box.Ticked })
	s.stated = p.state(s, b, k.status)
	for _, twin := range k.twins {
		other := &Step{ID: s.ID, Status: plan.Todo, at: Place{p.name, twin.line}}
		switch _, known, _ := readStatus(twin.label.status); {
		case !known && !twin.box && !strings.ContainsFunc(twin.label.status, unicode.IsLetter): // as when a date has slipped into the column
			p.note(statusChanged, other.at, "%s is listed here with the status %q, which flow does not know, and ignores", s.ID, words.Summary(twin.label.status))
		case !p.state(other, twin, twin.label.status):
		case !s.stated:
			s.Status, s.stated = other.Status, true
		case (other.Status == plan.MarkedDone) != (s.Status == plan.MarkedDone):
			p.note(statusChanged, other.at, "%s is listed both as %s and as %s, so that does not make it done", s.ID, s.Status, other.Status)
			if s.Status == plan.MarkedDone {
				s.Status = other.Status
			}
		}
	}
	section := b.inside(func(h *block) bool {
		_, isColumn, _ := statusWord(h.head)
		return h.isHeading() && h != p.heading && (h.label.status != "" || isColumn && h.head != "")
	})
	givenUp := b.inside(func(h *block) bool { return h.isHeading() && h != p.heading && givenUpHead().MatchString(h.head) })
	full, ticked := progressOf(k, open)
	switch {
	case givenUp != nil && s.Status == plan.Todo:
		s.Status = plan.MarkedDropped
		p.note(guessed, s.at, "%s is taken as dropped, since it is under %q", s.ID, words.Summary(givenUp.head))
	case s.stated:
	case full && ticked && len(k.parts) == 0:
		s.Status = plan.MarkedDone
		p.note(guessed, s.at, "%s is taken as done, since it says 100%% and all that it marks is ticked", s.ID)
	case len(inner) > 0 && !open && len(k.parts) == 0:
		s.Status = plan.MarkedDone
		p.note(guessed, s.at, "%s is taken as done, since all its boxes are ticked", s.ID)
	case len(inner) > 0:
	case k.parent != nil && k.parent.step.Status == plan.MarkedDone:
		s.Status = plan.MarkedDone
		p.note(guessed, s.at, "%s is taken as done, as %s is", s.ID, k.parent.step.ID)
	case section != nil:
		text := cmp.Or(section.label.status, section.head)
		if status, _, _ := readStatus(text); status != plan.Todo {
			s.Status = status
			p.note(guessed, s.at, "%s is taken as %s, since it is under %q", s.ID, status, words.Summary(section.head))
		} else if word, _, _ := statusWord(text); word == plan.MarkedDone {
			p.note(statusChanged, s.at, "%s is under %q, which is not plainly done, so it is todo", s.ID, words.Summary(section.head))
		}
	}
	// Either sign alone may be an aim: "Coverage (100%)", or criteria listed with ticks.
	if s.Status == plan.Todo && !s.stated && len(k.parts) == 0 && (full || ticked) {
		sign := "ticks in its list"
		if full {
			sign = "100% in its title"
		}
		p.note(statusChanged, s.at, "%s has %s, but is not plainly done, so it is todo", s.ID, sign)
	}
	if s.Status == plan.MarkedDropped && strings.HasPrefix(b.head, "~~") {
		p.note(guessed, s.at, "%s is struck through, so it is dropped", s.ID)
	}
	if s.Status == plan.MarkedDone && open {
		p.note(statusChanged, s.at, "%s is done, although one of its boxes is open", s.ID)
	}
}

// progressOf reports whether a task's title says 100%, and whether it lists items with a tick and none with another sign.
func progressOf(k *task, openBox bool) (full, ticked bool) {
	signs := itemSign().FindAllStringSubmatch(visible(k.text), -1)
	ticked = signs != nil && !openBox && !slices.ContainsFunc(signs, func(m []string) bool { return !strings.Contains(doneSigns, m[1]) })
	return strings.Contains(progressMark().FindString(k.title), "100"), ticked
}

// state gives s the status that a block's box or words state, and reports whether they state one.
func (p *page) state(s *Step, b *block, text string) bool {
	if b.box {
		// An open box says that it is not done, whatever else the line says.
		status, _, _ := readStatus(text)
		if p.setMark(s, b.mark); s.Status != plan.Todo || status == plan.MarkedDone {
			return true
		}
	}
	if text != "" {
		p.setStatus(s, text, s.at)
	}
	return b.box || text != ""
}
