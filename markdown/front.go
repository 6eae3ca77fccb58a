package markdown

import (
	"bufio"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/adrg/frontmatter"
)

// frontBlock is where the front matter is.
type frontBlock struct {
	found   bool // even if it is broken
	toml    bool
	content Span // the lines between the delimiters
	// TOML only: where the keys before the first table end, and the lines of each
	// top-level key, which need not be together.
	rootEnd int
	parts   map[string][]Span
}

// readFront finds the block before it calls adrg/frontmatter, which takes an unclosed
// block for no front matter, and a heading between two rules for front matter.
func (d *Document) readFront() {
	text := d.Text
	first := skip(text, 0, isSpace)
	if c := byteAt(text, first); c != '-' && c != '+' && c < utf8.RuneSelf {
		return
	}
	opener := Span{lineStart(text, first), lineEnd(text, first)}
	delimiter := strings.TrimRightFunc(opener.of(text), unicode.IsSpace)
	start := nextLine(text, opener.End)
	switch delimiter {
	case "---", "---yaml", "---toml", "+++":
	default:
		d.checkMistypedOpener(opener, start)
		return
	}
	f := frontBlock{found: true, toml: delimiter == "+++" || delimiter == "---toml", content: Span{start, len(text)}}
	closer, closed := delimiter[:3], false
	for line := range linesOf(text, start) {
		if c := byteAt(text, line.Start); c != closer[0] && c != '.' {
			continue
		}
		if s := strings.TrimRightFunc(line.of(text), unicode.IsSpace); s == closer || s == "..." && !f.toml {
			f.content.End, closer, closed = line.Start, s, true
			break
		}
	}
	if (delimiter == "---" || !closed) && !looksLikeFront(f.content.of(text), closed) {
		return
	}
	d.front, d.Body = f, start
	if closed {
		d.Body = nextLine(text, f.content.End)
	}
	switch {
	case closed && len(d.Problems) > 0 && d.Problems[0].Span.Start < f.content.End:
		// The conflict that is already reported is the cause.
	case !closed:
		d.report(Problem{BadFrontMatter, opener, "the front matter is never closed", fmt.Sprintf("add a line of just %s, not indented, after its last key", closer)})
	case f.content.End-start > maxFrontSize:
		d.report(Problem{TooLarge, opener, "the front matter is larger than 256 KiB", "move large values to a file of their own"})
	default:
		d.parseFront(delimiter, closer)
	}
}

// blockReaders saves adrg/frontmatter from making a buffer of 4 KiB for every file.
var blockReaders = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

// errFrontRead stops adrg/frontmatter before it makes a buffer for the body, which it is not given.
var errFrontRead = errors.New("read")

// parseFront has adrg/frontmatter read a block that is known to be closed.
func (d *Document) parseFront(opener, closer string) {
	content := d.front.content
	before, block := d.Text[:content.Start], content.of(d.Text)
	// The library would end the block at an indented delimiter, even inside a multi-line value.
	// Those are hidden from it as NUL bytes, which no readable file holds.
	const hidden = "\x00\x00\x00"
	block = before + strings.ReplaceAll(block, closer, hidden) + closer

	format := frontmatter.NewFormat(opener, closer, func(data []byte, _ any) error {
		d.unmarshalFront(before + strings.ReplaceAll(string(data), hidden, closer))
		return errFrontRead
	})
	reader := blockReaders.Get().(*bufio.Reader)
	defer blockReaders.Put(reader)
	// Neither the library nor go-toml takes a lone CR for a line end.
	reader.Reset(strings.NewReader(replaceLoneCRs(block)))
	if _, err := frontmatter.MustParse(reader, nil, format); err != nil && !errors.Is(err, errFrontRead) {
		d.report(Problem{BadFrontMatter, content, "the front matter cannot be read: " + err.Error(), "put it between two lines of just ---"})
	}
}

// unmarshalFront sets Front, or reports why it cannot. So that positions are those of
// the file, text starts where the file does. It ends where the block's content does.
func (d *Document) unmarshalFront(text string) {
	content := d.front.content
	var front *Value
	var problems []Problem
	if at := invalidUTF8(content.of(text)); at >= 0 {
		at += content.Start
		problems = []Problem{{BadFrontMatter, Span{at, at + 1}, "the front matter is not valid UTF-8", "save the file as UTF-8"}}
	} else if d.front.toml {
		front, problems = readTOML(text, &d.front)
	} else if front = readFlatYAML(text, content.Start); front == nil {
		front, problems = readYAML(text, content.Start, true)
	}
	for _, p := range problems {
		d.report(p)
	}
	if len(problems) == 0 {
		front.Span = content
		d.Front = front
	}
}

// checkMistypedOpener reports keys under a line that was meant to be "---".
func (d *Document) checkMistypedOpener(opener Span, next int) {
	line := strings.TrimSpace(opener.of(d.Text))
	if line == "-" || line == "" || strings.Trim(line, "-–—") != "" && line != "+++" {
		return
	}
	if keyChanceOf(d.Text[next:lineEnd(d.Text, next)]) == surelyKey {
		d.front.found = true
		d.report(Problem{BadFrontMatter, opener, "the front matter does not open with exactly three hyphens", "write --- (or +++ for TOML) at the very start of the line"})
	}
}

func tooDeep(at int) Problem {
	return Problem{TooLarge, Span{at, at + 1}, "lists and maps are nested more than 64 deep", "flatten the value"}
}

func repeatedKey(key string, at Span) Problem {
	return Problem{BadFrontMatter, at, fmt.Sprintf("the key %q is given twice", key), "keep one; to give several values, use a list such as [a, b]"}
}
