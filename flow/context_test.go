package flow_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tiktoken-go/tokenizer"
	"pgregory.net/rapid"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// memoryHistory is a plan of 50 steps after n entries: mostly notes, with some facts, decisions, lessons and questions.
func memoryHistory(n int) map[string]string {
	files := map[string]string{
		"GOAL.md":           "# Goal\n\nA blog that one person can run.\n\n- R1: Readers can search the posts.\n- R2 (must not): Send a reader's data to a third party.\n- R3 (禁止)：删除已发布的文章。\n",
		"STANDARDS.md":      "# Standards\n\n- S1: Every change has a test.\n",
		"IMPLEMENTATION.md": "# Rules\n\nCommit in small steps.\n",
	}
	for i := range 50 {
		files[fmt.Sprintf("steps/s%02d/STEP.md", i)] = fmt.Sprintf("---\nserves: [R1]\nstatus: %s\n---\n# Part %d of the search\n", map[bool]string{true: "done", false: "todo"}[i < 40], i)
	}
	var progress strings.Builder
	progress.WriteString("# Progress\n\nStarted from the old site's export.\n")
	for i := range n {
		e := plan.Entry{ID: memoryID(i), Kind: plan.Note, Author: "builder", Agent: true, Step: fmt.Sprintf("s%02d", i*7%50),
			Time: time.Date(2026, 1, 1, 0, i, 0, 0, time.UTC).Format(time.RFC3339), Text: fmt.Sprintf("Run %d: rebuilt the index and compared its results with the fixtures.", i)}
		switch {
		case i == 2:
			e.Kind, e.Step, e.Text = plan.Decision, "", "Store everything in one SQLite file."
		case i == 3:
			e.Kind, e.Step, e.Text = plan.Question, "", "Which licence do the posts have?"
		case i%250 == 10:
			e.Kind, e.Text = plan.Decision, fmt.Sprintf("Index in batches of %d.", i)
		case i%500 == 21:
			e.Kind, e.Ref, e.Text = plan.Retraction, memoryID(i-1), fmt.Sprintf("The fixtures of run %d were stale.", i-1)
		case i%20 == 5:
			e.Kind, e.Source, e.Text = plan.Fact, "bench.txt", fmt.Sprintf("A query takes %d microseconds.", i)
		case i%10 == 7:
			e.Text = fmt.Sprintf("第 %d 次运行：重建了索引，并与样例结果逐条比较。", i)
		}
		progress.WriteString("\n" + e.Markdown())
	}
	files["PROGRESS.md"] = progress.String()
	return files
}

// memoryID looks as random as a real id, which matters when tokens are counted.
func memoryID(i int) string {
	id := fmt.Sprint("E-", i%10)
	for bits := uint64(i+1) * 0x9e3779b97f4a7c15; len(id) < 12; bits >>= 5 {
		id += string("0123456789abcdefghjkmnpqrstvwxyz"[bits%32])
	}
	return id
}

func memoryBrief(t *testing.T, e *flow.Engine, step string, budget int, wanted ...string) *flow.Brief {
	t.Helper()
	b, err := e.Context(t.Context(), flow.ContextOptions{Step: step, Budget: budget})
	memoryOK(t, err)
	for _, text := range wanted {
		if !strings.Contains(b.Text, text) {
			t.Fatalf("the brief lacks %q:\n%s", text, b.Text)
		}
	}
	return b
}

func TestAnEarlyDecisionAndEveryMustNotOutlast5000EntriesAndCompaction(t *testing.T) {
	e := memoryPlan(t, t.TempDir(), memoryHistory(5000))
	briefs := func() (texts []string) {
		for _, step := range []string{"", "s45"} {
			b := memoryBrief(t, e, step, 4000, "A blog that one person can run.", "Store everything in one SQLite file.", "Send a reader's data to a third party.",
				"删除已发布的文章。", "Which licence", "The fixtures of run 20 were stale.", "## Recent notes", "## Left out")
			if b.Tokens > 4000 || b.Tokens < 3800 || b.OverBudget {
				t.Fatalf("the brief for %q takes %d tokens of 4000", step, b.Tokens)
			}
			texts = append(texts, b.Text)
		}
		return texts
	}
	suggested := func() bool {
		status, err := e.Status(t.Context())
		memoryOK(t, err)
		return strings.Contains(strings.Join(status.Notes, "\n"), "flow compact")
	}
	before := briefs()
	if !suggested() {
		t.Error("status does not suggest compacting")
	}
	agent, err := flow.Open(e.Dir(), flow.Actor{Name: "builder", Agent: true})
	memoryOK(t, err)
	c, err := agent.Compact(t.Context(), -1)
	memoryOK(t, err)
	if c.State != flow.DraftCommitted || c.Moved < 4800 || suggested() {
		t.Fatalf("moved %d entries in a draft that is %s", c.Moved, c.State)
	}
	if !slices.Equal(briefs(), before) {
		t.Error("compacting changed the brief")
	}
	shown, err := e.Show(t.Context(), memoryID(0), "")
	if err != nil || shown.Path != "PROGRESS.archive.md" {
		t.Fatalf("an archived id resolves to %+v, %v", shown, err)
	}
}

