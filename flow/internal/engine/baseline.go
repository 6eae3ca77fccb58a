package engine

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

const baselineRecord = "baseline"

// A storedBaseline is the stored part of the baseline. It holds bytes only for hand-edited
// files: any other confirmed version is in git's HEAD or in the newest recorded revision.
type storedBaseline struct {
	// Pinned is set when git does not track the plan. Every file is then treated as having an override.
	Pinned bool `json:"pinned,omitempty"`
	// Mark is how far HEAD's reflog reached when this was written.
	Mark  int64                `json:"mark,omitempty"`
	Files map[string]*override `json:"files,omitempty"`
	// Protected are the confirmed digests of protected files; "" for one confirmed as deleted.
	Protected map[string]string `json:"protected,omitempty"`
	// ProtectedAt is the commit that HEAD was at when they were confirmed.
	ProtectedAt string `json:"protected_at,omitempty"`
	// Entries are the last that flow has written, oldest first.
	Entries []writtenEntry `json:"entries,omitempty"`
}

// An override says that a file's confirmed version is the recorded one, not HEAD's.
type override struct {
	// Blobs are git's ids for what HEAD had, and for each version confirmed since; "" for no file.
	Blobs []string `json:"blobs,omitempty"`
	// Held is set once a hand edit has been recorded over the confirmed version, which is then kept in Data (nil for no file).
	Held bool   `json:"held,omitempty"`
	Data []byte `json:"data"`
	// Reset is set once git has been reset or stashed since. HEAD's version is then as good as the confirmed one.
	Reset bool `json:"reset,omitempty"`
}

// A baseline is the plan as people have confirmed it: git's HEAD, or outside git the first revision
// that a draft was based on, plus what flow commits and `flow confirm` have changed since.
type baseline struct {
	storedBaseline
	tx   *planTx
	repo *git.Repo // set when HEAD has the plan
	head []git.Entry
	// version returns the confirmed plan, or nil if there is no baseline to compare with.
	version func() (*version, error)
	// loosened lists what hand edits of plan files have loosened.
	loosened func() ([]plan.Effect, error)
	// changed is what git said of the protected files that match changedFor. A run asks for each step.
	changed    map[string]string
	changedFor []string
	// dropped counts the stored overrides that git has committed since.
	dropped int
}

func (tx *planTx) loadBaseline() (*baseline, error) {
	b, err := tx.readBaseline()
	if err != nil {
		return nil, err
	}
	b.version = sync.OnceValues(func() (*version, error) {
		return b.load(func(path string, o *override) ([]byte, bool) {
			if !o.Reset {
				return nil, false
			}
			return b.asInHead(path)
		})
	})
	b.loosened = sync.OnceValues(func() ([]plan.Effect, error) {
		if tx.unloosened == nil || b.repo == nil {
			return b.findLoosened()
		}
		stored, _ := json.Marshal(b.storedBaseline) // plain data cannot fail
		state := baselineState{tx.plan, b.repo.Head, tx.history.Head(), string(stored)}
		if last := tx.unloosened.Load(); last != nil && *last == state {
			return nil, nil
		}
		loosened, err := b.findLoosened()
		if len(loosened) == 0 && err == nil {
			tx.unloosened.Store(&state)
		}
		return loosened, err
	})
	return b, nil
}

// A baselineState is all that findLoosened depends on.
type baselineState struct {
	plan                     *plan.Plan
	commit, recorded, stored string
}

func (b *baseline) findLoosened() ([]plan.Effect, error) {
	tx := b.tx
	if b.repo == nil && len(b.Files) == 0 && tx.history.Head() == tx.revision && tx.plan.Policy().Extends == "" {
		return nil, nil
	}
	confirmed, err := b.version()
	if confirmed == nil {
		return nil, err
	}
	// An agent that throws its uncommitted work away, with `git restore`, throws away its own entries too.
	restored := sync.OnceValue(func() bool {
		_, is := b.asInHead(PathOf(confirmed.plan, plan.ProgressFile))
		return is
	})
	return slices.DeleteFunc(tx.loosenedByHand(confirmed, tx.current()), func(e plan.Effect) bool {
		lost := confirmed.plan.Memo(e.Entry)
		return lost != nil && (lost.Agent || lost.Kind == plan.Result) && restored()
	}), nil
}

