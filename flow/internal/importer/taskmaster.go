package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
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
	for _, v := range t.objects(list, "tasks") {
		task := r.masterTask(t, v, nil)
		r.Steps = append(r.Steps, task)
		r.masterSubtasks(t, task, t.objects(v, "subtasks"))
	}
	if len(r.Steps) > 0 {
		r.Steps[0].before = withoutBoxes(scalar(about.Get("description")))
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

func (r *reader) masterTask(t *tree, v *markdown.Value, parent *Step) *Step {
	id := t.required(v, "task", "id")
	if parent != nil && !strings.HasPrefix(id, parent.ID+".") {
		id = parent.ID + "." + id
	}
	s, read := r.trackerStep(t, v, id, "description", "details", "acceptanceCriteria", "testStrategy")
	s.parent, s.Needs = parent, t.ids(v, "dependencies")
	r.setStatus(s, t.text(v, "status"), s.at)
	if parent == nil {
		read = append(read, "subtasks")
	}
	s.keepRest(v, append(read, "id", "status", "dependencies")...)
	return s
}

func (r *reader) masterSubtasks(t *tree, task *Step, values []*markdown.Value) {
	siblings := map[string]*Step{}
	var subtasks []*Step
	for _, v := range values {
		s := r.masterTask(t, v, task)
		subtasks, siblings[s.ID] = append(subtasks, s), cmp.Or(siblings[s.ID], s)
	}
	for _, s := range subtasks {
		for i, need := range s.Needs {
			// A bare number names a sibling if there is one, and otherwise a task.
			if sibling := cmp.Or(siblings[task.ID+"."+need.Step], siblings[need.Step]); sibling != nil {
				s.Needs[i].Step, s.Needs[i].from = sibling.ID, sibling
			}
		}
	}
	r.Steps = append(r.Steps, subtasks...)
}
