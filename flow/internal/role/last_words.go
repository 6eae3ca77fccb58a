package role

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

// A hand-over goes into git and into prompts, so it is bounded. The transcript has the rest.
const (
	maxSummary = 8 << 10
	maxItem    = 2 << 10
	maxItems   = 30
)

// label matches a line such as "Doubts: none", "**Follow-ups:**" or "## Summary", and captures the name and the rest of the line.
var label = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:#{1,6} +|[-*] +)?[*_` + "`" + `]*(summary|doubts?|follow[-_ ‑]?ups?)[*_` + "`" + `]* *(?:[:：](?:[*_` + "`" + `]+(?: |$))?(.*)|$)`)
})

var listMarker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[-*+•]|\d{1,3}[.)])\s+`) })

// ReadHandOver reads the last words of whoever did a step: parts labelled Summary, Doubts and Follow-ups, or a JSON
// object with those. Any other text is the summary. A list that is said to be empty is not nil, and one that is left out is.
func ReadHandOver(text string) (h plan.HandOver) {
	text = strings.TrimSpace(words.LineFeeds(strings.TrimPrefix(strings.ToValidUTF8(text, "\uFFFD"), "\ufeff")))
	parts := map[string][]string{}
	before, object := lastObject(text)
	fields, _ := fieldsOf(object)
	for key, value := range fields {
		if name := labelOf(key); name != "" {
			parts[name], text = textsOf(value), before
		}
	}
	unlabelled, labelled := splitAtLabels(text)
	for name, body := range labelled {
		if parts[name] == nil && name == "summary" {
			parts[name] = []string{body}
		} else if parts[name] == nil {
			parts[name] = splitItems(body)
		}
	}
	if h.Summary = cut(strings.Join(parts["summary"], "\n"), maxSummary); h.Summary == "" {
		// Here the end counts: a command may have printed a whole build before it.
		if h.Summary = strings.TrimSpace(unlabelled); len(h.Summary) > maxSummary {
			h.Summary = "[…] " + lastBytes(h.Summary, maxSummary)
		}
	}
	h.Doubts, h.FollowUps = bounded(parts["doubts"]), bounded(parts["follow-ups"])
	return h
}

func labelOf(line string) string {
	if m := label().FindStringSubmatch(line); m != nil {
		return map[byte]string{'s': "summary", 'd': "doubts", 'f': "follow-ups"}[strings.ToLower(m[1])[0]]
	}
	return ""
}

// splitAtLabels returns the text before the first label, and the text under each. Of two summaries, the later counts.
func splitAtLabels(text string) (unlabelled string, labelled map[string]string) {
	lines, name, fenced := map[string][]string{}, "", false
	// A fence around all of it is no block of code.
	if inner, closed := strings.CutSuffix(text, "\n```"); closed && strings.HasPrefix(text, "```") && strings.Count(text, "```") == 2 {
		_, text, _ = strings.Cut(inner, "\n")
	}
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		if next := labelOf(strings.TrimRight(line, " \t")); next != "" && !fenced {
			if name, line = next, strings.TrimSpace(label().FindStringSubmatch(strings.TrimRight(line, " \t"))[2]); name == "summary" {
				lines[name] = nil
			} else if line != "" && !listMarker().MatchString(line) {
				line = "- " + line
			}
		}
		lines[name] = append(lines[name], line)
	}
	labelled = map[string]string{}
	for name, under := range lines {
		labelled[name] = strings.Join(under, "\n")
	}
	unlabelled = labelled[""]
	delete(labelled, "")
	return unlabelled, labelled
}

// splitItems starts an item at each list marker, and at each paragraph that is not indented.
func splitItems(text string) []string {
	var lines [][]string
	afterBlank := true
	for line := range strings.SplitSeq(text, "\n") {
		blank := strings.TrimSpace(line) == ""
		if marker := listMarker().FindString(line); marker != "" || !blank && (lines == nil || afterBlank && line[0] != ' ' && line[0] != '\t') {
			lines = append(lines, []string{line[len(marker):]})
		} else if lines != nil {
			lines[len(lines)-1] = append(lines[len(lines)-1], strings.TrimPrefix(line, "  "))
		}
		afterBlank = blank
	}
	items := make([]string, len(lines))
	for i := range lines {
		items[i] = strings.Join(lines[i], "\n")
	}
	return items
}

// textsOf reads a JSON value that should be a text or a list of texts. It never returns nil.
func textsOf(value any) []string {
	switch value := value.(type) {
	case nil:
		return []string{}
	case string:
		return []string{value}
	case []any:
		texts := []string{}
		for _, item := range value {
			texts = append(texts, textsOf(item)...)
		}
		return texts
	}
	data, _ := json.Marshal(value) // it was JSON
	return []string{string(data)}
}

// bounded also drops the ways of saying that there is nothing, each of which would otherwise call a planner or a person.
func bounded(items []string) []string {
	if items == nil {
		return nil
	}
	kept := []string{}
	for i, item := range items {
		if len(kept) == maxItems {
			return append(kept, "[…] and "+words.Plural(len(items)-i, "more item"))
		}
		if item = cut(item, maxItem); !saysNothing().MatchString(item) && !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

var saysNothing = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[^\pL\pN]*(?:(?:none|nothing|no|n/a|无|no (?:doubts|follow.?ups))(?: (?:needed|required|known|identified|noted|so far|for now|to add|to report|at this time))?[^\pL\pN]*)?$`)
})

func cut(text string, most int) string {
	if text = strings.TrimSpace(text); len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + " […]"
	}
	return text
}
