package engine

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"syscall"

	"github.com/flow/flow/flow/internal/brief"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/shutdown"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// A planTx is the plan as it is while its lock is held. A commit ends it.
type planTx struct {
	scope
	ctx      context.Context
	history  *revision.Tx
	disk     *source.Disk
	plan     *plan.Plan
	manifest revision.Manifest
	revision string
	// source is the disk, or in a preview the disk with the unsaved files laid over it.
	source  plan.Source
	unsaved map[string][]byte
	// around, if set, has the extended plans in the version that counts as confirmed.
	around plan.Source
	// unedited is set once the plan is known to have no uncommitted hand edit.
	unedited bool
	// givesWay is set if a commit should give way to the user's git.
	givesWay bool

	// repo gives nil outside git, with an error if git is there and does not work.
	repo func() (*git.Repo, error)
	// index gives what git has under the plan's folder.
	index           func() (git.Index, error)
	baseline        func() (*baseline, error)
	branch          func() string
	draftsElsewhere func() []*draft
	// These take a pass over the whole plan, and may be asked for once for each step.
	briefIndex func() (*brief.Index, error)
	standards  func() ([]plan.Item, error)
}

// A prepare starts work that should run while the files are scanned.
type prepare func(*planTx)

func withIndex(tx *planTx) { go func() { _, _ = tx.index() }() }

func (e *Engine) begin(ctx context.Context, history *revision.Tx, fn func(*planTx) error, prepares []prepare) (err error) {
	tx := &planTx{scope: e.scope, ctx: ctx, history: history}
	tx.repo = sync.OnceValues(func() (*git.Repo, error) {
		repo, err := e.recent.Find(ctx, e.dir)
		if errors.Is(err, git.ErrNoRepo) {
			return nil, nil
		}
		return repo, err
	})
	tx.index = sync.OnceValues(func() (git.Index, error) {
		repo, err := tx.repo()
		if repo == nil {
			return git.Index{}, err
		}
		return e.recent.Index(ctx, repo)
	})
	tx.baseline = sync.OnceValues(tx.loadBaseline)
	tx.branch, tx.draftsElsewhere = sync.OnceValue(tx.loadBranch), sync.OnceValue(tx.loadDraftsElsewhere)
	tx.briefIndex = sync.OnceValues(tx.loadBriefIndex)
	tx.standards = sync.OnceValues(tx.standardsToRun)
	for _, prepare := range prepares {
		prepare(tx)
	}
	tx.plan, tx.disk, err = e.parsed.Load(e.dir, e.storePath("cache"), func() error {
		_, err := e.store.Dir("cache")
		return err
	})
	defer tx.disk.Close()
	if err != nil {
		return err
	}
	tx.source = tx.disk
	tx.noteAncestors(tx.plan.Ancestors())
	tx.manifest = manifestOf(tx.plan)
	tx.revision = tx.manifest.ID()
	return fn(tx)
}

// view runs fn on the plan, and records nothing.
func (e *Engine) view(ctx context.Context, fn func(*planTx) error, prepares ...prepare) error {
	return fault.Wrap(e.store.View(ctx, func(history *revision.Tx) error { return e.begin(ctx, history, fn, prepares) }))
}

// viewRecorded runs fn on the plan, first recording its revision so that fn can hand that out.
func (e *Engine) viewRecorded(ctx context.Context, fn func(*planTx) error) error {
	var t *Team
	defer func() { t.pushLeaseChanges(ctx) }()
	unrecorded := false
	err := e.view(ctx, func(tx *planTx) error {
		if unrecorded = tx.history.Head() != tx.revision; unrecorded {
			return nil
		}
		t = tx.renewClaims()
		return fn(tx)
	}, func(tx *planTx) { go func() { _, _ = tx.repo() }() })
	if !unrecorded || err != nil {
		return err
	}
	entered := false
	err = e.update(ctx, func(tx *planTx) error {
		entered = true
		return fn(tx)
	})
	if !entered && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.ENOSPC)) {
		return e.view(ctx, fn)
	}
	return err
}

// update runs fn under the exclusive lock, with any hand edits recorded. If an editor saves
// in the meantime, it starts again from the files as they are then.
func (e *Engine) update(ctx context.Context, fn func(*planTx) error) error {
	if err := e.mustWrite(); err != nil {
		return err
	}
	const attempts = 5
	var t *Team
	defer func() { t.pushLeaseChanges(ctx) }()
	attempt := func(history *revision.Tx, givesWay bool) (err error) {
		for range attempts {
			err = e.begin(ctx, history, func(tx *planTx) error {
				if err := tx.recordHandEdits(); err != nil {
					return err
				}
				t, tx.givesWay = tx.renewClaims(), givesWay
				return fn(tx)
			}, []prepare{withIndex})
			if stale, raced := errors.AsType[*revision.StaleError](err); !raced || len(stale.Overlaid) > 0 {
				break
			}
		}
		return err
	}
	return fault.Wrap(e.besideUser(ctx, func(givesWay bool) error {
		return e.writeStore(ctx, func(history *revision.Tx) error { return attempt(history, givesWay) })
	}))
}

// writeStore runs fn under the exclusive lock. A signal lets it finish.
func (e *Engine) writeStore(ctx context.Context, fn func(*revision.Tx) error) error {
	return e.store.Update(ctx, func(history *revision.Tx) error {
		defer shutdown.Delay(ctx, nil)()
		return fn(history)
	})
}

func (tx *planTx) recordHandEdits() error {
	if tx.history.Head() == tx.revision {
		return nil
	}
	state, err := tx.keepConfirmedVersions()
	if err != nil {
		return err
	}
	entry := revision.Entry{Message: "edited by hand"}
	if tx.history.Head() == "" {
		entry.Message = "first seen"
	}
	return tx.history.Record(tx.manifest, tx.read, entry, state)
}

func manifestOf(p *plan.Plan) revision.Manifest {
	m := make(revision.Manifest, 0, len(p.Files))
	for _, f := range p.Files {
		if f.Irregular == "" && revision.CheckPath(f.Path) == nil {
			m = append(m, revision.File{Path: f.Path, Digest: f.Digest})
		}
	}
	return m
}

// read returns a file's bytes, which for a plan file are those that were parsed.
func (tx *planTx) read(path string) ([]byte, error) {
	if data := tx.unsaved[path]; data != nil {
		return data, nil
	}
	data, err := tx.disk.Read(path)
	if f := tx.plan.File(path); isMissing(err) || err == nil && f != nil && revision.Sum(data) != f.Digest {
		return nil, &revision.StaleError{Paths: []string{path}}
	}
	return data, err
}

func (tx *planTx) step(id string) (*plan.Step, error) {
	if step := tx.plan.Step(id); step != nil {
		return step, nil
	}
	return nil, tx.noSuchStep(id)
}

// FindStep finds a step, or says which was meant.
func FindStep(p *plan.Plan, id string) (*plan.Step, error) {
	if step := p.Step(id); step != nil {
		return step, nil
	}
	if err := archivedError(p, id); err != nil {
		return nil, err
	}
	hint := words.DidYouMean(p.NearestStep(id), "`{flow status}` lists the steps")
	if p.Item(id) != nil {
		hint = phrase.Of("`{flow show %s}` prints it, with any steps that serve it", id)
	}
	return nil, fault.New(fault.Usage, fault.NoStep, hint, "%q is not a step", id)
}
