package sample

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// AddFinished gives an ordinary plan a past: n more steps that are done, a result for each, and a requirement for every twenty.
func AddFinished(dir string, n int) error {
	const perRequirement = 20
	old, err := os.ReadFile(filepath.Join(dir, "GOAL.md"))
	if err != nil || n == 0 {
		return err
	}
	documents := Files{"GOAL.md": string(old) + Lines(n/perRequirement, func(i int) string {
		return fmt.Sprintf("- R%d: Posts of kind %d are listed by date, the newest first.\n", requirements+i, i)
	})}
	goal, err := plan.Load(documents)
	if err != nil {
		return err
	}
	var results strings.Builder
	for i := 1; i <= n; i++ {
		t, id := NewTask(i, n), fmt.Sprintf("earlier-%06d", i)
		front := fmt.Sprintf("---\nserves: [R%d]\ncheck: go test ./list/part%d/...\n", requirements+1+(i-1)/perRequirement, i)
		t.Done = true
		if err := t.write(dir, id, front, goal); err != nil {
			return err
		}
		results.WriteString("\n" + plan.Entry{ID: fmt.Sprintf("E-%010d", i), Kind: plan.Result, Time: "2026-01-05T10:00:00Z", Author: "sam", Step: id, Text: "Finished."}.Markdown())
	}
	documents["PROGRESS.md"] = plan.ProgressHeading + results.String()
	return documents.Write(dir)
}
