package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/importer"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// An importJob is a source that has been read, on its way into a folder.
type importJob struct {
	opts ImportOptions
	// from is the source as the caller named it, and name what the importer calls it.
	from, name string
	folder     string // that the source's files are relative to
	graph      *importer.Graph

	// What build made, and for which revision.
	base   string
	files  map[string][]byte
	result *Imported
}

func readImport(from string, opts ImportOptions) (*importJob, error) {
	switch problem := plan.IDProblem(opts.Prefix + "step"); {
	case problem != "":
		return nil, fault.New(fault.Usage, fault.BadID, "use something like auth-", "an id cannot start with %q: %s", opts.Prefix, problem)
	case opts.Tasks != "" && !slices.Contains(importer.Shapes(), opts.Tasks):
		return nil, fault.New(fault.Usage, fault.BadUsage, phrase.Of("use %s", strings.Join(importer.Shapes(), ", ")), "tasks cannot be %q", opts.Tasks)
	}
	j := &importJob{opts: opts, from: from, name: "Imported plan"}
	src := importer.Source{Data: opts.Data, Tasks: opts.Tasks, Tag: opts.Tag}
	if opts.Data == nil {
		real, err := filepath.EvalSymlinks(from)
		if from == "" || isMissing(err) {
			return nil, fault.New(fault.Usage, fault.NoSource, "name a file or a folder, or - for standard input", "there is no file or folder %q", from)
		} else if err != nil {
			return nil, fault.Wrap(err)
		}
		j.folder, j.name = real, "."
		if info, err := os.Stat(real); err != nil || !info.IsDir() {
			j.folder, j.name = filepath.Dir(real), filepath.Base(real)
		}
		// A root keeps the paths and links in a source from reaching outside its folder.
		root, err := os.OpenRoot(j.folder)
		if err != nil {
			return nil, fault.Wrap(err)
		}
		defer root.Close()
		src.Folder = root.FS()
	}
	var err error
	src.Name = j.name
	if j.graph, err = importer.Read(src); err != nil {
		return nil, j.explain(err)
	}
	return j, nil
}

// path names a file of the source so that the caller can open it.
func (j *importJob) path(file string) string {
	if file == j.name {
		return j.from
	}
	if j.name == "." {
		return filepath.Join(j.from, file)
	}
	return filepath.Join(filepath.Dir(j.from), file)
}

// reads reports whether a file is one of the source's.
func (j *importJob) reads(file string) bool {
	info, err := os.Stat(file)
	return err == nil && j.folder != "" && slices.ContainsFunc(j.graph.Sources, func(name string) bool {
		other, err := os.Stat(filepath.Join(j.folder, name))
		return err == nil && os.SameFile(info, other)
	})
}

func (j *importJob) explain(err error) error {
	bad, ok := errors.AsType[*importer.Error](err)
	if !ok {
		return fault.Wrap(err)
	}
	where := j.path(bad.File)
	if bad.Line > 0 {
		where = fmt.Sprintf("%s:%d", where, bad.Line)
	}
	return fault.New(fault.Invalid, fault.BadSource, bad.Hint, "%s: %s", where, bad.Message)
}

func (j *importJob) report(notes []importer.Note) []ImportNote {
	report := []ImportNote{}
	for _, n := range notes {
		report = append(report, ImportNote{Code: n.Code, File: j.path(n.File), Line: n.Line, Message: n.Message})
	}
	slices.SortStableFunc(report, func(a, b ImportNote) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return slices.Compact(report)
}
