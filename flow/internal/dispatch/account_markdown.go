package dispatch

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/flow/flow/flow/internal/words"
)

// Markdown returns the account as the text of a pull request. Whatever users and agents wrote is in code spans,
// where a host makes no link, mentions nobody and closes no issue. It stays below GitHub's limit of 65,536 characters.
func (a *Account) Markdown() string {
	var m markdownReport
	m.WriteString(a.headline() + "\n")
	var waiting []string
	asked := map[string]bool{}
	for _, q := range a.Questions {
		about := ""
		asked[q.Step] = true
		if q.Step != "" {
			about = " about " + literal(q.Step)
		}
		waiting = append(waiting, fmt.Sprintf("Question %s%s: %s", literal(q.ID), about, literal(q.Text)))
	}
	for _, r := range a.Blocked {
		if !asked[r.Step] {
			waiting = append(waiting, literal(r.Step)+" is blocked: "+literal(r.Text))
		}
	}
	for _, id := range a.ForPerson {
		waiting = append(waiting, literal(id)+" is ready for a person to do.")
	}
	for _, e := range a.Unconfirmed {
		waiting = append(waiting, "A hand edit is unconfirmed: "+literal(e.Text))
	}
	for _, other := range a.OtherPlans {
		if other.Waits() {
			waiting = append(waiting, "Another plan needs a person too: "+literal(other.String()))
		}
	}
	m.listUpTo(longList, "Needs a person", append(waiting, lines(a.Drafts, func(id string) string { return "Draft " + literal(id) + " is open." })...))
	m.list("Finishes that deserve a look", lines(a.Weak, func(w WeakFinish) string {
		return fmt.Sprintf("%s is %s: %s", literal(w.Step), w.Evidence, w.Why)
	}))
	m.list("Doubts of the workers", lines(a.Doubts, remarkLine))
	m.list("Objections of reviewers who were overruled", lines(a.Objections, remarkLine))
	m.list("Flaky checks, which passed when run alone", lines(a.Flaky, eventLine))
	m.list("Commits that the run did not make", lines(a.Outside, eventLine))
	m.listUpTo(longList, "Finished", lines(a.New, stepLine))
	m.list("Reopened", lines(a.Reopened, remarkLine))
	m.list("Decided by agents", lines(a.Decisions, remarkLine))
	m.list("Follow-ups", lines(a.FollowUps, remarkLine))
	m.list("Requirements", lines(a.Requirements, func(r RequirementAccount) string {
		line := fmt.Sprintf("%s is %s, with %d of %s done", literal(r.ID), r.State, r.Delivered, words.Plural(r.Steps, "step"))
		if r.Verdict != "" {
			line += ". It was " + r.Verdict + ": " + literal(r.Reason)
		}
		return line
	}))
	m.list("Next", lines(a.Next, literal))
	if len(a.Events) > 0 {
		total := "All runs in this clone: "
		if !a.Since.IsZero() {
			total = "Runs in this clone since then: "
		}
		m.list("Cost", append([]string{total + costLine(a.Total), "Of that, on steps that are not done: " + costLine(a.Undelivered)}, lines(a.Roles, roleLine)...))
	}
	if a.Total.Partial {
		m.WriteString("\nAn agent did not report all its tokens or its cost, so a figure may be missing or too low.\n")
	}
	return m.String()
}

func (a *Account) headline() string {
	done := fmt.Sprintf("The last run finished **%s**.", words.Plural(len(a.New), "step"))
	if a.Branch != "" {
		done = fmt.Sprintf("The branch %s finishes **%s**.", literal(a.Branch), words.Plural(len(a.New), "step"))
	}
	if a.narrowed {
		done = fmt.Sprintf("Finished so far: **%s**.", words.Plural(len(a.New), "step"))
	}
	if !a.Since.IsZero() {
		done = fmt.Sprintf("Finished since %s: **%s**.", a.Since.Format("2006-01-02 15:04 MST"), words.Plural(len(a.New), "step"))
	}
	switch {
	case len(a.Events) == 0 && a.narrowed && !a.Running:
		return done
	case len(a.Events) == 0 && !a.narrowed:
		return "No run has been recorded here."
	case a.Running:
		return done + " The run is still at work."
	case a.Ending == "":
		return done + " The run was cut off."
	}
	return done + " How the run ended: " + literal(a.Ending)
}

func eventLine(e Event) string {
	if e.Step == "" {
		return literal(e.Text)
	}
	return literal(e.Step) + ": " + literal(e.Text)
}

func stepLine(s FinishedStep) string {
	line := literal(s.ID)
	if s.Title != "" && s.Title != s.ID {
		line += ": " + literal(s.Title)
	}
	if s.Rounds > 0 {
		line += " (" + words.Plural(s.Rounds, "round") + ", " + costLine(s.Cost) + ")"
	}
	if s.Summary != "" {
		line += ". " + literal(s.Summary)
	}
	return line
}

func remarkLine(r Remark) string { return eventLine(Event{Step: r.Step, Text: r.Text}) }

func roleLine(r RoleAccount) string {
	if r.Role == "" {
		return "Checks and commands: " + costLine(r.Cost)
	}
	return "The role " + literal(r.Role) + ": " + costLine(r.Cost)
}

// costLine spells out the currency, since a pair of dollar signs is a formula to some hosts.
func costLine(c Cost) string {
	parts := []string{time.Duration(c.Seconds * float64(time.Second)).Round(time.Second).String()}
	if c.Tokens != nil && *c.Tokens > 0 {
		parts = append(parts, fmt.Sprintf("%d tokens", *c.Tokens))
	}
	if c.USD != nil && *c.USD > 0 {
		parts = append(parts, fmt.Sprintf("%.2f USD", *c.USD))
	}
	return strings.Join(parts, ", ")
}

func lines[T any](items []T, line func(T) string) (all []string) {
	for _, item := range items {
		all = append(all, line(item))
	}
	return all
}

type markdownReport struct{ strings.Builder }

// The bytes that a section may take.
const shortList, longList = 3500, 7000

func (m *markdownReport) list(heading string, items []string) { m.listUpTo(shortList, heading, items) }

// listUpTo writes a section, or nothing if it has no items.
func (m *markdownReport) listUpTo(mostBytes int, heading string, items []string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(m, "\n## %s\n\n", heading)
	start := m.Len()
	for i, item := range items {
		if i > 0 && m.Len()-start+len(item) > mostBytes {
			fmt.Fprintf(m, "- and %d more, which `flow report --json` has\n", len(items)-i)
			return
		}
		m.WriteString("- " + item + "\n")
	}
}

// literal puts text in a code span that nothing in it can end.
func literal(text string) string {
	text = oneLine(text)
	longest := 0
	for run := range strings.FieldsFuncSeq(text, func(c rune) bool { return c != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	if longest > 0 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// oneLine bounds a text, and takes out its line ends and what could reorder the text around it.
func oneLine(text string) string {
	const most = 600
	if len(text) > most {
		text = text[:most] + "…"
	}
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(c rune) bool {
		return unicode.IsSpace(c) || unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c)
	}), " ")
}
