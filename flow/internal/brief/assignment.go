package brief

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/flow/flow/flow/plan"
)

const defaultWindow = 128_000

// An Assignment is what a worker is told besides the brief.
type Assignment struct {
	// Prompt and Window are the role's.
	Prompt string
	Window int
	// Element is the JSON that this worker is for, of an `each` step; Index counts from 1 to Of.
	Element   string
	Index, Of int
	// Findings are why earlier rounds were returned, oldest first.
	Findings []Finding
	// Earlier is what their workers handed over.
	Earlier plan.HandOver
}

// A Finding is why a round was returned: one line, and then the failing output or the reviewer's words.
type Finding struct{ Summary, Detail string }

const conduct = `# Your task

Do the step that the brief below describes, and no other. You are in a git repository of your own, and nobody is watching or can reply.

- Change the project's files as the step needs. You do not have to commit.
- When you end your turn, flow runs the checks, has another agent review your change, and merges it.
- flow claims and finishes the step for you. Do not run ` + "`flow claim` or `flow done`" + `, even if the working rules say to.
- Never weaken a check, a test or the plan in order to pass. Such a change is not merged.
- ` + "`flow note TEXT --kind decision` records what later workers should know, and `flow add` or `flow propose` suggests a change to the plan." + `
- If you meet a bug outside this step, leave it and file it: ` + "`flow add ID --title TEXT --text TEXT --label bug`" + `. It waits for review, and does not hold you up.
- The plan's files in your repository may be behind the brief: flow's commands write the real plan, and a box that the brief shows ticked stays so.
- If only a person can settle something, run ` + "`flow ask TEXT --step ID`" + ` and end your turn.
- $FLOW_INPUTS names a JSON file with the outputs of the steps that this one needs.
- Put screenshots, or other files that show a person the result, in the folder that $FLOW_EVIDENCE names.
- End your last message with three parts, each on a new line that starts with its label. The reviewer, later workers and the user read them.
  After "Summary:" say what the whole change does, and what the next worker has to know. After "Doubts:" list what you are unsure
  of or could not test. After "Follow-ups:" list work that the goal needs and no step covers. Write "none" for an empty list.
`

// Room is how many tokens a prompt may take: 70% of the window, less a reserve for the answer.
func Room(window int) int {
	window = cmp.Or(window, defaultWindow)
	return window*7/10 - min(window/10, 16_000)
}

// Assign writes a worker's whole prompt. Past its Room, the findings are condensed from the oldest,
// and the brief's lists give way. What a brief never cuts stays whole, even if it is too much.
func (x *Index) Assign(in Request, a Assignment) string {
	in = x.withEarlier(in)
	in.Dispatched = true
	lead := conduct
	if a.Prompt != "" {
		lead += "\n# Your role\n\n" + strings.TrimSpace(a.Prompt) + "\n"
	}
	after := "" // what follows the brief
	if a.Of > 0 {
		q := quoter{writer: &writer{}}
		after = fmt.Sprintf("\n# Your element\n\nThe step is done once for each of %d elements. Do it for number %d alone, which is also in the file that $FLOW_ITEM names:\n%s",
			a.Of, a.Index, q.report(a.Element, "", "that file"))
	}
	if worthPassingOn(a.Earlier) {
		q := quoter{writer: &writer{}}
		after += "\n# What the last worker on this step handed over\n\nYours replaces it, so say again what still holds.\n" + q.handOver(a.Earlier, "", "the run's journal")
	}
	room := Room(a.Window) - costOf(lead+after).tokens()
	newest := ""
	if len(a.Findings) > 0 {
		least := in
		least.Budget = 1
		// The newest finding is worth more than any list, so the lists get only what it leaves.
		newest = Rounds(a.Findings[len(a.Findings)-1:], room-x.Write(least).Tokens)
	}
	// What earlier steps decided must not take the room of what they handed over.
	earlier, _ := (&writer{Index: x, Request: in, seen: map[string]string{}}).earlierDecisions()
	in.Budget = max(min(in.Budget+Tokens(earlier.text), room-costOf(newest).tokens()), 1)
	b := x.Write(in)
	return lead + "\n" + b.Text + after + Rounds(a.Findings, room-b.Tokens)
}

// noise is what differs between two runs that failed alike: durations, clock times and addresses.
var noise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d+(\.\d+)? ?(ns|µs|us|ms|s|seconds)\b|\d\d:\d\d:\d\d(\.\d+)?|0x[0-9a-f]+`)
})

// Rounds tells of earlier rounds, each finding once, in about room tokens.
func Rounds(findings []Finding, room int) string {
	if len(findings) == 0 {
		return ""
	}
	var rounds []round
	for i, f := range findings {
		r := round{Finding: f, key: noise().ReplaceAllString(f.Summary+"\x00"+f.Detail, ""), numbers: fmt.Sprint(i + 1)}
		if at := slices.IndexFunc(rounds, func(earlier round) bool { return earlier.key == r.key }); at >= 0 {
			r.numbers = rounds[at].numbers + ", " + r.numbers
			rounds = slices.Delete(rounds, at, at+1)
		}
		rounds = append(rounds, r)
	}
	newest := &rounds[len(rounds)-1]
	for oldest, dropped := 0, 0; ; {
		text := roundsText(rounds[dropped:], dropped)
		switch {
		case costOf(text).tokens() <= room:
			return text
		case oldest < len(rounds)-1:
			rounds[oldest].Detail, oldest = "", oldest+1
		case dropped < len(rounds)-1 && costOf(roundsText(rounds[dropped:len(rounds)-1], 0)).tokens() > room/4:
			dropped++
		case len(newest.Detail) > 400:
			// A command says at its end why it failed, and a reviewer at the start.
			quarter := len(newest.Detail) / 4
			newest.Detail = strings.ToValidUTF8(newest.Detail[:quarter]+"\n[…]\n"+newest.Detail[len(newest.Detail)-quarter:], "")
		default:
			return text
		}
	}
}

type round struct {
	Finding
	key, numbers string
}

func roundsText(rounds []round, dropped int) string {
	var b strings.Builder
	b.WriteString("\n# Earlier attempts\n\nTheir work is in the files already. Deal with the last finding, unless an answer or a change to the step has settled it. Do not bring back the others.\n")
	if dropped > 0 {
		fmt.Fprintf(&b, "(%d older findings are left out.)\n", dropped)
	}
	for _, r := range rounds {
		b.WriteString("\nAttempt " + r.numbers + ": " + inline(r.Summary) + "\n" + quote(r.Detail))
	}
	return b.String()
}

// Tokens estimates the size of a text.
func Tokens(text string) int { return costOf(text).tokens() }
