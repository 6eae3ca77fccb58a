//go:build unix

package role

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// standIn puts a script in the place of an agent. The events in these tests are cut down from those of the real programs.
func standIn(t *testing.T, agent, script string, events ...string) Job {
	t.Helper()
	bin := t.TempDir()
	text := "#!/bin/sh\ncat <<'END'\n" + strings.Join(events, "\n") + "\nEND\n" + script + "\n"
	if err := os.WriteFile(filepath.Join(bin, agent), []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("CODEX_HOME", bin)
	job := jobOf(t, "")
	job.Config.Agent = agent
	return job
}

const (
	claudeStart      = `{"type":"stream_event","event":{"type":"message_start","message":{"id":"m1","usage":{"input_tokens":60,"cache_read_input_tokens":30,"cache_creation_input_tokens":10,"output_tokens":1}}}}`
	codexText        = `{"type":"item.completed","item":{"type":"agent_message","text":"yes"}}`
	geminiText       = `{"type":"message","role":"assistant","content":"yes"}`
	openCodeOverflow = `{"type":"error","error":{"name":"ContextOverflowError","data":{"message":"prompt is too long: 250000 tokens > 200000 maximum"}}}`
	openCodeText     = `{"type":"text","part":{"text":"yes"}}`
)

func TestPresetsReadTheLastMessageAndTheUsage(t *testing.T) {
	for _, c := range []struct {
		agent, seen string
		events      []string
	}{
		{"claude", "101 ?, 120 ?, 125 ?, 200 0.5", []string{
			"a warning", claudeStart,
			`{"type":"assistant","message":{"id":"m1","usage":{"input_tokens":60,"output_tokens":1}}}`,
			`{"type":"stream_event","event":{"type":"message_delta","usage":{"output_tokens":20}}}`,
			`{"type":"assistant","parent_tool_use_id":"t","message":{"id":"m2","usage":{"input_tokens":5}}}`,
			`{"type":"result","result":"yes","errors":{},"total_cost_usd":0.5,"modelUsage":{"a":{"inputTokens":100,"cacheReadInputTokens":30},"b":{"outputTokens":60,"cacheCreationInputTokens":10}}}`,
		}},
		{"claude", "", []string{`{"type":"result","result":"yes"}`}},
		{"claude", "100 ?", []string{`{"type":"result","result":"yes","total_cost_usd":0,"modelUsage":{"a":{"inputTokens":100}}}`}},
		{"codex", "303 ?", []string{
			`{"type":"error","message":"Reconnecting... 1/5"}`, codexText, `{"type":"item.completed","item":{"type":"reasoning","text":"no"}}`,
			`{"type":"turn.completed","usage":{"input_tokens":300,"cached_input_tokens":120,"output_tokens":3,"reasoning_output_tokens":2}}`,
		}},
		{"gemini", "303 ?", []string{
			geminiText, `{"type":"tool_use"}`, `{"type":"message","role":"user","content":"no"}`,
			`{"type":"message","role":"assistant","content":"y"}`, `{"type":"message","role":"assistant","content":"es"}`,
			`{"type":"result","status":"success","stats":{"total_tokens":303}}`,
		}},
		{"opencode", "101 ?, 116 0.25, 116 0.5", []string{
			openCodeText, `{"type":"step_finish","part":{"tokens":{"total":101,"input":60},"cost":0}}`, `{"type":"step_start"}`, openCodeText,
			`{"type":"step_finish","part":{"tokens":{"input":1,"output":2,"reasoning":3,"cache":{"read":4,"write":5}},"cost":0.25}}`,
			`{"type":"step_finish","part":{"cost":0.25}}`,
		}},
	} {
		var seen []string
		var transcript strings.Builder
		job := standIn(t, c.agent, "", c.events...)
		job.At.Transcript, job.Watch = &transcript, func(u Usage) bool { seen = append(seen, spent(u)); return true }
		got, err := Work(t.Context(), job)
		if err != nil || got.Text != "yes" || strings.Join(seen, ", ") != c.seen {
			t.Errorf("%s said %q, using %q, with the error %v", c.agent, got.Text, seen, err)
		}
		if text := transcript.String(); strings.Contains(text, "stream_event") || !strings.HasSuffix(text, c.events[len(c.events)-1]+"\n") {
			t.Errorf("the transcript of %s is %s", c.agent, text)
		}
	}
}

func TestCodexHasUsedWhatItsSessionSays(t *testing.T) {
	job := standIn(t, "codex", `day=$CODEX_HOME/sessions/2026/01/02; mkdir -p "$day"
		used() { echo '{"payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":'$2',"output_tokens":1}}}}' >>"$day/rollout-noon-$1.jsonl"; }
		used other 900; used ours 100; echo '`+codexText+`'; used ours 200; exit 1`, `{"type":"thread.started","thread_id":"ours"}`)
	if got, err := Work(t.Context(), job); err == nil || spent(got.Usage) != "201 ?" {
		t.Errorf("it used %s, with the error %v", spent(got.Usage), err)
	}
}

func TestAFailureSaysWhetherToTryAgain(t *testing.T) {
	codexFails := func(words string) string { return fmt.Sprintf(`{"type":"turn.failed","error":{"message":%q}}`, words) }
	geminiFails := func(words string) string {
		return fmt.Sprintf(`{"type":"result","status":"error","error":{"message":"[API Error: %s]"}}`, words)
	}
	const again, never, failed = "transient", "unstartable", ""
	for _, c := range []struct {
		agent, events, script, want, why string
		wait                             time.Duration
	}{
		{"claude", `{"type":"result","is_error":true,"api_error_status":529,"result":"x"}`, "exit 1", again, "overloaded", 0},
		{"claude", fmt.Sprintf(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%d}}`, time.Now().Add(time.Hour).Unix()) + "\n" +
			`{"type":"assistant","error":"rate_limit"}` + "\n" + `{"type":"result","is_error":true,"result":"x"}`, "exit 1", again, "rate limit", time.Hour},
		{"claude", `{"type":"assistant","error":"billing_error"}` + "\n" + `{"type":"result","is_error":true,"api_error_status":400}`, "exit 1", never, "credit", 0},
		{"claude", `{"type":"result","is_error":true,"result":"Not logged in · Please run /login"}`, "exit 1", never, "signed in", 0},
		{"claude", `{"type":"result","is_error":true,"api_error_status":400,"result":"Prompt is too long"}`, "", failed, "more text than its model", 0},
		{"claude", `{"type":"result","is_error":true,"api_error_status":400,"result":"API Error: 400 You have reached your specified API usage limits."}`, "exit 1", again, "rate limit", 0},
		{"claude", `{"type":"result","is_error":true,"api_error_status":400,"result":"API Error: 400 You're out of extra usage."}`, "exit 1", again, "rate limit", 0},
		{"claude", `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":9999999999,"isUsingOverage":true}}` + "\n" +
			`{"type":"result","is_error":true,"api_error_status":529}`, "exit 1", again, "overloaded", 0},
		{"codex", `{"type":"error","message":"Reconnecting... 1/5"}`, "sleep 120", again, "timed out", 0},
		{"claude", `{"type":"assistant","message":{"content":"status 429: rate limit"}}`, "exit 1", failed, "exited with 1", 0},
		{"claude", `{"type":"system","subtype":"api_retry"}`, "sleep 120", again, "printed nothing", 0},
		{"claude", `{"type":"system","subtype":"api_retry"}` + "\n" + claudeStart, "sleep 120", failed, "printed nothing", 0},
		{"claude", "error: unknown option", "exit 1", never, "before it began", 0},
		{"claude", "", "kill -9 $$", failed, "exited with 137", 0},
		{"claude", "yes", "", failed, "without a finished answer", 0},
		{"claude", `{"type":"result","is_error":true,"api_error_status":429,"result":"Your org is out of usage · add funds to continue"}`, "exit 1", never, "credit", 0},
		{"codex", codexFails("Policy-restricted capacity is unavailable. Please try again later."), "exit 1", again, "overloaded", 0},
		{"codex", codexFails("Error while reading the server response: error decoding response body"), "exit 1", again, "connection", 0},
		{"codex", codexFails("To use Codex with your ChatGPT plan, upgrade to Plus: https://chatgpt.com/explore/plus."), "exit 1", never, "credit", 0},
		{"codex", codexFails("You’ve hit your usage limit. Upgrade to Plus to continue using Codex (https://chatgpt.com/explore/plus), or try again later."), "exit 1", again, "rate limit", 0},
		{"codex", "error: unexpected argument '-c' found", "exit 2", never, "before it began", 0},
		{"gemini", geminiFails("Your project has exceeded its monthly spending cap."), "exit 173", never, "credit", 0},
		{"gemini", geminiFails("You have exhausted your daily quota on this model."), "exit 1", again, "rate limit", time.Hour},
		{"opencode", `{"type":"flow_limit","message":"Scripted refusal.","wait":7199980}`, "exit 1", again, "rate limit", 2 * time.Hour},
		{"opencode", `{"type":"step_finish"}` + "\n" + openCodeOverflow, "exit 1", failed, "more text than its model", 0},
		{"codex", codexText, "", again, "without a finished answer", 0},
		{"codex", codexFails("exceeded retry limit, last status: 429 Too Many Requests"), "exit 1", again, "rate limit", 0},
		{"codex", codexFails("stream disconnected before completion: Transport error"), "exit 1", again, "connection", 0},
		{"codex", codexFails("unexpected status 401 Unauthorized: x"), "exit 1", never, "signed in", 0},
		{"codex", codexFails("Quota exceeded. Check your plan and billing details."), "exit 1", never, "credit", 0},
		{"codex", codexText + "\n" + codexFails("Codex ran out of room in the model's context window."), "", failed, "more text than its model", 0},
		{"gemini", geminiFails("You exceeded your current quota, please check your plan and billing details. Please retry in 120s."), "exit 1", again, "rate limit", 2 * time.Minute},
		{"gemini", geminiFails("x"), "exit 247", again, "overloaded", 0},
		{"gemini", geminiFails("terminated"), "exit 1", again, "connection", 0},
		{"gemini", geminiFails("API key not valid."), "exit 144", never, "signed in", 0},
		{"gemini", "you must specify the GEMINI_API_KEY environment variable.", "exit 41", never, "signed in", 0},
		{"opencode", `{"type":"error","error":{"data":{"statusCode":429,"responseHeaders":{"retry-after":"180"}}}}`, "exit 1", again, "rate limit", 3 * time.Minute},
		{"opencode", `{"type":"error","error":{"data":{"isRetryable":true}}}`, "exit 1", again, "temporary", 0},
		{"opencode", `{"type":"error","error":{"data":{"statusCode":404}}}`, "exit 1", never, "model", 0},
		{"opencode", "Error: database is locked", "exit 1", again, "", 0},
		{"opencode", openCodeText + "\n" + `{"type":"step_finish"}` + "\n" + `{"type":"error"}`, "", failed, "reported an error", 0},
	} {
		job := standIn(t, c.agent, c.script, c.events)
		switch c.why {
		case "printed nothing":
			job.Silence = time.Second
		case "timed out":
			job.Timeout = time.Second
		}
		_, err := Work(t.Context(), job)
		f, _ := errors.AsType[*Failure](err)
		if f == nil || f.Transient != (c.want == again) || f.Unstartable != (c.want == never) || !strings.Contains(f.Why, c.why) || f.RetryAfter.Round(time.Minute) != c.wait {
			t.Errorf("%s printed %s, and gave %#v", c.agent, c.events, err)
		}
	}
}

