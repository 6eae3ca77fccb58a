//go:build unix

package role

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/flow/flow/flow/plan"
)

func jobOf(t *testing.T, line string) Job {
	return Job{Config: plan.RoleConfig{Name: "builder", Run: line, Model: "big"}, At: Place{Work: t.TempDir(), Plan: "/plan"}, Timeout: time.Minute}
}

func spent(u Usage) string {
	tokens, usd := "?", "?"
	if u.Tokens != nil {
		tokens = fmt.Sprint(*u.Tokens)
	}
	if u.USD != nil {
		usd = fmt.Sprintf("%.4g", *u.USD)
	}
	return tokens + " " + usd
}

func TestAWorkerGetsItsPromptAndPlace(t *testing.T) {
	t.Setenv("CLAUDECODE", "1")
	t.Setenv("CLAUDE_CODE_CHILD_SESSION", "1")
	var transcript strings.Builder
	job := jobOf(t, `cat; echo "$FLOW_AGENT $FLOW_ROLE $FLOW_MODEL $FLOW_PLAN ${CLAUDECODE-unset}$CLAUDE_CODE_CHILD_SESSION"; pwd >&2`)
	job.Prompt, job.At.Env, job.At.Transcript = "do $(it)\n", []string{"FLOW_MODEL=last"}, &transcript
	got, err := Work(t.Context(), job)
	if want := "do $(it)\nbuilder builder last /plan unset"; err != nil || got.Text != want || spent(got.Usage) != "? ?" {
		t.Errorf("got %+v and the error %v", got, err)
	}
	if !strings.Contains(transcript.String(), job.At.Work) || !strings.Contains(transcript.String(), "do $(it)") {
		t.Errorf("the transcript is %q", &transcript)
	}
}

func TestACommandReportsItsUsage(t *testing.T) {
	var seen []string
	job := jobOf(t, `echo '{"usage": {"tokens": 5}}'; echo one; echo '{"usage": {"tokens": 3, "usd": 0.25}}'; echo '{"usage": {"tokens": 5, "usd": -1}}'
		echo '{"usage": "ls [-l]"}'; echo '{"usage": {"tokens": 99}}' >&2; printf '{"usage": {"tokens": 1e3}}'`)
	job.Watch = func(u Usage) bool { seen = append(seen, spent(u)); return true }
	got, err := Work(t.Context(), job)
	if err != nil || got.Text != "one\n"+`{"usage": "ls [-l]"}` || !reflect.DeepEqual(seen, []string{"5 ?", "5 0.25", "1000 0.25"}) {
		t.Errorf("got %q after %q, and the error %v", got.Text, seen, err)
	}
}

func TestAWorkerThatFailsHasStillUsedWhatItUsed(t *testing.T) {
	for line, want := range map[string]Failure{
		"exit 3":         {Why: "exited with 3"},
		"exit 75":        {Why: "exited with 75", Transient: true, OutOfQuota: true},
		"no-such-worker": {Why: "could not be started: a program in its command was not found on the PATH", Unstartable: true},
		"sleep 600":      {Why: "printed nothing for 1s, and was stopped"},
		"cat /dev/zero":  {Why: "printed more than the limit of 64 MiB, and was stopped"},

		`echo '{"usage": {"tokens": 7, "usd": 2}}'; sleep 600`: {Why: "used more than its budget, and was stopped"},
	} {
		job := jobOf(t, `echo '{"usage": {"tokens": 7}}'; `+line)
		job.Silence, job.Watch = time.Second, func(u Usage) bool { return u.USD == nil }
		got, err := Work(t.Context(), job)
		f, _ := errors.AsType[*Failure](err)
		if f != nil {
			want.Tail = f.Tail
		}
		if f == nil || *f != want || !strings.HasPrefix(spent(got.Usage), "7 ") {
			t.Errorf("%s used %s and gave %#v", line, spent(got.Usage), err)
		}
	}
}

func TestACancelledWorkerHasNotFailed(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job := jobOf(t, `echo '{"usage": {"tokens": 7}}'; sleep 600`)
	job.Watch = func(Usage) bool { cancel(); return true }
	if got, err := Work(ctx, job); !errors.Is(err, context.Canceled) || spent(got.Usage) != "7 ?" {
		t.Errorf("it used %s, with the error %v", spent(got.Usage), err)
	}
}

func TestAReviewersUsageMayComeAnywhere(t *testing.T) {
	const usage, verdict = `"usage": {"tokens": 7, "usd": 0.5}`, `"verdict": "approve", "reason": "fine"`
	for text, choice := range map[string]string{
		"{" + usage + "}\n{" + verdict + "}":    "approve",
		"{" + verdict + "}\r\n{" + usage + "}":  "approve",
		"{" + verdict + ", " + usage + "}":      "approve",
		"{\n" + verdict + ",\n" + usage + "\n}": "approve",
		"{" + usage + "}\nNo idea.":             "",
	} {
		job := jobOf(t, "echo '"+text+"'")
		got, err := Ask(t.Context(), job.Config, job.At, Packet{Key: "verdict", Choices: []string{"approve"}})
		if got.Choice != choice || (err == nil) != (choice != "") || got.Statement != "" || spent(got.Usage) != "7 0.5" {
			t.Errorf("%q gave %+v, using %s, and the error %v", text, got, spent(got.Usage), err)
		}
	}
}

func TestALongTranscriptKeepsItsStartAndEnd(t *testing.T) {
	for _, size := range []int{keptHead, keptHead + keptTail, 20 << 20} {
		var transcript strings.Builder
		job := jobOf(t, fmt.Sprintf("printf start; head -c %d /dev/zero; printf end", size-len("startend")))
		job.At.Transcript = &transcript
		got, err := Work(t.Context(), job)
		text, note := transcript.String(), ""
		if size > keptHead+keptTail {
			note = fmt.Sprintf("\n[flow: %d bytes left out]\n", size-keptHead-keptTail)
		}
		if err != nil || len(got.Text) > maxAnswer || len(text) != min(size, keptHead+keptTail)+len(note) || strings.ReplaceAll(text, "\x00", "") != "start"+note+"end" {
			t.Errorf("of %d bytes, %d were kept, with the error %v", size, len(text), err)
		}
	}
}
