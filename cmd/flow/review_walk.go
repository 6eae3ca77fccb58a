package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// A walk takes a person through what waits for them. It holds no lock while they read.
type walk struct {
	*app
	ctx    context.Context
	engine *flow.Engine
	typed  *bufio.Reader
}

func (a *app) newWalk(ctx context.Context, engine *flow.Engine) *walk {
	return &walk{app: a, ctx: ctx, engine: engine, typed: bufio.NewReader(a.stdin)}
}

var errQuit = errors.New("quit")

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// atTerminal reports whether a person can be asked.
func (a *app) atTerminal() bool {
	return !a.json && !a.actor().Agent && isTerminal(a.stdin) && isTerminal(a.stdout)
}

func (a *app) walkThrough(ctx context.Context, engine *flow.Engine) error {
	if !a.atTerminal() {
		code := "usage"
		if !a.json && a.actor().Agent {
			code = "needs-person" // so that a person is told why they count as an agent
		}
		return flow.NewError(flow.Usage, code, "give one: {flow review DRAFT}; `{flow drafts}` lists them", "review needs a draft, unless a person runs it on a terminal")
	}
	if err := a.newWalk(ctx, engine).all(); !errors.Is(err, errQuit) {
		return err
	}
	return nil
}

func (w *walk) all() error {
	drafts, err := w.engine.Drafts(w.ctx)
	if err != nil {
		return err
	}
	drafts = slices.DeleteFunc(drafts, func(d *flow.Draft) bool { return !waitsForPerson(d) })
	for i, d := range drafts {
		w.heading("Draft", i, len(drafts))
		if err := w.draft(d.ID, w.printReview); err != nil {
			return err
		}
	}
	questions, err := w.openQuestions()
	if err != nil {
		return err
	}
	for i, question := range questions {
		w.heading("Question", i, len(questions))
		if err := w.question(question); err != nil {
			return err
		}
	}
	if len(drafts)+len(questions) == 0 {
		w.out.Line("No draft and no question is waiting.")
	} else {
		w.out.Line("\nThat was all.")
	}
	return nil
}

func (w *walk) openQuestions() ([]flow.Entry, error) {
	questions, err := w.engine.Entries(w.ctx, flow.EntryFilter{Kind: plan.Question})
	return slices.DeleteFunc(questions, func(e flow.Entry) bool { return e.State != "open" }), err
}

// waitsForPerson includes stale drafts, since any commit makes the others stale. A rejected one is with its author.
func waitsForPerson(d *flow.Draft) bool {
	rejected := slices.ContainsFunc(d.Verdicts, func(v flow.Verdict) bool { return !v.Approve && !v.Started })
	return d.State == flow.DraftPending || d.State == flow.DraftStale && d.Agent && !rejected && len(d.Diagnostics) == 0
}

func (w *walk) heading(what string, i, n int) {
	w.out.Line("\n%s %s of %s", terminal.Bold.Of(what), i+1, n)
}

// draft shows a draft again if it changes while it is being read.
func (w *walk) draft(id string, present func(*terminal.Printer, *flow.Review) (shortened bool)) error {
	for {
		r, err := w.engine.Review(w.ctx, id)
		if err != nil {
			return err
		}
		if r.State == flow.DraftCommitted || r.State == flow.DraftDiscarded {
			w.out.Line("draft %s was %s meanwhile", id, terminal.State(r.State))
			return nil
		}
		d, err := w.verdict(r, present(w.out, r))
		switch {
		case d == nil || err != nil:
		case d.State == flow.DraftCommitted:
			printDraft(w.out, d, false)
		default:
			w.out.Line("%s %s; its author can amend it", terminal.State(flow.DraftRejected), id)
		}
		if !hasCode(err, "amended") {
			return w.carryOn(err)
		}
		w.out.Line("%s it changed while you were reading, so here it is again\n", terminal.Yellow.Of("nothing was recorded:"))
	}
}

// verdict returns nil for a draft that is skipped.
func (w *walk) verdict(d *flow.Review, shortened bool) (*flow.Draft, error) {
	choices := "[a]pprove and commit, [r]eject, [s]kip, [q]uit? "
	if shortened {
		choices = "[d]iff in full, " + choices
	}
	for {
		choice, err := w.prompt(choices)
		if err != nil {
			return nil, err
		}
		switch strings.ToLower(choice) {
		case "a", "approve":
			return w.engine.Approve(w.ctx, d.ID, flow.ReviewOptions{Seen: d.Digest, Commit: true})
		case "d", "diff":
			w.out.Diff(d.Diff)
		case "r", "reject":
			why, err := w.prompt("What should its author change? ")
			if err != nil {
				return nil, err
			} else if why != "" {
				return w.engine.Reject(w.ctx, d.ID, flow.ReviewOptions{Seen: d.Digest, Message: why})
			}
		case "s", "skip":
			return nil, nil
		case "q", "quit":
			return nil, errQuit
		}
	}
}

func (w *walk) question(question flow.Entry) error {
	printEntry(w.out, question)
	for {
		choice, err := w.prompt("[a]nswer, [s]kip, [q]uit? ")
		if err != nil {
			return err
		}
		switch strings.ToLower(choice) {
		case "a", "answer":
			text, err := w.prompt("Your answer: ")
			if err != nil {
				return err
			} else if text == "" {
				continue
			}
			if _, err = w.engine.Answer(w.ctx, question.ID, text); err == nil {
				w.out.Line("%s %s", terminal.Green.Of("answered"), question.ID)
			}
			return w.carryOn(err)
		case "s", "skip":
			return nil
		case "q", "quit":
			return errQuit
		}
	}
}

// carryOn shows a refusal, such as a conflict, which is no reason to give up on the rest.
func (w *walk) carryOn(err error) error {
	refusal, ok := errors.AsType[*flow.Error](err)
	if !ok || refusal.Kind == flow.IO {
		return err
	}
	_ = w.out.Flush() // the next prompt reports it
	w.printFailure(refusal)
	_ = w.log.Flush()
	return nil
}

// prompt returns the line that is typed. The end of input, or an interrupt, is errQuit.
func (w *walk) prompt(text string) (string, error) {
	err := w.out.Flush()
	if err == nil {
		_, err = io.WriteString(w.stdout, text)
	}
	if err != nil {
		return "", flow.NewError(flow.IO, "io", "", "the terminal cannot be written to: %v", err)
	}
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		if line, err := w.typed.ReadString('\n'); err == nil {
			lines <- line
		}
	}()
	select {
	case line, ok := <-lines:
		if ok {
			return strings.TrimSpace(line), nil
		}
	case <-w.ctx.Done():
	}
	w.out.Line("")
	return "", errQuit
}
