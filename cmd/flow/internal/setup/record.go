package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/flow/flow/revision"
)

// recordFile is committed with the rest, so that any clone can undo the set-up.
const recordFile = ".flow-setup.json"

// A record holds what undoing needs and the files themselves cannot tell. Its paths are only ever looked up.
type record struct {
	Format int      `json:"format"`
	Agents []string `json:"agents"`
	// Prompts are the agents that have the hook for prompts.
	Prompts []string    `json:"prompts,omitempty"`
	Policy  addedPolicy `json:"policy,omitzero"`
	// Written has the digests of the files that are flow's alone.
	Written map[string]string `json:"written,omitempty"`
	Mends   map[string]*mend  `json:"restore,omitempty"`
	// Found has, for each file, what it held of flow's part before the set-up.
	Found map[string][]string `json:"found,omitempty"`
}

type addedPolicy struct {
	// Reviewer is the agent of the role, if flow added that. By says that it added review.by.
	Reviewer string `json:"reviewer,omitempty"`
	By       bool   `json:"by,omitempty"`
	// Rules says that the file is flow's, where there is no reviewer to show that.
	Rules bool `json:"rules,omitempty"`
}

func parseRecord(data []byte) (*record, error) {
	r := &record{Format: 1}
	if data != nil {
		if err := json.Unmarshal(bytes.TrimPrefix(data, []byte(bom)), r); err != nil {
			return nil, err
		}
	}
	if r.Format != 1 {
		return nil, errors.New("another version of flow wrote it")
	}
	if r.Written == nil {
		r.Written = map[string]string{}
	}
	if r.Found == nil {
		r.Found = map[string][]string{}
	}
	if r.Mends == nil {
		r.Mends = map[string]*mend{}
	}
	r.Agents = slices.DeleteFunc(r.Agents, func(agent string) bool { return !slices.Contains(Agents(), agent) })
	return r, nil
}

// bytes returns old if that says the same, whatever git or a formatter has done to it.
func (r *record) bytes(old []byte) []byte {
	if len(r.Agents) == 0 {
		return nil
	}
	data, _ := json.MarshalIndent(r, "", "  ") // it holds only strings, numbers and bytes
	if was, err := parseRecord(old); err == nil && old != nil {
		if same, _ := json.MarshalIndent(was, "", "  "); bytes.Equal(same, data) {
			return old
		}
	}
	return append(data, '\n')
}

// with returns a sorted set that has the name, or does not.
func with(names []string, name string, present bool) []string {
	if names = slices.DeleteFunc(names, func(other string) bool { return other == name }); present {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// A mend leads from what is left when flow's part is taken out to what was there before: an empty file, an empty
// "hooks": {}, no final newline. It holds only the differences, as the file may be private and hold secrets.
type mend struct {
	Left  string     `json:"left"`
	Edits []mendEdit `json:"edits"`
}

type mendEdit struct {
	Keep int    `json:"keep"`
	Drop int    `json:"drop,omitempty"`
	Add  []byte `json:"add,omitempty"`
}

func same(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

// newMend returns nil if nothing needs mending.
func newMend(left, original []byte) *mend {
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
	m, edit := &mend{Left: revision.Sum(left).String()[:16]}, mendEdit{}
	for _, d := range differ.DiffMainRunes(widen(left), widen(original), false) {
		for _, r := range d.Text {
			switch {
			case d.Type == diffmatchpatch.DiffDelete:
				edit.Drop++
			case d.Type == diffmatchpatch.DiffInsert:
				edit.Add = append(edit.Add, byte(r))
			case edit.Drop > 0 || edit.Add != nil:
				m.Edits, edit = append(m.Edits, edit), mendEdit{Keep: 1}
			default:
				edit.Keep++
			}
		}
	}
	m.Edits = append(m.Edits, edit)
	return m
}

// apply returns left as it is if something else has changed the file since.
func (m *mend) apply(left []byte) []byte {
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