func TestOnlyWhatIsNeverCutCanPassTheBudget(t *testing.T) {
	e := memoryPlan(t, t.TempDir(), memoryHistory(40))
	for _, step := range []string{"", "s45"} {
		whole := memoryBrief(t, e, step, 0)
		fixed := 0
		for _, s := range whole.Sections {
			if s.Fixed {
				fixed += s.Tokens
			}
		}
		if exact := memoryBrief(t, e, step, whole.Tokens); exact.Text != whole.Text || whole.Budget != 8000 || strings.Contains(whole.Text, "Left out") {
			t.Errorf("a brief that just fits is cut:\n%s", exact.Text)
		}
		for budget := fixed - 3; budget < whole.Tokens; budget += 1 + (budget-fixed+3)/12 {
			b := memoryBrief(t, e, step, budget, "A blog that one person can run.", "S1: Every change", "Commit in small steps.", "one SQLite file")
			sum := 0
			for _, s := range b.Sections {
				sum += s.Tokens
			}
			over := budget < fixed
			if b.OverBudget != over || b.Tokens > budget != over || strings.Contains(b.Text, "## Over budget") != over || sum != b.Tokens {
				t.Fatalf("budget %d, never cut %d, sections %d: %+v", budget, fixed, sum, b)
			}
			if budget > fixed+20 && !strings.Contains(strings.ToLower(b.Text), "left out") {
				t.Fatalf("at %d tokens it does not say that it is cut:\n%s", budget, b.Text)
			}
		}
	}
	_, err := e.Context(t.Context(), flow.ContextOptions{Budget: -1})
	if failure, ok := errors.AsType[*flow.Error](err); !ok || failure.Kind != flow.Usage {
		t.Errorf("a negative budget gives %v", err)
	}
}

func TestBriefsShareTheirStart(t *testing.T) {
	e := memoryPlan(t, t.TempDir(), memoryHistory(40))
	first := memoryBrief(t, e, "s45", 0)
	_, err := e.Note(t.Context(), "Something new.", flow.NoteOptions{})
	memoryOK(t, err)
	beforeNotes, _, _ := strings.Cut(first.Text, "## Recent notes")
	if later := memoryBrief(t, e, "s45", 0, "Something new."); !strings.HasPrefix(later.Text, beforeNotes) || strings.Contains(later.Text, later.Revision) {
		t.Errorf("a note changed the start of the brief:\n%s", later.Text)
	}
	beforeStep, _, _ := strings.Cut(first.Text, "## Step s45")
	for _, step := range []string{"", "s46"} {
		if other := memoryBrief(t, e, step, 0); !strings.HasPrefix(other.Text, beforeStep) {
			t.Errorf("the brief for %q starts otherwise:\n%s", step, other.Text)
		}
	}
}

func TestNoTextOfThePlanPassesForTheBriefsOwn(t *testing.T) {
	own := []string{"# Brief", "## Goal (GOAL.md)", "## Step a (steps/a/STEP.md)", "### Goal", "### Inputs", "### Constraints", "### Acceptance", "### Expected output", "## Where things stand", "## Facts"}
	memoryCheck(t, func(rt *rapid.T) {
		text := memoryText().Draw(rt, "text")
		entry := plan.Entry{ID: memoryID(0), Kind: plan.Fact, Time: "2026-01-01T00:00:00Z", Author: text, Source: text, Text: text}
		// A must-not that the text happens to hold would rightly add a section.
		body := "# Title\n\n" + strings.ReplaceAll(text, "R", "r")
		e := memoryPlan(rt, t.TempDir(), map[string]string{"GOAL.md": body, "steps/a/STEP.md": body, "PROGRESS.md": entry.Markdown()})
		b, err := e.Context(t.Context(), flow.ContextOptions{Step: "a", Budget: 1 << 20})
		memoryOK(rt, err)
		var headings []string
		for line := range strings.FieldsFuncSeq(b.Text, func(c rune) bool { return strings.ContainsRune("\n\r\v\f\u0085\u2028\u2029", c) }) {
			if strings.HasPrefix(strings.TrimSpace(line), "#") || strings.HasPrefix(line, "```") || strings.HasPrefix(line, "<") {
				headings = append(headings, line)
			}
		}
		if !slices.Equal(headings, own) || strings.ContainsAny(b.Text, "\x00\x1b") {
			rt.Fatalf("headings %q in\n%s", headings, b.Text)
		}
	})
}

