// Package gates is the Boolean logic of a plan: eight gates, and three
// predicates that turn a step's JSON output into an operand.
package gates

import "strings"

// A Gate combines Boolean operands into one value.
type Gate string

// The gates. If and Not take one operand, the others two or more.
const (
	If   Gate = "if"
	Not  Gate = "not"
	And  Gate = "and"
	Or   Gate = "or"
	Nand Gate = "nand"
	Nor  Gate = "nor"
	Xor  Gate = "xor"  // an odd number of operands are true
	Xnor Gate = "xnor" // an even number of operands are true
)

// Parse reads a gate's name in any letter case. "ifElse" is If.
func Parse(name string) (Gate, bool) {
	switch g := Gate(strings.ToLower(name)); g {
	case If, Not, And, Or, Nand, Nor, Xor, Xnor:
		return g, true
	case "ifelse":
		return If, true
	}
	return "", false
}

// Accepts reports whether the gate can have n operands.
func (g Gate) Accepts(n int) bool {
	if g == If || g == Not {
		return n == 1
	}
	return n >= 2
}

// Eval returns the gate's value for a number of operands that it accepts.
func (g Gate) Eval(operands []bool) bool {
	trues := 0
	for _, operand := range operands {
		if operand {
			trues++
		}
	}
	switch g {
	case If, And:
		return trues == len(operands)
	case Nand:
		return trues < len(operands)
	case Or:
		return trues > 0
	case Not, Nor:
		return trues == 0
	case Xor:
		return trues%2 == 1
	case Xnor:
		return trues%2 == 0
	}
	return false
}
