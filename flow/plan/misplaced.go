package plan

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/flow/flow/markdown"
)

// misplacedKey finds a step's key in a file with no front matter. Read as prose, it would lose an edge or a check.
// fenced is set if a --- closes its block: the opening line is missing, or something stands before it.
// The span is empty if there is no such key.
func (r *reader) misplacedKey() (key markdown.Span, fenced bool) {
	const within = 40 // lines from the top
	var inBlock markdown.Span
	// A sentence can wrap so that a line starts like a key.
	text, inSentence := r.doc.Text, false
	for rest, n := text, 0; rest != "" && n < within; n++ {
		start := len(text) - len(rest)
		var line string
		line, rest = cutLine(rest)
		name, _, isKey := strings.Cut(line, ":")
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
			return key, false // what follows may be an example
		case line == "---" && inBlock.End > 0:
			return inBlock, true
		case line == "":
			inBlock, inSentence = markdown.Span{}, false
		case isKey && inBlock.End == 0 && slices.ContainsFunc(stepKeys, func(k stepKey) bool { return k.telltale && k.Name == name }):
			if inBlock = (markdown.Span{Start: start, End: start + len(name)}); key.End == 0 && !inSentence {
				key = inBlock
			}
		default:
			inSentence = line[0] != '#' && (inSentence || !isKey || strings.Contains(name, " "))
		}
	}
	return key, false
}

// unseen is what pasted text brings along, and no editor shows as letters: a terminal's colour codes, and marks of no width.
const unseen = `\x1b\[[0-9;]*m|\p{Cf}`

// setOffID matches a line that a person would take for the start of a requirement or a standard: after any signs, an id
// that punctuation sets off. It leaves out what is quoted or struck out, and an indent alone, as of code or a wrapped line.
var setOffID = sync.OnceValue(func() *regexp.Regexp {
	const lead = `(?:[\t\p{Zs}]*(?:` + unseen + `|\[[xX]\]|<\w+>|(?i:requirement|standard)|[^\p{L}\s\p{Zs}>~]))+[\t\p{Zs}]*`
	const end = `(?:` + unseen + `|[\t\p{Zs}])*(?:[:：—–*\]()）（|<]|[.-][\s*])`
	return regexp.MustCompile(`(?m)^(?:` + lead + `)?([RS]\d+(?:\.\d+)*)` + end)
})

// warnOfUnread warns of such a line that is no item. Nothing would be held to it, and the plan could be finished without it.
func (r *reader) warnOfUnread(letter byte) {
	known := map[string]bool{}
	for _, item := range r.file.Items {
		known[item.ID] = true
	}
	live := commentOrCode().ReplaceAllStringFunc(r.doc.Text, func(s string) string { return strings.Repeat("\n", len(s)) })
	for _, m := range setOffID().FindAllStringSubmatchIndex(live, -1) {
		if id := live[m[2]:m[3]]; id[0] == letter && !known[id] && m[2] >= r.doc.Body {
			known[id] = true
			r.problems.add(Warning, "unread-item", r.file.Path, r.pos(markdown.Span{Start: m[2], End: m[3]}),
				"start a list item with it, and retype the start of the line if you pasted it", "%s is read as prose, so no work is held to it", id)
		}
	}
}
