package revision

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flow/flow/revision/internal/disk"
	"github.com/flow/flow/revision/internal/simdisk"
)

// fileSystems lists the calls that each kind of file system lacks.
func fileSystems() map[string][]string {
	return map[string][]string{
		"exchange":   nil,
		"move aside": {"exchange"},
		"link":       {"exchange", "noreplace"},
	}
}

func simStore(d *simdisk.Disk) *Store {
	s := Open("plan")
	s.disk, s.now = d, func() time.Time { return d.Clock }
	return s
}

func simPlan(files planFiles, lacks ...string) *simdisk.Disk {
	d := simdisk.New(lacks...)
	for _, f := range files.manifest() {
		d.Editor().Open(f.Path)(files[f.Path])
	}
	d.Clock = d.Clock.Add(time.Minute)
	return d
}

// world is all that a commit changes together.
type world struct {
	files planFiles
	head  string
	state map[string]string
}

func (w world) equal(other world) bool {
	return maps.Equal(w.files, other.files) && w.head == other.head && maps.Equal(w.state, other.state)
}

// observe is the next command: it recovers, reads everything and checks the store.
func observe(d *simdisk.Disk) (w world, rescued map[string]string, err error) {
	err = simStore(d).View(context.Background(), func(tx *Tx) (err error) {
		w, rescued = world{head: tx.Head(), state: map[string]string{}}, map[string]string{}
		if w.files, err = scanPlan(d); err != nil {
			return err
		}
		for _, name := range []string{"baseline", "drafts/d1", "closed/d1"} {
			if data, err := tx.Get(name); err == nil {
				w.state[name] = string(data)
			} else if !isNotExist(err) {
				return err
			}
		}
		list, err := tx.Rescued()
		for _, r := range list {
			data, readErr := disk.ReadFile(d, r.Copy)
			rescued[string(data)], err = r.Path, errors.Join(err, readErr)
		}
		if data, readErr := disk.ReadFile(d, ignoreFile); readErr == nil && string(data) != "*\n" {
			err = fmt.Errorf(".gitignore holds %q", data)
		}
		return errors.Join(append(tx.Verify(), err)...)
	})
	return w, rescued, err
}

// scenario is one write to a simulated disk, and the worlds before and after it.
type scenario struct {
	name     string
	disk     *simdisk.Disk
	act      func(*Store) error
	old, new world
	rescued  map[string]string // path by content
	keeps    string            // bytes that must stay somewhere on the disk

	// Without an intent, a write that was killed before its sync can be seen and then lost.
	noIntent bool
}

// judge returns whether d holds the new world, and an error if it holds neither.
func (sc scenario) judge(d *simdisk.Disk) (isNew bool, err error) {
	w, rescued, err := observe(d)
	switch {
	case err != nil:
		return false, err
	case !w.equal(sc.old) && !w.equal(sc.new):
		return false, fmt.Errorf("a mixture: %q", w)
	case !maps.Equal(rescued, sc.rescued):
		return false, fmt.Errorf("rescued %q, want %q", rescued, sc.rescued)
	case sc.keeps != "" && !d.Holds(sc.keeps):
		return false, fmt.Errorf("%q is lost", sc.keeps)
	}
	return w.equal(sc.new), nil
}

func updating(fn func(*Tx) error) func(*Store) error {
	return func(s *Store) error { return s.Update(context.Background(), fn) }
}

// mainScenario creates, changes and deletes files in several folders, with state.
func mainScenario(t testing.TB, lacks []string) scenario {
	base := samplePlan()
	next := base.with("WORKFLOW.md", "# New\n", "steps/a/STEP.md", "# New A\n", "steps/b/STEP.md", "", "docs/c/STEP.md", "# C\n")
	d := simPlan(base, lacks...)
	noError(t, updating(func(tx *Tx) error {
		return tx.Record(base.manifest(), base.read, Entry{}, State{"drafts/d1": []byte("draft"), "baseline": []byte("1")})
	})(simStore(d)))
	d.SyncAll()
	return scenario{
		name: "commit", disk: d,
		act: func(s *Store) error {
			return commitPlan(s, base, next, State{"drafts/d1": nil, "closed/d1": []byte("done"), "baseline": []byte("2")})
		},
		old: world{base, base.id(), map[string]string{"drafts/d1": "draft", "baseline": "1"}},
		new: world{next, next.id(), map[string]string{"closed/d1": "done", "baseline": "2"}},
	}
}

