package importer

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

var hidden = pattern("(?ms)<!--.*?-->|^[ \t]*(?:```[^`\n]*|~~~[^\n]*)\n.*?(?:^[ \t]*(?:```|~~~)|\\z)")

// visible is text without its comments and code blocks.
func visible(text string) string { return hidden().ReplaceAllString(text, "") }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// inline makes plain text a title.
func inline(text string) string { return markdown.Escape(oneLine(text)) }

// blocks joins pieces of Markdown, and keeps a fence or comment that one leaves open from swallowing the next.
func blocks(pieces ...string) string {
	var out strings.Builder
	for _, piece := range pieces {
		if piece = trimLines(words.LineFeeds(piece)); piece == "" {
			continue
		}
		if strings.Contains(piece, "```") || strings.Contains(piece, "~~~") || strings.Contains(piece, "<") {
			const next = "end\n"
			piece = trimLines(strings.TrimSuffix(string(asBody(piece).Append(next)), next)[len(bodyGuard):])
		}
		out.WriteString("\n" + piece + "\n")
	}
	return strings.TrimPrefix(out.String(), "\n")
}

// bodyGuard keeps the start of a text from being read as front matter.
const bodyGuard = "#\n\n"

func asBody(text string) *markdown.Document {
	return markdown.Parse([]byte(bodyGuard + harmless(text) + "\n"))
}

// trimLines removes blank lines at either end, and keeps the first line's indentation.
func trimLines(text string) string {
	text = strings.TrimRight(text, " \t\n")
	blank := len(text) - len(strings.TrimLeft(text, " \t\n"))
	return text[strings.LastIndexByte(text[:blank], '\n')+1:]
}

// harmless indents lines that would be conflict markers, and replaces what no text file holds.
func harmless(text string) string {
	text = strings.NewReplacer("\x00", "\uFFFD", "\n<<<<<<<", "\n <<<<<<<", "\n>>>>>>>", "\n >>>>>>>").Replace("\n" + words.LineFeeds(text))
	return text[1:]
}

// withoutBoxes escapes the boxes in text that was never a check list.
func withoutBoxes(text string) string {
	if !strings.Contains(text, "[") {
		return text
	}
	doc := asBody(text)
	return escapeAt(doc.Text, mapped(doc.Boxes(), func(box markdown.Box) int { return box.Span.Start }))[len(bodyGuard):]
}

// withoutStepLinks escapes the links that WORKFLOW.md would take for steps, but for those to the given files.
func withoutStepLinks(text string, files map[string][]byte) (escaped string, links int) {
	doc := asBody(text)
	var brackets []int
	for _, link := range doc.Links() {
		if target := plan.LinkTarget(link.Dest); target != "" && files[target] == nil {
			links++
			for i := link.Span.Start; i < link.Span.End; i++ {
				if doc.Text[i] == '[' && doc.Text[i-1] != '\\' {
					brackets = append(brackets, i)
				}
			}
		}
	}
	return trimLines(escapeAt(doc.Text, brackets)[len(bodyGuard):]) + "\n", links
}

func escapeAt(text string, offsets []int) string {
	slices.Sort(offsets)
	var out strings.Builder
	from := 0
	for _, at := range slices.Compact(offsets) {
		out.WriteString(text[from:at] + `\`)
		from = at
	}
	return out.String() + text[from:]
}

// dedent takes a list item's indentation from the lines inside it.
func dedent(text string, indent int) string {
	lines := strings.Split(text, "\n")
	widths, least := make([]int, len(lines)), indent+4
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, " \t")
		if widths[i] = columns(line[:len(line)-len(lines[i])]); lines[i] != "" {
			least = min(least, widths[i])
		}
	}
	if least > indent && least < indent+4 { // deeper than that is a code block
		indent = least
	}
	for i, line := range lines {
		if line != "" {
			lines[i] = strings.Repeat(" ", max(0, widths[i]-indent)) + line
		}
	}
	return strings.Join(lines, "\n")
}

func columns(text string) (n int) {
	for _, c := range text {
		if n++; c == '\t' {
			n = (n + 3) / 4 * 4
		}
	}
	return n
}

// bare is text without emphasis or code marks at its ends, in lower case, for comparing with a word.
func bare(text string) string {
	return strings.ToLower(oneLine(strings.Trim(text, "*_`:：. \t\u00a0\u3000")))
}
