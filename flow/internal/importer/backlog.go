package importer

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/markdown"
)

var (
	backlogStart  = pattern(`(?s)\A\s*---[ \t]*\n(.*?\n)?id:.*\n---`)
	backlogMarker = pattern(`(?m)^<!-- [A-Z_:]+:(?:BEGIN|END) -->\n?`)
	peopleLine    = pattern(`(?m)^(?:assignee|reporter):.*(?:\n[ \t]*- .*)*`)
	bareMention   = pattern(`([\s\[,])(@[^\s,\]]+)`)
	digits        = pattern(`\d+`)
)

// parseTask reads a task's file. Backlog.md allows "assignee: @sam", which YAML does not.
func parseTask(name, text string) (*markdown.Document, error) {
	if doc, err := parse(name, text); err == nil {
		return doc, nil
	}
	return parse(name, peopleLine().ReplaceAllStringFunc(text, func(line string) string { return bareMention().ReplaceAllString(line, `$1"$2"`) }))
}

func isBacklogTask(text string) bool {
	doc, err := parseTask("", text)
	return err == nil && doc.Front.Get("id") != nil && doc.Front.Get("title") != nil && doc.Front.Get("dependencies") != nil
}

func (r *reader) markdownIn(dir string) (names []string) {
	entries, _ := fs.ReadDir(r.src.Folder, dir) // a folder that is not there holds none
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && strings.EqualFold(path.Ext(name), ".md") {
			names = append(names, path.Join(dir, name))
		}
	}
	return names
}

func (r *reader) holdsBacklog(dir string) bool {
	return slices.ContainsFunc(r.markdownIn(dir), func(name string) bool {
		data, _ := r.bytes(name) // reading it as a task reports that
		return backlogStart().MatchString(words.LineFeeds(markdown.Decode(data)))
	})
}

func (r *reader) backlog(dir string) error {
	r.Main = dir
	for _, name := range []string{path.Join(dir, "config.yml"), "backlog.config.yml"} {
		data, _ := r.bytes(name) // it gives only the title
		if config, err := markdown.ParseValue(markdown.Decode(data)); err == nil {
			r.title = cmp.Or(r.title, inline(scalar(config.Get("project_name"))))
			r.noteLeft(Place{File: name}, "the settings", slices.DeleteFunc(others(config), func(f markdown.Field) bool { return f.Key != "definition_of_done" }))
		}
	}
	for _, other := range []string{"drafts", "archive/tasks", "archive/drafts", "milestones", "docs", "decisions"} {
		if names := r.markdownIn(path.Join(dir, other)); len(names) > 0 {
			r.note(notCarried, Place{File: path.Join(dir, other)}, "this folder, with %s, is left out", words.Plural(len(names), "file"))
		}
	}
	return r.backlogTasks(append(r.markdownIn(path.Join(dir, "tasks")), r.markdownIn(path.Join(dir, "completed"))...))
}

func (r *reader) backlogTasks(names []string) error {
	r.Format = "backlog"
	fronts := map[*Step]*markdown.Value{}
	for _, name := range names {
		text, err := r.text(name)
		if err != nil {
			return err
		}
		doc, err := parseTask(name, text)
		if err != nil {
			return err
		}
		if doc.Front == nil {
			r.note(notCarried, Place{File: name}, "this file has no front matter, so it is not a task")
			continue
		}
		t := &tree{file: name, doc: doc}
		s := &Step{ID: t.required(doc.Front, "task", "id"), at: t.at(doc.Front.Get("id")), Needs: t.ids(doc.Front, "dependencies"), stated: true}
		s.title = inline(cmp.Or(t.text(doc.Front, "title"), s.ID))
		s.body = blocks("# "+s.title, backlogMarker().ReplaceAllString(doc.Text[doc.Body:], ""))
		r.setStatus(s, t.text(doc.Front, "status"), s.at)
		s.keepRest(doc.Front, "id", "title", "status", "dependencies", "parent_task_id", "parent")
		if t.err != nil {
			return t.err
		}
		r.Steps, fronts[s] = append(r.Steps, s), doc.Front
	}
	r.sortBacklog(fronts)
	x := newIndex(r.Steps)
	for _, s := range r.Steps {
		r.makePart(s, cmp.Or(scalar(fronts[s].Get("parent_task_id")), scalar(fronts[s].Get("parent"))), x)
	}
	return nil
}

// sortBacklog puts first the tasks that were placed by hand, and the rest by number.
func (r *reader) sortBacklog(fronts map[*Step]*markdown.Value) {
	ordinals, keys := map[*Step]float64{}, map[*Step]string{}
	for _, s := range r.Steps {
		ordinals[s] = rankOf(scalar(fronts[s].Get("ordinal")))
		for _, number := range digits().FindAllString(s.ID, -1) {
			keys[s] += fmt.Sprintf("%020s", number)
		}
	}
	slices.SortStableFunc(r.Steps, func(a, b *Step) int {
		return cmp.Or(cmp.Compare(ordinals[a], ordinals[b]), cmp.Compare(keys[a], keys[b]))
	})
}
