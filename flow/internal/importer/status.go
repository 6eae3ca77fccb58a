package importer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/flow/flow/flow/plan"
)

const doneSigns, openSigns, blockedSigns = "✅✔✓☑√", "⬜☐🔲⏳🚧🔄🟡", "⛔🚫⏸"

// readStatus reads a status as people write it. It is exact if flow's word loses nothing.
func readStatus(text string) (status plan.Status, known, exact bool) {
	word := strings.ToLower(text)
	if i := strings.IndexAny(word, "(（,，;；—"); i > 0 {
		word = word[:i]
	}
	word = strings.Join(strings.Fields(strings.TrimFunc(word, func(c rune) bool { return !unicode.IsLetter(c) })), " ")
	switch word {
	case "":
		switch {
		case strings.ContainsAny(text, doneSigns):
			return plan.MarkedDone, true, true
		case strings.ContainsAny(text, blockedSigns):
			return plan.MarkedBlocked, true, true
		}
		return plan.Todo, strings.Trim(text, "[]-–—\uFE0F "+openSigns) == "", !strings.ContainsAny(text, "🚧🔄🟡")
	case "x", "yes", "y", "是", "merged", "shipped", "implemented":
		return plan.MarkedDone, true, true
	case "no", "n", "否", "not done", "待开始":
		return plan.Todo, true, true
	case "skipped", "won't fix", "obsolete":
		return plan.MarkedDropped, true, false
	}
	if strings.ContainsAny(word, "\"\\") {
		return plan.Todo, false, false
	}
	// The plan's own reader knows the usual spellings.
	f := plan.Parse("step/"+string(plan.StepFile), []byte("---\nstatus: \""+word+"\"\n---\n"))
	underWay := strings.Contains(word, "progress") || strings.Contains(word, "review") || slices.Contains([]string{"doing", "wip", "started", "active", "deferred", "进行中"}, word)
	return f.Step.Status, len(f.Problems) == 0, !underWay
}

// setStatus gives a step the status that text names. What is not surely finished is not done.
func (g *Graph) setStatus(s *Step, text string, at Place) {
	status, known, exact := readStatus(text)
	if s.Status = status; !known {
		g.note(statusChanged, at, "%s has the status %q, which flow does not know, so it is todo", s.ID, clip(text))
	} else if !exact {
		g.note(statusChanged, at, "%s has the status %q, which becomes %s", s.ID, clip(text), status)
	}
}

func (g *Graph) setMark(s *Step, mark string) {
	switch mark = strings.TrimSpace(mark); {
	case mark == "":
	case strings.EqualFold(mark, "x") || strings.ContainsAny(mark, doneSigns):
		s.Status = plan.MarkedDone
	default:
		g.note(statusChanged, s.at, "%s is marked [%s], which is not a tick, so it is todo", s.ID, mark)
	}
}
