package plan

import (
	"net/url"
	"strings"
)

// A HandOver is what those who did and reviewed a step leave for whoever comes next. It is kept in the step's result entry.
type HandOver struct {
	Summary string   `json:"summary,omitempty"`
	Doubts  []string `json:"doubts,omitempty"`
	// FollowUps are work that is left for other steps: first the worker's, then the reviewers'.
	FollowUps []string     `json:"follow_ups,omitempty"`
	Reviews   []CodeReview `json:"reviews,omitempty"`
	// Files were left in FLOW_EVIDENCE. Their paths are relative to the plan's folder, on the machine that did the step.
	Files []string `json:"files,omitempty"`
}

// A CodeReview is all that one reviewer said of the work.
type CodeReview struct {
	Reviewer string `json:"reviewer"`
	Approve  bool   `json:"approve"`
	Text     string `json:"text"`
}

const (
	summaryLabel  = "Summary"
	doubtLabel    = "Doubt"
	followUpLabel = "Follow-up"
	approvedLabel = "Approved by "
	objectedLabel = "Objection from "
	filesLabel    = "Files"
)

// Markdown returns the text that follows a result's first sentences, or "" if there is nothing to hand over.
// Only the labels stand outside a quote, so nothing that an agent wrote can pass for one.
//
//	Summary:
//
//	> Search reads the index.
//
//	Approved by reviewer:
//
//	> It does what the step asks.
func (h HandOver) Markdown() string {
	var b strings.Builder
	section := func(label, text string) {
		if text = strings.TrimSpace(text); text != "" {
			b.WriteString("\n\n" + label + ":\n" + indentAsQuote(text))
		}
	}
	section(summaryLabel, h.Summary)
	for _, doubt := range h.Doubts {
		section(doubtLabel, doubt)
	}
	for _, followUp := range h.FollowUps {
		section(followUpLabel, followUp)
	}
	for _, r := range h.Reviews {
		if r.Approve {
			section(approvedLabel+escapeField(r.Reviewer), r.Text)
		} else {
			section(objectedLabel+escapeField(r.Reviewer), r.Text)
		}
	}
	var files strings.Builder
	for _, file := range h.Files {
		files.WriteString("- `" + pathEscaper.Replace(file) + "`\n")
	}
	section(filesLabel, files.String())
	return b.String()
}

// pathEscaper keeps a path in one piece of code, which no formatter wraps or rewrites.
var pathEscaper = strings.NewReplacer("%", "%25", " ", "%20", "`", "%60", "\n", "%0A", "\r", "%0D", "\t", "%09")

// indentAsQuote starts each line with a line end. It closes a block of code that the text leaves open, as a formatter would.
func indentAsQuote(text string) string {
	var b strings.Builder
	fence, indent := "", ""
	for line := range strings.SplitSeq(strings.ToValidUTF8(text, "\uFFFD"), "\n") {
		line = strings.TrimRight(line, " \t\r")
		if content := withoutMarkers(line); fence == "" {
			fence, indent = fenceAt(content), line[:len(line)-len(content)]
		} else if closesFence(content, fence) {
			fence = ""
		}
		b.WriteString(strings.TrimRight("\n> "+line, " "))
	}
	if fence != "" {
		b.WriteString("\n> " + strings.Map(func(c rune) rune {
			if c == '>' || c == '\t' {
				return c
			}
			return ' '
		}, indent) + fence)
	}
	return b.String()
}

// HandOver reads what [HandOver.Markdown] wrote into a result. It is empty for any other entry.
func (m *Memo) HandOver() (h HandOver) {
	if m.Kind != Result {
		return h
	}
	// A formatter may have wrapped a label, or moved the blank lines.
	var label, quoted []string
	labelEnded := false
	for line := range strings.SplitSeq(m.Text, "\n") {
		if text, isQuote := strings.CutPrefix(line, ">"); isQuote {
			quoted = append(quoted, strings.TrimPrefix(text, " "))
			continue
		}
		if quoted != nil {
			h.add(strings.Join(label, " "), strings.Join(quoted, "\n"))
			label, quoted = nil, nil
		}
		words := strings.Fields(line)
		if len(words) > 0 && labelEnded {
			label = nil
		}
		label, labelEnded = append(label, words...), len(words) == 0
	}
	if quoted != nil {
		h.add(strings.Join(label, " "), strings.Join(quoted, "\n"))
	}
	return h
}

func (h *HandOver) add(label, text string) {
	unescape := func(value string) string {
		if plain, err := url.PathUnescape(value); err == nil {
			return plain
		}
		return value
	}
	switch label = strings.TrimSuffix(label, ":"); {
	case label == summaryLabel:
		h.Summary = text
	case label == doubtLabel:
		h.Doubts = append(h.Doubts, text)
	case label == followUpLabel:
		h.FollowUps = append(h.FollowUps, text)
	case strings.HasPrefix(label, approvedLabel):
		h.Reviews = append(h.Reviews, CodeReview{unescape(label[len(approvedLabel):]), true, text})
	case strings.HasPrefix(label, objectedLabel):
		h.Reviews = append(h.Reviews, CodeReview{unescape(label[len(objectedLabel):]), false, text})
	case label == filesLabel:
		for line := range strings.Lines(text) {
			if file := strings.Trim(withoutMarkers(line), "` \n"); file != "" {
				h.Files = append(h.Files, unescape(file))
			}
		}
	}
}
