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

// An importJob is sources that have been read, on their way into a folder. Only an update has several.
type importJob struct {
	opts    ImportOptions
	sources []*importSource
	missing []string // sources of earlier imports that are gone

	// What build made, and for which revision.
	base   string
	files  map[string][]byte
	result *Imported
}

type importSource struct {
	// from is the source as the caller named it, and name what the importer calls it.
	from, name string
	folder     string // that the source's files are relative to
	graph      *importer.Graph
	// record says how it was read.
	record importer.Record
}

const standardInput = "-"

func readImport(from, dir string, opts ImportOptions) (*importJob, error) {
	j := &importJob{opts: opts}
	add := func(from string, opts ImportOptions) error {
		source, err := readSource(from, dir, opts)
		j.sources = append(j.sources, source)
		return err
	}
	// An update reads each source as its import did.
	for _, record := range recordsIn(dir) {
		path := filepath.Join(dir, filepath.FromSlash(record.Source))
		switch {
		case !opts.Update, (record.Source == standardInput) != (opts.Data != nil),
			opts.Prefix != "" && opts.Prefix != record.Prefix, opts.Tag != "" && opts.Tag != record.Tag,
			opts.Data == nil && from != "" && !filepath.IsLocal(relativePath(resolved(from), path)):
			continue
		case record.Commands && !opts.Commands:
			return nil, fault.New(fault.Usage, fault.BadUsage, "look at the commands that it has now, and give {--commands} again", "%s was imported with its commands, which this update would take away", record.Source)
		case opts.Data != nil:
			path = from
		default:
			if _, err := os.Stat(path); from == "" && isMissing(err) { // as when OpenSpec has archived it
				j.missing = append(j.missing, fromHere(path))
				continue
			}
			path = fromHere(path)
		}
		again := opts
		again.Prefix, again.Tag, again.Tasks = record.Prefix, record.Tag, cmp.Or(opts.Tasks, record.Tasks)
		if err := add(path, again); err != nil {
			return nil, err
		}
	}
	switch {
	case j.sources != nil:
		return j, nil
	case from == "" && opts.Data == nil:
		return nil, fault.New(fault.Usage, fault.NoSource, "name the file that holds the tasks now, or - for standard input", "none of the sources that this plan was imported from is a file that is still there")
	}
	return j, add(from, opts)
}

func readSource(from, dir string, opts ImportOptions) (*importSource, error) {
	switch problem := plan.IDProblem(opts.Prefix + "step"); {
	case problem != "":
		return nil, fault.New(fault.Usage, fault.BadID, "use something like auth-", "an id cannot start with %q: %s", opts.Prefix, problem)
	case opts.Tasks != "" && !slices.Contains(importer.Shapes(), opts.Tasks):
		return nil, fault.New(fault.Usage, fault.BadUsage, phrase.Of("use %s", strings.Join(importer.Shapes(), ", ")), "tasks cannot be %q", opts.Tasks)
	}
	s := &importSource{from: from, name: "Imported plan", record: importer.Record{Source: standardInput, Prefix: opts.Prefix, Tasks: opts.Tasks, Tag: opts.Tag, Commands: opts.Commands}}
	src := importer.Source{Data: opts.Data, Tasks: opts.Tasks, Tag: opts.Tag}
	if opts.Data == nil {
		real, err := filepath.EvalSymlinks(from)
		if isMissing(err) {
			return nil, fault.New(fault.Usage, fault.NoSource, "name a file or a folder, or - for standard input", "there is no file or folder %q", from)
		} else if err != nil {
			return nil, fault.Wrap(err)
		}
		s.folder, s.name = real, "."
		if info, err := os.Stat(real); err != nil || !info.IsDir() {
			s.folder, s.name = filepath.Dir(real), filepath.Base(real)
		}
		// A root keeps the paths and links in a source from reaching outside its folder.
		root, err := os.OpenRoot(s.folder)
		if err != nil {
			return nil, fault.Wrap(err)
		}
		defer root.Close()
		src.Folder = root.FS()
	}
	var err error
	src.Name = s.name
	if s.graph, err = importer.Read(src); err != nil {
		return nil, s.explain(err)
	}
	if opts.Data == nil {
		s.record.Source = relativePath(dir, resolved(filepath.Join(s.folder, s.graph.Main)))
	}
	return s, nil
}

// path names a file of the source so that the caller can open it.
func (s *importSource) path(file string) string {
	if file == s.name {
		return s.from
	}
	if s.name == "." {
		return filepath.Join(s.from, file)
	}
	return filepath.Join(filepath.Dir(s.from), file)
}

// reads reports whether a file is one of the source's.
func (s *importSource) reads(file string) bool {
	info, err := os.Stat(file)
	return err == nil && s.folder != "" && slices.ContainsFunc(s.graph.Sources, func(name string) bool {
		other, err := os.Stat(filepath.Join(s.folder, name))
		return err == nil && os.SameFile(info, other)
	})
}

func (s *importSource) explain(err error) error {
	bad, ok := errors.AsType[*importer.Error](err)
	if !ok {
		return fault.Wrap(err)
	}
	where := s.path(bad.File)
	if bad.Line > 0 {
		where = fmt.Sprintf("%s:%d", where, bad.Line)
	}
	return fault.New(fault.Invalid, fault.BadSource, bad.Hint, "%s: %s", where, bad.Message)
}

func (s *importSource) report(notes []importer.Note) []ImportNote {
	report := []ImportNote{}
	for _, n := range notes {
		report = append(report, ImportNote{Code: n.Code, File: s.path(n.File), Line: n.Line, Message: n.Message, Count: n.Count})
	}
	slices.SortStableFunc(report, func(a, b ImportNote) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return slices.Compact(report)
}
