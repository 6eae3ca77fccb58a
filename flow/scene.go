package flow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"syscall"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
	"github.com/flow/flow/revision"
)

// A scene is one consistent look at the plan, under its lock. A commit ends it.
type scene struct {
	*Engine
	ctx      context.Context
	tx       *revision.Tx
	disk     *source.Disk
	plan     *plan.Plan
	manifest revision.Manifest
	revision string
	// source is the disk, or in a preview the disk with the unsaved files laid over it.
	source  plan.Source
	unsaved map[string][]byte

	// repo gives nil outside git, with an error if git is there and does not work.
	repo func() (*git.Repo, error)
	// index gives what git has under the plan's folder.
	index    func() (git.Index, error)
	baseline func() (*baseline, error)
}

// A prepare starts work that should run while the files are scanned.
type prepare func(*scene)

func withIndex(s *scene) { go func() { _, _ = s.index() }() }

func (e *Engine) enter(ctx context.Context, tx *revision.Tx, fn func(*scene) error, prepares []prepare) (err error) {
	s := &scene{Engine: e, ctx: ctx, tx: tx}
	s.repo = sync.OnceValues(func() (*git.Repo, error) {
		repo, err := e.recent.Find(ctx, e.dir)
		if errors.Is(err, git.ErrNoRepo) {
			return nil, nil
		}
		return repo, err
	})
	s.index = sync.OnceValues(func() (git.Index, error) {
		repo, err := s.repo()
		if repo == nil {
			return git.Index{}, err
		}
		return e.recent.Index(ctx, repo)
	})
	s.baseline = sync.OnceValues(s.loadBaseline)
	for _, prepare := range prepares {
		prepare(s)
	}
	s.disk = source.NewDisk(e.dir, e.storePath("cache"), func() error {
		_, err := e.store.Dir("cache")
		return err
	})
	defer s.disk.Close()
	s.source = s.disk
	if s.plan, err = plan.Load(s.source); err != nil {
		return err
	}
	s.manifest = manifestOf(s.plan)
	s.revision = s.manifest.ID()
	return fn(s)
}

// peek runs fn on the plan, and records nothing.
func (e *Engine) peek(ctx context.Context, fn func(*scene) error, prepares ...prepare) error {
	return typed(e.store.View(ctx, func(tx *revision.Tx) error { return e.enter(ctx, tx, fn, prepares) }))
}

// look runs fn on the plan, first recording its revision so that fn can hand that out.
func (e *Engine) look(ctx context.Context, fn func(*scene) error) error {
	var t *team
	defer func() { t.upkeep(ctx) }()
	unrecorded := false
	err := e.peek(ctx, func(s *scene) error {
		if unrecorded = s.tx.Head() != s.revision; unrecorded {
			return nil
		}
		t = s.renewClaims()
		return fn(s)
	}, func(s *scene) { go func() { _, _ = s.repo() }() })
	if !unrecorded || err != nil {
		return err
	}
	entered := false
	err = e.write(ctx, func(s *scene) error {
		entered = true
		return fn(s)
	})
	if !entered && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.ENOSPC)) {
		return e.peek(ctx, fn)
	}
	return err
}

// write runs fn under the exclusive lock, with any hand edits recorded. If an editor saves
// in the meantime, it starts again from the files as they are then.
func (e *Engine) write(ctx context.Context, fn func(*scene) error) error {
	const attempts = 5
	var t *team
	defer func() { t.upkeep(ctx) }()
	return typed(e.store.Update(ctx, func(tx *revision.Tx) (err error) {
		for range attempts {
			err = e.enter(ctx, tx, func(s *scene) error {
				if err := s.record(); err != nil {
					return err
				}
				t = s.renewClaims()
				return fn(s)
			}, []prepare{withIndex})
			if stale, raced := errors.AsType[*revision.StaleError](err); !raced || len(stale.Overlaid) > 0 {
				break
			}
		}
		return err
	}))
}

