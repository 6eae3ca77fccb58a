package dispatch

import (
	"context"
	"os"
	"time"

	"github.com/flow/flow/flow/internal/atomicfile"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
)

// stopFile asks the run to stop. It is a file, and not a signal, so that it works on every system and names no process.
const stopFile, stopNow, stopLater = "stop", "now", "later"

const stopPoll = 100 * time.Millisecond

// Stopping is what came of asking a run to stop.
type Stopping struct {
	// Found is set if a run was at work, and Ended if it no longer is.
	Found bool `json:"found"`
	Ended bool `json:"ended"`
}

// Stop asks the plan's run to start nothing new. With now, the run also stops what is under way, and Stop waits for its end.
func Stop(ctx context.Context, e *engine.Engine, now bool) (*Stopping, error) {
	if err := e.MustBeOutsideRun("stop it"); err != nil {
		return nil, err
	}
	if !e.Running() {
		return &Stopping{Ended: true}, nil
	}
	how := stopLater
	if asked, _ := os.ReadFile(e.RunPath(stopFile)); now || string(asked) == stopNow {
		how = stopNow
	}
	if err := atomicfile.Write(e.RunPath(stopFile), []byte(how)); err != nil {
		return nil, fault.Wrap(err)
	}
	// A run that has begun since has removed the file, and is not the one that was meant.
	asked := func() bool {
		_, err := os.Stat(e.RunPath(stopFile))
		return err == nil
	}
	for now && e.Running() && asked() {
		select {
		case <-time.After(stopPoll):
		case <-ctx.Done():
			return nil, fault.Wrap(ctx.Err())
		}
	}
	return &Stopping{Found: true, Ended: now}, nil
}

func stoppedError() error {
	return fault.New(fault.NotAllowed, fault.Stopped, "`{flow run}` carries on from here", "the run was asked to stop")
}

// askedToStop reports whether the run is to start nothing new. If it is to stop at once, this sees to that.
func (r *run) askedToStop() bool {
	how, err := os.ReadFile(r.agent.RunPath(stopFile))
	if string(how) == stopNow {
		r.stop(stoppedError())
	} else if err == nil && !r.stopping.Swap(true) {
		r.record(journal.Record{Kind: journal.Note, Text: "asked to stop: nothing new is started"})
	}
	return err == nil || r.stopping.Load()
}

// watchForStop is for the times when the loop is busy, as in the last verify.
func (r *run) watchForStop(ctx context.Context) {
	for ticks := time.Tick(stopPoll); ; r.askedToStop() {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
