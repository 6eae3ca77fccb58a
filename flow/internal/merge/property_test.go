package merge

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// A history edits a step as people and flow do, and remembers what each proof was made for.
type history struct {
	*rand.Rand
	checked map[string]*plan.Step
}

func stepOf(data []byte) *plan.Step { return plan.Parse(stepPath, data).Step }

func set(data []byte, key, value string) []byte {
	doc := markdown.Parse(data)
	v, err := markdown.ParseValue(value)
	if err == nil && value == "" {
		data, err = doc.Delete(key)
	} else if err == nil {
		data, err = doc.Set(key, v)
	}
	if err != nil {
		panic(err)
	}
	return data
}

func (h history) edit(data []byte) []byte {
	for range h.IntN(4) {
		doc, n := markdown.Parse(data), fmt.Sprint(h.IntN(3))
		switch boxes := doc.Boxes(); h.IntN(10) {
		case 0:
			data = set(data, []string{"check", "ticket", "output", "round"}[h.IntN(4)], n)
		case 1:
			data = set(set(data, "status", []string{"todo", "blocked", "wip", "dropped"}[h.IntN(4)]), "proof", "")
		case 2, 3:
			data = doc.Tick(boxes[h.IntN(len(boxes))], h.IntN(2) == 0)
		case 4:
			data = doc.Append(fmt.Sprintf("- [ ] box %d\n", h.Int()))
		case 5:
			at := strings.Index(doc.Text, []string{"Title", "Prose", "second"}[h.IntN(3)])
			data = doc.Splice(markdown.Span{Start: at, End: at}, n)
		case 6:
			data = set(data, "key"+n, n)
		default:
			for i := range boxes {
				doc = markdown.Parse(data)
				data = doc.Tick(doc.Boxes()[i], true)
			}
			if h.IntN(3) == 0 {
				data = set(data, "output", n)
			}
			at := fmt.Sprint("t", h.Int())
			data = set(set(data, "status", "done"), "proof", fmt.Sprintf("{asked: %q, at: %s}", new(plan.Plan).Asked(stepOf(data)), at))
			h.checked[at] = stepOf(data)
		}
	}
	return data
}

// overvouches reports whether a step counts as proven, though it is not what was checked.
func (h history) overvouches(data []byte) bool {
	s := stepOf(data)
	if s.Status != plan.MarkedDone || !new(plan.Plan).Proven(s) {
		return false
	}
	was := h.checked[s.Proof.At]
	return was.Body != s.Body || !slices.Equal(was.Checks, s.Checks) || !bytes.Equal(was.Output, s.Output) ||
		slices.ContainsFunc(s.Boxes, func(b plan.Box) bool { return !b.Ticked })
}

func TestStepsMergeSoundly(t *testing.T) {
	saves, clean, contested := savedAs(), 0, 0
	rounds := 2000
	if testing.Short() {
		rounds = 400
	}
	for seed := range uint64(rounds) {
		h := history{rand.New(rand.NewPCG(seed, 1)), map[string]*plan.Step{}}
		save := saves[slices.Sorted(maps.Keys(saves))[h.IntN(len(saves))]]
		base := h.edit(save("---\n# a comment\ncheck: make\n---\n# Title\n\nProse.\n\n- [ ] first\n- [x] second\n"))
		ours, theirs := h.edit(base), h.edit(base)
		got, mirrored := Branches(stepPath, base, ours, theirs), Branches(stepPath, base, theirs, ours)
		fail := func(what string) {
			t.Fatalf("seed %d: %s\nbase:\n%s\nours:\n%s\ntheirs:\n%s\nmerged:\n%s", seed, what, markdown.Decode(base), markdown.Decode(ours), markdown.Decode(theirs), markdown.Decode(got.Data))
		}
		if !bytes.Equal(Branches(stepPath, base, ours, base).Data, ours) || !bytes.Equal(Branches(stepPath, base, base, ours).Data, ours) || !bytes.Equal(Branches(stepPath, base, ours, ours).Data, ours) {
			fail("one side's change alone is not kept as it is")
		}
		if (got.Conflicts == nil) != (mirrored.Conflicts == nil) || (got.Conflicts != nil) != has(markdown.Parse(got.Data), markdown.ConflictMarkers) {
			fail("the conflict depends on the direction, or is not marked")
		}
		if got.Conflicts != nil {
			continue
		}
		clean++
		b, o, th, merged, other := stepOf(base), stepOf(ours), stepOf(theirs), stepOf(got.Data), stepOf(mirrored.Data)
		if merged.Unreadable || merged.Status != other.Status || merged.Round != other.Round || !bytes.Equal(merged.Output, other.Output) || len(merged.Boxes) != len(other.Boxes) {
			fail("the result is broken, or depends on the direction")
		}
		if b.Status != plan.MarkedDone && (o.Status == plan.MarkedDone || th.Status == plan.MarkedDone) {
			if contested++; merged.Status != plan.MarkedDone {
				fail("finished work was reopened")
			}
		}
		if b.Status == plan.MarkedDone && (o.Status != plan.MarkedDone || th.Status != plan.MarkedDone) && merged.Status == plan.MarkedDone {
			fail("a deliberate reopening was undone")
		}
		if h.overvouches(got.Data) && !h.overvouches(ours) && !h.overvouches(theirs) {
			fail("the proof vouches for what it did not check")
		}
	}
	if clean < rounds/2 || contested < rounds/10 {
		t.Errorf("only %d merges were clean, and %d of them finished a step", clean, contested)
	}
}

