package agents

// Usage is what a role says that it used. Nil is for what it did not report.
type Usage struct {
	Tokens *int64 // input, cached or not, and output
	USD    *float64
	// Partial is set if it may have used more than it says.
	Partial bool
}

// Raise takes in a total so far. What was spent stays spent, so a lower total changes nothing.
// It never writes through the pointers, which callers may have kept.
func (u *Usage) Raise(total Usage) {
	u.Tokens, u.USD = higher(u.Tokens, total.Tokens), higher(u.USD, total.USD)
}

func higher[T int64 | float64](old, total *T) *T {
	if total == nil || *total < 0 || old != nil && *old >= *total {
		return old
	}
	return total
}
