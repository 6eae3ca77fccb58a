package markdown

import (
	"iter"
	"sort"
	"strings"
	"unicode/utf8"
)

const (
	blanks     = " \t"
	whiteSpace = " \t\r\n"
	// markEvery bounds how many bytes are counted to find one column.
	markEvery = 512
)

type lineIndex struct {
	starts []int32
	marks  []runeMark // built for the first position far into a line
}

type runeMark struct{ offset, runes int }

// Position returns the line and column of an offset, both counted from 1.
// Columns count runes. LF, CRLF and CR each end a line.
func (d *Document) Position(offset int) (line, column int) {
	offset = min(max(offset, 0), len(d.Text))
	x := d.lineIndex()
	line = sort.Search(len(x.starts), func(i int) bool { return int(x.starts[i]) > offset })
	start := int(x.starts[line-1])
	if offset-start <= markEvery {
		return line, 1 + utf8.RuneCountInString(d.Text[start:offset])
	}
	return line, 1 + x.runesBefore(d.Text, offset) - x.runesBefore(d.Text, start)
}

// Line returns line n, counted from 1, without its line end.
// It returns "" when there is no such line.
func (d *Document) Line(n int) string {
	starts := d.lineIndex().starts
	if n < 1 || n > len(starts) {
		return ""
	}
	end := len(d.Text)
	if n < len(starts) {
		end = int(starts[n])
	}
	return strings.TrimRight(d.Text[starts[n-1]:end], "\r\n")
}

func (d *Document) lineIndex() *lineIndex {
	if d.lines == nil {
		// With only LF left to end a line, one search a line is enough.
		text := replaceLoneCRs(d.Text)
		starts := make([]int32, 1+strings.Count(text, "\n"))
		for i, at := 1, 0; i < len(starts); i++ {
			at += strings.IndexByte(text[at:], '\n') + 1
			starts[i] = int32(at)
		}
		d.lines = &lineIndex{starts: starts}
	}
	return d.lines
}

func (x *lineIndex) runesBefore(text string, offset int) int {
	if x.marks == nil {
		runes := 0
		for i := range text {
			if runes%markEvery == 0 {
				x.marks = append(x.marks, runeMark{i, runes})
			}
			runes++
		}
	}
	m := x.marks[sort.Search(len(x.marks), func(i int) bool { return x.marks[i].offset > offset })-1]
	return m.runes + utf8.RuneCountInString(text[m.offset:offset])
}

// linesOf yields the lines of s from an offset on, without their line ends.
func linesOf(s string, from int) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		hasCR := strings.IndexByte(s[from:], '\r') >= 0
		for at := from; at < len(s); {
			end := len(s)
			if hasCR {
				end = lineEnd(s, at)
			} else if n := strings.IndexByte(s[at:], '\n'); n >= 0 {
				end = at + n
			}
			if !yield(Span{at, end}) {
				return
			}
			at = nextLine(s, end)
		}
	}
}

func (s Span) of(text string) string { return text[s.Start:s.End] }

func (s Span) holds(inner Span) bool { return s.Start <= inner.Start && inner.End <= s.End }

func lineStart(s string, at int) int {
	for at > 0 && s[at-1] != '\n' && s[at-1] != '\r' {
		at--
	}
	return at
}

func lineEnd(s string, at int) int {
	for at < len(s) && s[at] != '\n' && s[at] != '\r' {
		at++
	}
	return at
}

// nextLine returns the start of the line after the one that holds at.
func nextLine(s string, at int) int {
	at = lineEnd(s, at)
	if strings.HasPrefix(s[at:], "\r\n") {
		return at + 2
	}
	return min(at+1, len(s))
}

// replaceLoneCRs turns each CR that ends a line by itself into LF, which moves no offset.
func replaceLoneCRs(text string) string {
	if !strings.Contains(text, "\r") || strings.Count(text, "\r") == strings.Count(text, "\r\n") {
		return text
	}
	replaced := []byte(text)
	for i, c := range replaced {
		if c == '\r' && byteAt(text, i+1) != '\n' {
			replaced[i] = '\n'
		}
	}
	return string(replaced)
}

// trimLineEnd removes one line end from the end of s.
func trimLineEnd(s string) string {
	return strings.TrimSuffix(strings.TrimSuffix(s, "\n"), "\r")
}

// newlineAt returns the line end for a line inserted at an offset: that of the
// line before, else that of the line after.
func newlineAt(s string, at int) string {
	before := s[:lineStart(s, at)]
	if before != "" {
		return before[len(trimLineEnd(before)):]
	}
	if end := lineEnd(s, at); end < len(s) {
		return s[end:nextLine(s, end)]
	}
	return "\n"
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isSpace(c byte) bool { return isBlank(c) || c == '\n' || c == '\r' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isLetter is for ASCII, in which c|0x20 is the lower case of a letter.
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// byteAt returns s[i], or 0 outside s.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// skip steps over the bytes of a class, starting at an offset, and returns where they end.
func skip(s string, at int, class func(byte) bool) int {
	for at < len(s) && class(s[at]) {
		at++
	}
	return at
}

// runEnd returns the end of the run of equal bytes that starts at an offset.
func runEnd(s string, at int) int {
	end := at
	for end < len(s) && s[end] == s[at] {
		end++
	}
	return end
}

// trim narrows s to leave out white space at both ends.
func (s Span) trim(text string) Span {
	s.Start = skip(text[:s.End], s.Start, isSpace)
	for s.End > s.Start && isSpace(text[s.End-1]) {
		s.End--
	}
	return s
}
