package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

func git(args ...string) []string {
	// Left alone, git would pack in the background while commands are timed.
	return append([]string{"git", "-c", "gc.auto=0", "-c", "user.name=sam", "-c", "user.email=sam@example.com"}, args...)
}

// letFilesAge waits for the next second, since git reads a file again and again while it is as new as the index.
func letFilesAge() { time.Sleep(1100 * time.Millisecond) }

// repository returns a folder that write has filled, committed and packed as a clone would be.
func (b *bench) repository(name string, write func(dir string) error) (string, error) {
	dir := filepath.Join(b.dir, name)
	if _, err := os.Stat(dir + ".ready"); err == nil {
		return dir, b.do(dir, git("reset", "-q", "--hard"))
	}
	if err := write(dir); err != nil {
		return "", err
	}
	letFilesAge()
	// With that threshold, git writes one pack and not a file for each object.
	if err := b.do(dir, git("init", "-q"), git("-c", "core.bigFileThreshold=1", "add", "."), git("commit", "-qm", "plan"), git("repack", "-adq", "--window=0"), []string{"sync"}); err != nil {
		return "", err
	}
	return dir, os.WriteFile(dir+".ready", nil, 0o666)
}

func (b *bench) ordinary(steps int) (string, error) {
	return b.repository(fmt.Sprint("plan-", steps), func(dir string) error { return sample.WriteOrdinary(dir, steps) })
}

// editedStep is the step that changes between rounds.
func editedStep(steps int) string { return sample.ID(steps / 2) }

// edit rewrites a step's last line, as a person would in an editor.
func edit(dir string, steps int) func(int) error {
	return func(int) error {
		file := filepath.Join(dir, sample.Path(editedStep(steps)))
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		text, _, _ := strings.Cut(string(data), "\nEdited at ")
		return os.WriteFile(file, fmt.Appendf(nil, "%s\nEdited at %d.\n", text, time.Now().UnixNano()), 0o666)
	}
}

// checking is `flow check` after an edit. Each run must count every step, find nothing, and name a new revision.
func (b *bench) checking(dir string, steps int, flags ...string) side {
	seen, revision := map[string]bool{}, regexp.MustCompile(`"revision":"[0-9a-f]+"`)
	return side{dir: dir, command: always(append([]string{b.flow, "check", "--json"}, flags...)...), before: edit(dir, steps),
		didWork: func(_ int, output string) bool {
			found := revision.FindString(output)
			fresh := found != "" && !seen[found]
			seen[found] = true
			return fresh && strings.Contains(output, fmt.Sprintf(`"step_count":%d,`, steps)) && strings.Contains(output, `"diagnostics":[]`)
		}}
}

// removeStore deletes .flow/, and so the cache and the history.
func removeStore(dir string) func(int) error {
	return func(int) error { return os.RemoveAll(filepath.Join(dir, ".flow")) }
}

// uncached is checking with no .flow/, so the time includes writing the cache.
func (b *bench) uncached(dir string, steps int) side {
	s := b.checking(dir, steps)
	s.before = inOrder(removeStore(dir), s.before)
	return s
}

// setting is `flow set` with a new value each time, which the file must then hold.
func (b *bench) setting(dir string, steps int) side {
	first := time.Now().Unix()
	return side{dir: dir,
		command: func(round int) []string {
			return []string{b.flow, "set", editedStep(steps), fmt.Sprintf("ticket=T%d-%d", first, round)}
		},
		didWork: func(round int, _ string) bool {
			return fileContains(dir, sample.Path(editedStep(steps)), fmt.Sprintf("ticket: T%d-%d\n", first, round))
		}}
}

func fileContains(dir, file, text string) bool {
	data, _ := os.ReadFile(filepath.Join(dir, file))
	return strings.Contains(string(data), text)
}
