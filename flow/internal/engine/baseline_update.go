package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// state returns the baseline as a record to store, or nothing if the stored record is up to date.
func (b *baseline) state() revision.State {
	data, _ := json.Marshal(b.storedBaseline) // plain data cannot fail
	stored, _ := b.tx.history.Get(baselineRecord)
	if bytes.Equal(data, stored) || stored == nil && !b.Pinned && len(b.Files)+len(b.Protected) == 0 {
		return revision.State{}
	}
	return revision.State{baselineRecord: data}
}

// pruneBaseline stores the baseline without the overrides that git has committed, if there are so many, as after a large
// archive, that reading them slows every check. Like the cache it changes no answer, so a failure does not matter.
func (e *Engine) pruneBaseline(ctx context.Context, dropped int) {
	const worthIt = 200
	if dropped < worthIt || e.mustWrite() != nil {
		return
	}
	_ = e.writeStore(ctx, func(history *revision.Tx) error {
		return e.begin(ctx, history, func(tx *planTx) error {
			b, err := tx.baseline()
			if err != nil {
				return err
			}
			return history.Put(b.state())
		}, nil)
	})
}

// keepConfirmedVersions runs before hand edits are recorded. It keeps the confirmed
// version of each edited file, which until now was the recorded one.
func (tx *planTx) keepConfirmedVersions() (revision.State, error) {
	if stored, _ := tx.history.Get(baselineRecord); stored == nil {
		return nil, nil
	}
	b, err := tx.readBaseline()
	if err != nil {
		return nil, err
	}
	recorded, snapshot := tx.recorded()
	if recorded == nil {
		return revision.State{baselineRecord: nil}, nil
	}
	for _, path := range changedPaths(snapshot.Manifest, tx.manifest) {
		o := b.Files[path]
		switch f := tx.plan.File(path); {
		case o == nil && !b.Pinned:
		case o == nil || !o.Held:
			// If the history is damaged, the old version cannot be read, and so cannot be kept.
			if data, err := recorded.Read(path); err == nil {
				b.override(path).Held, b.Files[path].Data = true, data
			}
		case f == nil && o.Data == nil || f != nil && o.Data != nil && f.Digest == revision.Sum(o.Data):
			b.confirmRecorded(path)
		}
	}
	return b.state(), nil
}

func (b *baseline) override(path string) *override {
	if b.Files[path] == nil {
		b.Files[path] = &override{}
		if b.repo != nil {
			b.Files[path].Blobs = []string{blobAt(b.head, b.repo.Prefix+path)}
		}
	}
	return b.Files[path]
}

// confirmRecorded makes the recorded version of a file the confirmed one.
func (b *baseline) confirmRecorded(path string) {
	if b.Pinned {
		delete(b.Files, path)
	} else {
		o := b.override(path)
		o.Held, o.Data = false, nil
	}
}

// confirm makes data, nil for no file, a file's confirmed version. recorded says that the history will have it.
func (b *baseline) confirm(path string, data []byte, recorded bool) {
	const remembered = 64
	o := b.override(path)
	if o.Held, o.Data = true, data; recorded {
		b.confirmRecorded(path)
	}
	if b.repo == nil {
		return
	}
	o.Reset = false
	if o.Blobs = append(o.Blobs, blobOf(data)); len(o.Blobs) > remembered {
		o.Blobs = slices.Delete(o.Blobs, 1, 2)
	}
}

// confirmEdit is confirm for a person's word on a hand edit. An entry that they have done without is not to come back unseen.
func (b *baseline) confirmEdit(path string, data []byte) {
	if b.confirm(path, data, true); plan.RoleOf(path) == plan.ProgressFile {
		b.Entries = nil
	}
}

// pin starts the baseline of a plan that git does not track.
func (b *baseline) pin() error {
	if err := b.pinOwn(); err != nil || !b.Pinned {
		return err
	}
	return b.tx.pinAncestors()
}

func (b *baseline) pinOwn() error {
	if b.repo != nil {
		return nil
	} else if b.Pinned {
		return b.noteProtected(b.tx.roleFiles(b.tx.plan.Policy())) // a role's script may be newer than the baseline
	}
	if repo, _ := b.tx.repo(); repo != nil && !repo.Ignored(b.tx.ctx, repo.Prefix+b.tx.markerPath()) {
		return nil // its first git commit will start it
	}
	b.Pinned = true
	return b.noteProtected(b.tx.protectGlobs(b.tx.plan.Policy()))
}

func (tx *planTx) markerPath() string {
	if f := tx.plan.Document(plan.GoalFile); f != nil {
		return f.Path
	}
	return PathOf(tx.plan, plan.WorkflowFile)
}

// applyCommit applies a commit's own changes to the baseline, and nothing else in the same files:
// ticking a box must not confirm a check that was weakened by hand.
func (b *baseline) applyCommit(d *draft, files map[string]*Change, after *plan.Plan) error {
	loosened, err := b.loosened()
	if err != nil || b.repo == nil && !b.Pinned {
		return err
	}
	b.noteEntries(d.Effects, after)
	var confirmed *version
	if len(loosened) > 0 {
		confirmed, _ = b.version()
	}
	// A renamed step is one file under two paths, and takes its confirmed version with it.
	former, left := map[string]string{}, map[string]bool{}
	for _, e := range d.Effects {
		if e.Was != "" && files[b.tx.plan.Step(e.Was).Path] != nil {
			former[e.File] = b.tx.plan.Step(e.Was).Path
			left[former[e.File]] = true
		}
	}
	for path, c := range files {
		from := cmp.Or(former[path], path)
		c = &Change{Old: files[from].Old, New: c.New}
		if after.File(path) == nil {
			c.New = nil
		}
		was := c.Old
		if confirmed != nil && (c.New != nil || !left[path] && !d.hasPerson()) {
			if was, err = confirmed.read(from); err != nil {
				return err
			}
		}
		if merged, conflict := applyChange(path, c, was); conflict == 0 {
			b.confirm(path, merged, sameFile(merged, c.New))
		} else {
			b.confirm(path, was, false)
		}
	}
	if tx := b.tx; b.Pinned && !slices.Equal(tx.protectGlobs(after.Policy()), tx.protectGlobs(tx.plan.Policy())) {
		return b.noteProtected(tx.protectGlobs(after.Policy()))
	}
	return nil
}

// hasPerson reports whether a person wrote or approved the draft.
func (d *draft) hasPerson() bool {
	return !d.byAgent() || slices.ContainsFunc(d.approvers(), func(v panel.Verdict) bool { return !v.Agent })
}
