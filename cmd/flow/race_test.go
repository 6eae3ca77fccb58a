package main

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// A raceState is a revision, with the front matter that one step has there.
type raceState struct {
	revision string
	keys     map[string]string
}

// A raceWrite is a `flow set`. It was acknowledged as leading from base to revision.
type raceWrite struct{ key, value, base, revision string }

func (s raceState) equal(other raceState) bool {
	return s.revision == other.revision && maps.Equal(s.keys, other.keys)
}

// raceLinearizable checks a history against a plan that runs one command at a time. A read's output is the raceState that it saw.
func raceLinearizable(first string, history []porcupine.Operation) porcupine.CheckResult {
	// No revision comes twice, so a write follows every read of its base. Saying so
	// spares the search every subset of the reads that waited together.
	reads := map[string]int{}
	for _, op := range history {
		if seen, isRead := op.Output.(raceState); isRead {
			reads[seen.revision]++
		}
	}
	type progress struct {
		raceState
		reads int
	}
	return porcupine.CheckOperationsTimeout(porcupine.Model{
		Init:  func() any { return progress{raceState: raceState{first, map[string]string{}}} },
		Equal: func(a, b any) bool { return a.(progress).equal(b.(progress).raceState) },
		Step: func(state, _, output any) (bool, any) {
			now := state.(progress)
			w, isWrite := output.(raceWrite)
			if !isWrite {
				return now.equal(output.(raceState)), progress{now.raceState, now.reads + 1}
			}
			next := raceState{w.revision, maps.Clone(now.keys)}
			next.keys[w.key], next.keys["last"] = w.value, w.value
			return w.base == now.revision && now.reads == reads[now.revision], progress{raceState: next}
		},
	}, history, 20*time.Second)
}

func TestTheModelOfAPlanCanFail(t *testing.T) {
	op := func(call, end int64, output any) porcupine.Operation {
		return porcupine.Operation{Call: call, Return: end, Output: output}
	}
	write, old := raceWrite{"a", "x", "r0", "r1"}, raceState{"r0", nil}
	fresh := raceState{"r1", map[string]string{"a": "x", "last": "x"}}
	if got := raceLinearizable("r0", []porcupine.Operation{op(1, 9, write), op(2, 3, old), op(4, 5, fresh)}); got != porcupine.Ok {
		t.Errorf("reads during a write: %s", got)
	}
	for name, history := range map[string][]porcupine.Operation{
		"a stale read":                 {op(1, 2, write), op(3, 4, old)},
		"a read that goes back":        {op(1, 9, write), op(2, 3, fresh), op(4, 5, old)},
		"a write seen before it began": {op(1, 2, fresh), op(3, 4, write)},
		"half a write":                 {op(1, 2, write), op(3, 4, raceState{"r1", map[string]string{"a": "x"}})},
		"two writes on one base":       {op(1, 4, write), op(2, 3, raceWrite{"b", "y", "r0", "r2"})},
	} {
		if got := raceLinearizable("r0", history); got != porcupine.Illegal {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func raceStateOf(shown rigReply) raceState {
	state := raceState{shown.Revision, map[string]string{}}
	for line := range strings.Lines(shown.Text) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), ": "); ok {
			state.keys[key] = value
		}
	}
	return state
}

func TestWriterProcessesAreLinearizable(t *testing.T) {
	const writers, readers = 32, 4
	writes := 3
	if rigThinned() {
		writes = 1
	}
	r := newRig(t, sample.Files{"WORKFLOW.md": "# Plan\n", sample.Path("a"): "# A\n"})
	r.commitToGit()
	// The check records nothing, so the processes also race to create the store.
	first, start := r.flow("check").Revision, time.Now()

	var history []porcupine.Operation
	var mu sync.Mutex
	call := func(output func(rigReply) any, args ...string) {
		called := time.Since(start)
		reply, _ := r.try(0, args...)
		returned := time.Since(start)
		mu.Lock()
		defer mu.Unlock()
		history = append(history, porcupine.Operation{Call: int64(called), Output: output(reply), Return: int64(returned)})
	}
	read := func() { call(func(reply rigReply) any { return raceStateOf(reply) }, "show", "a") }
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			for n := range writes {
				key, value := fmt.Sprint("w", w), fmt.Sprintf("v%d-%d", w, n)
				call(func(reply rigReply) any { return raceWrite{key, value, reply.Base, reply.Revision} }, "set", "a", key+"="+value, "last="+value)
			}
			read()
		})
	}
	for range readers {
		wg.Go(func() {
			for range 4 * writes {
				read()
			}
		})
	}
	wg.Wait()
	read()
	if t.Failed() {
		return
	}
	if got := raceLinearizable(first, history); got != porcupine.Ok {
		t.Fatalf("%s: no order of the commands was found that explains what they printed: %+v", got, history)
	}
	if log := r.flow("log").Revisions; len(log) != 1+writers*writes {
		t.Errorf("the history has %d revisions, want the first and %d more", len(log), writers*writes)
	}
}

func TestParallelEditsToOneStepAllSurvive(t *testing.T) {
	const each = 8
	file := sample.Path("a")
	r := newRig(t, sample.Files{"WORKFLOW.md": "# Plan\n", file: "# A\n\n" + sample.Lines(each, func(i int) string { return fmt.Sprintf("- [ ] box %d\n", i) })})
	var wg sync.WaitGroup
	for i := 1; i <= each; i++ {
		wg.Go(func() { r.try(0, "tick", "a", fmt.Sprint(i), "--as", fmt.Sprint("agent-", i)) })
		wg.Go(func() { r.try(0, "set", "a", fmt.Sprintf("k%d=v", i)) })
		wg.Go(func() { r.try(0, "note", fmt.Sprintf("note %d.", i), "--step", "a", "--as", fmt.Sprint("agent-", i)) })
	}
	wg.Wait()
	text := r.read(file) + r.read("PROGRESS.md")
	for i := 1; i <= each; i++ {
		for _, format := range []string{"- [x] box %d\n", "k%d: v\n", "note %d."} {
			if want := fmt.Sprintf(format, i); strings.Count(text, want) != 1 {
				t.Errorf("%q is not there once:\n%s", want, text)
			}
		}
	}
	r.flow("check", "--strict")
}
