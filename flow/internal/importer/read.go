package importer

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// A Source is a file or a folder to import.
type Source struct {
	// Folder is the source, or the folder that holds it. It is nil when Data is all there is.
	Folder fs.FS
	// Name is the file in Folder, or "." for all of it.
	Name string
	Data []byte
	// Tasks says what a Markdown file's tasks are, and is one of Shapes. If empty, it is detected.
	Tasks string
	// Tag picks one of the lists in a Task Master file.
	Tag string

	// onlyMarked passes over a file in which nothing is marked as a task.
	onlyMarked bool
}

const formatsHint = "flow imports Markdown plans; the files of Kiro, spec-kit, OpenSpec, GSD, Backlog.md, Task Master, Beads, ralph and DeepSeek Flow; the JSON of `gh issue list`; and its own exports"

var jsonStart = pattern(`^\s*(?:\{|\[\s*(?:\{|\]\s*$))`)

type reader struct {
	*Graph
	src Source
}

// Read detects the source's format, and reads it.
func Read(src Source) (*Graph, error) {
	r := &reader{Graph: &Graph{Main: src.Name}, src: src}
	read := r.file
	if src.Name == "." {
		read = r.folder
	}
	err := read(src.Name)
	at := Place{File: src.Name}
	switch {
	case err != nil:
		return nil, err
	case len(r.Steps)+len(r.documents)+len(r.Requirements) == 0:
		return nil, fail(at, phrase.Of("tasks are boxes, numbered items, headings or table rows; %s", formatsHint), "there are no tasks here")
	case len(r.Steps) > plan.MaxSteps:
		return nil, fail(at, "split it into several plans", "there are %d tasks, and the limit is %d steps", len(r.Steps), plan.MaxSteps)
	case src.Tag != "" && r.Format != "taskmaster":
		return nil, fail(at, "leave out {--tag}", "only Task Master's files have tags")
	case src.Tasks != "" && !slices.Contains([]string{"markdown", "openspec", "spec-kit", "kiro", "gsd"}, r.Format):
		return nil, fail(at, "leave out {--tasks}", "this is not a Markdown plan")
	}
	return r.Graph, nil
}

func (r *reader) folder(root string) error {
	if r.exists("flow.json") {
		return r.file("flow.json")
	}
	for _, dir := range []string{"backlog", ".backlog", root} {
		if r.holdsBacklog(path.Join(dir, "tasks")) || r.holdsBacklog(path.Join(dir, "completed")) {
			return r.backlog(dir)
		}
	}
	for _, name := range []string{"tasks.json", "tasks/tasks.json", ".taskmaster/tasks/tasks.json", "tasks.md", "TASKS.md", "ROADMAP.md", ".planning/ROADMAP.md", "issues.jsonl", ".beads/issues.jsonl", "prd.json"} {
		if r.exists(name) {
			return r.file(name)
		}
	}
	if r.holdsBacklog(root) {
		return r.backlogTasks(r.markdownIn(root))
	}
	inside := r.glob(".", "openspec/changes/*/tasks.md", "changes/*/tasks.md", "specs/*/tasks.md", "*/tasks.md")
	if len(inside) == 0 {
		inside = only(r.markdownIn(root), holdsRequirements)
	}
	switch {
	case len(inside) == 1:
		return r.file(inside[0])
	case len(inside) > 1:
		return fail(Place{File: root}, phrase.Of("name one of them, such as %s", inside[0]), "this folder holds %d task lists", len(inside))
	case r.exists(string(plan.WorkflowFile)):
		return fail(Place{File: root}, "flow reads it as it stands; to copy its steps to another plan, import the output of `{flow export}`", "this folder is a plan already, and has no flow.json")
	}
	return fail(Place{File: root}, phrase.Of("name the file that holds the tasks; %s", formatsHint), "this folder is in no format that flow knows")
}

func (r *reader) exists(name string) bool {
	if r.src.Folder == nil {
		return false
	}
	_, err := fs.Stat(r.src.Folder, name)
	return err == nil
}

// glob returns the paths, from dir, that match each pattern in turn.
func (r *reader) glob(dir string, patterns ...string) (names []string) {
	folder, err := fs.Sub(r.src.Folder, dir)
	for i := 0; err == nil && i < len(patterns); i++ {
		found, _ := fs.Glob(folder, patterns[i]) // the patterns are valid
		names = append(names, found...)
	}
	return names
}

func (r *reader) file(name string) error {
	text, err := r.text(name)
	if err != nil {
		return err
	}
	r.Main = name
	switch extension := strings.ToLower(path.Ext(name)); {
	case extension == ".jsonl" && !strings.HasPrefix(strings.TrimSpace(text), "["):
		return r.beadsLines(name, text)
	case extension == ".json" || extension != ".md" && jsonStart().MatchString(text):
		return r.json(name, text)
	case slices.Contains([]string{".yaml", ".yml", ".toml", ".csv", ".xml", ".html"}, extension):
		return fail(Place{File: name}, formatsHint, "this is not Markdown or JSON")
	case r.src.Folder != nil && r.src.Tasks == "" && isBacklogTask(text):
		return r.backlogTasks([]string{name})
	case r.src.Tasks == "" && isGSDPlan(text):
		return r.gsdPlan(name, text)
	case r.src.Tasks == "" && holdsRequirements(name):
		if tasks := path.Join(path.Dir(name), "tasks.md"); r.exists(tasks) {
			return r.file(tasks)
		}
		r.Format, r.title = "markdown", "Plan"
		if err := r.requirements(name, text); err != nil || len(r.Requirements) > 0 {
			return err
		}
		r.Notes = nil
	}
	return r.markdown(name, text)
}

// text returns a file as UTF-8 with LF line ends.
func (r *reader) text(name string) (string, error) {
	data, err := r.bytes(name)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case err != nil:
		return "", fail(Place{File: name}, "give a regular file that you may read, inside the source's folder", "this cannot be read: %v", err)
	case len(data) > plan.MaxFileSize:
		return "", fail(Place{File: name}, "split it", "the file is larger than the limit of 16 MiB")
	}
	r.Sources = append(r.Sources, name)
	doc := markdown.Parse(data)
	for _, p := range doc.Problems {
		line, _ := doc.Position(p.Span.Start)
		switch p.Kind {
		case markdown.ConflictMarkers, markdown.BadEncoding:
			return "", fail(Place{name, line}, phrase.Of("%s", p.Hint), "%s", p.Message)
		case markdown.NotUTF8:
			return "", fail(Place{name, line}, "save it as UTF-8; guessing the encoding could garble its text", "this line is not UTF-8")
		}
	}
	return words.LineFeeds(doc.Text), nil
}

func (r *reader) bytes(name string) ([]byte, error) {
	if r.src.Folder == nil {
		return r.src.Data, nil
	}
	// Opening a pipe could wait for ever.
	if info, err := fs.Stat(r.src.Folder, name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	f, err := r.src.Folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, plan.MaxFileSize+1))
}

// parse reads Markdown whose front matter and size must be sound.
func parse(name, text string) (*markdown.Document, error) {
	doc := markdown.Parse([]byte(text))
	if len(doc.Problems) == 0 {
		return doc, nil
	}
	p := doc.Problems[0]
	line, _ := doc.Position(p.Span.Start)
	return nil, fail(Place{name, line}, phrase.Of("%s", p.Hint), "%s", p.Message)
}
