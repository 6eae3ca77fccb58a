package brief

import (
	"fmt"
	"maps"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/flow/flow/flow/internal/words"
)

// A report longer than longReport characters is shown as its start and its end.
const longReport, reportStart, reportEnd = 4000, 1200, 600

// A block of up to shortBlock bytes may repeat: "None." means something else in each place, and a pointer would save nothing.
const shortBlock = 40

// A quoter writes the plan's text so that it cannot pass for the brief's own, and each block of it once.
// What it wrote counts as seen only after keep, since an item may turn out not to fit.
type quoter struct {
	*writer
	fresh map[string]string
}

func (q *quoter) keep() { maps.Copy(q.seen, q.fresh) }

// repeats returns where the brief has this already. If nowhere, it now has it at place.
func (q *quoter) repeats(key, place string) string {
	if earlier := q.seen[key] + q.fresh[key]; earlier != "" {
		return earlier
	}
	if q.fresh == nil {
		q.fresh = map[string]string{}
	}
	q.fresh[key] = place
	return ""
}

// whole quotes all of text. place is what a later repeat calls it.
func (q *quoter) whole(text, place string) string {
	var b strings.Builder
	pointer := ""
	for _, block := range blocks(words.LineFeeds(text)) {
		if len(block) > shortBlock && (block[0] != '#' || strings.Contains(block, "\n")) {
			if earlier := q.repeats(block, place); earlier != "" {
				if earlier != pointer {
					b.WriteString("(repeats text in " + earlier + ")\n")
				}
				pointer = earlier
				continue
			}
		}
		if b.Len() > 0 && pointer == "" {
			b.WriteString(">\n")
		}
		pointer = ""
		b.WriteString(quote(block))
	}
	return b.String()
}

// report quotes text, or if it is long its start, its end and the path at which to read the rest.
func (q *quoter) report(text, place, path string) string {
	if len(text) <= 4*longReport && utf8.RuneCountInString(text) <= longReport {
		return q.whole(text, place)
	}
	start, end := 0, len(text)
	for range reportStart {
		_, size := utf8.DecodeRuneInString(text[start:])
		start += size
	}
	for range reportEnd {
		_, size := utf8.DecodeLastRuneInString(text[:end])
		end -= size
	}
	return q.whole(text[:start], place) + "(the middle is cut; all of it is in " + path + ")\n" + q.whole(text[end:], place)
}

// blocks splits text at the blank lines outside code fences.
func blocks(text string) (all []string) {
	start, at, fence := 0, 0, ""
	flush := func() {
		if block := strings.TrimRightFunc(text[start:at], unicode.IsSpace); block != "" {
			all = append(all, block)
		}
	}
	for line := range strings.Lines(text) {
		bare := strings.TrimSpace(line)
		switch {
		case fence != "":
			if strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "" {
				fence = ""
			}
		case strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~"):
			fence = bare[:len(bare)-len(strings.TrimLeft(bare, bare[:1]))]
		case bare == "":
			flush()
			start = at + len(line)
		}
		at += len(line)
	}
	flush()
	return all
}

func quote(text string) string {
	var b strings.Builder
	for line := range strings.Lines(words.LineFeeds(text)) {
		b.WriteString(strings.TrimRight("> "+visible(strings.TrimSuffix(line, "\n")), " \t") + "\n")
	}
	return b.String()
}

// visible spells out whatever some reader would take for a line end, or a terminal for a command.
func visible(line string) string {
	hidden := func(c rune) bool {
		return unicode.IsControl(c) && c != '\t' || c >= 0x2028 && c <= 0x202e || c >= 0x2066 && c <= 0x2069
	}
	if !strings.ContainsFunc(line, hidden) && utf8.ValidString(line) {
		return line
	}
	var b strings.Builder
	for _, c := range line {
		if hidden(c) {
			fmt.Fprintf(&b, `\u%04x`, c)
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}

// inline shortens text to what can end one of the brief's own lines.
func inline(text string) string {
	const most = 200
	line := []rune(strings.Join(strings.Fields(text[:min(len(text), 8*most)]), " "))
	if len(line) > most {
		line = append(line[:most], '…')
	}
	return visible(string(line))
}

// word writes a name or a path as one word, which a shell reads as one too.
func word(name string) string {
	if !strings.ContainsFunc(name, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("-_./", c)
	}) {
		return name
	}
	return "'" + strings.ReplaceAll(visible(name), "'", `'\''`) + "'"
}

func (in Input) path(file string) string { return word(path.Join(in.Folder, file)) }
