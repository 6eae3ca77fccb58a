package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/markdown"
)

// A bead is one issue, with the text that it was read from.
type bead struct {
	*tree
	value *markdown.Value
}

// beadsLines reads Beads' issues.jsonl, which has one issue a line.
func (r *reader) beadsLines(name, text string) error {
	var issues []bead
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		t, v, err := parseJSON(name, line, i)
		if err != nil {
			return err
		}
		issues = append(issues, bead{t, v})
	}
	return r.beads(name, issues)
}

func (r *reader) beads(name string, issues []bead) error {
	r.Format, r.title = "beads", "Issues"
	parents, created := map[*Step][]string{}, map[*Step]string{}
	var left []markdown.Field
	var gone, loose []Place
	for _, issue := range issues {
		t, v := issue.tree, issue.value
		if kind := scalar(v.Get("_type")); t.text(v, "status") == "tombstone" || kind != "" && kind != "issue" {
			gone = append(gone, t.at(v))
			continue
		}
		if v.Get("title") == nil {
			return fail(t.at(v), formatsHint, `this line has no "title", so it is not an issue of Beads`)
		}
		s, read := r.trackerStep(t, v, t.required(v, "issue", "id"), "description", "design", "acceptance_criteria", "notes", "close_reason")
		r.setStatus(s, t.text(v, "status"), s.at)
		priority := t.text(v, "priority")
		if s.priority, created[s] = cmp.Or(readPriority("P"+priority), readPriority(priority)), t.text(v, "created_at"); s.priority == "" && priority != "" {
			r.note(notCarried, s.at, "%s has the priority %q, which flow does not know", s.ID, words.Summary(priority))
		}
		if s.label(names(v.Get("labels"))...); bare(t.text(v, "issue_type")) != "task" {
			s.label(t.text(v, "issue_type"))
		}
		s.addComments(v.Get("comments"), "text")
		for _, link := range t.objects(v, "dependencies") {
			// `bd show` gives the other issue itself.
			kind := bare(cmp.Or(t.text(link, "type"), t.text(link, "dependency_type")))
			switch other := cmp.Or(t.text(link, "depends_on_id"), t.text(link, "id")); kind {
			case "blocks", "waits-for", "":
				s.Needs = append(s.Needs, Need{Step: other, at: s.at})
			case "parent-child":
				parents[s] = append(parents[s], other)
			default:
				s.body, loose = blocks(s.body, inline(kind+": "+other)), append(loose, s.at)
			}
		}
		left = append(left, others(v, append(read, "id", "status", "priority", "labels", "issue_type", "dependencies", "comments")...)...)
		if r.Steps = append(r.Steps, s); t.err != nil {
			return t.err
		}
	}
	// The file is sorted by ids, which are hashes.
	slices.SortStableFunc(r.Steps, func(a, b *Step) int { return cmp.Compare(created[a], created[b]) })
	x := newIndex(r.Steps)
	for _, s := range r.Steps {
		for _, id := range parents[s] {
			r.makePart(s, id, x)
		}
	}
	if gone != nil {
		r.noteCount(gone[0], len(gone), "deleted issues, and lines that are not issues, are left out (%d)", len(gone))
	}
	if loose != nil {
		r.noteCount(loose[0], len(loose), "links such as related and discovered-from are kept as text, and are not edges (%d)", len(loose))
	}
	r.noteLeft(Place{File: name}, "its issues", left)
	return nil
}