func TestNoEntryIsLostOrRepeated(t *testing.T) {
	// A memory is PROGRESS.md and its archive.
	type memory [2][]byte
	paths := [2]string{"PROGRESS.md", "PROGRESS.archive.md"}
	for seed := range uint64(500) {
		r, made := rand.New(rand.NewPCG(seed, 2)), 0
		add := func(data []byte, block string) []byte {
			if data == nil {
				data = []byte(plan.ProgressHeading)
			}
			return markdown.Parse(data).Append(strings.TrimPrefix(block, "\n"))
		}
		var prose []string
		work := func(m memory) memory {
			for range r.IntN(6) {
				switch entries := plan.Parse(paths[0], m[0]).Entries; {
				case r.IntN(8) == 0:
					prose = append(prose, fmt.Sprintf("Prose %d.\n", len(prose)))
					m[0] = add(m[0], prose[len(prose)-1])
				case r.IntN(3) == 0 && entries != nil:
					span := entries[r.IntN(len(entries))].Span
					m[1] = add(m[1], string(m[0][span.Start:span.End]))
					m[0] = slices.Concat(m[0][:span.Start], bytes.TrimLeft(m[0][span.End:], "\n"))
				default:
					made++
					m[0] = add(m[0], entry(fmt.Sprint(made)))
				}
			}
			return m
		}
		base := work(memory{})
		ours, theirs := work(base), work(base)
		ids, count, all := map[string]bool{}, 0, ""
		for i, path := range paths {
			got := Branches(path, base[i], ours[i], theirs[i])
			f := plan.Parse(path, got.Data)
			if got.Conflicts != nil || len(f.Problems) > 0 {
				t.Fatalf("seed %d: %q %v\nbase:\n%s\nmerged:\n%s", seed, got.Conflicts, f.Problems, base[i], got.Data)
			}
			for _, e := range f.Entries {
				if ids[e.ID], count = true, count+1; e.Text != "The same\nthree\nlines." {
					t.Fatalf("seed %d: %s says %q", seed, e.ID, e.Text)
				}
			}
			all += string(got.Data)
		}
		if len(ids) != made || count != made || strings.Count(all, "Prose") != len(prose) || strings.Count(all, "# Progress") > 2 {
			t.Fatalf("seed %d: %d entries and %d lines of prose became:\n%s", seed, made, len(prose), all)
		}
	}
}

func TestEntriesNeverConflictInWhateverOrderEachSideHasThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var logs [3]string
		var has [3][8]bool
		for side := range logs {
			logs[side] = "# P\n"
			for _, n := range random.Perm(8) {
				if has[side][n] = random.IntN(4) > 0; has[side][n] {
					logs[side] += entry(fmt.Sprint(n))
				}
			}
		}
		got := Branches("PROGRESS.md", []byte(logs[0]), []byte(logs[1]), []byte(logs[2]))
		for n := range 8 {
			kept, _ := pick(trio[bool]{has[0][n], has[1][n], has[2][n]})
			if count := strings.Count(string(got.Data), entry(fmt.Sprint(n))); got.Conflicts != nil || count > 1 || (count == 1) != kept {
				t.Fatalf("entry %d is there %d times, with conflicts %q, in the merge of %q", n, count, got.Conflicts, logs)
			}
		}
	}
}
