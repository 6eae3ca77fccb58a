package markdown

import "strings"

const (
	// maxWork bounds the time and memory of parsing one body. Each open block spends one unit
	// for every bytesPerUnit of a line, and starting a block spends blockCost.
	maxWork      = 6_000_000
	bytesPerUnit = 32
	blockCost    = 4
	// A visit is one open block looking at one line. goldmark keeps a record of each.
	maxVisits   = 2_000_000
	maxBrackets = 1_000_000
)

// guardBody reports a body that is too deep or too intricate to parse. Only the
// parser knows that for certain, so it runs now if a quick estimate leaves doubt.
func (d *Document) guardBody() {
	if body := d.Text[d.Body:]; len(body) > maxBrackets && strings.Count(body, "[") > maxBrackets {
		d.outline = &outline{}
		d.report(Problem{TooLarge, Span{d.Body, d.Body}, `the file has more than 1,000,000 links, boxes and other "["`, "split it into smaller files"})
		return
	}
	if surelyWithinLimits(d.Text, d.Body) {
		return
	}
	if p := d.blocks().overLimit; p != nil {
		d.report(*p)
	}
}

// surelyWithinLimits reports whether the body is certain to be within the limits. It looks only at
// how lines begin, and overestimates the cost of parsing them.
func surelyWithinLimits(text string, from int) bool {
	work, visits, depth, afterBlank := 0, 0, 0, true
	for span := range linesOf(text, from) {
		line := span.of(text)
		visit := 1 + (len(line)+5)/bytesPerUnit // with its line end and a tab's padding
		work += (2*depth + 1) * visit           // each level is a list and an item
		visits += 2*depth + 1
		blank := skip(line, 0, isBlank) == len(line)
		if !blank {
			markers, columns := linePrefix(line)
			work += (2*markers + 1) * (visit + blockCost)
			// A line that continues a list item is indented by at least two columns for it. But unless
			// a blank line comes before it, a line may also continue a paragraph at any depth with no indent.
			if own := markers + columns/2; afterBlank || own > depth {
				depth = own
			}
		}
		if depth > maxDepth || work > maxWork || visits > maxVisits {
			return false
		}
		afterBlank = blank
	}
	return true
}

// linePrefix counts the list and quote markers that a line may start with, and
// the columns of white space around them other than one after each marker.
func linePrefix(line string) (markers, columns int) {
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == ' ':
			columns++
		case c == '\t':
			columns += 4
		case c == '>', strings.IndexByte("-+*.)", c) >= 0 && (i+1 == len(line) || isBlank(line[i+1])):
			markers++
			if byteAt(line, i+1) == ' ' {
				i++
			}
		case !isDigit(c):
			return markers, columns
		}
	}
	return markers, columns
}

// findConflicts reports each merge conflict once. A line of "=======" alone
// underlines a heading, so only the first and last markers count.
func (d *Document) findConflicts() {
	if !strings.Contains(d.Text, "<<<<<<<") && !strings.Contains(d.Text, ">>>>>>>") {
		return
	}
	inside := false
	for line := range linesOf(d.Text, 0) {
		opens, closes := isConflictMarker(line.of(d.Text), '<'), isConflictMarker(line.of(d.Text), '>')
		if opens || closes && !inside {
			d.report(Problem{ConflictMarkers, line, "a merge conflict is not resolved",
				"keep the text you want and delete the <<<<<<<, ======= and >>>>>>> lines; if this is an example, indent it"})
		}
		if opens || closes {
			inside = opens
		}
	}
}

func isConflictMarker(line string, c byte) bool {
	const size = 7
	return byteAt(line, 0) == c && runEnd(line, 0) == size && (len(line) == size || isBlank(line[size]))
}
