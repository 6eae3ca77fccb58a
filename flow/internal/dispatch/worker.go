package dispatch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/flow/flow/flow/internal/brief"
	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

const (
	defaultSilence  = 15 * time.Minute
	defaultWorkTime = 2 * time.Hour
)

// runWorker starts the implementer, once or for each element, and leaves what it did on the step's branch.
func (t *task) runWorker(ctx context.Context) error {
	handouts, outputs := t.job.FilesForEach(), t.progress().Elements
	if t.work.Commit == "" || len(outputs) > len(handouts) {
		outputs = nil
	}
	for i := len(outputs); i < len(handouts) || t.work.Commit == ""; i++ {
		var output json.RawMessage
		var failure error
		if err := t.slot.Work.Begin(t.key); err != nil {
			return err
		}
		if i < len(handouts) {
			output, failure = t.turn(ctx, handouts[i], i)
		}
		// Also when it failed or was stopped: the next round goes on from there.
		whole := context.WithoutCancel(ctx)
		err := t.keepWork(whole)
		if _, lost := errors.AsType[*roundFailure](err); lost {
			return cmp.Or(failure, err)
		} else if err = cmp.Or(err, failure); err != nil {
			return err
		}
		// A worker that has asked a question has not finished: the next must hear the answer.
		if err := t.engine.View(whole, func(v *engine.View) error {
			_, err := t.current(v)
			return err
		}); fault.CodeOf(err) == fault.NotReady {
			return err
		}
		if t.job.Step.Each == nil {
			// A later round that only fixes the code need not say its output again.
			if output == nil {
				output = t.job.Output
			}
			outputs = append(outputs, output)
		} else if i < len(handouts) {
			outputs = append(outputs, output)
			t.report(journal.Record{Kind: journal.Element, Output: checks.ToJSON(output)})
		}
	}
	t.report(journal.Record{Kind: journal.Checking, Commit: t.work.Commit, Output: t.job.Gather(outputs)})
	return nil
}

// keepWork puts what the worker has written on the step's branch.
func (t *task) keepWork(ctx context.Context) error {
	w := t.slot.Work
	snapshot, err := w.Snapshot(ctx, t.base)
	if err != nil {
		// The next run takes the files in, once there is room for them.
		if err := t.stopIfDiskFull(err.Error()); err != nil {
			return err
		}
		_ = w.Remove() // the next reset tries again
		return &roundFailure{Text: "git could not read the workspace, so this attempt's work is lost", Detail: err.Error()}
	}
	if snapshot.LeftOut != nil {
		t.report(journal.Record{Kind: journal.Note, Text: "git ignored these when the step began, so they are left out: " + words.List(snapshot.LeftOut)})
	}
	if err = t.keep(ctx, t.base, snapshot.Tree); err == nil || t.stopIfDiskFull(err.Error()) == nil {
		w.End()
	}
	return err
}

// turn is one fresh context of the implementer. It returns the output that the worker left, if any.
func (t *task) turn(ctx context.Context, given checks.Files, element int) (json.RawMessage, error) {
	given = maps.Clone(given)
	given[checks.OutputVariable] = nil
	dir, env, err := given.Write()
	defer os.RemoveAll(dir)
	if err != nil {
		return nil, err
	}
	evidence := filepath.Join(dir, "evidence")
	if err := os.Mkdir(evidence, 0o700); err != nil {
		return nil, err
	}
	config := t.roles.implementer
	round := t.progress().Rounds + 1
	job := errand{in: t.slot.Work, task: "work", scratch: dir, barred: barredFromWork(*t.policy.Load()),
		env: append(env, evidenceVariable+"="+evidence, "FLOW_STEP="+t.key, "FLOW_ROUND="+strconv.Itoa(round))}
	var decisions string
	if err := t.engine.View(ctx, func(v *engine.View) (err error) {
		if job.prompt, err = assignment(v, t.job, config, element, t.progress()); err == nil {
			_, decisions = personsDecisions(v.Plan, v.Plan.Step(t.key))
		}
		return err
	}); err != nil {
		return nil, err
	}
	// The run was stopped in an earlier turn, and no finding tells of that turn's work.
	if st := t.progress(); t.work.Commit != "" && element == 0 && len(st.Findings) == 0 && st.HandOver.Summary == "" {
		job.prompt += cutOffNote
	}
	lastWords, last, err := t.runErrand(ctx, job, journal.Record{Kind: journal.Working, Step: t.key, Round: round, Commit: t.base, Text: elementName(t.job, element), Decisions: decisions})
	if failure, failed := errors.AsType[*role.Failure](err); failed {
		return nil, &roundFailure{Text: last.role + " " + failure.Why, Detail: failure.Tail, Log: last.path}
	} else if err != nil {
		return nil, err
	}
	t.keepHandOver(lastWords, evidence, element)
	return readOutput(filepath.Join(dir, checks.OutputVariable+".json"))
}

func elementName(j *checks.Job, i int) string {
	if j.Step.Each == nil {
		return ""
	}
	return "element " + strconv.Itoa(i+1) + " of " + strconv.Itoa(len(j.Elements))
}

// pathToFlow makes sure that a role can call flow.
func pathToFlow() (env []string) {
	if _, err := exec.LookPath("flow"); err != nil {
		if self := flowProgram(); self != "" {
			env = append(env, "PATH="+os.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(self))
		}
	}
	return env
}

// assignment is the implementer's whole prompt.
func assignment(v *engine.View, j *checks.Job, config plan.RoleConfig, element int, st journal.Standing) (string, error) {
	index, in, err := v.Brief(j.Step.ID)
	if err != nil {
		return "", err
	}
	a := brief.Assignment{Prompt: config.Prompt, Window: config.Window}
	if element == 0 {
		a.Earlier = st.HandOver
	}
	if element < len(j.Elements) {
		a.Element, a.Index, a.Of = string(j.Elements[element]), element+1, len(j.Elements)
	}
	for _, f := range st.Findings {
		a.Findings = append(a.Findings, brief.Finding{Summary: f.Text, Detail: f.Detail})
	}
	return index.Assign(in, a), nil
}

func readOutput(name string) (json.RawMessage, error) {
	var data []byte
	// Not a pipe, which would never open.
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		f, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		if data, err = io.ReadAll(io.LimitReader(f, checks.MaxOutputData+1)); err != nil {
			return nil, err
		}
	}
	switch text := bytes.TrimSpace([]byte(markdown.Decode(data))); {
	case len(data) > checks.MaxOutputData:
		return nil, &roundFailure{Text: "the file that $FLOW_OUTPUT names is larger than the limit of 64 KiB", Detail: "Put large results in a file of the project, and output its path."}
	case len(text) == 0:
		return nil, nil
	case !json.Valid(text):
		return nil, &roundFailure{Text: "the file that $FLOW_OUTPUT names is not JSON", Detail: string(text)}
	default:
		return text, nil
	}
}
