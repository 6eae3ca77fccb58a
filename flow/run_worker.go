package flow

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
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/brief"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/plan"
)

const (
	defaultSilence  = 15 * time.Minute
	defaultWorkTime = 2 * time.Hour
)

// employ starts the implementer, once or for each element, and leaves what it did on the step's branch.
func (t *task) employ(ctx context.Context) error {
	base, handouts, outputs := t.bench.base, t.job.handouts(), t.standing().Elements
	if t.work.Commit == "" || len(outputs) > len(handouts) {
		outputs = nil
	}
	for i := len(outputs); i < len(handouts) || t.work.Commit == ""; i++ {
		var output json.RawMessage
		var failure error
		if i < len(handouts) {
			output, failure = t.turn(ctx, handouts[i], i)
		}
		// Also when it failed or was stopped: the next round goes on from there.
		whole := context.WithoutCancel(ctx)
		tree, err := t.bench.Snapshot(whole)
		if err != nil {
			_ = t.bench.Remove()
			t.bench = nil
			return cmp.Or[error](failure, &setback{Text: "git could not read the worktree, so this attempt's work is lost", Detail: err.Error()})
		}
		if err := cmp.Or(t.keep(whole, base, tree), failure); err != nil {
			return err
		}
		// A worker that has asked a question has not finished: the next must hear the answer.
		if err := t.engine.peek(whole, func(s *scene) error {
			_, err := t.current(s)
			return err
		}); codeOf(err) == "not-ready" {
			return err
		}
		if t.job.step.Each == nil {
			// A later round that only mends the code need not say its output again.
			if output == nil {
				output = t.job.output
			}
			outputs = append(outputs, output)
		} else if i < len(handouts) {
			outputs = append(outputs, output)
			t.tell(journal.Record{Kind: journal.Element, Output: toJSON(output)})
		}
	}
	t.tell(journal.Record{Kind: journal.Checking, Commit: t.work.Commit, Output: t.job.gather(outputs)})
	return nil
}

// turn is one fresh context of the implementer. It returns the output that the worker left, if any.
func (t *task) turn(ctx context.Context, given handout, element int) (json.RawMessage, error) {
	given = maps.Clone(given)
	given[outputVariable] = nil
	dir, env, err := given.write()
	defer os.RemoveAll(dir)
	if err != nil {
		return nil, err
	}
	config := t.cast.implementer
	job := role.Job{
		Config: config, Writable: []string{t.engine.dir, filepath.Dir(t.job.renewer.path), dir},
		Timeout: cmp.Or(config.Timeout, defaultWorkTime), Silence: cmp.Or(t.policy.Load().Run.Silence, defaultSilence),
		At: role.Place{Work: t.bench.dir, Plan: t.engine.dir, Env: append(env, t.environment()...)},
	}
	if err := t.engine.peek(ctx, func(s *scene) (err error) {
		job.Prompt, err = s.assignment(t.job, config, element, t.standing().Findings)
		return err
	}); err != nil {
		return nil, err
	}
	var log string
	err = t.attempt(ctx, t.key, config.Name, func(ctx context.Context, m *meter) (role.Usage, error) {
		log, job.At.Transcript, job.Watch = m.path, m.log, m.watch
		t.tell(journal.Record{Kind: journal.Working, Role: config.Name, Commit: t.bench.base, Log: log, Text: t.job.elementName(element)})
		outcome, err := role.Work(ctx, job)
		return outcome.Usage, err
	})
	if failure, failed := errors.AsType[*role.Failure](err); failed {
		return nil, &setback{Text: config.Name + " " + failure.Why, Detail: failure.Tail, Log: log}
	} else if err != nil {
		return nil, err
	}
	return readOutput(filepath.Join(dir, outputVariable+".json"))
}

func (j *job) elementName(i int) string {
	if j.step.Each == nil {
		return ""
	}
	return "element " + strconv.Itoa(i+1) + " of " + strconv.Itoa(len(j.elements))
}

// environment tells a role which step it is on, and makes sure that it can call flow.
func (t *task) environment() []string {
	env := []string{"FLOW_STEP=" + t.key, "FLOW_ROUND=" + strconv.Itoa(t.standing().Rounds+1)}
	if _, err := exec.LookPath("flow"); err != nil {
		if self, _ := os.Executable(); strings.TrimSuffix(filepath.Base(self), ".exe") == "flow" {
			env = append(env, "PATH="+os.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(self))
		}
	}
	return env
}

// assignment is the implementer's whole prompt.
func (s *scene) assignment(j *job, config plan.RoleConfig, element int, findings []journal.Record) (string, error) {
	in, err := s.briefInput(ContextOptions{Step: j.step.ID})
	if err != nil {
		return "", err
	}
	a := brief.Assignment{Prompt: config.Prompt, Window: config.Window}
	if element < len(j.elements) {
		a.Element, a.Index, a.Of = string(j.elements[element]), element+1, len(j.elements)
	}
	for _, f := range findings {
		a.Findings = append(a.Findings, brief.Finding{Summary: f.Text, Detail: f.Detail})
	}
	return brief.Assign(in, a), nil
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
		if data, err = io.ReadAll(io.LimitReader(f, maxRunData+1)); err != nil {
			return nil, err
		}
	}
	switch text := bytes.TrimSpace(bytes.TrimPrefix(readable(data), []byte("\ufeff"))); {
	case len(data) > maxRunData:
		return nil, &setback{Text: "the file that $FLOW_OUTPUT names is larger than the limit of 64 KiB", Detail: "Put large results in a file of the project, and output its path."}
	case len(text) == 0:
		return nil, nil
	case !json.Valid(text):
		return nil, &setback{Text: "the file that $FLOW_OUTPUT names is not JSON", Detail: string(text)}
	default:
		return text, nil
	}
}
