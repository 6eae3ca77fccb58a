package lsp

import (
	"slices"

	"github.com/flow/flow/flow/plan"
)

// The values of plan.Key.RefersTo.
const (
	aStep  = "step"
	anItem = "requirement"
	aRole  = "role"
)

// keyAt returns the key at a path in a file's front matter, or nil. The empty path gives the front matter as a whole.
func keyAt(file string, path []string) *plan.Key {
	at := plan.Key{Keys: plan.Keys(plan.RoleOf(file))}
	if at.Keys == nil {
		return nil
	}
	for _, name := range path {
		i := slices.IndexFunc(at.Keys, func(key plan.Key) bool { return key.Name == name || key.Name == "" })
		if i < 0 {
			return nil
		}
		at = at.Keys[i]
	}
	return &at
}
