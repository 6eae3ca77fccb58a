package setup

import (
	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/flow/flow/revision"
)

// A restoration leads from what is left when flow's part is taken out to what was there before: an empty file, an empty
// "hooks": {}, no final newline. It holds only the differences, as the file may be private and hold secrets.
type restoration struct {
	Left  string     `json:"left"`
	Edits []byteEdit `json:"edits"`
}

type byteEdit struct {
	Keep int    `json:"keep"`
	Drop int    `json:"drop,omitempty"`
	Add  []byte `json:"add,omitempty"`
}

// newRestoration returns nil if there is nothing to restore.
func newRestoration(left, original []byte) *restoration {
	if same(left, original) || original == nil {
		return nil
	}
	// Each byte becomes a rune, so that any encoding survives.
	widen := func(data []byte) []rune {
		runes := make([]rune, len(data))
		for i, b := range data {
			runes[i] = rune(b)
		}
		return runes
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	m, edit := &restoration{Left: revision.Sum(left).String()[:16]}, byteEdit{}
	for _, d := range differ.DiffMainRunes(widen(left), widen(original), false) {
		for _, r := range d.Text {
			switch {
			case d.Type == diffmatchpatch.DiffDelete:
				edit.Drop++
			case d.Type == diffmatchpatch.DiffInsert:
				edit.Add = append(edit.Add, byte(r))
			case edit.Drop > 0 || edit.Add != nil:
				m.Edits, edit = append(m.Edits, edit), byteEdit{Keep: 1}
			default:
				edit.Keep++
			}
		}
	}
	m.Edits = append(m.Edits, edit)
	return m
}

// apply returns left as it is if something else has changed the file since.
func (m *restoration) apply(left []byte) []byte {
	if m == nil || m.Left != revision.Sum(left).String()[:16] {
		return left
	}
	original, rest := []byte{}, left
	for _, e := range m.Edits {
		if e.Keep < 0 || e.Drop < 0 || e.Keep > len(rest) || e.Drop > len(rest)-e.Keep {
			return left
		}
		original, rest = append(append(original, rest[:e.Keep]...), e.Add...), rest[e.Keep+e.Drop:]
	}
	return append(original, rest...)
}
