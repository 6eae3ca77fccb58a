package remote

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/flow/flow/flow/internal/atomicfile"
)

const (
	// skew is how far behind a holder's clock is taken to be, where this clone has nothing better to go by.
	skew = 15 * time.Minute
	// longest bounds a lease, whatever it says.
	longest = 31 * 24 * time.Hour
)

// A View is what this clone last saw of the remote. Its times are all by this clone's clock.
type View struct {
	// Looked is when the last look began, and Failed when an exchange last failed, if none has worked since.
	Looked time.Time `json:"looked"`
	Failed time.Time `json:"failed,omitzero"`
	// Leases are by the last part of their refs. Expired ones are there too.
	Leases   map[string]Held   `json:"leases"`
	Branches map[string]Branch `json:"branches"`
	// Sent are the leases that were last pushed, noted beforehand, since a push can work and not say so.
	Sent []string `json:"sent"`
	// Lost are this clone's leases that a look found released or taken over. They stay until the caller clears them.
	Lost []Lease `json:"lost,omitempty"`
}

// Held is a lease that was seen on the remote. Its zero value stands for none.
type Held struct {
	Lease
	Commit  string    `json:"commit"`
	Expires time.Time `json:"expires"`
	// Mine says that this clone wrote it.
	Mine bool `json:"mine,omitempty"`
}

// A Branch is one of the remote's branches, or its HEAD.
type Branch struct {
	Tip string `json:"tip"`
	// Results has, for each step, the last entry there that finished, blocked or reopened it.
	Results map[string]Result `json:"results"`
}

// A Result names an entry.
type Result struct {
	Entry  string `json:"entry"`
	Author string `json:"author"`
}

// Lease returns the lease on a step.
func (v *View) Lease(step string) Held { return v.Leases[key(step)] }

// Seen returns the view as the last session left it. It takes no lock, and creates nothing.
// Losing the file loses nothing but which leases are this clone's, and those then expire.
func (r *Remote) Seen() *View {
	v := &View{}
	if data, err := os.ReadFile(r.path); err != nil || json.Unmarshal(data, v) != nil || v.Leases == nil || v.Branches == nil {
		return &View{Leases: map[string]Held{}, Branches: map[string]Branch{}}
	}
	return v
}

// Save stores the view. Exchanges do so themselves.
func (s *Session) Save() error {
	data, err := json.Marshal(s.View)
	if err == nil {
		err = atomicfile.Write(s.remote.path, data)
	}
	if err != nil {
		return fmt.Errorf("cannot save the shared claims: %w", err)
	}
	return nil
}

// expiry is for a lease that is there now, and was not at the look that began at before.
// It was written between the two, whatever its holder's clock says.
func expiry(l Lease, before, now time.Time) time.Time {
	written := l.Written.Add(skew)
	if written.Before(before) {
		written = before
	}
	if written.After(now) {
		written = now
	}
	return written.Add(l.length())
}

func (l Lease) length() time.Duration {
	return time.Duration(min(max(l.Seconds, 0), longest.Seconds()) * float64(time.Second))
}
