package plan

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/markdown"
)

// An Item is a requirement (R1), a standard (S1) or the user's words (V1).
type Item struct {
	ID      string
	Text    string
	At      Pos
	Sum     Sum
	MustNot bool     // a requirement that forbids something
	Checks  []string // a standard's commands

	// Meaning is Sum without the formatting.
	Meaning Sum
}

// demand says on one line what the item asks. It is never cut short, since its last words may turn it round.
func (item *Item) demand() string {
	text := strings.Join(strings.Fields(item.Text), " ")
	if item.MustNot {
		return "must not: " + text
	}
	return text
}

// SameAs reports whether two versions of an item say the same, however they are formatted. Either is nil if the item is missing.
func (i *Item) SameAs(other *Item) bool {
	return i == other || i != nil && other != nil && i.Meaning == other.Meaning && slices.Equal(i.Checks, other.Checks)
}

var (
	itemHead = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^[*_`]*([RSV][0-9]+(?:\\.[0-9]+)*)[*_`]*" +
			`(?:[\s\p{Zs}|:：]*[*_]*[(（]\s*((?i:must[ -]?not)|禁止|不得)\s*[)）][*_]*)?` +
			`(?:[\s\p{Zs}]*[:：|、][*_]*|[.)]?[*_]*(?:[\s\p{Zs}]+(?:[-–—]\s)?|$)|([(（\p{Han}]))`)
	})
	checkStart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?i)\\bchecks?[*_]*\\s*[:：][*_]*[\\s\\p{Zs}]*(`+)")
	})
	checkWord     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bchecks?[*_]*\s*[:：]`) })
	commentOrCode = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?ms)<!--.*?-->|^[ \t]*(?:```[^`\n]*|~~~[^\n]*)\n.*?^[ \t]*(?:```|~~~)")
	})
	voiceID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bV[0-9]+\b`) })
)

// RequirementsIn returns the parts of a GOAL.md that start with a requirement's id.
func RequirementsIn(goal *markdown.Document) []markdown.Item { return itemsIn(goal, 'R') }

func itemsIn(doc *markdown.Document, letter byte) []markdown.Item {
	return doc.Items(func(line string) bool {
		id := strings.TrimLeft(line, "*_`")
		return id != "" && id[0] == letter && itemHead().MatchString(line)
	})
}

func (r *reader) items(letter byte) {
	for _, found := range itemsIn(r.doc, letter) {
		m := itemHead().FindStringSubmatchIndex(found.Text)
		if m == nil {
			continue
		}
		at := r.pos(markdown.Span{Start: found.Head.Start + m[2], End: found.Head.Start + m[3]})
		line := strings.TrimSpace(r.doc.Line(at.Line))
		if letter == 'V' && strings.HasPrefix(line, ">") {
			continue // part of someone's quoted words
		}
		start := m[1]
		if m[6] >= 0 {
			start = m[6]
		}
		text := words.LineFeeds(strings.TrimSpace(found.Text[start:]))
		if strings.HasPrefix(line, "|") {
			text = strings.ReplaceAll(strings.Trim(text, "| \t"), `\|`, "|")
		}
		if head, rest := cutLine(text); letter == 'V' && strings.HasPrefix(head, "· ") {
			if words, n := Unquote(rest); n > 0 && strings.TrimSpace(rest[n:]) == "" {
				text = words // as `flow say` wrote them
			}
		}
		item := Item{ID: found.Text[m[2]:m[3]], Text: text, At: at, Sum: sumText(text), MustNot: m[4] >= 0}
		if letter == 'S' {
			live := commentOrCode().ReplaceAllString(text, "")
			if item.Checks = commandsIn(live); item.Checks == nil && checkWord().MatchString(live) {
				r.problems.add(Warning, "bad-check", r.file.Path, at, "put the command in backticks on that line: check: `make lint`", "%s mentions a check, but has no command that flow would run", item.ID)
			}
		}
		if item.MustNot {
			text = "must not: " + text
			item.Sum = sumText(text)
		}
		switch {
		case letter == 'V':
			item.Meaning = sumQuoted(text)
		case strings.HasPrefix(line, "#"):
			item.Meaning = sumMeaning("# " + text)
		default:
			item.Meaning = sumMeaning(text)
		}
		r.file.Items = append(r.file.Items, item)
		r.itemSpans = append(r.itemSpans, found.Span)
	}
	r.file.Prose = sumMeaning(cutSpans(r.doc.Text, r.itemSpans))
}

// commandsIn finds each check: `command` in a standard.
func commandsIn(text string) []string {
	var commands []string
	for {
		m := checkStart().FindStringSubmatchIndex(text)
		if m == nil {
			return commands
		}
		var command string
		var closed bool
		command, text, closed = strings.Cut(text[m[1]:], text[m[2]:m[3]])
		// As in Markdown, a line break inside a code span is a space.
		lines := strings.Split(command, "\n")
		for i := range lines {
			lines[i] = strings.TrimSpace(lines[i])
		}
		if command = strings.TrimSpace(strings.Join(lines, " ")); closed && command != "" {
			commands = append(commands, command)
		}
	}
}

// Claims returns the ids of the user's words that a text mentions.
func Claims(text string) []string {
	if !strings.Contains(text, "V") {
		return nil
	}
	return voiceID().FindAllString(text, -1)
}
