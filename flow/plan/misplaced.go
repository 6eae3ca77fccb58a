package plan

import (
	"slices"
	"strings"

	"github.com/flow/flow/markdown"
)

// misplacedFrontMatter finds a step's keys just above a --- that closes no front matter:
// the opening line is missing, or something stands before it. Read as prose, they would lose edges and checks.
func (r *reader) misplacedFrontMatter() (key markdown.Span, found bool) {
	const within = 40 // lines from the top
	text := r.doc.Text
	for rest, n := text, 0; rest != "" && n < within; n++ {
		start := len(text) - len(rest)
		var line string
		line, rest = cutLine(rest)
		name, _, isKey := strings.Cut(line, ":")
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
			return key, false // what follows may be an example
		case line == "---" && found:
			return key, true
		case line == "":
			found = false
		case isKey && !found && slices.ContainsFunc(stepKeys, func(k stepKey) bool { return k.telltale && k.Name == name }):
			key, found = markdown.Span{Start: start, End: start + len(name)}, true
		}
	}
	return key, false
}
