package engine

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/flow/flow/markdown"
)

// searchSteps returns the steps whose id and file have all the words of a query, in any letter case.
// It gives each the first line that has the first word.
func (tx *planTx) searchSteps(query string) map[string]string {
	fold := func(text string) string { return strings.ToLower(norm.NFKC.String(text)) }
	wanted, found := strings.Fields(fold(query)), map[string]string{}
	if len(wanted) == 0 {
		return found
	}
	for _, step := range tx.plan.Steps {
		data, _ := tx.read(step.Path) // a file that is being saved is searched next time
		text := markdown.Decode(data)
		all := fold(step.ID + " " + text)
		if slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(all, word) }) {
			continue
		}
		found[step.ID] = ""
		for line := range strings.Lines(text) {
			if at := strings.Index(fold(line), wanted[0]); at >= 0 {
				found[step.ID] = lineAround(line, len([]rune(fold(line)[:at])))
				break
			}
		}
	}
	return found
}

// lineAround returns a part of a line that starts shortly before the character at.
func lineAround(line string, at int) string {
	const lead, most = 20, 120
	if letters := []rune(line); at > lead && at < len(letters) {
		line = "…" + string(letters[at-lead:])
	}
	return fmt.Sprintf("%.*s", most, strings.TrimSpace(line))
}
