// Package panel starts the roles that give verdicts, votes and rewrites, and counts what they say. It takes no lock on the plan.
package panel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/plan"
)

// An Absence is a role that gave no answer that could be used.
type Absence struct {
	Role string `json:"role"`
	Why  string `json:"why"`
	// Tail is the end of what it printed.
	Tail string `json:"tail,omitempty"`
}

// A Turn is one role's turn: what it is given, and then its answer or why there is none.
type Turn struct {
	Role   plan.RoleConfig
	Packet role.Packet
	Answer role.Answer
	Absent *Absence
}

// An Asker starts a role for an answer, as [role.Ask] does.
type Asker func(context.Context, plan.RoleConfig, role.Place, role.Packet) (role.Answer, error)

// Hear starts the roles side by side, without the plan's lock. None sees another's answer, and progress
// shows none, so that a caller cannot stop a review that is going badly.
func Hear(ctx context.Context, ask Asker, at role.Place, turns []*Turn, progress io.Writer) {
	var mu sync.Mutex
	report := func(format string, name string) {
		mu.Lock()
		defer mu.Unlock()
		if progress != nil {
			fmt.Fprintf(progress, format, name)
		}
	}
	var running sync.WaitGroup
	for _, h := range turns {
		if h.Absent != nil {
			continue
		}
		report("asking %s\n", h.Role.Name)
		running.Go(func() {
			var err error
			if h.Answer, err = ask(ctx, h.Role, at, h.Packet); err != nil {
				h.Absent = &Absence{Role: h.Role.Name, Why: err.Error()}
				if failure, ok := errors.AsType[*role.Failure](err); ok {
					h.Absent.Tail = failure.Tail
				}
			}
			report("%s has finished\n", h.Role.Name)
		})
	}
	running.Wait()
}