func TestAWaitIsReadFromTheAgentsWords(t *testing.T) {
	now := time.Date(2026, 12, 25, 14, 0, 0, 0, time.FixedZone("here", 3600))
	for words, want := range map[string]string{
		"Please try again in 250ms.":               "250ms",
		"Please retry in 34.5s.":                   "34.5s",
		"Your quota will reset after 2h3m4s.":      "2h3m4s",
		"Try again in 1 day 2 hours, 3 minutes.":   "26h3m0s",
		"or try again at 3:45 PM.":                 "1h46m0s",
		"Try again at Dec 26th, 2026 1:00 AM.":     "11h1m0s",
		"Try again at 9:00 AM.":                    "0s",
		"try again in a moment, or after 5 things": "0s",
	} {
		if got := (problem{Message: words}).wait(now).String(); got != want {
			t.Errorf("%q gave %s, want %s", words, got, want)
		}
	}
}

func TestAWritableFolderStaysOneArgument(t *testing.T) {
	const folder = `/a "b" $(touch owned) c`
	t.Setenv("GEMINI_SANDBOX", "true")
	for agent, want := range map[string]string{
		"claude": `--settings={"sandbox":{"filesystem":{"allowWrite":["/a \"b\" $(touch owned) c"]}}}`,
		"codex":  "--add-dir=" + folder,
		"gemini": "--include-directories=" + folder,
	} {
		var transcript strings.Builder
		job := standIn(t, agent, `printf '%s\n' "$@"`)
		job.Writable, job.At.Transcript = []string{folder}, &transcript
		if _, _ = Work(t.Context(), job); !strings.Contains(transcript.String(), "\n"+want+"\n") {
			t.Errorf("%s was given%s", agent, &transcript)
		}
	}
}

