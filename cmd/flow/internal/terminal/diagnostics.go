package terminal

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// Diagnostic prints a problem as a compiler does, with its source line and hint. file is the path to show.
func (p *Printer) Diagnostic(d plan.Diagnostic, file string) {
	style := Red
	if d.Severity == plan.Warning {
		style = Yellow
	}
	// There may be hundreds of thousands, so the lines that each one has do without fmt.
	place := file + ":" + strconv.Itoa(d.Line) + ":" + strconv.Itoa(d.Column) + ":"
	p.words(Styled{Bold, place}, Styled{style, string(d.Severity) + ":"}, Styled{Plain, d.Message}, Styled{Dim, "[" + d.Code + "]"})
	if strings.TrimSpace(d.Source) != "" {
		line, indent, marked := excerpt(d)
		gutter := fmt.Sprintf("%5d", d.Line)
		p.Line("%s %s", Dim.Of(gutter+" |"), line)
		if d.Width > 0 || d.Column > 1 {
			p.Line("%s %s%s", Dim.Of(strings.Repeat(" ", len(gutter))+" |"), strings.Repeat(" ", indent), style.Of(strings.Repeat("^", max(marked, 1))))
		}
	}
	if d.Hint != "" {
		p.write("    ")
		p.words(Styled{Plain, d.Hint})
	}
}

func (p *Printer) words(words ...Styled) {
	for i, word := range words {
		if i > 0 {
			p.write(" ")
		}
		p.write(p.render(word))
	}
	p.write("\n")
}

// excerpt cuts a long line down to the part around the problem, and measures where that is on the screen.
func excerpt(d plan.Diagnostic) (line string, indent, marked int) {
	const around = 80
	runes := []rune(d.Source)
	start := min(max(d.Column-1, 0), len(runes))
	end := min(start+min(d.Width, around), len(runes))
	before, after := string(runes[max(start-around, 0):start]), string(runes[end:min(end+around, len(runes))])
	if start > around {
		before = "…" + before
	}
	if end+around < len(runes) {
		after += "…"
	}
	middle := string(runes[start:end])
	return before + middle + after, Width(escape(before, false)), Width(escape(middle, false))
}

// Annotation prints a problem as a GitHub Actions workflow command. file is relative to the repository.
func (p *Printer) Annotation(d plan.Diagnostic, file string) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	message := d.Message
	if d.Hint != "" {
		message += "\n" + d.Hint
	}
	p.Line("::%s file=%s,line=%s,col=%s,endColumn=%s,title=%s::%s",
		d.Severity, property.Replace(file), d.Line, d.Column, d.Column+d.Width, property.Replace(d.Code), data.Replace(message))
}

// State returns a state's name in its colour.
func State[T ~string](state T) Styled {
	switch state {
	case "done", "met", "committed", "approved", "passed", "ok", "renewed", "finished", "accepted":
		return Green.Of(state)
	case "ready":
		return Cyan.Of(state)
	case "doing":
		return Magenta.Of(state)
	case "blocked", "invalid", "rejected", "failed", "error", "protected", "retracted":
		return Red.Of(state)
	case "outdated", "stale", "pending", "unserved", "warning", "reopened", "returned", "retrying", "stopped":
		return Yellow.Of(state)
	case "waiting", "skipped", "dropped", "discarded", "superseded", "unchecked":
		return Dim.Of(state)
	}
	return Plain.Of(state)
}
