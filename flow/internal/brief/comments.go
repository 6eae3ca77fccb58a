package brief

import (
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/markdown"
)

// withoutComments drops what a reader of the rendered file would not see, such as a template's examples.
// Its lines end in line feeds.
func withoutComments(text string) string {
	if text = words.LineFeeds(text); !strings.Contains(text, "<!--") {
		return text
	}
	// The blank line keeps a rule at the start of the body from being read as front matter.
	doc := markdown.Parse([]byte("\n" + text))
	var b strings.Builder
	from := 1
	for _, c := range doc.Comments() {
		before, after := strings.TrimRight(doc.Text[:c.Start], " \t"), strings.TrimLeft(doc.Text[c.End:], " \t")
		if strings.HasSuffix(before, "\n") && strings.HasPrefix(after, "\n") { // the line goes with it
			c.Start, c.End = len(before), len(doc.Text)-len(after)+1
		}
		b.WriteString(doc.Text[from:c.Start])
		from = c.End
	}
	return b.String() + doc.Text[from:]
}
