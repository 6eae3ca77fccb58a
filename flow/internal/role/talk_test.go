//go:build unix

package role

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// acpShell is the protocol for an agent that is a shell script. It keeps what it hears in $HEARD.
const acpShell = `hear() { read -r line || exit; printf '%s\n' "$line" >>"$HEARD"; }
take() { hear; id=${line#*'"id":'}; id=${id%%,*}; }
send() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
result() { send "\"id\":$id,\"result\":{$1}"; }
refuse() { send "\"id\":$id,\"error\":{\"code\":$1,\"message\":\"$2\"}"; }
greet() { take; result '"protocolVersion":1,"agentInfo":{"name":"'$name'"}'; take; }
begin() { greet; result "\"sessionId\":\"s\"$1"; take; }
update() { send "\"method\":\"session/update\",\"params\":{\"sessionId\":\"${3:-s}\",\"update\":{\"sessionUpdate\":\"$1\",$2}}"; }
say() { update agent_message_chunk "\"content\":{\"type\":\"text\",\"text\":\"$1\"}" $2; }
ask() { send '"id":"p","method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"'$1'"'$2'},"options":[
	{"optionId":"always","name":"","kind":"allow_always"},{"optionId":"yes","name":"","kind":"allow_once"},{"optionId":"no","name":"","kind":"reject_once"}]}' | tr -d '\n'; echo; hear; }
end() { result "\"stopReason\":\"end_turn\"$1"; }
approve() { say '{\"verdict\": \"approve\", \"reason\": \"Fine.\"}'; end; }
`

// acpJob also returns what the agent has heard.
func acpJob(t *testing.T, script string) (Job, func() string) {
	job, heard := jobOf(t, acpShell+script), filepath.Join(t.TempDir(), "heard")
	job.Config.Agent, job.Config.Model, job.At.Env, job.Task = "acp", "", []string{"HEARD=" + heard}, "work"
	return job, func() string {
		data, _ := os.ReadFile(heard) // it may have heard nothing
		return string(data)
	}
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%s is missing, or out of order, in:\n%s", part, text)
		}
	}
}

func TestAnACPWorkerIsAllowedItsToolsAndGivesItsLastMessage(t *testing.T) {
	t.Parallel()
	job, heard := acpJob(t, `echo a warning; begin; say 'Let me see.'; update tool_call '"toolCallId":"a"'; ask a ',"kind":"edit"'
		send '"id":7,"method":"fs/write_text_file","params":{}'; hear
		update usage_update '"used":40,"size":99,"cost":{"amount":0.25,"currency":"USD"}'; update usage_update '"used":0,"cost":{"amount":9,"currency":"EUR"}'
		say '' | awk '{ for (i = 0; i < 3000; i++) print }'; say 'It is '; say 'not ' subagent; say done.; end ',"usage":{"totalTokens":90}'; sleep 600`)
	var seen []string
	job.Prompt, job.Watch = "do $(it)", func(u Usage) bool { seen = append(seen, spent(u)); return true }
	got, err := Work(t.Context(), job)
	if err != nil || got.Text != "It is done." || spent(got.Usage) != "90 0.25" || strings.Join(seen, ", ") != "40 0.25" {
		t.Errorf("got %q for %s after %q, and the error %v", got.Text, spent(got.Usage), seen, err)
	}
	wantInOrder(t, heard(), job.At.Work, `"command":"flow"`, `{"name":"FLOW_TASK","value":"work"}`, "do $(it)", `"optionId":"yes"`, "Method not found")
}

func TestALongRequestOfAnACPAgentIsAnswered(t *testing.T) {
	t.Parallel()
	// It is longer than the SDK reads, and than a reviewer that is a command may print.
	job, heard := acpJob(t, `begin; printf '{"jsonrpc":"2.0","id":1,"method":"session/request_permission","params":{"toolCall":{"toolCallId":"a","kind":"edit","title":"'
		head -c 11000000 /dev/zero | tr '\0' x; echo '"},"options":[{"optionId":"no","kind":"reject_once"}]}}'; hear; approve`)
	if answer, err := Ask(t.Context(), job.Config, job.At, Packet{Key: "verdict", Choices: []string{"approve"}}); err != nil || answer.Choice != "approve" {
		t.Errorf("got %+v and the error %v", answer, err)
	}
	wantInOrder(t, heard(), `"optionId":"no"`)
}

func TestAnACPAgentIsAskedInTheWayThatItKnows(t *testing.T) {
	const option = `',"configOptions":[{"type":"select","id":"brain","name":"","category":"model","currentValue":"a","options":[]}]'`
	for script, want := range map[string][]string{
		`begin ` + option + `; result '"configOptions":[]'; take; end`: {"session/set_config_option", `"brain"`, `"big"`, "session/prompt"},
		`begin; result; take; end`:                                     {"session/set_model", `"big"`, "session/prompt"},
		`: $FLOW_MODEL; begin; end`:                                    {"session/new", "session/prompt"},

		`: $FLOW_MODEL; greet; refuse -32602 'no servers'; take; result '"sessionId":"s"'; take; end`: {`"command":"flow"`, `"mcpServers":[]`, "session/prompt"},
	} {
		job, heard := acpJob(t, script)
		job.Config.Model = "big"
		if _, err := Work(t.Context(), job); err != nil {
			t.Errorf("%s: %v", script, err)
		}
		wantInOrder(t, heard(), want...)
	}
}

