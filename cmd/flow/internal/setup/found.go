package setup

import (
	"slices"
	"strings"
)

// wholePart names, in the record, a part that has no entries.
const wholePart = "all"

func (e jsonEntry) name() string {
	return strings.TrimSuffix(strings.Join(append(slices.Clone(e.path), e.key), "."), ".")
}

// noteFound records what a file has of a part that flow did not put there, so that undoing leaves it.
// Once flow has been at the file, what is there may be its own, so the list can only shrink.
func (j *job) noteFound(f *file, p part, untouched bool) {
	var found []string
	look := func(name string, piece part, unwanted bool) {
		recorded := slices.Contains(j.record.Found[f.name], name)
		if recorded && unwanted || (recorded || untouched) && isIn(piece, f.new) {
			found = append(found, name)
		}
	}
	if entries, ok := p.(jsonPart); ok {
		for _, e := range entries {
			look(e.name(), jsonPart{e}, e.unwanted)
		}
	} else {
		look(wholePart, p, false)
	}
	if j.record.Found[f.name] = found; found == nil {
		delete(j.record.Found, f.name)
	}
}

// isIn reports whether a file has a part, in flow's version or the user's.
func isIn(p part, data []byte) bool {
	rest, unreadable := p.remove(data)
	_, err := p.add(data)
	return isKept(err) || unreadable == nil && !same(rest, data)
}

// withoutOurs takes out of a file's bytes as much of a part as flow put there.
func (j *job) withoutOurs(f *file, p part, data []byte) ([]byte, error) {
	found := j.record.Found[f.name]
	if entries, ok := p.(jsonPart); ok {
		p = slices.DeleteFunc(slices.Clone(entries), func(e jsonEntry) bool { return slices.Contains(found, e.name()) })
	} else if slices.Contains(found, wholePart) {
		return data, nil
	}
	return p.remove(data)
}
