package flow

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/shell"
)

const (
	keepTranscripts = 2000
	notifyTimeout   = 30 * time.Second
)

// record writes to the journal and tells the caller. A run that cannot keep its count does not go on spending.
func (d *dispatcher) record(r journal.Record) {
	d.mu.Lock()
	defer d.mu.Unlock()
	r.Time = now()
	if err := d.journal.Append(r); err != nil {
		d.stop(err)
	}
	switch r.Kind {
	case journal.Finished, journal.Reopened:
		if d.done = slices.DeleteFunc(d.done, func(id string) bool { return id == r.Step }); r.Kind == journal.Finished {
			d.done = append(d.done, r.Step)
		}
	case journal.Element:
		return
	}
	if d.opts.Events != nil {
		d.opts.Events(eventOf(r))
	}
}

func (d *dispatcher) noteOnce(text string) {
	if _, noted := d.noted.LoadOrStore(text, true); !noted {
		d.record(journal.Record{Kind: journal.Note, Text: text})
	}
}

// openLog starts a transcript. path is relative to the plan's folder.
func (d *dispatcher) openLog(step, of string) (log *os.File, path string, err error) {
	dir := filepath.Join(d.agent.storePath(runFolder), "logs")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, "", err
	}
	if d.logs.Add(1)%16 == 1 {
		pruneLogs(dir, keepTranscripts)
	}
	name := unfitForRef.ReplaceAllString(cmp.Or(step, "plan")+"-"+of, "-")
	if log, err = createLog(dir, strings.ToValidUTF8(name[:min(len(name), 150)], "")); err != nil {
		return nil, "", err
	}
	return log, ".flow/" + runFolder + "/logs/" + filepath.Base(log.Name()), nil
}

// call notifies of what newly waits for a person, and reports whether there was any.
func (d *dispatcher) call(calls []call) bool {
	var texts []string
	for _, c := range calls {
		if !d.told[c.key] {
			d.told[c.key], texts = true, append(texts, c.text)
		}
	}
	if texts != nil {
		d.notify("needs-you", strings.Join(texts, "\n"))
	}
	return texts != nil
}

// notify runs the policy's command. The text goes in a variable, never on the shell line.
func (d *dispatcher) notify(event, text string) {
	const longest = 4000
	line := d.policy.Load().Run.Notify
	if line == "" {
		return
	}
	text = strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), longest)], "\x00", ""), "")
	d.notifying.Wait() // so that they arrive in order
	d.notifying.Go(func() {
		got, err := shell.Run(context.Background(), shell.Command{Line: line, Dir: d.agent.workDir(), Timeout: notifyTimeout, Output: io.Discard,
			Env: []string{"FLOW_AGENT=" + runName, "FLOW_EVENT=" + event, "FLOW_MESSAGE=" + text, "FLOW_PLAN=" + d.agent.dir}})
		if err != nil || got.Exit != 0 || got.TimedOut {
			d.record(journal.Record{Kind: journal.Note, Text: "the notify command failed: " + cmp.Or(summary(got.Tail), "it printed nothing")})
		}
	})
}