func TestOpenCodeHasFinishedAfterAnOverflowAndHasPaidForItsSubagents(t *testing.T) {
	const step = `"part":{"tokens":{"total":101},"cost":0}}`
	job := standIn(t, "opencode", "exit 1", `{"type":"flow_subagent_step",`+step, openCodeOverflow, `{"type":"step_start"}`, openCodeText, `{"type":"step_finish",`+step)
	if got, err := Work(t.Context(), job); err != nil || got.Text != "yes" || spent(got.Usage) != "202 ?" {
		t.Errorf("it said %q and used %s, with the error %v", got.Text, spent(got.Usage), err)
	}
}

func TestAWorkerIsStartedAsItsAgentNeeds(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("GOCACHE", cache)
	t.Setenv("OPENCODE_CONFIG_CONTENT", `{"model":"own","plugin":["own"]}`)
	given := func(agent, codexConfig string) string {
		var transcript strings.Builder
		job := standIn(t, agent, `printf '%s\n' "$@" "$OPENCODE_CONFIG_CONTENT"; cat`)
		if err := os.WriteFile(filepath.Join(os.Getenv("CODEX_HOME"), "config.toml"), []byte(codexConfig), 0o600); err != nil {
			t.Fatal(err)
		}
		job.Prompt, job.USD, job.At.Transcript = "Document each @param.", 1.5, &transcript
		_, _ = Work(t.Context(), job)
		return transcript.String()
	}
	for agent, wanted := range map[string][]string{
		"claude":   {"--max-budget-usd=1.5", `each @param."},{"type":"text"`},
		"codex":    {"network_access=true", "--add-dir=" + cache, "# Your sandbox"},
		"gemini":   {`each \@param`, "a backslash was put"},
		"opencode": {`{"model":"own","plugin":["own","file:///`},
	} {
		got := given(agent, "# network_access = false\n")
		for _, want := range wanted {
			if !strings.Contains(got, want) {
				t.Errorf("%s was not given %s, but:\n%s", agent, want, got)
			}
		}
	}
	if got := given("codex", "[sandbox_workspace_write]\nnetwork_access = false\n"); strings.Contains(got, "network_access") {
		t.Errorf("the user has turned the network off, and Codex was given:\n%s", got)
	}
}