func TestALongReportBecomesItsStartItsEndAndItsPath(t *testing.T) {
	report := strings.Repeat("头", 1200) + strings.Repeat("中", 2201) + strings.Repeat("尾", 600)
	e := memoryPlan(t, t.TempDir(), map[string]string{
		"GOAL.md":         "# Goal\n",
		"steps/a/STEP.md": "---\nstatus: done\noutput: " + report + "\n---\n",
		"steps/b/STEP.md": "---\nstatus: done\noutput: " + strings.Repeat("全", 4000) + "\n---\n",
		"steps/c/STEP.md": "---\nneeds: [a, b]\n---\n",
	})
	b := memoryBrief(t, e, "c", 0, "> "+strings.Repeat("头", 1200)+"\n", "steps/a/STEP.md", "> "+strings.Repeat("尾", 600)+"\n", strings.Repeat("全", 4000))
	if strings.Contains(b.Text, "中") {
		t.Error("the middle is there")
	}
	decision := strings.Repeat("Every word of a decision counts. ", 200) + "All."
	_, err := e.Note(t.Context(), decision, flow.NoteOptions{Kind: plan.Decision})
	memoryOK(t, err)
	memoryBrief(t, e, "c", 10, decision)
}

func TestTheNewestProseIsKeptWhicheverEndItIsAt(t *testing.T) {
	var lines []string
	for day := range 3000 {
		lines = append(lines, fmt.Sprintf("- %s day %d went by.\n", time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), day))
	}
	for range 2 {
		e := memoryPlan(t, t.TempDir(), map[string]string{"GOAL.md": "# Goal\n", "PROGRESS.md": "# Progress\n\n" + strings.Join(lines, "")})
		if b := memoryBrief(t, e, "", 500, "day 2999 went", "day 2990 went", "of 3000: PROGRESS.md"); strings.Contains(b.Text, "day 0 went") || b.Tokens > 500 {
			t.Errorf("the brief is\n%s", b.Text)
		}
		slices.Reverse(lines)
	}
}

// With -v, this prints the figures of docs/tested.md.
func TestBriefSizeAgainstTheFourFiles(t *testing.T) {
	codec, err := tokenizer.Get(tokenizer.O200kBase)
	memoryOK(t, err)
	measure := func(t *testing.T, files map[string]string, budget int) {
		var four string
		for path, text := range files {
			if !strings.Contains(path, "/") {
				four += text
			}
		}
		b := memoryBrief(t, memoryPlan(t, t.TempDir(), files), "", budget)
		whole, err := codec.Count(four)
		memoryOK(t, err)
		real, err := codec.Count(b.Text)
		memoryOK(t, err)
		t.Logf("four files %d tokens; brief %d (%.1f%%), estimated as %d (%+.1f%%)", whole, real, 100*float64(real)/float64(whole), b.Tokens, 100*float64(b.Tokens-real)/float64(real))
		if b.OverBudget || real > budget*11/10 || real > whole*6/10 {
			t.Errorf("the brief takes %d tokens", real)
		}
	}
	t.Run("5000 entries", func(t *testing.T) { measure(t, memoryHistory(5000), 4000) })
	t.Run("kept by hand", func(t *testing.T) {
		progress := "# Progress\n\n## Where we are\n\nThe catalogue works, and loans do not.\n"
		for day := range 120 {
			progress += fmt.Sprintf("\n## Day %d\n\nWe labelled shelf %d and found a drill that nobody had listed. `make test` passes.\n\n- Next: ask who has the long ladder.\n", day, day)
		}
		measure(t, map[string]string{
			"GOAL.md": "# Goal\n\nShow who has borrowed which tool.\n", "STANDARDS.md": "# Standards\n\n1. Pages work offline.\n",
			"IMPLEMENT.md": "# How to work\n\nTake the first open task.\n", "PROGRESS.md": progress,
		}, 2000)
	})
	t.Run("macwise", func(t *testing.T) {
		files := map[string]string{}
		for _, name := range []string{"GOAL.md", "STANDARDS.md", "IMPLEMENT.md", "PROGRESS.md"} {
			data, err := os.ReadFile(filepath.Join(samples(t), "macwise", name))
			memoryOK(t, err)
			files[name] = string(data)
		}
		measure(t, files, 8000)
	})
}
