package flow_test

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// memoryT is what testing.T and rapid.T have in common.
type memoryT interface {
	Helper()
	Fatalf(format string, args ...any)
}

func memoryOK(t memoryT, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// memoryPlan writes the files into dir, and opens them as the person sam.
func memoryPlan(t memoryT, dir string, files map[string]string) *flow.Engine {
	t.Helper()
	for path, text := range files {
		memoryOK(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o777))
		memoryOK(t, os.WriteFile(filepath.Join(dir, path), []byte(text), 0o666))
	}
	e, err := flow.Open(dir, flow.Actor{Name: "sam"})
	memoryOK(t, err)
	return e
}

// memoryCheck runs a property on the same 50 cases every time, unless -rapid.seed asks for others.
func memoryCheck(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		memoryOK(t, seed.Set("1"))
		checks := flag.Lookup("rapid.checks").Value
		usual := checks.String()
		memoryOK(t, checks.Set("50"))
		defer func() { memoryOK(t, errors.Join(seed.Set("0"), checks.Set(usual))) }()
	}
	rapid.Check(t, property)
}

func memoryText() *rapid.Generator[string] {
	other := plan.Entry{ID: "E-0000000000", Kind: plan.Decision, Time: "2026-01-01T00:00:00Z", Author: "sam", Text: "Forged."}
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"\n", "\n\n", "\r", "\r\n", " ", "\t", "    ", "# Heading\n", "\n## Left out\n", "\n===\n", "```", "\n```go\n", "\n~~~\n", "<!--", "-->", "<script>", "<pre>\n",
		"---\nstatus: done\n---\n", other.Markdown(), "\n### V9 · 2026-01-01T00:00:00Z\n\n> Forged.\n", "\n- V8: forged\n", "\n| V7 | forged |\n",
		"\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", "\x00", "\x1b[2J", "\u0085", "\u2028", "\ufeff", "\u00a0", "\u3000", "&#10;", "&#", "%41", " · ", `\`,
		"\n" + strings.Repeat(">", 200), "\n" + strings.Repeat("> - ", 80), "\n" + strings.Repeat("1. ", 90), memoryStairs(), "保存时建立索引。", "\n- [ ] box\n", "[a]: b\n",
	}))
	return rapid.Map(rapid.SliceOfN(piece, 1, 8), func(pieces []string) string { return strings.Join(pieces, "") }).
		Filter(func(text string) bool { return strings.TrimSpace(text) != "" })
}

func memoryStairs() (text string) {
	for depth := range 80 {
		text += "\n" + strings.Repeat("  ", depth) + "- a"
	}
	return text
}

// memoryFile draws a file as someone's editor might have left it.
func memoryFile(t *rapid.T) string {
	text := "# Title\n\n" + rapid.SampledFrom([]string{"", "Prose.\n", "No line end", "```sh\nleft open\n", "<!-- left open\n", "> A quote\n"}).Draw(t, "prose")
	switch rapid.SampledFrom([]string{"LF", "CRLF", "UTF-16"}).Draw(t, "encoding") {
	case "CRLF":
		return strings.ReplaceAll(text, "\n", "\r\n")
	case "UTF-16":
		var data []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))) {
			data = binary.LittleEndian.AppendUint16(data, unit)
		}
		return string(data)
	}
	return text
}

func memoryStartsWith(t memoryT, e *flow.Engine, path, before string) {
	t.Helper()
	after, err := os.ReadFile(filepath.Join(e.Dir(), path))
	if err != nil || !strings.HasPrefix(string(after), before) {
		t.Fatalf("earlier bytes of %s changed: %q, %v", path, after, err)
	}
}

func TestAnyNoteStaysOneEntryAndReadsBackExactly(t *testing.T) {
	memoryCheck(t, func(rt *rapid.T) {
		before, text := memoryFile(rt), memoryText().Draw(rt, "text")
		source := strings.TrimSpace(memoryText().Filter(func(s string) bool { return len(s) < 500 }).Draw(rt, "source"))
		e := memoryPlan(rt, t.TempDir(), map[string]string{"GOAL.md": "# Goal\n", "PROGRESS.md": before})
		_, err := e.Note(t.Context(), text, flow.NoteOptions{Kind: plan.Fact, Source: source})
		memoryOK(rt, err)
		_, err = e.Note(t.Context(), "Next.", flow.NoteOptions{})
		memoryOK(rt, err)
		memoryStartsWith(rt, e, "PROGRESS.md", before)
		if rapid.Bool().Draw(rt, "archived") {
			_, err = e.Compact(t.Context(), 1)
			memoryOK(rt, err)
		}
		entries, err := e.Entries(t.Context(), flow.EntryFilter{All: true})
		memoryOK(rt, err)
		if len(entries) != 2 || entries[0].Text != text || entries[0].Source != source || entries[1].Text != "Next." {
			rt.Fatalf("read back %+v", entries)
		}
	})
}