func (tx *planTx) readBaseline() (*baseline, error) {
	b := &baseline{tx: tx}
	data, err := tx.history.Get(baselineRecord)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if json.Unmarshal(data, &b.storedBaseline) != nil {
		b.storedBaseline = storedBaseline{}
	}
	if b.Files == nil {
		b.Files = map[string]*override{}
	}
	// A git that does not work is reported by Check, and must not make the plan unusable.
	if index, err := tx.index(); err == nil {
		if repo, _ := tx.repo(); repo != nil && hasPlan(index.Head, repo.Prefix) {
			b.repo, b.head = repo, index.Head
			stored := len(b.Files)
			err := b.dropCommitted()
			b.dropped = stored - len(b.Files)
			return b, err
		}
	} else if tx.ctx.Err() != nil {
		// A git that was only interrupted must not pass for none, or a commit would start the baseline anew.
		return nil, tx.ctx.Err()
	}
	if !b.Pinned {
		b.storedBaseline = storedBaseline{Files: map[string]*override{}}
	}
	return b, nil
}

// recorded returns the newest recorded revision, or nil if the history has none that can be read.
func (tx *planTx) recorded() (*source.Tree, *revision.Snapshot) {
	if tx.history.Head() == "" {
		return nil, nil
	}
	snapshot, err := tx.history.Snapshot(tx.history.Head())
	if err != nil {
		return nil, nil
	}
	return source.Snapshot(snapshot, tx.plan), snapshot
}

// load builds the confirmed plan. For a file with an override, the callback instead may return other bytes to use.
func (b *baseline) load(instead func(path string, o *override) (data []byte, use bool)) (*version, error) {
	tx := b.tx
	var base, recorded *source.Tree
	if b.Pinned || len(b.Files) > 0 {
		recorded, _ = tx.recorded()
	}
	switch {
	case b.repo != nil:
		base = tx.gitTree(b.repo, b.head)
	case b.Pinned && recorded != nil:
		base = recorded
	default:
		return nil, nil
	}
	base.Outside = b.outside()
	overlay, held := source.Overlay{Base: base, Changed: map[string]*plan.File{}}, map[string][]byte{}
	for path, o := range b.Files {
		data, use := o.Data, o.Held
		if instead != nil {
			if other, ok := instead(path, o); ok {
				data, use = other, true
			}
		}
		if use {
			held[path], overlay.Changed[path] = data, parseOrNil(path, data)
		} else if recorded != nil {
			if files, err := recorded.Files([]string{path}); err == nil {
				if overlay.Changed[path] = nil; files[0] != nil && files[0].Path == path {
					overlay.Changed[path] = files[0]
				}
			}
		}
	}
	p, err := plan.Load(overlay)
	if errors.Is(err, revision.ErrDamaged) || err == nil && !p.Exists() {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &version{plan: p, bytes: func(path string) ([]byte, error) {
		if data, ok := held[path]; ok {
			return data, nil
		} else if _, overridden := overlay.Changed[path]; overridden {
			return recorded.Read(path)
		}
		return base.Read(path)
	}}, nil
}

// policies returns the policy in the files, and the confirmed one if a hand edit has loosened it.
// An agent must satisfy both, so an unconfirmed edit can make the rules stricter but not weaker.
func (tx *planTx) policies() ([]plan.Policy, error) {
	policies := []plan.Policy{tx.plan.Policy()}
	b, err := tx.baseline()
	if err != nil {
		return nil, err
	}
	loosened, err := b.loosened()
	if slices.ContainsFunc(loosened, func(e plan.Effect) bool { return plan.RoleOf(path.Base(e.File)) == plan.RulesFile }) {
		confirmed, _ := b.version()
		policies = append(policies, confirmed.plan.Policy())
	}
	return policies, err
}

// unconfirmed lists what hand edits have loosened, in plan files and in protected ones.
func (tx *planTx) unconfirmed() ([]plan.Effect, error) {
	b, err := tx.baseline()
	if err != nil {
		return nil, err
	}
	loosened, _ := b.loosened() // the next call reports its error
	changed, err := tx.changedProtected()
	return slices.Concat(loosened, tx.protectedEffects(changed, b.Protected)), err
}
