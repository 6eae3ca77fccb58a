package terminal

import (
	"fmt"
	"strings"

	"golang.org/x/term"
)

// Live reports whether the printer can redraw a footer.
func (p *Printer) Live() bool { return p.screen != nil }

// Footer draws rows below what has been printed, in place of the footer before. Erase it before printing anything else.
func (p *Printer) Footer(rows [][]any) {
	columns, height, err := term.GetSize(int(p.screen.Fd()))
	if err != nil || columns < 2 || height < 3 {
		columns, height = 80, 24
	}
	// A line that wraps or scrolls away could not be erased.
	if most := height - 2; len(rows) > most {
		rows = append(rows[:most-1:most-1], rows[len(rows)-1])
	}
	p.Erase()
	for _, row := range rows {
		left := columns - 1
		for _, cell := range row {
			s := styled(cell)
			s.Text = cut(escape(s.Text, false), left)
			left -= Width(s.Text)
			p.write(p.render(s))
		}
		p.write("\n")
	}
	p.footer = len(rows)
}

// Erase takes the footer away.
func (p *Printer) Erase() {
	if p.footer > 0 {
		// From the second column: tmux takes an erasure from the top left corner for a clear, and keeps the screen in its history.
		fmt.Fprintf(p.w, "\r\x1b[%dA \x1b[J\r", p.footer)
	}
	p.footer = 0
}

func cut(text string, columns int) string {
	for i, c := range text {
		if columns -= Width(string(c)); columns < 0 {
			return text[:i]
		}
	}
	return text
}

// Pad fills text with spaces up to a width, and leaves two after it in any case.
func Pad(text string, columns int) string {
	return text + strings.Repeat(" ", max(columns-Width(text), 0)+2)
}
