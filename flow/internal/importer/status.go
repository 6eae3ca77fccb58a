package importer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

const doneSigns, openSigns, blockedSigns = "✅✔✓☑√", "⬜☐🔲⏳🚧🔄🟡", "⛔🚫⏸"

const months = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`

var (
	// A date needs its year or a month's name, since "3/10" may be a count.
	besideDone = pattern(`(?i)\b100 ?%|\[x\]|(?:\b(?:on|in) )?(?:\b\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?(?:[T ]\d\d:\d\d(?::\d\d)?Z?)?|\b\d\d?[-/.]\d\d?[-/.]\d{2,4}\b|` +
		`(?:\d{4}年)?\d\d?月(?:\d\d?日)?|\b(?:\d\d?(?:st|nd|rd|th)? )?` + months + `\b\.?(?: \d\d?(?:st|nd|rd|th)?\b)?(?:,? \d{4})?)`)
	remarkStart = pattern(`[(（,，;；—–:：)\]]| - |\. `)
	tickAlone   = pattern(`^[ *]*[` + doneSigns + `]\x{FE0F}? *([(（—–])`)
	fraction    = pattern(`\b(\d+) ?(?:/|of) ?(\d+)\b`)
	noFailures  = pattern(`(?i)\b(?:0|no|zero) (?:tests? )?(?:fail|error|open|blocker)\w*`)
	reservation = pattern(`(?i)[?？%❌⚠]|n't|部分|未|待|但|\b(?:but|not|except|only|until|unless|if|so far|for now|almost|mostly|nearly|half|some|still|open|todo|to do|tbd|wip|left|later|next|draft|placeholder|to follow|follow-?ups?|` +
		`(?:part|pend|await|wait|need|remain|fail|block|broke|miss|revert|reopen|rework|redo|defer|stub|incomplet|untest|unverif|unmerg|unconfirm)\w*|in (?:progress|review))\b`)
	progressMark = pattern(`(?i)[(\[]\d+ ?%(?: complete| done)?[)\]]`)
	itemSign     = pattern(`(?m)^[ \t]*(?:(?:[-*+]|\d+[.)]) +)?([\p{So}])`)
	givenUpHead  = pattern(`(?i)^[^\p{L}]*(?:cancell?ed|dropped|abandoned|rejected|skipped|obsolete|won['’]?t (?:do|fix)|will not do|not (?:doing|planned)|out of scope|已取消)(?: (?:tasks|items|ideas|features))?[^\p{L}]*(?:$|[(/].*)`)
	openBox      = pattern(`\[[\s\p{Zs}_-]*\]`)
	plainDone    = pattern(`^` + doneTrim + `\p{L}*` + doneTrim + `$`)
)

const doneTrim = "[\\s\\p{Zs}*_`()（）\\[\\],，;；:：.。!！—–\\x{FE0F}" + doneSigns + "-]*"

// readStatus reads a status as people write it. It is exact if flow's word loses nothing.
// A word for done may have emphasis, a tick, a date or 100% beside it, and then a remark that does not take it back.
func readStatus(text string) (status plan.Status, known, exact bool) {
	if status, known, exact = statusWord(text); status != plan.MarkedDone {
		return status, known, exact
	}
	rest := strings.TrimLeft(besideDone().ReplaceAllString(tickAlone().ReplaceAllString(text, "done $1"), " "), " *_`[(（,，;；—\uFE0F"+doneSigns)
	word, remark := rest, ""
	if at := remarkStart().FindStringIndex(rest); at != nil {
		word, remark = rest[:at[0]], rest[at[1]:]
	}
	left, _, _ := statusWord(word)
	ticked := strings.ContainsAny(text, doneSigns) && !strings.ContainsFunc(word, unicode.IsLetter)
	if openBox().MatchString(text) || !plainDone().MatchString(word) || left != plan.MarkedDone && !ticked && strings.ContainsFunc(word, unicode.IsLetter) || takesBack(remark) {
		return plan.Todo, false, false
	}
	return status, known, exact && !strings.ContainsFunc(remark, unicode.IsLetter)
}

func takesBack(remark string) bool {
	for _, m := range fraction().FindAllStringSubmatch(remark, -1) {
		if m[1] != m[2] {
			return true
		}
	}
	return reservation().MatchString(noFailures().ReplaceAllString(remark, ""))
}

// statusWord reads the word of a status, whatever stands around it.
func statusWord(text string) (status plan.Status, known, exact bool) {
	word := strings.ToLower(text)
	if at := remarkStart().FindStringIndex(word); at != nil && at[0] > 0 {
		word = word[:at[0]]
	}
	word = oneLine(strings.TrimFunc(word, func(c rune) bool { return !unicode.IsLetter(c) }))
	switch word {
	case "":
		switch {
		case strings.ContainsAny(text, doneSigns):
			return plan.MarkedDone, true, true
		case strings.ContainsAny(text, blockedSigns):
			return plan.MarkedBlocked, true, true
		}
		return plan.Todo, strings.Trim(text, "[]-–—\uFE0F "+openSigns) == "", !strings.ContainsAny(text, "🚧🔄🟡")
	case "x", "yes", "y", "是", "merged", "shipped", "implemented", "完了", "実装済", "実装済み":
		return plan.MarkedDone, true, true
	case "next", "next up", "up next", "queued", "no", "n", "否", "not done", "待开始":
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
		g.note(statusChanged, at, "%s has the status %q, which flow does not know, so it is todo", s.ID, words.Summary(text))
	} else if !exact {
		g.note(statusChanged, at, "%s has the status %q, which becomes %s", s.ID, words.Summary(text), status)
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
