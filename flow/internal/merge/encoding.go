package merge

import (
	"strings"
	"unicode/utf8"

	"github.com/flow/flow/markdown"
)

func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// encode gives text the encoding and the line ends of ours, or of theirs if only they changed them.
func encode(text string, files trio[[]byte], docs trio[*markdown.Document]) []byte {
	if files.base == nil {
		docs.base = docs.ours
	}
	ends := each(docs, func(d *markdown.Document) string { return usualEnd(d.Text) })
	if ends.ours == ends.base && ends.theirs != ends.base {
		text = endLike(text, docs.theirs.Text)
	} else {
		text = endLike(text, docs.ours.Text)
	}
	mark, _ := pick(each(docs, func(d *markdown.Document) string { return string(d.Splice(markdown.Span{End: len(d.Text)}, "")) }))
	if !utf8.ValidString(text) && !utf8.ValidString(mark) {
		mark = "" // UTF-16 cannot hold those bytes
	}
	return parse(mark).Splice(markdown.Span{}, text)
}

func usualEnd(text string) string {
	both := strings.Count(text, "\r\n")
	switch feeds, returns := strings.Count(text, "\n")-both, strings.Count(text, "\r")-both; {
	case both > feeds && both >= returns:
		return "\r\n"
	case returns > feeds:
		return "\r"
	}
	return "\n"
}

// endLike ends each line as model does, so that a file with mixed line ends keeps them.
func endLike(text, model string) string {
	if !strings.Contains(model, "\r") {
		return text
	}
	usual, ends := usualEnd(model), map[string][]string{}
	for {
		i := strings.IndexAny(model, "\r\n")
		if i < 0 {
			break
		}
		end := model[i : i+1]
		if strings.HasPrefix(model[i:], "\r\n") {
			end = "\r\n"
		}
		ends[model[:i]], model = append(ends[model[:i]], end), model[i+len(end):]
	}
	var b strings.Builder
	last := ""
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\n")
		end := usual
		if own := ends[line]; len(own) > 0 {
			end, ends[line] = own[0], own[1:]
		}
		if last == "\r" && line == "" && end == "\n" {
			end = "\r" // or the two would read as one line end
		}
		if b.WriteString(line); ended {
			b.WriteString(end)
		}
		last = end
	}
	return b.String()
}
