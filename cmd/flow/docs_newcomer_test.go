//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

func docPageAt(t *testing.T, path string) docPage {
	pages := docPages(t)
	return pages[slices.IndexFunc(pages, func(p docPage) bool { return p.path == path })]
}

// In the tutorial, "$ " starts a command, and the lines under it are all that it prints. "..." stands for any text.
func TestTheTutorialInTheManualPrintsWhatItShows(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	differs := regexp.MustCompile(`\bd[0-9][0-9a-z]{7}\b|\bE-[0-9a-z]{10}\b|\b[0-9a-f]{16}\b`)
	session := "\n" + strings.Join(docPageAt(t, "docs/tutorial.md").blocks("console"), "")
	for _, exchange := range strings.Split(session, "\n$ ")[1:] {
		line, shown, _ := strings.Cut(exchange, "\n")
		if dir, found := strings.CutPrefix(line, "cd "); found {
			r.dir = filepath.Join(r.dir, dir)
			continue
		}
		output, _ := r.command("sh", "-c", r.fillIn(line)).CombinedOutput()
		want := strings.ReplaceAll(regexp.QuoteMeta(differs.ReplaceAllString(strings.TrimSpace(shown), "ID")), `\.\.\.`, ".*")
		if !regexp.MustCompile("(?s)^" + want + "$").MatchString(differs.ReplaceAllString(strings.TrimSpace(string(output)), "ID")) {
			t.Errorf("$ %s\n%s\nbut the tutorial shows:\n%s", line, output, shown)
		}
	}
}

func TestEachWayInOfTheManualLeadsToAFinishedStep(t *testing.T) {
	t.Parallel()
	const approve = "flow review DRAFT --approve --commit"
	for start, way := range map[string]struct {
		files sample.Files
		// waits is set if the README's command asks for an approval, which with no terminal is given afterwards.
		waits bool
		then  []string
	}{
		"flow start ": {waits: true, then: []string{approve, "flow start"}},
		"flow import": {files: sample.Files{"TODO.md": "- [ ] Page\n"}},
		"flow init": {then: []string{"flow add page --check 'test -f page.txt' # by an agent: exit 4", approve,
			"echo work >page.txt && flow done page # by an agent", "git add -A && git commit -m page", "flow add more --check 'test -f more.txt'", "flow start"}},
	} {
		t.Run(start, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, sample.Files{"README.md": "# Blog\n"})
			r.write(way.files)
			r.commitToGit()
			agent, err := os.ReadFile("testdata/claude.sh")
			r.check(err)
			r.check(os.WriteFile(filepath.Join(r.home, "claude"), agent, 0o755))
			r.env = []string{"PATH=" + r.home + ":" + os.Getenv("PATH")}
			blocks := docPageAt(t, "README.md").blocks("sh")
			for line := range strings.Lines(blocks[slices.IndexFunc(blocks, func(b string) bool { return strings.HasPrefix(b, start) })]) {
				if way.waits {
					line += "# exit 4"
				}
				r.runDocLine(line)
			}
			for _, line := range way.then {
				r.runDocLine(line)
			}
			r.runDocLine("git cat-file -e HEAD:page.txt && flow status | grep '^ *done  *page'")
		})
	}
}
