// Package journal keeps what runs have done, as lines of JSON that are only ever appended.
//
// The plan and git say what is finished. The journal adds what they do not hold: what was spent,
// what each round was told, and how far a step had come. Without it a run repeats work, and loses none.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"sync"
	"time"

	"github.com/flow/flow/flow/plan"
)

// The kinds of record. Most are also the kinds of a run's events, which are public.
const (
	Started    = "started"
	Ended      = "ended"
	Preparing  = "preparing"
	Working    = "working"
	Element    = "element"
	HandedOver = "handed-over"
	Checking   = "checking"
	Merging    = "merging"
	Returned   = "returned"
	Reopened   = "reopened"
	Blocked    = "blocked"
	Finished   = "finished"
	Stopped    = "stopped"
	Calling    = "calling"
	Spent      = "spent"
	Note       = "note"
	Flaky      = "flaky"
	Outside    = "outside"
	Delivery   = "delivery"
	Waiting    = "waiting"
	Running    = "running"
	Reviewing  = "reviewing"
	Verifying  = "verifying"
	Retrying   = "retrying"
	// Replanned gives a step new rounds. The rest tell of the planner's and the judge's turns.
	Replanned = "replanned"
	Planning  = "planning"
	Planned   = "planned"
	Judging   = "judging"
	Accepted  = "accepted"
	Rejected  = "rejected"
)

// A Record is one line. Fields may be added, and none changes its meaning.
type Record struct {
	Time  time.Time `json:"time"`
	Kind  string    `json:"kind"`
	Step  string    `json:"step,omitempty"`
	Round int       `json:"round,omitempty"`
	Role  string    `json:"role,omitempty"`
	Text  string    `json:"text,omitempty"`
	Log   string    `json:"log,omitempty"`
	Tally Tally     `json:"spent,omitzero"`

	// Branch is set on the start of a run that leaves the checkout alone.
	Branch string `json:"branch,omitempty"`
	// Asked is the digest of the step that is being prepared, or the entry of the turn that has replanned it.
	Asked string `json:"asked,omitempty"`
	// Commit is the work that is being checked or merged, or the base of that which is being done.
	Commit string `json:"commit,omitempty"`
	// Output is the result of the work, or of one element.
	Output    json.RawMessage `json:"output,omitempty"`
	Approvals []Approval      `json:"approvals,omitempty"`
	// Detail is what the next round is told besides the Text. A Free return uses up no round.
	// At the end of a run, it is what a person must do before the next one.
	Detail string `json:"detail,omitempty"`
	Free   bool   `json:"free,omitempty"`
	// Evidence is what the trials showed of the work that is being merged.
	Evidence json.RawMessage `json:"evidence,omitempty"`
	// HandOver has the worker's words in a HandedOver record. After a review, it has every verdict in full and the reviewers' follow-ups.
	HandOver *plan.HandOver `json:"hand_over,omitempty"`
	// Decisions digests the decisions of people that a worker was briefed on.
	Decisions string `json:"decisions,omitempty"`
}

// An Approval is a reviewer's.
type Approval struct {
	Role   string `json:"role"`
	Reason string `json:"reason"`
}

// Read returns the records at path. A line that a crash tore is passed over.
func Read(path string) ([]Record, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var records []Record
	for line := range bytes.Lines(data) {
		var r Record
		if json.Unmarshal(line, &r) == nil && r.Kind != "" {
			records = append(records, r)
		}
	}
	return records, nil
}

// A Journal is open for one run to write. It is safe for concurrent use.
type Journal struct {
	mu    sync.Mutex
	file  *os.File
	state state
}

// Open reads the journal at path, or starts one.
func Open(path string) (*Journal, error) {
	records, err := Read(path)
	if err != nil {
		return nil, err
	}
	j := &Journal{state: state{Steps: map[string]Standing{}}}
	for _, r := range records {
		j.state.apply(r)
	}
	if j.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return nil, err
	}
	_ = j.file.Chmod(0o600) // an older version let others read it
	last := []byte{'\n'}
	if info, err := j.file.Stat(); err == nil && info.Size() > 0 {
		_, _ = j.file.ReadAt(last, info.Size()-1)
	}
	if last[0] != '\n' {
		_, err = j.file.WriteString("\n")
	}
	return j, err
}

// Append writes a record. One that would cost an agent's time to lose is synced.
func (j *Journal) Append(r Record) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.state.apply(r)
	_, err = j.file.Write(append(line, '\n'))
	if err == nil && (r.Commit != "" || r.Kind == Returned || r.Kind == Element || r.Tally.Tokens > 0 || r.Tally.USD > 0) {
		err = j.file.Sync()
	}
	return err
}

// Rewrite makes the file anew from the one that is open, which has been deleted.
func (j *Journal) Rewrite() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	data, err := io.ReadAll(io.NewSectionReader(j.file, 0, math.MaxInt64))
	if err != nil {
		return err
	}
	file, err := os.OpenFile(j.file.Name(), os.O_RDWR|os.O_CREATE|os.O_APPEND|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_ = j.file.Close()
	j.file = file
	_, err = file.Write(data)
	return err
}

// Step returns how far a step has come.
func (j *Journal) Step(id string) Standing {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.state.Steps[id]
}

// Steps returns how far each step has come.
func (j *Journal) Steps() map[string]Standing {
	j.mu.Lock()
	defer j.mu.Unlock()
	return maps.Clone(j.state.Steps)
}

// Run returns what the present run has spent, and how long it had lasted at its last record. A run that was killed goes on as the same run.
func (j *Journal) Run() (spent Tally, lasted time.Duration) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.state.Run, j.state.Lasted
}

// Close closes the file.
func (j *Journal) Close() error { return j.file.Close() }
