package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

// A progress shows a run as it goes: a line for each event or, on a terminal, lines for
// the events that matter later, above a footer of what is under way.
type progress struct {
	mu      sync.Mutex
	printer *terminal.Printer
	began   time.Time
	active  []flow.Event
	done    int
	tokens  int64
	usd     float64
	atLeast string // goes before both, once an agent has ended without a whole report
	closed  bool
}

func (a *app) followRun() *progress {
	a.stream() // a reader that goes away does not end the run
	v := &progress{printer: a.out, began: time.Now()}
	if a.json {
		v.printer = a.log
	}
	if v.printer.Live() {
		go func() {
			for v.tick() {
				time.Sleep(time.Second)
			}
		}()
	}
	return v
}

func (v *progress) tick() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.closed {
		v.draw()
	}
	return !v.closed
}

func (v *progress) close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.closed = true
	v.printer.Erase()
	_ = v.printer.Flush()
}

func (v *progress) event(e flow.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	at := slices.IndexFunc(v.active, func(other flow.Event) bool { return subjectOf(other) == subjectOf(e) })
	lasting := true
	switch e.Kind {
	case "spent":
		v.tokens, v.usd = v.tokens+*cmp.Or(e.Cost.Tokens, new(int64)), v.usd+*cmp.Or(e.Cost.USD, new(float64))
		if e.Cost.Partial && e.Cost.Seconds > 0 {
			v.atLeast = "at least "
		}
		return
	case "started", "ended":
		return
	case "finished", "blocked", "stopped", "reopened", "planned", "accepted", "rejected":
		if at >= 0 {
			v.active = slices.Delete(v.active, at, at+1)
		}
		if e.Kind == "finished" {
			v.done++
		}
	case "note", "flaky", "outside", "delivery", "waiting", "verifying", "replanned":
	default:
		if lasting = e.Kind == "returned" || e.Kind == "retrying"; at >= 0 {
			v.active[at] = e
		} else if e.Step != "" || e.Kind != "retrying" {
			v.active = append(v.active, e)
		}
	}
	if lasting || !v.printer.Live() {
		v.printer.Erase()
		printEvent(v.printer, e)
	}
	v.draw()
}

// subjectOf is the step, or else the planner or the judge.
func subjectOf(e flow.Event) string {
	if e.Step == "" {
		return "role/" + e.Role
	}
	return e.Step
}

func printEvent(p *terminal.Printer, e flow.Event) {
	kind := terminal.State(e.Kind)
	kind.Text = terminal.Pad(kind.Text, len("reviewing"))
	text := eventText(e)
	if e.Log != "" {
		text += " [" + e.Log + "]"
	}
	if text = strings.TrimSpace(text); e.Step != "" && text != "" {
		text = ": " + text
	} else if e.Step+text == "" {
		kind.Text = e.Kind
	}
	p.Line("%s  %s%s%s", terminal.Dim.Of(e.Time.Local().Format(time.TimeOnly)), kind, terminal.Bold.Of(e.Step), text)
}

func eventText(e flow.Event) string {
	var parts []string
	if e.Round > 1 && (e.Kind == "working" || e.Kind == "finished") {
		parts = append(parts, fmt.Sprint("round ", e.Round))
	}
	return strings.Join(slices.DeleteFunc(append(parts, e.Role, e.Text), func(part string) bool { return part == "" }), ", ")
}

func (v *progress) draw() {
	if v.printer.Live() {
		widest := 0
		for _, e := range v.active {
			widest = max(widest, terminal.Width(e.Step))
		}
		rows := [][]any{{}}
		for _, e := range v.active {
			rows = append(rows, []any{"  ", terminal.Bold.Of(terminal.Pad(e.Step, widest)), terminal.Cyan.Of(terminal.Pad(e.Kind, len("reviewing"))),
				terminal.Dim.Of(terminal.Pad(durationText(time.Since(e.Time).Truncate(time.Second).Seconds()), 6)), eventText(e)})
		}
		total := fmt.Sprintf("  %d finished · %s", v.done, durationText(time.Since(v.began).Truncate(time.Second).Seconds()))
		if v.tokens > 0 {
			total += " · " + v.atLeast + countText(v.tokens) + " tokens"
		}
		if v.usd > 0 {
			total += fmt.Sprintf(" · %s$%.2f", v.atLeast, v.usd)
		}
		v.printer.Footer(append(rows, []any{terminal.Dim.Of(total + " · Ctrl-C stops, and loses nothing")}))
	}
	_ = v.printer.Flush() // the run goes on without a reader
}
