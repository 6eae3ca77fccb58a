package shell

import "bytes"

const (
	maxLine = 1 << 20
	escape  = 0x1b
)

// A scanner looks for a command's patterns in lines of output.
type scanner struct {
	expect, count *pattern

	matched bool
	tests   tally
	plain   []byte // reused for lines that need cleaning
}

// feed scans the lines that data completes, and returns the unfinished one.
func (s *scanner) feed(partial, data []byte) []byte {
	if first := bytes.IndexByte(data, '\n'); first >= 0 {
		s.line(appendBounded(partial, data[:first]))
		last := bytes.LastIndexByte(data, '\n')
		if whole := data[first+1 : last+1]; s.mayMatch(whole) {
			for line := range bytes.Lines(whole) {
				s.line(line[:len(line)-1])
			}
		}
		partial, data = partial[:0], data[last+1:]
	}
	return appendBounded(partial, data)
}

func appendBounded(line, more []byte) []byte {
	return append(line, more[:min(len(more), maxLine-len(line))]...)
}

// mayMatch rules out many lines at once, which keeps a flood of output quick.
func (s *scanner) mayMatch(lines []byte) bool {
	lines = s.clean(lines)
	if s.expect != nil && !s.matched && s.expect.mayMatch(lines) {
		return true
	}
	if s.count != nil {
		return s.count.mayMatch(lines)
	}
	return mayReportTests(lines)
}

func (s *scanner) line(line []byte) {
	line = s.clean(line)
	if s.expect != nil && !s.matched {
		s.matched = s.expect.matches(line)
	}
	switch {
	case s.count == nil:
		s.tests.recognise(line)
	case !s.count.matches(line):
	case s.count.NumSubexp() == 0:
		s.tests.add(1)
	default:
		for _, groups := range s.count.FindAllSubmatch(line, -1) {
			for _, digits := range groups[1:] {
				if n, ok := number(digits); ok {
					s.tests.add(n)
				}
			}
		}
	}
}

// clean returns text as appendPlain leaves it, valid until the next call.
func (s *scanner) clean(text []byte) []byte {
	if bytes.IndexByte(text, escape) < 0 && bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	s.plain = appendPlain(s.plain[:0], text)
	return s.plain
}

// appendPlain appends text without carriage returns and terminal escapes.
func appendPlain(out, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '\r':
		case escape:
			i += escapeLength(text[i+1:])
		default:
			out = append(out, c)
		}
	}
	return out
}

// escapeLength returns how much of text belongs to the escape before it. A
// broken sequence never takes a newline with it.
func escapeLength(text []byte) int {
	n, firstFinal := 0, byte('0')
	switch {
	case len(text) > 0 && text[0] == ']': // a title or a link, ended by BEL or another escape
		for n < len(text) && text[n] != '\a' && text[n] != escape && text[n] != '\n' {
			n++
		}
		if n < len(text) && text[n] == '\a' {
			n++
		}
		return n
	case len(text) > 0 && text[0] == '[': // colours and cursor movement
		n, firstFinal = 1, '@'
	}
	for n < len(text) && text[n] >= ' ' && text[n] < firstFinal {
		n++
	}
	if n < len(text) && text[n] >= firstFinal && text[n] <= '~' {
		n++
	}
	return n
}
