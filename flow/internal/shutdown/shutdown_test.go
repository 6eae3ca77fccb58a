package shutdown

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

// The clock in these tests is synctest's, so the times are exact.
func TestHowLongRunWaitsAfterTheSignal(t *testing.T) {
	for name, c := range map[string]struct {
		// delays are taken one after another, with a gap after each. The call then hangs, unless it returns.
		delays           []time.Duration
		returns, aborted bool
		want             time.Duration
	}{
		"a call that returns":        {returns: true},
		"a call that hangs":          {want: quiet},
		"tidying up, then returning": {delays: []time.Duration{2 * quiet, 3 * quiet}, returns: true, want: 6 * quiet},
		"a write, then hanging":      {delays: []time.Duration{2 * quiet}, want: 3 * quiet},
		"a write that hangs":         {delays: []time.Duration{2 * limit}, aborted: true, want: limit},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, signal := context.WithCancel(t.Context())
				began, aborted := time.Now(), false
				returned := Run(ctx, func(ctx context.Context) {
					signal()
					for _, length := range c.delays {
						done := Delay(context.WithoutCancel(ctx), func() { aborted = true })
						select {
						case <-time.After(length):
						case <-t.Context().Done():
							return
						}
						done()
						time.Sleep(quiet / 2)
					}
					if !c.returns {
						<-t.Context().Done()
					}
				})
				if took := time.Since(began); returned != c.returns || aborted != c.aborted || took != c.want {
					t.Errorf("after %s, returned is %t and aborted %t", took, returned, aborted)
				}
			})
		})
	}
}
