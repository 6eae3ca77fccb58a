package plan

// A Key describes one key of front matter, for editors and other tools.
type Key struct {
	// Name is "" for a key that the user names, such as a role.
	Name string
	Help string
	// Type is that of a single value: "text", "duration", "count", "amount", "boolean", or "value"
	// for any JSON value. It is "" where only a map can stand.
	Type string
	// Values are the words that the key takes, if it takes only some. With RefersTo they come on top of the ids, and for a boolean on top of true and false.
	Values []string
	// RefersTo is "step", "requirement" or "role" if a value is the id of one.
	RefersTo string
	// List is set if a list of such values may stand here too.
	List bool
	// Keys are the keys of a map that may stand here, and Required names those that it must have.
	Keys     []Key
	Required []string
	// Progress is set for a key that records how far a step has come, and is no part of what the step asks for.
	Progress bool
	// ReadOnly is set for a key that only flow writes.
	ReadOnly bool
}

// Keys returns the keys that flow reads in the front matter of a file with this role, or nil if it reads none.
// The caller must not modify them.
func Keys(role Role) []Key {
	switch role {
	case StepFile:
		return mapSlice(stepKeys, func(key stepKey) Key { return key.Key })
	case RulesFile:
		return policyKeys()
	}
	return nil
}

func keyNames(keys []Key) []string { return mapSlice(keys, func(key Key) string { return key.Name }) }

// The values of Key.Type.
const (
	textType     = "text"
	valueType    = "value"
	durationType = "duration"
	countType    = "count"
	amountType   = "amount"
	booleanType  = "boolean"
)

// The values of Key.RefersTo.
const (
	aStep        = "step"
	aRequirement = "requirement"
	aRole        = "role"
)
