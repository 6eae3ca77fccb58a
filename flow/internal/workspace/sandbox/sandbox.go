// Package sandbox starts a command so that it cannot write some folders, and is otherwise free.
// It uses bubblewrap on Linux, and sandbox-exec on macOS.
package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/paths"
)

// Nests reports whether a command in the sandbox can start a sandbox of its own.
const Nests = runtime.GOOS == "linux"

// A Sandbox is the system's program, once it has been seen to work.
type Sandbox struct {
	program   string
	arguments func(readOnly, writable []string) []string
}

// Find tries the system's sandbox. The error says why there is none.
func Find() (*Sandbox, error) {
	s := &Sandbox{}
	switch runtime.GOOS {
	case "linux":
		program, err := exec.LookPath("bwrap")
		if err != nil {
			return nil, errors.New("bubblewrap (bwrap) is not installed")
		}
		s.program, s.arguments = program, bubblewrap
	case "darwin":
		s.program, s.arguments = "/usr/bin/sandbox-exec", seatbelt
	default:
		return nil, errors.New("flow has a sandbox only on Linux and macOS")
	}
	trial := append(s.Prefix([]string{"/usr"}, nil), "/bin/sh", "-c", ":")
	if printed, err := exec.Command(trial[0], trial[1:]...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s does not work here: %s", s.program, cmp.Or(words.Summary(string(printed)), err.Error()))
	}
	return s, nil
}

// Prefix returns the words to put before a command, so that it cannot write in the readOnly folders,
// except in the writable ones. Those must exist when it starts.
func (s *Sandbox) Prefix(readOnly, writable []string) []string {
	return append([]string{s.program}, s.arguments(resolved(readOnly), resolved(writable))...)
}

func resolved(folders []string) (real []string) {
	for _, folder := range folders {
		folder, _ = paths.Resolve(folder)
		real = append(real, folder)
	}
	return real
}

// bubblewrap lays each mount over those before it.
func bubblewrap(readOnly, writable []string) []string {
	args := []string{"--dev-bind", "/", "/"}
	if os.Geteuid() == 0 {
		// Any other user gets both of these unasked. Without them root could mount the folders anew, or reach them through /proc.
		// It keeps CAP_SETFCAP, which it needs to be root in an agent's own sandbox too.
		args = append(args, "--unshare-user", "--cap-drop", "ALL", "--cap-add", "CAP_SETFCAP", "--cap-add", "CAP_DAC_OVERRIDE")
	}
	for _, folder := range readOnly {
		args = append(args, "--ro-bind-try", folder, folder)
	}
	for _, folder := range writable {
		args = append(args, "--bind", folder, folder)
	}
	return append(args, "--")
}

// seatbelt lets the last rule that matches decide. The folders are parameters, so they need no quoting.
func seatbelt(readOnly, writable []string) (args []string) {
	rules := []string{"(version 1)", "(allow default)"}
	add := func(action string, folders []string) {
		for _, folder := range folders {
			name := fmt.Sprint("FOLDER", len(args)/2)
			args = append(args, "-D", name+"="+folder)
			rules = append(rules, fmt.Sprintf("(%s file-write* (subpath (param %q)))", action, name))
		}
	}
	add("deny", readOnly)
	add("allow", writable)
	return append(args, "-p", strings.Join(rules, "\n"), "--")
}
