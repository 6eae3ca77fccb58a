package plan

import (
	"slices"
	"strings"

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
