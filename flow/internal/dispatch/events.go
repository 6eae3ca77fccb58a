package dispatch

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/secrets"
	"github.com/flow/flow/flow/internal/shell"
	"github.com/flow/flow/flow/internal/words"
)

const (
	keepTranscripts = 2000
	notifyTimeout   = 30 * time.Second
)

// record writes to the journal and tells the caller. A run that cannot keep its count does not go on spending.
func (r *run) record(rec journal.Record) {
	if rec.Text != "" || rec.Detail != "" {
		// These can quote a worker's files, or git.
		hidden := secrets.Own()
		rec.Text, rec.Detail = hidden.Mask(rec.Text), hidden.Mask(rec.Detail)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	rec.Time = time.Now().UTC().Truncate(time.Millisecond)
	if err := r.journal.Append(rec); err != nil {
		r.stop(err)
	}
	switch rec.Kind {
	case journal.Finished, journal.Reopened:
		if r.done = slices.DeleteFunc(r.done, func(id string) bool { return id == rec.Step }); rec.Kind == journal.Finished {
			r.done = append(r.done, rec.Step)
		}
	case journal.Element, journal.Calling, journal.HandedOver:
		return
	}
	if r.opts.Events != nil {
		r.opts.Events(eventOf(rec))
	}
}

func (r *run) noteOnce(text string) {
	if _, noted := r.noted.LoadOrStore(text, true); !noted {
		r.record(journal.Record{Kind: journal.Note, Text: text})
	}
}

// openLog starts a transcript. path is relative to the plan's folder.
func (r *run) openLog(step, of string) (log *os.File, path string, err error) {
	dir := r.agent.RunPath("logs")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, "", err
	}
	if r.logs.Add(1)%16 == 1 {
		checks.PruneLogs(dir, keepTranscripts)
	}
	name := words.Slug(cmp.Or(step, "plan") + "-" + of)
	if log, err = checks.CreateLog(dir, strings.ToValidUTF8(name[:min(len(name), 150)], "")); err != nil {
		return nil, "", err
	}
	return log, ".flow/run/logs/" + filepath.Base(log.Name()), nil
}

// call notifies of what newly waits for a person, and reports whether there was any.
func (l *loop) call(calls []call) bool {
	var texts []string
	for _, c := range calls {
		if !l.told[c.key] {
			l.told[c.key], texts = true, append(texts, c.text)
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

func (l *loop) noteOutsideCommits(ctx context.Context) {
	if lines := l.checkout.OutsideCommits(ctx); lines != nil {
		l.record(journal.Record{Kind: journal.Outside, Text: "the branch gained " + words.Plural(len(lines), "commit") + " that this run did not make or review: " + words.List(lines)})
	}
}