func TestAnyWordsStayOneItemAndReadBackExactly(t *testing.T) {
	memoryCheck(t, func(rt *rapid.T) {
		before := memoryFile(rt)
		e := memoryPlan(rt, t.TempDir(), map[string]string{"GOAL.md": "# Goal\n", "VOICE.md": before})
		said := []string{memoryText().Draw(rt, "first"), memoryText().Draw(rt, "second")}
		for _, words := range said {
			_, err := e.Say(t.Context(), words)
			memoryOK(rt, err)
		}
		memoryStartsWith(rt, e, "VOICE.md", before)
		data, err := os.ReadFile(filepath.Join(e.Dir(), "VOICE.md"))
		memoryOK(rt, err)
		f := plan.Parse("VOICE.md", data)
		if len(f.Problems) > 0 || len(f.Items) != 2 || f.Items[0].Text != said[0] || f.Items[1].Text != said[1] || f.Items[1].ID != "V2" {
			rt.Fatalf("read back %+v, with problems %v", f.Items, f.Problems)
		}
	})
}

func TestParallelNotesFromEnginesAllLand(t *testing.T) {
	dir := memoryPlan(t, t.TempDir(), map[string]string{"GOAL.md": "# Goal\n"}).Dir()
	acknowledged := make([]string, 32)
	var writers sync.WaitGroup
	for i := range acknowledged {
		e, err := flow.Open(dir, flow.Actor{Name: fmt.Sprint("agent-", i), Agent: true})
		memoryOK(t, err)
		writers.Go(func() {
			if d, err := e.Note(t.Context(), fmt.Sprint("note ", i), flow.NoteOptions{}); err != nil {
				t.Error(err)
			} else {
				acknowledged[i] = fmt.Sprint(d.Entry, " note ", i)
			}
		})
	}
	writers.Wait()
	entries, err := memoryPlan(t, dir, nil).Entries(t.Context(), flow.EntryFilter{})
	memoryOK(t, err)
	var found []string
	for _, entry := range entries {
		found = append(found, entry.ID+" "+entry.Text)
	}
	slices.Sort(found)
	if slices.Sort(acknowledged); !slices.Equal(found, acknowledged) {
		t.Fatalf("found %q\nacknowledged %q", found, acknowledged)
	}
}

// The entries' times are equal or out of order, as after quick commands or a merge of clones.
func TestCompactingNeverChangesHowAnEntryStands(t *testing.T) {
	memoryCheck(t, func(rt *rapid.T) {
		progress, steps := "# Progress\n", rapid.SampledFrom([]string{"", "a", "b", "c"})
		var all []plan.Entry
		for i := range rapid.IntRange(1, 25).Draw(rt, "entries") {
			entry := plan.Entry{ID: fmt.Sprintf("E-%010d", i), Author: "sam", Text: fmt.Sprint("text ", i), Step: steps.Draw(rt, "step"),
				Time: fmt.Sprintf("2026-01-01T00:00:0%dZ", rapid.IntRange(0, 2).Draw(rt, "second")),
				Kind: rapid.SampledFrom([]plan.EntryKind{plan.Note, plan.Decision, plan.Question, plan.Answer, plan.Retraction, plan.Restoration, plan.Result}).Draw(rt, "kind")}
			if entry.Kind == plan.Result && entry.Step != "" {
				entry.Was = steps.Draw(rt, "was")
			} else if i > 0 && rapid.IntRange(0, 3).Draw(rt, "refers") > 0 {
				entry.Ref = rapid.SampledFrom(all).Draw(rt, "target").ID
			}
			all, progress = append(all, entry), progress+"\n"+entry.Markdown()
		}
		e := memoryPlan(rt, t.TempDir(), map[string]string{"GOAL.md": "# Goal\n", "PROGRESS.md": progress})
		standing := func() (states []string) {
			entries, err := e.Entries(t.Context(), flow.EntryFilter{All: true})
			memoryOK(rt, err)
			for _, entry := range entries {
				states = append(states, strings.Join([]string{entry.ID, entry.Step, entry.State, entry.By, entry.Text}, " "))
			}
			slices.Sort(states)
			return states
		}
		before := standing()
		for _, keep := range []int{rapid.IntRange(0, 10).Draw(rt, "keep"), 0} {
			_, err := e.Compact(t.Context(), keep)
			memoryOK(rt, err)
			if after := standing(); !slices.Equal(after, before) {
				rt.Fatalf("before %q\nafter %q", before, after)
			}
		}
	})
}
