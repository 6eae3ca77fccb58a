package importer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// storiesOf returns the key of the stories in ralph's prd.json, or "".
func storiesOf(root *markdown.Value) string {
	for _, f := range root.Fields {
		if f.Key == "userStories" || len(f.Value.Items) > 0 && f.Value.Items[0].Get("passes") != nil {
			return f.Key
		}
	}
	return ""
}

// ralph reads prd.json. Its loop takes one story at a time, and a story's priority is its place in that order.
func (r *reader) ralph(t *tree, root *markdown.Value, key string) {
	r.Format, r.title = "ralph", inline(cmp.Or(scalar(root.Get("project")), scalar(root.Get("name")), "Stories"))
	if branch := scalar(root.Get("branchName")); branch != "" { // ralph too takes another branch for the next feature
		r.list = sum(branch)
	}
	ranks, stated := map[*Step]float64{}, false
	for i, v := range t.objects(root, key) {
		s, read := r.trackerStep(t, v, cmp.Or(t.text(v, "id"), strconv.Itoa(i+1)), "description", "notes")
		box := "- [ ] "
		if passes := v.Get("passes"); strings.EqualFold(scalar(passes), "true") {
			s.Status, box = plan.MarkedDone, "- [x] "
		} else if status := t.text(v, "status"); passes == nil && status != "" {
			r.setStatus(s, status, s.at)
		}
		var criteria []string
		for _, item := range cmp.Or(v.Get("acceptanceCriteria"), v.Get("acceptance_criteria"), v.Get("steps")).AsList() {
			text := scalar(item)
			if len(item.Fields) > 0 {
				text = string(item.JSON())
			}
			if text = oneLine(text); text != "" {
				criteria = append(criteria, box+text)
			}
		}
		s.body = blocks(s.body, strings.Join(criteria, "\n"))
		s.Needs = slices.Concat(t.ids(v, "dependsOn"), t.ids(v, "depends_on"), t.ids(v, "dependencies"), t.ids(v, "blockedBy"))
		s.keepRest(v, append(read, "id", "passes", "acceptanceCriteria", "acceptance_criteria", "steps", "dependsOn", "depends_on", "dependencies", "blockedBy")...)
		r.Steps, ranks[s], stated = append(r.Steps, s), rankOf(t.text(v, "priority")), stated || len(s.Needs) > 0
	}
	slices.SortStableFunc(r.Steps, func(a, b *Step) int { return cmp.Compare(ranks[a], ranks[b]) })
	if !stated {
		r.inOrder()
	}
	if len(r.Steps) > 0 {
		r.Steps[0].before = withoutBoxes(scalar(root.Get("description")))
	}
	r.noteLeft(t.at(root), "the file", others(root, key, "project", "name", "description"))
}
