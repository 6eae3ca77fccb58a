//go:build unix

package shell

import (
	"crypto/rand"
	_ "embed" // the script
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

//go:embed watcher.sh
var watcherScript string

// tagsVariable marks a command's descendants, wherever they move. It is a list, since a command may run flow.
const tagsVariable = "FLOW_TAGS"

// A watcher is a process that stops a command if flow cannot, even after kill -9. It is in a session
// of its own, so neither the command nor a signal for flow's group can reach it.
type watcher struct {
	process *exec.Cmd
	pipe    io.WriteCloser
}

// startWatcher tags a command that is about to start.
func startWatcher(command *exec.Cmd) (*watcher, error) {
	process := shellCommand(watcherScript)
	process.Dir, process.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	pipe, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	w, tag := &watcher{process, pipe}, rand.Text()
	command.Env = append(command.Env, tagsVariable+"="+strings.TrimSpace(os.Getenv(tagsVariable)+" "+tag))
	w.tell(tag)
	return w, nil
}

// tell fails only if someone has killed the watcher, which is no reason to fail the command.
func (w *watcher) tell(line any) { _, _ = fmt.Fprintln(w.pipe, line) }

// sweep has it stop the command's whole family now.
func (w *watcher) sweep() {
	// Listing processes can hang on one that is stuck in the kernel.
	defer time.AfterFunc(10*time.Second, w.kill).Stop()
	w.pipe.Close()
	_ = w.process.Wait()
}

// dismiss ends it with nothing done.
func (w *watcher) dismiss() {
	w.kill()
	_ = w.process.Wait()
}

func (w *watcher) kill() { _ = w.process.Process.Kill() }
