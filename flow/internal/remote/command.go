package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/shutdown"
)

const noAnswer = "it gave no answer in "

func isTimeout(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && strings.HasPrefix(failure.Words, noAnswer)
}

// exchange runs a git command that talks to the remote.
func (s *Session) exchange(patience time.Duration, input []string, args ...string) (string, error) {
	name := s.remote.Name
	if !s.known {
		// git would take any other name for a path.
		if _, err := s.local(nil, "config", "--get", "remote."+name+".url"); err != nil {
			return "", cmp.Or[error](s.ctx.Err(), &Error{Remote: name, Words: "this clone has no remote of that name"})
		}
		s.known = true
	}
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	out, err := s.run(ctx, input, args)
	switch {
	case err == nil || s.ctx.Err() != nil:
		return out, cmp.Or(s.ctx.Err(), err)
	case ctx.Err() != nil:
		return "", &Error{Remote: name, Words: noAnswer + patience.String()}
	}
	return "", &Error{Remote: name, Words: err.Error()}
}

func (s *Session) local(input []string, args ...string) (string, error) {
	out, err := s.run(s.ctx, input, args)
	if err != nil {
		return "", cmp.Or(s.ctx.Err(), fmt.Errorf("git: %w", err))
	}
	return out, nil
}

// objects returns the content of each object. In a partial clone that can take a fetch, which must not prompt either.
func (s *Session) objects(ids []string) (contents []string, err error) {
	if ids == nil {
		return nil, nil
	}
	out, err := s.exchange(s.remote.transfer, ids, "cat-file", "--batch")
	for i := 0; i < len(ids) && err == nil; i++ {
		header, rest, _ := strings.Cut(out, "\n")
		size, sizeErr := strconv.Atoi(header[strings.LastIndexByte(header, ' ')+1:])
		if sizeErr != nil || size >= len(rest) {
			return nil, &Error{Remote: s.remote.Name, Words: "it did not send " + ids[i]}
		}
		contents, out = append(contents, rest[:size]), rest[size+1:]
	}
	return contents, err
}

// run gives git these lines to read, and no way to ask anyone for a password.
func (s *Session) run(ctx context.Context, input, args []string) (string, error) {
	cmd := s.remote.repo.Command(ctx, args...)
	cmd.Env = append(slices.Clone(cmd.Env), "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	if len(input) > 0 {
		cmd.Stdin = strings.NewReader(strings.Join(input, "\n") + "\n")
	}
	var out, words strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &words, time.Second
	detach(cmd)
	err := shutdown.Command(ctx, cmd)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay): // ssh can leave a shared connection behind, with the pipes open
		return out.String(), nil
	case words.Len() == 0:
		return "", err
	}
	return "", errors.New(gist(words.String()))
}

// gist puts git's complaint on one line, without its advice.
func gist(words string) string {
	const most = 6
	var lines []string
	for line := range strings.Lines(words) {
		if strings.HasPrefix(line, "Please make sure") {
			break
		}
		if line = strings.Join(strings.Fields(strings.TrimPrefix(line, "fatal: ")), " "); line != "" && !strings.HasPrefix(line, "hint:") {
			lines = append(lines, strings.TrimSuffix(line, "."))
		}
	}
	return strings.Join(lines[max(len(lines)-most, 0):], "; ")
}
