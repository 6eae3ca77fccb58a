package markdown

import "strings"

const (
	// maxWork bounds the time and memory of one block parse. A unit is one open
	// block looking at up to bytesPerUnit of a line; a new block costs blockCost.
	maxWork      = 5_000_000
	bytesPerUnit = 32
	blockCost    = 4
	maxBrackets  = 1_000_000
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
	if p := d.blocks().refusal; p != nil {
		d.report(*p)
	}
}

// surelyWithinLimits overestimates what parsing costs from how lines begin.
func surelyWithinLimits(text string, from int) bool {
	work, depth, afterBlank := 0, 0, true
	for span := range linesOf(text, from) {
		line := span.of(text)
		columns, markers, i := 0, 0, 0
	prefix:
		for ; i < len(line); i++ {
			switch c := line[i]; {
			case c == ' ':
				columns++
			case c == '\t':
				columns += 4
			case c == '>', c == '-', c == '+', c == '*', c == '.', c == ')':
				markers++
			case !isDigit(c):
				break prefix
			}
		}
		// A list item that goes on takes at least two columns. Without a blank
		// line before it, a line may continue any depth lazily.
		own, blank := markers+columns/2, i == len(line) && markers == 0
		depth = max(depth, own)
		work += (2*depth+2)*(1+(len(line)+5)/bytesPerUnit) + (2*markers+1)*blockCost
		if depth > maxDepth || work > maxWork {
			return false
		}
		if afterBlank && !blank {
			depth = own
		}
		afterBlank = blank && skip(line, 0, isBlank) == len(line)
	}
	return true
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