func (s *scene) record() error {
	if s.tx.Head() == s.revision {
		return nil
	}
	state, err := s.holdConfirmed()
	if err != nil {
		return err
	}
	entry := revision.Entry{Message: "edited by hand"}
	if s.tx.Head() == "" {
		entry.Message = "first seen"
	}
	return s.tx.Record(s.manifest, s.read, entry, state)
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

// read returns a file's bytes, which for a plan file are those that the scene was made from.
func (s *scene) read(path string) ([]byte, error) {
	if data := s.unsaved[path]; data != nil {
		return data, nil
	}
	data, err := s.disk.Read(path)
	if f := s.plan.File(path); isMissing(err) || err == nil && f != nil && revision.Sum(data) != f.Digest {
		return nil, &revision.StaleError{Paths: []string{path}}
	}
	return data, err
}

// A version is the plan as it is or was, with its files' bytes.
type version struct {
	revision string
	plan     *plan.Plan
	source   plan.Source
	bytes    func(path string) ([]byte, error)
}

// read returns nil for a file that this version does not have.
func (v *version) read(path string) ([]byte, error) {
	if f := v.plan.File(path); f == nil || f.Irregular != "" {
		return nil, nil
	}
	data, err := v.bytes(path)
	return append([]byte{}, data...), err
}

func (s *scene) current() *version {
	return &version{revision: s.revision, plan: s.plan, source: s.source, bytes: s.read}
}

// at returns the plan at a revision, or at a prefix of one; "" is now.
func (s *scene) at(rev string) (*version, error) {
	if rev == "" || len(rev) >= 4 && len(rev) <= len(s.revision) && s.revision[:len(rev)] == rev {
		return s.current(), nil
	}
	snapshot, err := s.tx.Snapshot(rev)
	if err != nil {
		return nil, err
	}
	return load(snapshot.Revision, source.Snapshot(snapshot, s.plan))
}

func load(rev string, tree *source.Tree) (*version, error) {
	p, err := plan.Load(tree)
	return &version{revision: rev, plan: p, source: tree, bytes: tree.Read}, err
}

func (s *scene) step(id string) (*plan.Step, error) { return findStep(s.plan, id) }

func findStep(p *plan.Plan, id string) (*plan.Step, error) {
	if step := p.Step(id); step != nil {
		return step, nil
	}
	return nil, refuse(Usage, "no-step", p.SuggestStep(id, "`flow status` lists the steps"), "%q is not a step", id)
}

// quoteSource returns the diagnostics in order, the first thousand with the line that each is about.
func quoteSource(diagnostics []plan.Diagnostic, read func(path string) ([]byte, error)) []plan.Diagnostic {
	const longest, most = 2000, 1000
	quoted := append([]plan.Diagnostic{}, diagnostics...)
	plan.Sort(quoted)
	var doc *markdown.Document
	for i := range min(len(quoted), most) {
		d := &quoted[i]
		if i == 0 || d.File != quoted[i-1].File {
			doc = nil
		}
		if d.Source != "" || d.Line == 1 && d.Width == 0 && d.Code != "bad-front-matter" {
			continue // about the whole file
		}
		if doc == nil {
			data, _ := read(d.File)
			doc = markdown.Parse(data)
		}
		d.Source = fmt.Sprintf("%.*s", longest, doc.Line(d.Line))
	}
	return quoted
}

// planErrors fails if the plan has errors, for commands whose answer is then only partly right.
func (s *scene) planErrors() error {
	var found []plan.Diagnostic
	for _, d := range s.plan.Diagnostics {
		// Unclaimed words leave the graph whole.
		if d.Severity == plan.Error && d.Code != "unclaimed-words" {
			found = append(found, d)
		}
	}
	if found == nil {
		return nil
	}
	return refuse(Invalid, "invalid-plan", "mend them; `flow check` shows the warnings too", "the plan has %s", plural(len(found), "error")).with(quoteSource(found, s.read))
}
