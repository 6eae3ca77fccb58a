package plan

import (
	"regexp"
	"strings"
	"sync"
)

// The kinds of record.
const (
	stepRecord        = "step"
	requirementRecord = "requirement"
	entriesRecord     = "entries"
)

// A record is one thing in an archive. It is a block of code, which no formatter rewrites: a head, a blank line, and the thing's text.
//
//	```text
//	step: steps/search/STEP.md
//	state: done
//	evidence: proven
//	serves: R1@9f2c41d0
//
//	---
//	check: make test
//	…
//	```
type record struct {
	// kind and name are the first line of the head, and fields the others.
	kind, name, fields, text string
	line                     int
}

var requirementID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^R[0-9]+(\.[0-9]+)*$`) })

// readRecords returns the records of an archive whose lines end in LF, and the line of the first that is broken, or 0.
func readRecords(text string) (records []record, brokenAt int) {
	for number := 1; text != ""; number++ {
		var line string
		if line, text, _ = strings.Cut(text, "\n"); !strings.HasPrefix(line, "```") {
			continue
		}
		fence := strings.TrimRight(line, "tex ")
		block, rest, closed := strings.Cut(text, "\n"+fence)
		head, body, _ := strings.Cut(block, "\n\n")
		first, fields, _ := strings.Cut(strings.TrimSuffix(head, "\n"), "\n")
		r := record{fields: fields, text: body, line: number + 1}
		r.kind, r.name, _ = strings.Cut(first, ": ")
		known := r.kind == entriesRecord || r.kind == stepRecord && RoleOf(r.name) == StepFile && !strings.Contains(r.name, "../") ||
			r.kind == requirementRecord && requirementID().MatchString(r.name)
		if !closed || !known {
			return records, r.line
		}
		// The rest starts with the line end of the closing fence.
		records, text, number = append(records, r), rest, number+strings.Count(block, "\n")+1
	}
	return records, 0
}

func (r record) field(key string) string {
	for line := range strings.SplitSeq(r.fields, "\n") {
		if name, value, _ := strings.Cut(line, ": "); name == key {
			return value
		}
	}
	return ""
}

func (r record) markdown() string {
	fence := "```"
	for strings.Contains(r.text, fence) || strings.Contains(r.name+r.fields, fence) {
		fence += "`"
	}
	head := strings.TrimSuffix(r.kind+": "+r.name+"\n"+r.fields, "\n")
	return "\n" + fence + "text\n" + head + "\n\n" + strings.TrimRight(r.text, "\n") + "\n" + fence + "\n"
}

// requirement gives the item the digests that it had in GOAL.md, so that the proofs of its steps still fit.
func (r record) requirement() Item {
	text := strings.Clone(r.text)
	item := Item{ID: strings.Clone(r.name), Text: text, At: Pos{Line: r.line, Column: 1}, Sum: sumText(text), Meaning: sumMeaning(text)}
	if r.field("form") == "heading" {
		item.Meaning = sumMeaning("# " + text)
	}
	return item
}

func requirementAsRecord(item *Item) record {
	r := record{kind: requirementRecord, name: item.ID, text: item.Text}
	if item.Meaning != sumMeaning(item.Text) {
		r.fields = "form: heading"
	}
	return r
}

// fieldsOf says how a step stands, for whoever reads only the head of its record.
func (st *States) fieldsOf(s *Step) string {
	fields := []string{"state: " + string(st.Of(s))}
	if s.Gate != "" {
		fields = append(fields, "gate: "+string(s.Gate))
	} else if st.Of(s) == Done {
		fields = append(fields, "evidence: "+string(s.Grade()))
		var served []string
		for _, ref := range s.Serves {
			if item := st.plan.Item(ref.ID); item != nil {
				served = append(served, ref.ID+"@"+wordingOf(item))
			}
		}
		if served != nil {
			fields = append(fields, "serves: "+strings.Join(served, " "))
		}
	}
	return strings.Join(fields, "\n")
}
