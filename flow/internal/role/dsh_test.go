//go:build unix

package role

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestDeepSeekHarnessIsReadThroughItsPlugin(t *testing.T) {
	const said = `{"dsh":"alive"}
{"dsh":"assistant/message","subagent":false,"data":{"message":{"content":[{"type":"reasoning","text":"no"},{"type":"text","text":"yes"}]},"usage":{"inputTokens":60,"outputTokens":1,"cacheReadTokens":40}}}
{"dsh":"assistant/message","subagent":true,"data":{"message":{"content":[{"type":"text","text":"no"}]},"usage":{"inputTokens":8,"outputTokens":1}}}
{"dsh":"turn/end","subagent":true,"data":{"reason":{"kind":"aborted"}}}
`
	dir := t.TempDir()
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	// It fails unless it is given its patch.
	if err := os.WriteFile(filepath.Join(dir, "dsh"), []byte("#!/bin/sh\ngrep -q flow-role \"$4\" && cat\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	for reason, want := range map[string]Failure{
		`"completed"`:  {},
		`"max-tokens"`: {Why: "reported an error"},
		`"error","error":{"message":"Slow down.","code":"RATE_LIMIT","status":429,"providerRetryAfterMs":2000}`: {Why: "rate limit", Transient: true, RetryAfter: 2 * time.Second},
		`"error","error":{"message":"Insufficient Balance","code":"QUOTA","status":402}`:                        {Why: "no credit", Unstartable: true},
		`"error","error":{"message":"llm-deepseek: no API key for provider route","code":"MISSING_CREDENTIAL"}`: {Why: "not signed in", Unstartable: true},
		`"error","error":{"message":"It ended early.","code":"STREAM_CLOSED"}`:                                  {Why: "may be temporary", Transient: true},
	} {
		job := jobOf(t, "")
		job.Config.Agent, job.Prompt = "dsh", said+`{"dsh":"turn/end","data":{"reason":{"kind":`+reason+"}}}\nyes\n"
		got, err := Work(t.Context(), job)
		f, failed := errors.AsType[*Failure](err)
		if got.Text != "yes" || spent(got.Usage) != "110 ?" || failed != (want.Why != "") ||
			failed && (!strings.Contains(f.Why, want.Why) || f.Transient != want.Transient || f.Unstartable != want.Unstartable || f.RetryAfter != want.RetryAfter) {
			t.Errorf("after %s, got %q for %s, and the error %#v", reason, got.Text, spent(got.Usage), err)
		}
	}
}
