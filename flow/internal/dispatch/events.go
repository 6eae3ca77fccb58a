package dispatch

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/secrets"
	"github.com/flow/flow/flow/internal/words"
)

const keepTranscripts = 2000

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

func (l *loop) noteOutsideCommits(ctx context.Context) {
	if lines := l.checkout.OutsideCommits(ctx); lines != nil {
		l.record(journal.Record{Kind: journal.Outside, Text: "the branch gained " + words.Plural(len(lines), "commit") + " that this run did not make or review: " + words.List(lines)})
	}
}
