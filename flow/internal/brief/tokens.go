package brief

import (
	"math"
	"unicode"
	"unicode/utf8"
)

// A cost is in hundredths of a token. Nothing is counted across a line end, so the cost
// of whole lines joined is the sum of their costs, and a budget can be kept exactly.
type cost int64

func (c cost) tokens() int { return int((c + 99) / 100) }

func budgetCost(tokens int) cost { return cost(min(tokens, math.MaxInt32)) * 100 }

// The pieces that an estimate counts.
const (
	spacedWord  = iota // a word after a space, which a tokenizer most likely knows
	joinedWord         // any other: at the start of a line, or part of a name or a path
	longLetter         // each letter of a word past the sixth
	capital            // each capital after another
	amidDigits         // a word that touches a digit, as in a hash
	digits             // up to three
	marks              // a run of ASCII punctuation
	leadingMark        // a single mark that goes with the word after it
	changedMark        // each change of character in a run, past the first
	indent             // spaces that no word takes up
	lineEnd            // one that follows neither a mark nor another line end
	han                // a Chinese character
	syllable           // Japanese or Korean
	letter             // of any other script
	wideMark           // punctuation outside ASCII
	symbol             // anything else, such as an emoji
	pieces
)

// costOf estimates how many tokens a language model reads text as.
func costOf(text string) (total cost) {
	// Fitted by least squares to the o200k_base tokenizer, on open-source documentation, code and translated messages.
	weights := [pieces]cost{
		spacedWord: 90, joinedWord: 114, longLetter: 14, capital: 2, amidDigits: 130, digits: 110, marks: 98, leadingMark: 48,
		changedMark: 33, indent: 103, lineEnd: 127, han: 74, syllable: 71, letter: 27, wideMark: 76, symbol: 156,
	}
	for piece, n := range count(text) {
		total += weights[piece] * cost(n)
	}
	return total
}

func isUpper(c byte) bool  { return c >= 'A' && c <= 'Z' }
func isLetter(c byte) bool { return isUpper(c) || c >= 'a' && c <= 'z' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' || c == '\r' }
func isMark(c byte) bool {
	return c < utf8.RuneSelf && c != '\n' && !isLetter(c) && !isDigit(c) && !isBlank(c)
}

// count splits text roughly as byte-pair tokenizers do before they merge.
func count(text string) (n [pieces]int) {
	at := func(i int) byte {
		if i < 0 || i >= len(text) {
			return '\n'
		}
		return text[i]
	}
	for i, end := 0, 0; i < len(text); i = end {
		c, before := text[i], at(i-1)
		end = i + 1
		switch {
		case isLetter(c):
			for ; isLetter(at(end)) && (isUpper(at(end-1)) || !isUpper(at(end))); end++ {
				if isUpper(at(end)) {
					n[capital]++
				}
			}
			switch n[longLetter] += max(end-i-6, 0); {
			case isDigit(before) || isDigit(at(end)):
				n[amidDigits]++
			case before == ' ':
				n[spacedWord]++
			default:
				n[joinedWord]++
			}
		case isDigit(c):
			for isDigit(at(end)) && end < i+3 {
				end++
			}
			n[digits]++
		case isMark(c):
			// Even a rule of one character takes a token for every so many.
			changes := 0
			for ; isMark(at(end)) && end < i+32; end++ {
				if at(end) != at(end-1) {
					changes++
				}
			}
			if n[changedMark] += max(changes-1, 0); end == i+1 && before != ' ' && isLetter(at(end)) {
				n[leadingMark]++
			} else {
				n[marks]++
			}
		case isBlank(c):
			for isBlank(at(end)) && end < i+64 {
				end++
			}
			if end > i+1 || isDigit(at(end)) {
				n[indent]++
			}
		case c == '\n':
			if before != '\n' && !isMark(before) {
				n[lineEnd]++
			}
		default:
			r, size := utf8.DecodeRuneInString(text[i:])
			end = i + size
			n[pieceOf(r)]++
		}
	}
	return n
}

func pieceOf(r rune) int {
	switch {
	case unicode.Is(unicode.Han, r):
		return han
	case unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
		return syllable
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return letter
	case unicode.IsPunct(r):
		return wideMark
	}
	return symbol
}
