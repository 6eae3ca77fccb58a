package lsp

import (
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

// Editors refuse an edit that parts a character or a CRLF. Here it would give other text.
func FuzzEditsGiveTheNewText(f *testing.F) {
	pieces := []string{"", "a", "😀", "😁", "索", "紣", "\n", "\r", "\r\n"}
	for _, a := range pieces {
		for _, b := range pieces {
			f.Add("x"+a+"\n"+b+a, "x"+b+"\n"+a)
		}
	}
	f.Fuzz(func(t *testing.T, was, now string) {
		was, now = strings.ToValidUTF8("#"+was, "?"), strings.ToValidUTF8("#"+now, "?")
		for _, encoding := range []protocol.PositionEncodingKind{"utf-8", "utf-16", "utf-32"} {
			for _, mark := range []string{"", byteOrderMark} {
				text, got := newText(mark+was, encoding), was
				for _, edit := range slices.Backward(text.editsTo(now)) {
					got = got[:text.offset(edit.Range.Start)] + edit.NewText + got[text.offset(edit.Range.End):]
				}
				if got != now {
					t.Errorf("in %s, %q became %q, want %q", encoding, was, got, now)
				}
			}
		}
	})
}

func FuzzWordsLieInOrderInAnyFrontMatter(f *testing.F) {
	for _, whole := range []string{
		"---\nneeds:\n- {step: \"a\\\"\", is: 'b'} # c\n-\n\"k\" : [ ], }\n  - - :\n---\n",
		"+++\n[[needs]]\nstep = \"a\"\n[roles.\"b\"]\nc.d = {e = [1.5, 'f']}\n[]\n+++\n",
	} {
		for n := range len(whole) {
			f.Add(whole[:n])
		}
	}
	f.Fuzz(func(t *testing.T, whole string) {
		text, end := newText(whole, "utf-16"), 0
		words, _ := frontWords(text)
		for _, w := range words {
			if w.span.Start < end || w.span.End < w.span.Start || w.span.End > len(text.body) {
				t.Fatalf("%+v comes after %d", w, end)
			}
			end = w.span.End
		}
	})
}
