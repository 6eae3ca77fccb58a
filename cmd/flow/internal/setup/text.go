package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/markdown"
	"github.com/flow/flow/revision"
)

// digest ignores line ends, which git may change from one clone to another.
func digest(data []byte) string {
	return revision.Sum([]byte(strings.ReplaceAll(string(data), "\r\n", "\n"))).String()[:16]
}

// A wholeFile is flow's alone, unless the user has changed it.
type wholeFile struct {
	text string
	// written is the digest of what an earlier run wrote, perhaps with another version of flow.
	written string
}

func (w wholeFile) add(data []byte) ([]byte, error) {
	switch {
	case data == nil || digest(data) == w.written && w.written != digest([]byte(w.text)):
		return []byte(w.text), nil
	case digest(data) != digest([]byte(w.text)):
		return data, fmt.Errorf("its text %w", errKept)
	}
	return data, nil
}

func (w wholeFile) remove(data []byte) ([]byte, error) {
	if data == nil || digest(data) == w.written || digest(data) == digest([]byte(w.text)) {
		return nil, nil
	}
	return data, fmt.Errorf("its text %w", errKept)
}

const (
	blockBegin = "<!-- flow:begin"
	blockEnd   = "<!-- flow:end -->"
	blockText  = blockBegin + " (written by `flow setup`; changes inside this block are lost) -->\n" + `## The plan

This project's plan is kept by ` + "`flow`" + `. Use its MCP tools or its command line; the flow skill explains both.

- Start from the brief (` + "`flow context`" + `), and read it again after your context is compacted.
- Take a step with ` + "`flow claim`" + `, and finish it with ` + "`flow done ID`" + `, which runs its checks.
- Never write WORKFLOW.md, GOAL.md, STANDARDS.md, IMPLEMENTATION.md, PROGRESS.md, VOICE.md or a STEP.md directly.
  Propose the change (` + "`flow propose`" + `).
- A pending draft of class plan goes to the configured reviewer: ` + "`flow review DRAFT --run --commit`" + `.
  One that loosens the plan, or has no reviewer, waits for a person: tell the user, and go on with other work.
- Record decisions and facts with ` + "`flow note`" + `, and leave questions for a person with ` + "`flow ask`" + `.
- Never skip git's hooks with ` + "`--no-verify`" + `.
`
)

// instructions is the marked block in an agent's instruction file.
type instructions struct {
	// imports has Claude Code read AGENTS.md too.
	imports bool
}

const agentsImport = "@AGENTS.md"

func (in instructions) add(data []byte) ([]byte, error) {
	doc := markdown.Parse(data)
	span, err := findBlock(doc)
	block := blockText + blockEnd + "\n"
	// Why the import was needed cannot be told once the user has added text of their own, so it stays.
	if in.imports || err == nil && slices.Contains(strings.Fields(doc.Text[span.Start:span.End]), agentsImport) {
		block = blockText + "\n" + agentsImport + "\n" + blockEnd + "\n"
	}
	switch {
	case err != nil:
		return nil, err
	case span.End == 0:
		return doc.Append(block), nil
	}
	return doc.Splice(span, strings.ReplaceAll(block, "\n", newlineOf(doc.Text[span.Start:]))), nil
}

func (instructions) remove(data []byte) ([]byte, error) {
	doc := markdown.Parse(data)
	span, err := findBlock(doc)
	if err != nil || span.End == 0 {
		return data, err
	}
	span.Start = len(withoutBlankLine(doc.Text[:span.Start]))
	if rest := doc.Splice(span, ""); len(rest) > 0 {
		return rest, nil
	}
	return nil, nil
}

// withoutBlankLine drops one blank line from the end of text.
func withoutBlankLine(text string) string {
	for _, newline := range []string{"\n", "\r\n"} {
		if strings.HasSuffix(text, "\n"+newline) {
			return strings.TrimSuffix(text, newline)
		}
	}
	return text
}

// findBlock returns the whole lines of the block, or an empty span. Markers in a code fence are an example.
func findBlock(doc *markdown.Document) (block markdown.Span, err error) {
	for _, p := range doc.Problems {
		if p.Kind == markdown.BadEncoding || p.Kind == markdown.TooLarge {
			return block, errors.New(p.Message)
		}
	}
	at, open, fence := 0, false, ""
	for line := range strings.Lines(doc.Text) {
		text := strings.TrimSpace(line)
		switch {
		case fence != "":
			if strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == "" {
				fence = ""
			}
		case strings.HasPrefix(text, "~~~") || strings.HasPrefix(text, "```") && !strings.Contains(strings.TrimLeft(text, "`"), "`"):
			fence = text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
		case strings.HasPrefix(line, blockBegin) && !open && block.End == 0:
			block.Start, open = at, true
		case strings.HasPrefix(line, blockEnd) && open:
			block.End, open = at+len(line), false
		case strings.HasPrefix(line, blockBegin) || strings.HasPrefix(line, blockEnd):
			number, _ := doc.Position(at)
			return block, fmt.Errorf("line %d: one marker of flow's block too many", number)
		}
		at += len(line)
	}
	if open {
		number, _ := doc.Position(block.Start)
		return block, fmt.Errorf("line %d: flow's block has no %s", number, blockEnd)
	}
	return block, nil
}