func TestAnACPReviewerMayOnlyRead(t *testing.T) {
	packet := Packet{Key: "verdict", Choices: []string{"approve", "reject"}, Folder: "/workspace"}
	packet.Copy = Copy{Described: "left-out.diff", To: func(_ context.Context, folder string) error {
		return os.WriteFile(filepath.Join(folder, "left-out.diff"), []byte("+a lock file\n"), 0o600)
	}}
	job, heard := acpJob(t, `cat left-out.diff >>"$HEARD"; name=Copilot; begin ',"modes":{"currentModeId":"yolo","availableModes":[{"id":"yolo","name":""},{"id":"default","name":""}]}'; result; take
		ask a ',"kind":"edit"'; ask b ',"kind":"execute"'; ask c; update tool_call '"toolCallId":"d","kind":"read"'; ask d
		update tool_call_update '"toolCallId":"a","status":"completed"'; say 'Info: Operation cancelled by user'; end; take; approve`)
	if answer, err := Ask(t.Context(), job.Config, job.At, packet); err != nil || answer.Choice != "approve" {
		t.Errorf("got %+v and the error %v", answer, err)
	}
	wantInOrder(t, heard(), "+a lock file", "flow-role-", `"mcpServers":[]`, `"modeId":"default"`, "left-out.diff", `"no"`, `"no"`, `"no"`, `"yes"`, "You may only read")

	job, _ = acpJob(t, `begin; update tool_call '"toolCallId":"a","kind":"edit","title":"Write x"'; update tool_call_update '"toolCallId":"a","status":"completed"'; approve`)
	answer, err := Ask(t.Context(), job.Config, job.At, packet)
	if f, ok := errors.AsType[*Failure](err); !ok || !strings.Contains(f.Why, "without asking") || f.Tail != "Write x" || answer.Choice != "" {
		t.Errorf("after a write that it did not ask for, got %+v and the error %v", answer, err)
	}
}

func TestHowAnACPAgentFails(t *testing.T) {
	noSession := Failure{Why: "began no session", Unstartable: true}
	for script, want := range map[string]Failure{
		`no-such-agent`:                                           {Why: "was not found on the PATH", Unstartable: true},
		`echo usage: agent`:                                       noSession,
		`echo unknown flag >&2; exit 2`:                           noSession,
		`take; result '"protocolVersion":2'; hear`:                noSession,
		`begin; refuse -32601 'no such method'; hear`:             noSession,
		`greet; refuse -32000 Who; take; refuse -32000 Who; hear`: {Why: "is not signed in", Unstartable: true},
		`ready; refuse 429 Wait; hear`:                            {Why: "hit a rate limit", Transient: true},
		`ready; refuse -32603 Overloaded; hear`:                   {Why: "overloaded", Transient: true},
		`ready; refuse -32603 Oops; hear`:                         {Why: "may be temporary", Transient: true},
		`ready; refuse -32603 'Prompt is too long'; hear`:         {Why: "more text than its model"},
		`ready; result '"stopReason":"max_tokens"'; hear`:         {Why: "reported an error"},
		`ready; say 'rate limit'; exit 3`:                         {Why: "exited with 3"},
		`name=Copilot; ready; say 'Error: Authentication failed with provider at http://127.0.0.1:39595 (HTTP 401). Check your COPILOT_PROVIDER_API_KEY'; end`: {Why: "is not signed in", Unstartable: true},

		`ready; refuse -32603 "Internal error: You've hit your session limit · resets 8:10am"; hear`: {Why: "hit a rate limit", Transient: true},
		`ready; refuse -32000 'Rate limit exceeded'; hear`:                                           {Why: "hit a rate limit", Transient: true},

		`ready; head -c 68000000 /dev/zero; hear`:          {Why: "reported an error"},
		`ready; say half`:                                  {Why: "without a finished answer", Transient: true},
		`ready; sleep 600`:                                 {Why: "printed nothing for"},
		`ready; while say more; do sleep 0.1; done`:        {Why: "timed out"},
		`ready; update usage_update '"used":9'; sleep 600`: {Why: "more than its budget"},
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			job, _ := acpJob(t, "ready() { begin; result; take; }; "+script)
			job.Config.Model, job.Watch = "big", func(Usage) bool { return false }
			switch want.Why {
			case "timed out":
				job.Timeout = time.Second
			case "printed nothing for":
				job.Silence = time.Second
			}
			_, err := Work(t.Context(), job)
			if f, ok := errors.AsType[*Failure](err); !ok || !strings.Contains(f.Why, want.Why) || f.Transient != want.Transient || f.Unstartable != want.Unstartable {
				t.Errorf("got %#v, want %+v", err, want)
			}
		})
	}
}

func TestAnACPAgentEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	job, _ := acpJob(t, `begin; update usage_update '"used":9'; sleep 600`)
	job.Watch = func(Usage) bool { cancel(); return true }
	if got, err := Work(ctx, job); !errors.Is(err, context.Canceled) || spent(got.Usage) != "9 ?" {
		t.Errorf("got %+v and the error %v", got, err)
	}
}

func TestASecretThatAnACPAgentSaysInPiecesIsMasked(t *testing.T) {
	t.Setenv("SOME_KEY", "sk-quince-jelly")
	var transcript strings.Builder
	job, _ := acpJob(t, `begin; say 'It is sk-qui'; echo a warning; say nce-je; say 'lly, yes'; exit 1`)
	job.At.Transcript = &transcript
	got, err := Work(t.Context(), job)
	f, _ := errors.AsType[*Failure](err)
	for _, text := range []string{got.Text, transcript.String(), f.Tail} {
		if !strings.Contains(text, "***, yes") || strings.Contains(text, "nce-je") {
			t.Errorf("got %q", text)
		}
	}
}
