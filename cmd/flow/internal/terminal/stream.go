package terminal

import (
	"bytes"
	"regexp"
	"sync"
	"unicode/utf8"
)

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[mK]") })

// A Stream passes a command's output on as it comes, without its colours and with other control characters spelled out.
type Stream struct {
	printer *Printer
	held    []byte // the start of a character or line end that the next write completes
}

// Stream returns a writer for what a command prints.
func (p *Printer) Stream() *Stream { return &Stream{printer: p} }

func (s *Stream) Write(data []byte) (int, error) {
	text := append(s.held, data...) //nolint:gocritic // held is replaced below
	end := len(text)
	for start := end - 1; start >= max(end-utf8.UTFMax, 0); start-- {
		if utf8.RuneStart(text[start]) {
			if !utf8.FullRune(text[start:]) || text[start] == '\r' {
				end = start
			}
			break
		}
	}
	text, s.held = text[:end], bytes.Clone(text[end:])
	if bytes.IndexByte(text, 0x1b) >= 0 {
		text = colourCode().ReplaceAll(text, nil)
	}
	// A progress bar redraws its line with a carriage return; here each drawing gets a line.
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	s.printer.write(escape(string(text), true))
	return len(data), s.printer.Flush()
}
