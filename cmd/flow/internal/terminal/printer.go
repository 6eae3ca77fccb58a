// Package terminal writes text for people to read. Whatever it is given, no control
// character reaches the terminal but its own colours, and those only on a terminal.
package terminal

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/width"
)

// A Style is an ANSI colour or weight.
type Style string

// The styles.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Dim     Style = "2"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Magenta Style = "35"
	Cyan    Style = "36"
)

// Styled is text in a style.
type Styled struct {
	Style Style
	Text  string
}

// Of returns a value's text in this style.
func (s Style) Of(value any) Styled {
	if text, ok := value.(string); ok {
		return Styled{s, text}
	}
	return Styled{s, fmt.Sprint(value)}
}

// A Printer buffers text until Flush.
type Printer struct {
	w      *bufio.Writer
	colour bool
	// screen is set for a terminal that can move its cursor, and footer is how many lines of it are redrawn.
	screen *os.File
	footer int
}

// NewPrinter uses colour if w is a terminal that can show it and NO_COLOR is not set.
func NewPrinter(w io.Writer, getenv func(string) string) *Printer {
	p := &Printer{w: bufio.NewWriterSize(w, 64<<10)}
	if f, isFile := w.(*os.File); isFile && term.IsTerminal(int(f.Fd())) && getenv("TERM") != "dumb" && enableColour(f) {
		p.screen, p.colour = f, getenv("NO_COLOR") == ""
	}
	return p
}

// Flush writes what is buffered, and returns the first error of any write.
func (p *Printer) Flush() error { return p.w.Flush() }

func (p *Printer) write(text string) { _, _ = p.w.WriteString(text) }

func (p *Printer) render(s Styled) string {
	text := escape(s.Text, false)
	if !p.colour || s.Style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(s.Style) + "m" + text + "\x1b[0m"
}

// Line prints one line. Every argument becomes text that stays on that line, so the format takes only %s.
func (p *Printer) Line(format string, args ...any) {
	rendered := make([]any, len(args))
	for i, arg := range args {
		rendered[i] = p.render(styled(arg))
	}
	fmt.Fprintf(p.w, format, rendered...)
	p.write("\n")
}

func styled(value any) Styled {
	switch v := value.(type) {
	case Styled:
		return v
	case string:
		return Styled{Text: v}
	}
	return Plain.Of(value)
}

// Block prints text of many lines, each after the indent, keeping its tabs and line ends.
func (p *Printer) Block(indent, text string) {
	for line := range strings.Lines(text) {
		p.write(indent + escape(line, true))
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		p.write("\n")
	}
}

// Diff prints a unified diff.
func (p *Printer) Diff(diff string) {
	if !p.colour {
		p.Block("", diff)
		return
	}
	for line := range strings.Lines(diff) {
		style := map[byte]Style{'+': Green, '-': Red, '@': Cyan, 'd': Bold}[line[0]]
		p.write("\x1b[" + string(style) + "m" + escape(strings.TrimRight(line, "\r\n"), true) + "\x1b[0m\n")
	}
}

// Table prints rows with their columns lined up. A column that is empty in every row is left out.
func (p *Printer) Table(indent string, rows [][]any) {
	const widest = 48
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(Width(escape(styled(cell).Text, false)), widest))
		}
	}
	for _, row := range rows {
		line := indent
		for i, cell := range row {
			if s := styled(cell); widths[i] > 0 {
				line += p.render(s) + strings.Repeat(" ", max(widths[i]-Width(escape(s.Text, false)), 0)+2)
			}
		}
		p.write(strings.TrimRight(line, " ") + "\n")
	}
}

// Width returns how many columns text takes.
func Width(text string) (columns int) {
	for _, c := range text {
		switch {
		case c < 0x300:
			columns++
		case unicode.In(c, unicode.Mn, unicode.Me, unicode.Cf):
		case width.LookupRune(c).Kind() == width.EastAsianWide || width.LookupRune(c).Kind() == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

// Unsafe reports whether a character could move the cursor, or reorder what a reviewer reads.
func Unsafe(c rune) bool {
	return unicode.IsControl(c) || c >= 0x202a && c <= 0x202e || c >= 0x2066 && c <= 0x2069
}

// escape spells out unsafe characters and invalid bytes. In a block, tabs and line ends stay.
func escape(text string, block bool) string {
	plain := 0
	for plain < len(text) && ' ' <= text[plain] && text[plain] <= '~' {
		plain++
	}
	if !strings.ContainsFunc(text[plain:], func(c rune) bool { return Unsafe(c) || c == utf8.RuneError }) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); {
		c, size := utf8.DecodeRuneInString(text[i:])
		layout := c == '\t' || c == '\n' || strings.HasPrefix(text[i:], "\r\n")
		switch {
		case layout && block:
			b.WriteRune(c)
		case layout:
			b.WriteByte(' ')
		case size == 1 && (Unsafe(c) || c == utf8.RuneError):
			fmt.Fprintf(&b, `\x%02x`, text[i])
		case Unsafe(c):
			fmt.Fprintf(&b, `\u%04x`, c)
		default:
			b.WriteRune(c)
		}
		i += size
	}
	return b.String()
}
