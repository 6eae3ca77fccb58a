// Package role starts a configured role with a fresh context, and reads its answer.
//
// Whatever the plan or a draft says reaches the role on standard input or in a
// variable, and never as part of a shell line.
package role

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/shell"
	"github.com/flow/flow/flow/plan"
)

const (
	defaultTimeout = 10 * time.Minute
	maxOutput      = 8 << 20
	maxAnswer      = 64 << 10
)

// sessionMarkers would tell the role's agent that it is a part of the caller's session.
const sessionMarkers = "CLAUDECODE CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SESSION_ID CLAUDE_CODE_SSE_PORT CLAUDE_ENV_FILE CLAUDE_PROJECT_DIR " +
	"CODEX_THREAD_ID CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED GEMINI_CLI GEMINI_SESSION_ID OPENCODE OPENCODE_PID CURSOR_AGENT AI_AGENT"

// A Place is the folders of a plan.
type Place struct {
	Work string // where the plan's commands run
	Plan string
}

// A Failure is why a role gave no answer. Why reads on from the role's name, and holds nothing that the role printed.
type Failure struct{ Why, Tail string }

func (f *Failure) Error() string { return f.Why }

// Ask starts a role that is only to judge, and returns its choice. Anything short of a clean exit and
// a readable answer is a *Failure.
func Ask(ctx context.Context, config plan.RoleConfig, at Place, packet Packet) (Answer, error) {
	command := shell.Command{
		Line: config.Run, Dir: at.Work, Stdin: strings.NewReader(packet.text(config)), Timeout: cmp.Or(config.Timeout, defaultTimeout),
		Env:    []string{"FLOW_AGENT=" + config.Name, "FLOW_ROLE=" + config.Name, "FLOW_MODEL=" + config.Model, "FLOW_PLAN=" + at.Plan},
		Output: &meter{left: maxOutput}, KeepStdout: maxOutput,
	}
	agent := presetFor(config.Agent)
	if config.Agent != "" {
		// In the project's folder, an agent would load instructions, hooks and servers that the draft's author can write.
		dir, err := agent.emptyFolder()
		defer os.RemoveAll(dir)
		if err != nil {
			return Answer{}, &Failure{Why: "could not be started", Tail: err.Error()}
		}
		command.Line, command.Dir, command.Env = agent.commandLine(config.Model != ""), dir, append(command.Env, agent.env...)
	}
	command.Line = withoutMarkers(command.Line)
	got, err := shell.Run(ctx, command)
	if failure := failureOf(config, command.Timeout, got, err); failure != nil {
		return Answer{}, failure
	}
	text, err := agent.read(got.Stdout)
	if err != nil {
		return Answer{}, &Failure{Why: err.Error(), Tail: got.Tail}
	}
	answer, err := packet.read(text)
	if err != nil {
		return Answer{}, &Failure{Why: err.Error(), Tail: tail(cmp.Or(strings.TrimSpace(text), got.Tail))}
	}
	return answer, nil
}

func failureOf(config plan.RoleConfig, timeout time.Duration, got shell.Result, err error) *Failure {
	switch {
	case errors.Is(err, errFlood):
		return &Failure{Why: fmt.Sprintf("printed more than the limit of %d MiB, and was stopped", maxOutput>>20)}
	case err != nil:
		return &Failure{Why: "could not be run", Tail: err.Error()}
	case got.TimedOut:
		return &Failure{Why: fmt.Sprintf("timed out after %s, and was stopped", timeout), Tail: got.Tail}
	case got.Missing:
		return &Failure{Why: "could not be started: " + cmp.Or(config.Agent, "a program that it names") + " was not found on the PATH", Tail: got.Tail}
	case got.Exit != 0:
		return &Failure{Why: fmt.Sprintf("exited with %d", got.Exit), Tail: got.Tail}
	}
	return nil
}

func (p preset) emptyFolder() (string, error) {
	dir, err := os.MkdirTemp("", "flow-role-")
	for name, text := range p.files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
		}
	}
	return dir, err
}

func withoutMarkers(line string) string {
	if runtime.GOOS == "windows" {
		return `set "` + strings.ReplaceAll(sessionMarkers, " ", `=" & set "`) + `=" & ` + line
	}
	return "unset " + sessionMarkers + "; " + line
}

func tail(text string) string {
	const most = 1 << 10
	return strings.ToValidUTF8(text[max(len(text)-most, 0):], "")
}

var errFlood = errors.New("too much output")

// A meter fails once it has been given too much, which stops the command.
type meter struct{ left int }

func (m *meter) Write(p []byte) (int, error) {
	if m.left -= len(p); m.left < 0 {
		return 0, errFlood
	}
	return len(p), nil
}
