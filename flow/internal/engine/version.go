package engine

import (
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
)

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

func (tx *planTx) current() *version {
	return &version{revision: tx.revision, plan: tx.plan, source: tx.source, bytes: tx.read}
}

// at returns the plan at a revision, or at a prefix of one; "" is now.
func (tx *planTx) at(rev string) (*version, error) {
	if rev == "" || len(rev) >= 4 && len(rev) <= len(tx.revision) && tx.revision[:len(rev)] == rev {
		return tx.current(), nil
	}
	snapshot, err := tx.history.Snapshot(rev)
	if err != nil {
		return nil, err
	}
	tree := source.Snapshot(snapshot, tx.plan)
	tree.Outside = tx.disk // a revision has only the plan's own files
	return load(snapshot.Revision, tree)
}

func load(rev string, tree *source.Tree) (*version, error) {
	p, err := plan.Load(tree)
	return &version{revision: rev, plan: p, source: tree, bytes: tree.Read}, err
}