// stoppedAt returns the disk as a kill before the first such call would leave it.
func (sc scenario) stoppedAt(t testing.TB, kind, name string) *simdisk.Disk {
	var stopped *simdisk.Disk
	d := sc.disk.Clone()
	d.Before = func(op simdisk.Op) error {
		if stopped == nil && op.Kind == kind && strings.HasPrefix(op.Name, name) {
			stopped = d.Clone()
		}
		return nil
	}
	noError(t, sc.act(simStore(d)))
	return stopped
}

// otherScenarios reach the writes that the main one does not.
func otherScenarios(t testing.TB, lacks []string) []scenario {
	main := mainScenario(t, lacks)
	base, state := main.old.files, map[string]string{"baseline": "1"}
	first := func(st State) func(*Store) error {
		return updating(func(tx *Tx) error { return tx.Record(base.manifest(), base.read, Entry{}, st) })
	}
	list := []scenario{
		{name: "first record", act: first(nil), new: world{base, base.id(), nil}, noIntent: true},
		{name: "first record with state", act: first(State{"baseline": []byte("1")}), new: world{base, base.id(), state}},
		{
			name: "first put", act: updating(func(tx *Tx) error { return tx.Put(State{"drafts/d1": []byte("1")}) }),
			new: world{base, "", map[string]string{"drafts/d1": "1"}}, noIntent: true,
		},
	}
	for i := range list {
		list[i].disk, list[i].old = simPlan(base, lacks...), world{files: base}
	}

	next := base.with("WORKFLOW.md", "# New\n")
	bare := scenario{
		name: "first commit", disk: simPlan(base, lacks...), act: func(s *Store) error { return commitPlan(s, base, next, nil) },
		old: world{base, base.id(), nil}, new: world{next, next.id(), nil},
	}
	noError(t, first(nil)(simStore(bare.disk)))

	overwritten := scenario{name: "recovery after an overwrite", disk: main.stoppedAt(t, "create", historyDir), old: main.old}
	overwritten.disk.Editor().SaveByRename("WORKFLOW.md", "checked out")
	overwritten.old.files = base.with("WORKFLOW.md", "checked out")
	overwritten.new, overwritten.rescued = overwritten.old, map[string]string{base["WORKFLOW.md"]: "WORKFLOW.md"}
	overwritten.act = updating(func(*Tx) error { return nil })

	// The last commit's intent may come back, and must not remove the record again.
	after := main.disk.Clone()
	late := after.Editor().Open("steps/a/STEP.md")
	noError(t, main.act(simStore(after)))
	put := scenario{name: "put after a commit", disk: after.Clone(), old: main.new, new: main.new, noIntent: true}
	put.new.state = planFiles(main.new.state).with("drafts/d1", "again")
	put.act = updating(func(tx *Tx) error { return tx.Put(State{"drafts/d1": []byte("again")}) })

	late("late")
	last := main.new.files.with("WORKFLOW.md", "# Last\n")
	tidying := scenario{
		name: "commit that starts a pack and retires displaced files", disk: after,
		old: main.new, new: world{last, last.id(), main.new.state},
		rescued: map[string]string{"late": "steps/a/STEP.md"}, keeps: base["steps/b/STEP.md"],
		act: func(s *Store) error {
			s.keep.watched, s.keep.packRevisions = 1, 2
			return commitPlan(s, main.new.files, last, nil)
		},
	}
	return slices.Concat(list, []scenario{bare, overwritten, put, tidying})
}

func allScenarios(t testing.TB, lacks []string) []scenario {
	return append(otherScenarios(t, lacks), mainScenario(t, lacks))
}
