// Package descent lets a process find out that it descends from a command of a run, whatever became of its environment.
//
// A run gives each command a mark: a number that the system hands on to every descendant, even one that has left its
// session or lost its parent. A file named after the mark says who the command is.
package descent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/flow/flow/flow/paths"
)

// A Mark tells one command's descendants from all other processes. Zero is no mark.
type Mark uint64

// A Caller is who a run's command is, when it calls flow.
type Caller struct {
	Name string
	// Role is set for a worker or a reviewer, and not for a check.
	Role bool
	// Plan is the folder of the plan being run.
	Plan string
	// Folders hold the run's repository and its workspaces. A plan elsewhere, such as one that
	// a test suite makes for itself, is not the run's concern.
	Folders []string
	// Relay is the folder through which it changes Plan, if it cannot write there.
	Relay string
}

// Register returns a mark for a command that is about to start, and a function to call when it has ended.
func Register(caller Caller) (mark Mark, forget func(), err error) {
	if mark, err = newMark(); err != nil {
		return 0, nil, err
	}
	if err := makeFolder(); err != nil {
		return 0, nil, err
	}
	// A run may itself be a command of another run, whose mark this one replaces.
	outer, _ := ownMark().callers()
	data, err := json.Marshal(append(outer, caller))
	if err != nil {
		return 0, nil, err
	}
	return mark, func() { _ = os.Remove(mark.path()) }, os.WriteFile(mark.path(), data, 0o600)
}

// Find returns who this process is for a plan at dir, which must be absolute and have no links.
// A process that has outlived its command is found too, as the zero Caller.
func Find(dir string) (caller Caller, found bool) {
	mark := ownMark()
	if mark == 0 {
		return caller, false
	}
	callers, err := mark.callers()
	for _, c := range callers {
		if slices.ContainsFunc(c.Folders, func(folder string) bool { return paths.Within(folder, dir) }) {
			return c, true
		}
	}
	return caller, err != nil
}

// Marked reports whether this process descends from a command of any run.
func Marked() bool { return ownMark() != 0 }

func (m Mark) String() string { return strconv.FormatUint(uint64(m), 10) }

func (m Mark) path() string { return filepath.Join(folder(), m.String()) }

func (m Mark) callers() (callers []Caller, err error) {
	data, err := os.ReadFile(m.path())
	if err == nil {
		err = json.Unmarshal(data, &callers)
	}
	return callers, err
}
