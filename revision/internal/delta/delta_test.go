package delta

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
)

func numbered(from, to int) []byte {
	var text []byte
	for i := from; i < to; i++ {
		text = fmt.Appendf(text, "line number %d\n", i)
	}
	return text
}

func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte(""), []byte(""))
	f.Add([]byte("aaaa"), []byte("aa"))
	f.Add([]byte("aa"), []byte("aaaa"))
	f.Add(numbered(0, 300), slices.Concat(numbered(200, 300), numbered(0, 100), numbered(50, 300)))
	f.Add(make([]byte, 20_000), slices.Concat([]byte("a"), make([]byte, 30_000), []byte("b")))
	f.Fuzz(func(t *testing.T, base, target []byte) {
		if got, err := Apply(base, Make(base, target)); err != nil || !bytes.Equal(got, target) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestMovedAndScatteredEditsStaySmall(t *testing.T) {
	base := numbered(0, 30_000)
	target := slices.Concat([]byte("top\n"), numbered(20_000, 30_000), numbered(0, 5000), []byte("middle\n"), numbered(5001, 20_000))
	if d := Make(base, target); len(d) > 100 {
		t.Errorf("the delta has %d bytes", len(d))
	}
}

func TestApplyRefusesADeltaThatDoesNotFit(t *testing.T) {
	base := numbered(0, 100)
	d := Make(base, numbered(0, 101))
	for n := range d {
		if _, err := Apply(base, d[:n]); err == nil {
			t.Errorf("the first %d bytes were accepted", n)
		}
	}
	if _, err := Apply(base[1:], d); err == nil {
		t.Error("a copy past the end of the base was accepted")
	}
}
