package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// Asked is a question that was queued, or that had been asked before.
type Asked struct {
	*Draft
	// Answer is what a person said to the same question, if one has.
	Answer *Entry `json:"answer,omitempty"`
}

// Ask queues a question for a person. If it names a step, that step is blocked until the answer.
// A question that is open already is not asked twice, and one that was answered gets that answer back.
func (e *Engine) Ask(ctx context.Context, text, step string) (*Asked, error) {
	if e.relay != "" {
		return relayed[Asked](ctx, e, "ask", text, step)
	}
	var answer *Entry
	draft, err := e.addEntry(ctx, text, func(ed *edit, entry *plan.Entry) error {
		answer, entry.Kind = nil, plan.Question
		if err := ed.setEntryStep(entry, step); err != nil {
			return err
		}
		asked := normalizeQuestion(text)
		for _, m := range slices.Backward(ed.plan.Memos) {
			if m.Kind != plan.Question || !m.Current() || normalizeQuestion(m.Text) != asked {
				continue
			}
			// An answer about one step does not apply to another.
			if latest := m.Answer(); latest != nil && (m.About == "" || entry.Step == "" || m.About == entry.Step) {
				ed.draft.Entry, answer = m.ID, new(describeEntry(latest))
				break
			} else if m.Open() && m.About == entry.Step {
				ed.draft.Entry = m.ID
				ed.draft.note("this was asked already, and still waits for an answer")
				break
			}
		}
		return nil
	})
	if draft == nil {
		return nil, err
	}
	return &Asked{Draft: draft, Answer: answer}, err
}

// normalizeQuestion is a question without its spacing, letter case and final mark.
func normalizeQuestion(question string) string {
	return strings.TrimRight(strings.Join(strings.FieldsFunc(searchForm(question), unicode.IsSpace), ""), "?.!。")
}

// Answer records a person's decision on a question, and so unblocks its step. A second answer supersedes the first.
func (e *Engine) Answer(ctx context.Context, id, text string) (*Draft, error) {
	if err := e.requirePerson("answer a question", "go on with other work until a person runs `{person: flow answer ID TEXT}`"); err != nil {
		return nil, err
	}
	return e.addEntry(ctx, text, func(ed *edit, entry *plan.Entry) error {
		if m := ed.plan.Memo(id); m != nil && m.Kind != plan.Question {
			return fault.New(fault.Usage, fault.BadUsage, "`{flow entries --kind question}` lists the questions", "%s is not a question: its kind is %s", id, m.Kind)
		}
		question, err := ed.currentEntry(id, "answered")
		if err != nil {
			return err
		}
		entry.Kind, entry.Ref, entry.Step = plan.Answer, id, question.About
		if step := ed.plan.Step(question.About); step != nil && step.Exhausted() {
			return ed.set(step.Path, "round", nil)
		}
		return nil
	})
}

// Say records a person's words, verbatim, in VOICE.md. The draft's Entry is their id.
// Check fails until a requirement or a decision mentions that id.
func (e *Engine) Say(ctx context.Context, said string) (*Draft, error) {
	if err := e.requirePerson("record the user's words in VOICE.md", "ask them to run `{person: flow say TEXT}`; to record what you understood, use `{flow note TEXT}`"); err != nil {
		return nil, err
	}
	if err := checkText(said); err != nil {
		return nil, err
	}
	return e.shortcut(ctx, "say: "+words.Summary(said), func(ed *edit) error {
		last := 0
		for _, item := range ed.plan.Items(plan.VoiceFile) {
			n, _ := strconv.Atoi(item.ID[1:])
			last = max(last, n)
		}
		// Skip an id that the plan mentions already, or the new words would count as claimed at once.
		claimants := ed.plan.Claimants()
		for last++; claimants["V"+strconv.Itoa(last)] != nil; {
			last++
		}
		ed.draft.Entry = "V" + strconv.Itoa(last)
		file := PathOf(ed.plan, plan.VoiceFile)
		if !ed.has(file) {
			if err := ed.put(file, []byte("# Voice\n\nWhat the user said, word for word.\n")); err != nil {
				return err
			}
		}
		return ed.splice(file, func(doc *markdown.Document) ([]byte, error) {
			return doc.Append(fmt.Sprintf("### %s · %s\n\n%s", ed.draft.Entry, now().Format(time.RFC3339), plan.Quote(said))), nil
		})
	})
}

func openQuestions(p *plan.Plan) []Entry {
	questions := []Entry{}
	for _, m := range p.Memos {
		if m.Open() {
			questions = append(questions, describeEntry(m))
		}
	}
	return questions
}
