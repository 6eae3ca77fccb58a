package sample

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
)

const (
	requirements = 20
	vocabulary   = "the a index query saves every post and returns results in order when cache is empty so that " +
		"readers never wait for writers `search.Open` **must** handle errors from [storage](../../docs/storage.md) *first*"
)

// A Task is one step of an ordinary plan, before it is written in any tool's format.
type Task struct {
	Title, Text string
	Needs       []int
	Boxes       []string
	Done        bool
}

// NewTask returns task i of n, counting from 1. It needs up to three earlier ones, and the first third are done.
func NewTask(i, n int) Task {
	random, words := rand.New(rand.NewPCG(1, uint64(i))), strings.Fields(vocabulary)
	prose := func(size int) string {
		text := "Then"
		for len(text) < size {
			text += " " + words[random.IntN(len(words))]
		}
		return text + "."
	}
	t := Task{Title: fmt.Sprintf("Build part %d of the search service", i), Done: i <= n/3, Boxes: []string{prose(45), prose(45), prose(45)}}
	t.Text = fmt.Sprintf("%s\n%s\n\n%s\n%s\n\n### Notes\n\n- %s\n- %s\n\n```sh\ngo test ./search/part%d/...\n```\n", prose(130), prose(120), prose(130), prose(120), prose(60), prose(60), i)
	for range min(random.IntN(4), i-1) {
		if need := i - 1 - random.IntN(min(i-1, 50)); !slices.Contains(t.Needs, need) {
			t.Needs = append(t.Needs, need)
		}
	}
	return t
}

// write writes the task as a step, whose front matter starts with front. One that is done gets a proof that is valid under goal.
func (t Task) write(dir, id, front string, goal *plan.Plan) error {
	body := fmt.Sprintf("---\n# %s\n\n%s\n- [ ] %s\n", t.Title, t.Text, strings.Join(t.Boxes, "\n- [ ] "))
	status := "status: todo\n"
	if t.Done {
		body = strings.ReplaceAll(body, "- [ ]", "- [x]")
		status = fmt.Sprintf("status: done\nproof: {asked: %q, by: sam, at: \"2026-01-05T10:00:00Z\"}\n", goal.Asked(plan.Parse(Path(id), []byte(front+body)).Step))
	}
	return Write(dir, Path(id), front+status+body)
}

// ID returns the id of step i of an ordinary plan or a chain.
func ID(i int) string { return fmt.Sprintf("part-%06d", i) }

// WriteOrdinary writes a valid plan of n steps of about 1 KB, each linked from WORKFLOW.md, with proofs for those that are done.
func WriteOrdinary(dir string, n int) error {
	documents := Files{"GOAL.md": "# Search\n\n" + Lines(requirements, func(i int) string { return fmt.Sprintf("- R%d: Queries of kind %d find their posts.\n", i, i) })}
	goal, err := plan.Load(documents)
	if err != nil {
		return err
	}
	documents["WORKFLOW.md"] = "# Search\n\n" + Lines(n, func(i int) string { return fmt.Sprintf("- [Part %d](%s)\n", i, Path(ID(i))) })
	for i := 1; i <= n; i++ {
		t := NewTask(i, n)
		needs := make([]string, len(t.Needs))
		for k, need := range t.Needs {
			needs[k] = ID(need)
		}
		front := fmt.Sprintf("---\nneeds: [%s]\nserves: [R%d]\ncheck: go test ./search/part%d/...\n", strings.Join(needs, ", "), i%requirements+1, i)
		if err := t.write(dir, ID(i), front, goal); err != nil {
			return err
		}
	}
	return documents.Write(dir)
}

// Chain returns a plan in which each of n steps needs the one before.
func Chain(n int) Files {
	files := Files{"WORKFLOW.md": "# Chain\n", Path(ID(1)): "# First\n"}
	for i := 2; i <= n; i++ {
		files[Path(ID(i))] = "---\nneeds: [" + ID(i-1) + "]\n---\n# Next\n"
	}
	return files
}
