// Package shutdown lets a program exit soon after a signal, whatever it is doing.
//
// Ending a context is not enough, since reading a pipe, writing to a full one and computing do not look at it. All of
// those can be cut off at no cost. So it is the few things that cannot be which say so, by [Delay].
package shutdown

import (
	"context"
	"sync"
	"time"
)

const (
	// quiet is how long a call may go on after its context has ended, with no Delay in force. It covers the gaps in tidying up.
	quiet = time.Second
	// limit bounds all delays together. Work that is cut off then is recovered, as after kill -9.
	limit = 10 * time.Second
)

type key struct{}

// delays are those in force under one call of Run.
type delays struct {
	mu sync.Mutex
	// aborts has the address of each one's abort function.
	aborts map[*func()]bool
	// lastEnd is when one last ended.
	lastEnd time.Time
}

// Delay keeps the program from exiting until done is called. If the limit is reached first, abort is called, unless
// it is nil. Delay also holds for a context from [context.WithoutCancel], and does nothing outside [Run].
func Delay(ctx context.Context, abort func()) (done func()) {
	d, _ := ctx.Value(key{}).(*delays)
	if d == nil {
		return func() {}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.aborts[&abort] = true
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.aborts, &abort)
		d.lastEnd = time.Now()
	}
}

// Run calls fn, and reports whether it returned. Once ctx has ended, Run waits only for what has asked for a [Delay].
// The program must then exit: anything that goes on to start or end a delay blocks for ever.
func Run(ctx context.Context, fn func(context.Context)) (returned bool) {
	d, ended := &delays{aborts: map[*func()]bool{}}, make(chan struct{})
	go func() {
		fn(context.WithValue(ctx, key{}, d))
		close(ended)
	}()
	select {
	case <-ended:
		if returned = true; ctx.Err() == nil {
			return true
		}
	case <-ctx.Done():
	}
	for signalled, ticks := time.Now(), time.Tick(5*time.Millisecond); !d.freeze(signalled, returned); {
		select {
		case <-ended:
			returned, ended = true, nil
		case <-ticks:
		}
	}
	return returned
}

// freeze reports whether it is time to exit, and if so keeps the lock, so that nothing starts that the exit would cut off.
func (d *delays) freeze(signalled time.Time, returned bool) bool {
	d.mu.Lock()
	idle := len(d.aborts) == 0 && (returned || min(time.Since(signalled), time.Since(d.lastEnd)) >= quiet)
	if !idle && time.Since(signalled) < limit {
		d.mu.Unlock()
		return false
	}
	for abort := range d.aborts {
		if *abort != nil {
			(*abort)()
		}
	}
	return true
}
