package lsp

import (
	"slices"

	"github.com/flow/flow/flow/plan"
)

// A shape is what may stand at one place in front matter. Completion, hover and
// the JSON schemas in docs/schema are all made from the shapes in keys.go.
type shape struct {
	key, about string
	// scalar is the type of a single value here, or "" if there can only be a map.
	scalar scalar
	values []string
	names  kind
	// list is set if a list of such things may stand here too.
	list bool
	// keys are those of a map here. One whose key is "" stands for any name.
	keys     []shape
	required []string
	// flows is set for a key that flow alone writes, and that is not offered.
	flows bool
}

type scalar string

const (
	anyText  scalar = "text"
	anyValue scalar = "value"
	duration scalar = "duration"
	count    scalar = "count"
	amount   scalar = "amount"
	boolean  scalar = "boolean"
)

// A kind is what an id names.
type kind string

const (
	aStep  kind = "step"
	anItem kind = "requirement"
	aRole  kind = "role"
)

// shapeAt returns the shape at a path in a file's front matter, or nil.
func shapeAt(file string, path []string) *shape {
	var at shape
	switch plan.RoleOf(file) {
	case plan.StepFile:
		at = stepShape()
	case plan.RulesFile:
		at = policyShape()
	default:
		return nil
	}
	for _, key := range path {
		i := slices.IndexFunc(at.keys, func(s shape) bool { return s.key == key || s.key == "" })
		if i < 0 {
			return nil
		}
		at = at.keys[i]
	}
	return &at
}
