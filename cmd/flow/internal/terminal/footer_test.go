package terminal

import (
	"strings"
	"testing"
)

func TestAFooterIsErasedOnceAndNotFromTheCorner(t *testing.T) {
	var out strings.Builder
	p := NewPrinter(&out, func(string) string { return "" })
	p.footer = 3
	p.Erase()
	p.Erase()
	if err := p.Flush(); err != nil || out.String() != "\r\x1b[3A \x1b[J\r" {
		t.Fatalf("wrote %q, %v", out.String(), err)
	}
}
