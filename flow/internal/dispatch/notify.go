package dispatch

import (
	"cmp"
	"context"
	"io"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/shell"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

const notifyTimeout = 30 * time.Second

// A notice is something that waits for a person.
type notice struct{ key, text string }

// notices lists the open questions, the steps and boxes that are a person's, and the drafts that only a person can approve.
func (l *loop) notices(p *plan.Plan, drafts []engine.OpenDraft) (notices []notice) {
	for _, m := range p.Memos {
		if m.Open() {
			notices = append(notices, notice{m.ID, "question " + m.ID + ": " + m.Text})
		}
	}
	notices = append(notices, l.personsParts(p)...)
	for _, draft := range drafts {
		panelGaveUp := l.tried[draft.Version] && l.running[draftKey(draft.ID)] == nil
		if draft.State == engine.DraftPending && !draft.Invalid && (draft.Class == plan.ProtectedClass || panelGaveUp || l.policy.Load().PersonOnly) {
			notices = append(notices, notice{draft.ID, "draft " + draft.ID + " needs " + draft.Awaits + ": " + words.Summary(draft.Message)})
			// It may hold no step up, as a filed bug does not, and then nothing else would mention it.
			l.noteOnce(notices[len(notices)-1].text)
		}
	}
	return notices
}

// personsParts lists the steps that wait for a person to do them, or to tick a box.
func (r *run) personsParts(p *plan.Plan) (notices []notice) {
	var states *plan.States
	for _, step := range p.Steps {
		ticks := step.Status == plan.MarkedDone && step.AwaitsTick()
		if !ticks && !p.ForPerson(step) {
			continue
		}
		if states == nil {
			states = p.States(plan.Given{})
		}
		switch part := states.PersonsPart(step); {
		case part == nil:
		case !part.Whole:
			notices = append(notices, notice{"tick " + step.ID + step.Proof.At, states.Reason(step) + r.whereToAnswer()})
		default:
			notices = append(notices, notice{"do " + step.ID + p.Asked(step), engine.LeftToPerson(step).Error() + r.whereToAnswer()})
		}
	}
	return notices
}

// notifyNew notifies of what newly waits for a person, and reports whether there was any.
func (l *loop) notifyNew(notices []notice) bool {
	var texts []string
	for _, n := range notices {
		if !l.told[n.key] {
			l.told[n.key], texts = true, append(texts, n.text)
		}
	}
	if texts != nil {
		l.notify("needs-you", strings.Join(texts, "\n"))
	}
	return texts != nil
}

// notify runs the policy's command. The text goes in a variable, never on the shell line.
func (r *run) notify(event, text string) {
	line := r.policy.Load().Run.Notify
	if line == "" {
		return
	}
	r.queueing.Lock()
	defer r.queueing.Unlock()
	r.notifying.Wait() // so that they arrive in order
	r.notifying.Go(func() {
		got, err := shell.Run(context.Background(), shell.Command{Line: line, Dir: r.agent.ProjectDir(), Timeout: notifyTimeout, Output: io.Discard,
			Env: r.eventVariables(event, text)})
		if err != nil || got.Exit != 0 || got.TimedOut {
			r.record(journal.Record{Kind: journal.Note, Text: "the notify command failed: " + cmp.Or(words.Summary(got.Tail), "it printed nothing")})
		}
	})
}

func (r *run) eventVariables(event, text string) []string {
	const longest = 4000
	text = strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), longest)], "\x00", ""), "")
	return []string{"FLOW_AGENT=" + engine.RunName, "FLOW_EVENT=" + event, "FLOW_MESSAGE=" + text, "FLOW_PLAN=" + r.agent.Dir()}
}
