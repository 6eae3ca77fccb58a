package engine

import (
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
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

// parseOrNil gives nil for nil bytes, which is how an overlay says that a file is deleted.
func parseOrNil(path string, data []byte) *plan.File {
	if data == nil {
		return nil
	}
	return plan.Parse(path, data)
}

func changesBetween(before, after *version) (map[string]*Change, error) {
	files := map[string]*Change{}
	for _, path := range changedPaths(manifestOf(before.plan), manifestOf(after.plan)) {
		old, err := before.read(path)
		if err != nil {
			return nil, err
		}
		files[path] = &Change{Old: old}
		if files[path].New, err = after.read(path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// changedPaths returns, in order, the paths that were added, removed or changed between two manifests.
func changedPaths(a, b revision.Manifest) []string {
	return changedPathsBy(a, b, func(f revision.File) string { return f.Path })
}

func changedPathsBy[T comparable](a, b []T, path func(T) string) []string {
	var paths []string
	for len(a)+len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && path(a[0]) < path(b[0]):
			paths, a = append(paths, path(a[0])), a[1:]
		case len(a) == 0 || path(b[0]) < path(a[0]):
			paths, b = append(paths, path(b[0])), b[1:]
		default:
			if a[0] != b[0] {
				paths = append(paths, path(a[0]))
			}
			a, b = a[1:], b[1:]
		}
	}
	return paths
}
