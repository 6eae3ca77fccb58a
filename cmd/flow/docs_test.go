package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// A docPage is one page of the manual, by its path from the top of the repository.
type docPage struct{ path, text string }

var docFence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```\n")

func docPages(t *testing.T) (pages []docPage) {
	paths, _ := filepath.Glob("../../docs/*.md")
	reference, _ := filepath.Glob("../../docs/reference/*.md")
	release, _ := filepath.Glob("../../docs/release/*/STEP.md")
	for _, path := range slices.Concat(paths, reference, release, []string{"../../README.md"}) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, docPage{filepath.ToSlash(path)[len("../../"):], strings.ReplaceAll(string(data), "\r\n", "\n")})
	}
	return pages
}

func (p docPage) blocks(language string) (blocks []string) {
	for _, match := range docFence.FindAllStringSubmatch(p.text, -1) {
		if match[1] == language {
			blocks = append(blocks, match[2])
		}
	}
	return blocks
}

func (p docPage) prose() string { return docFence.ReplaceAllString(p.text, "") }

func (p docPage) anchors() (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(p.prose(), -1) {
		anchors = append(anchors, strings.ReplaceAll(regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	pages := docPages(t)
	for _, page := range pages {
		prose := regexp.MustCompile("`[^`\n]*`").ReplaceAllString(page.prose(), "code")
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(prose, -1) {
			target := page.path
			if link[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(page.path), link[1]))
			}
			at := slices.IndexFunc(pages, func(p docPage) bool { return p.path == target })
			if _, err := os.Stat("../../" + target); err != nil || link[2] != "" && (at < 0 || !slices.Contains(pages[at].anchors(), link[2])) {
				t.Errorf("%s links to %s#%s", page.path, link[1], link[2])
			}
		}
		if filepath.Base(page.path) != "STEP.md" && !strings.Contains(pages[len(pages)-1].text, "]("+page.path) && page.path != "README.md" {
			t.Errorf("the README does not list %s", page.path)
		}
	}
}

func TestEveryCommandAndFlagThatTheManualNamesExists(t *testing.T) {
	root := rootCommand(newApp(nil, io.Discard, io.Discard, func(string) string { return "" }))
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, page := range docPages(t) {
		for _, span := range regexp.MustCompile("`flow ([a-z][^`]*)`").FindAllStringSubmatch(page.prose(), -1) {
			words := strings.Fields(span[1])
			cmd, _, err := root.Find(words)
			if err != nil {
				t.Errorf("%s has `flow %s`: %v", page.path, span[1], err)
				continue
			}
			for _, flag := range regexp.MustCompile(`(?:^|[ \[])--([a-z-]+)`).FindAllStringSubmatch(span[1], -1) {
				if !docHasFlag(cmd, flag[1]) {
					t.Errorf("%s has `flow %s`, and there is no --%s", page.path, span[1], flag[1])
				}
			}
		}
	}
}

func docHasFlag(cmd *cobra.Command, name string) bool { return name == "help" || cmd.Flag(name) != nil }

// `go test -run` passes when it matches nothing, so a test that was renamed would go unseen.
func TestEveryTestThatTheManualNamesExists(t *testing.T) {
	sources := joinFiles(t, "../..", func(path string) bool { return strings.HasSuffix(path, "_test.go") })
	for _, page := range docPages(t) {
		for _, name := range regexp.MustCompile(`\b(Test|Benchmark)[A-Z]\w*`).FindAllString(page.text, -1) {
			if !strings.Contains(sources, "func "+name) {
				t.Errorf("%s names %s", page.path, name)
			}
		}
	}
}
