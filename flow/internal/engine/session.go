package engine

import (
	"os"
	"path/filepath"
	"time"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/revision"
)

// Remember keeps a short value about an agent's session from one call of its hooks to the next, and returns the
// value that it replaces, or "". It is no part of the plan, waits for no lock, and is forgotten after 30 days.
func (e *Engine) Remember(session, about, value string) (before string, err error) {
	dir, err := e.store.Dir("sessions")
	if err != nil {
		return "", fault.Wrap(err)
	}
	file := filepath.Join(dir, revision.Sum([]byte(e.actor.Name + "\x00" + session + "\x00" + about)).String()[:24])
	old, err := os.ReadFile(file)
	if err != nil {
		forgetOldSessions(dir)
	}
	return string(old), fault.Wrap(os.WriteFile(file, []byte(value), 0o666))
}

func forgetOldSessions(dir string) {
	const keep = 30 * 24 * time.Hour
	entries, _ := os.ReadDir(dir) // what is not pruned now will be next time
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keep {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
