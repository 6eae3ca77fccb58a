package shell

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A pattern is a regular expression with some text that every match holds.
// Searching for the text first is far quicker, which matters in a flood.
type pattern struct {
	*regexp.Regexp
	needle []byte
}

func newPattern(re *regexp.Regexp) *pattern {
	if re == nil {
		return nil
	}
	p := &pattern{Regexp: re}
	if tree, err := syntax.Parse(re.String(), syntax.Perl); err == nil {
		p.needle = []byte(requiredText(tree))
	}
	return p
}

func (p *pattern) mayMatch(text []byte) bool { return bytes.Contains(text, p.needle) }

func (p *pattern) matches(line []byte) bool { return p.mayMatch(line) && p.Match(line) }

// requiredText returns the longest literal that no match can avoid, or "".
func requiredText(tree *syntax.Regexp) (longest string) {
	switch tree.Op {
	case syntax.OpLiteral:
		// The replacement character also matches any invalid byte.
		if tree.Flags&syntax.FoldCase == 0 && !slices.Contains(tree.Rune, utf8.RuneError) {
			return string(tree.Rune)
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range tree.Sub {
			if text := requiredText(sub); len(text) > len(longest) {
				longest = text
			}
		}
	}
	return longest
}
