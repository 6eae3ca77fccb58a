// Package sample makes and writes plans, for the benchmark and for the tests of the command.
package sample

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// Files are a plan's files by path. They serve as a plan.Source, for plans too large to write out.
type Files map[string]string

// List implements plan.Source.
func (f Files) List(folder string) (names []plan.Name, _ error) {
	if folder != "" {
		folder += "/"
	}
	seen := map[string]bool{}
	for file := range f {
		rest, inside := strings.CutPrefix(file, folder)
		if name, _, isFolder := strings.Cut(rest, "/"); inside && !seen[name] {
			names, seen[name] = append(names, plan.Name{Name: name, Folder: isFolder}), true
		}
	}
	return names, nil
}

// Files implements plan.Source.
func (f Files) Files(paths []string) ([]*plan.File, error) {
	files := make([]*plan.File, len(paths))
	for i, file := range paths {
		if text, ok := f[file]; ok {
			files[i] = plan.Parse(file, []byte(text))
		}
	}
	return files, nil
}

// Write puts the files into dir.
func (f Files) Write(dir string) error {
	for file, text := range f {
		if err := Write(dir, file, text); err != nil {
			return err
		}
	}
	return nil
}

// Write puts one file into dir, with the folders that lead to it.
func Write(dir, file, text string) error {
	file = filepath.Join(dir, filepath.FromSlash(file))
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(text), 0o666)
}

// Path returns where a step's file is.
func Path(id string) string { return "steps/" + id + "/STEP.md" }

// Lines joins what line gives for 1 to n.
func Lines(n int, line func(i int) string) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		b.WriteString(line(i))
	}
	return b.String()
}
