package engine

import (
	"fmt"
	"slices"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/revision"
)

// A Clash is a part of a file that a draft or an edit changed in one way, and the plan in another.
// An [Edit] with the Op "choose" settles it.
type Clash struct {
	// ID names the three texts, so that a choice never applies to text that was not shown.
	ID   string `json:"id"`
	Path string `json:"path"`
	// Field is set if the texts are lines of that field of a step, and not of its file.
	Field string `json:"field,omitempty"`
	// Was is what both started from. Mine is the draft's or the edit's text, and Theirs the plan's.
	Was    string `json:"was"`
	Mine   string `json:"mine"`
	Theirs string `json:"theirs"`
	// Removed is "mine" or "theirs" if that side removed the file. The texts are then whole files.
	Removed string `json:"removed,omitempty"`
}

// choices are the sides that were chosen, by the ids of their clashes.
type choices map[string]string

func choicesIn(edits []Edit) choices {
	chosen := choices{}
	for _, e := range edits {
		if e.Op == "choose" {
			chosen[e.Key] = e.Value
		}
	}
	return chosen
}

func checkChoice(e Edit) error {
	if !slices.Contains([]string{"mine", "theirs", "both"}, e.Value) {
		return fault.New(fault.Usage, fault.BadUsage, "use mine, theirs or both", "%q is not a side of a conflict", e.Value)
	}
	return nil
}

// merge is applyChange with the conflicts settled as chosen. Where nothing is chosen it takes the change's text, and returns the clash.
func (chosen choices) merge(path string, c *Change, theirs []byte) (merged []byte, open []Clash) {
	if merged, line := applyChange(path, c, theirs); line == 0 {
		return merged, nil
	}
	alike := map[string]int{}
	settle := func(was, mine, theirs []byte, removed string) []byte {
		clash := Clash{Path: path, Was: string(readable(was)), Mine: string(readable(mine)), Theirs: string(readable(theirs)), Removed: removed}
		texts := fmt.Sprintf("%q", clash)
		alike[texts]++
		clash.ID = revision.Sum(fmt.Append(nil, texts, alike[texts])).String()
		switch side := chosen[clash.ID]; {
		case side == "theirs":
			return theirs
		case side == "both" && removed == "":
			return slices.Concat(theirs, mine)
		case side != "mine":
			open = append(open, clash)
		}
		return mine
	}
	switch {
	case c.New == nil:
		merged = settle(c.Old, nil, theirs, "mine")
	case theirs == nil:
		merged = settle(c.Old, c.New, nil, "theirs")
	default:
		merged = encodedLike(theirs, revision.MergeWith(readable(c.Old), readable(c.New), readable(theirs), func(was, mine, theirs []byte) []byte {
			return settle(was, mine, theirs, "")
		}))
	}
	return merged, open
}
