package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// tagsOf returns the names of the task lists in a tagged Task Master file.
func tagsOf(root *markdown.Value) (tags []string) {
	for _, f := range root.Fields {
		if f.Value.Get("tasks") != nil {
			tags = append(tags, f.Key)
		}
	}
	return tags
}

func (r *reader) taskMaster(t *tree, root *markdown.Value) {
	r.Format = "taskmaster"
	list := r.pickTag(t, root)
	about := cmp.Or(list.Get("metadata"), list.Get("meta"))
	r.title = inline(cmp.Or(scalar(about.Get("projectName")), "Tasks"))
	r.noteLeft(t.at(about), "its metadata", others(about, "projectName", "description"))
	r.noteLeft(t.at(list), "the list", others(list, "tasks", "metadata", "meta"))
	parents := 0
	for _, v := range t.objects(list, "tasks") {
		task := r.masterTask(t, v, "")
		subtasks := t.objects(v, "subtasks")
		r.masterSubtasks(t, task, subtasks)
		r.Steps, parents = append(r.Steps, task), parents+min(1, len(subtasks))
	}
	if len(r.Steps) > 0 {
		r.Steps[0].before = withoutBoxes(scalar(about.Get("description")))
	}
	if parents > 0 {
		r.note(guessed, Place{File: t.file}, "the subtasks of %s are steps: each waits for what its task depends on, and the task waits for them", words.Plural(parents, "task"))
	}
}

func (r *reader) pickTag(t *tree, root *markdown.Value) *markdown.Value {
	tags, tag := tagsOf(root), cmp.Or(r.src.Tag, "master")
	if len(tags) == 0 && tag == "master" { // the older form, which is one list
		return root
	}
	filled := slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return len(root.Get(tag).Get("tasks").Items) == 0 })
	if r.src.Tag == "" && len(tags) == 1 {
		tag = tags[0]
	} else if r.src.Tag == "" && len(filled) == 1 {
		tag = filled[0]
	}
	if !slices.Contains(tags, tag) {
		t.fail(root, phrase.Of("choose one with {--tag}: %s", cmp.Or(strings.Join(tags, ", "), "master")), "there is no tag %q", words.Summary(tag))
	}
	for _, other := range filled {
		if v := root.Get(other); other != tag {
			r.note(notCarried, t.at(v), "the tag %s, with %s, is left out; --tag imports it", words.Summary(other), words.Plural(len(v.Get("tasks").Items), "task"))
		}
	}
	return root.Get(tag)
}

func (r *reader) masterTask(t *tree, v *markdown.Value, parent string) *Step {
	s := &Step{ID: t.required(v, "task", "id"), at: t.at(v), Needs: t.ids(v, "dependencies")}
	if parent != "" && !strings.HasPrefix(s.ID, parent+".") {
		s.ID = parent + "." + s.ID
	}
	s.title = inline(cmp.Or(t.text(v, "title"), s.ID))
	r.setStatus(s, t.text(v, "status"), s.at)
	pieces, read := []string{"# " + s.title}, []string{"id", "title", "status", "dependencies"}
	for _, part := range [][2]string{{"description", ""}, {"details", "## Details"}, {"acceptanceCriteria", "## Acceptance criteria"}, {"testStrategy", "## Test strategy"}} {
		if text := scalar(v.Get(part[0])); text != "" {
			pieces, read = append(pieces, part[1], text), append(read, part[0])
		}
	}
	if parent == "" {
		read = append(read, "subtasks")
	}
	s.body = trimLines(withoutBoxes(blocks(pieces...))) + "\n"
	s.keep(others(v, read...))
	return s
}

func (r *reader) masterSubtasks(t *tree, task *Step, values []*markdown.Value) {
	inherited, siblings := slices.Clone(task.Needs), map[string]*Step{}
	var subtasks []*Step
	for _, v := range values {
		s := r.masterTask(t, v, task.ID)
		subtasks, siblings[s.ID] = append(subtasks, s), cmp.Or(siblings[s.ID], s)
	}
	for _, s := range subtasks {
		follows := false
		for i, need := range s.Needs {
			// A bare number names a sibling if there is one, and otherwise a task.
			if sibling := cmp.Or(siblings[task.ID+"."+need.Step], siblings[need.Step]); sibling != nil {
				s.Needs[i].Step, s.Needs[i].from, follows = sibling.ID, sibling, follows || sibling != s
			}
		}
		for _, need := range inherited {
			if need.guessed = true; !follows {
				s.Needs = append(s.Needs, need)
			}
		}
		if task.Status == plan.MarkedDone && s.Status == plan.Todo {
			r.note(statusChanged, s.at, "%s is still todo, although its task %s is done", s.ID, task.ID)
		} else if s.Status == plan.Todo && task.Status != plan.Todo {
			s.Status = task.Status
			r.note(statusChanged, s.at, "%s is %s, as its task %s is", s.ID, s.Status, task.ID)
		}
		task.Needs = append(task.Needs, Need{Step: s.ID, at: s.at, from: s, guessed: true})
	}
	r.Steps = append(r.Steps, subtasks...)
}
