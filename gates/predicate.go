package gates

import (
	"encoding/json"
	"strconv"
	"strings"
)

// A Predicate turns a value into an operand. The zero value is Truthy.
type Predicate string

// The predicates.
const (
	Truthy   Predicate = "truthy"   // anything but false, null, 0 and ""
	Falsy    Predicate = "falsy"    // false, null, 0 and ""
	NonEmpty Predicate = "nonEmpty" // anything but null, "", [] and {}
)

// ParsePredicate reads a predicate's name in any letter case.
func ParsePredicate(name string) (Predicate, bool) {
	for _, p := range []Predicate{Truthy, Falsy, NonEmpty} {
		if strings.EqualFold(name, string(p)) {
			return p, true
		}
	}
	return "", false
}

// Holds applies the predicate to a value as encoding/json decodes it.
func (p Predicate) Holds(value any) bool {
	switch p {
	case Falsy:
		return falsy(value)
	case NonEmpty:
		return !empty(value)
	}
	return !falsy(value)
}

func falsy(value any) bool {
	switch v := value.(type) {
	case bool:
		return !v
	case float64:
		return v == 0
	case json.Number:
		f, err := v.Float64()
		return err == nil && f == 0
	case string:
		return v == ""
	}
	return value == nil
}

func empty(value any) bool {
	switch v := value.(type) {
	case string:
		return v == ""
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return value == nil
}

// Field follows a dotted path, such as "tests.0.ok", into a decoded JSON value.
// The empty path is the value itself. A missing field is not found, which is
// different from a field that is null.
func Field(value any, path string) (field any, found bool) {
	if path == "" {
		return value, true
	}
	for name := range strings.SplitSeq(path, ".") {
		switch v := value.(type) {
		case map[string]any:
			if value, found = v[name]; !found {
				return nil, false
			}
		case []any:
			i, err := strconv.Atoi(name)
			if err != nil || i < 0 || i >= len(v) {
				return nil, false
			}
			value = v[i]
		default:
			return nil, false
		}
	}
	return value, true
}
