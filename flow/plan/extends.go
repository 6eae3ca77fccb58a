package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/markdown"
)

const agentFolder = ".agent"

// An ancestor is a plan that this one extends, directly or through others. It has documents and no steps,
// and their paths start from the folder of the plan that extends it, as in "../../GOAL.md".
type ancestor struct {
	folder string
	*Plan
}

// Ancestors returns the folders of the plans that this one extends, the nearest first.
func (p *Plan) Ancestors() []string {
	return mapSlice(p.ancestors, func(a ancestor) string { return a.folder })
}

// Ancestors is [Plan.Ancestors] for the plan in src. It reads no step.
func Ancestors(src Source) ([]string, error) {
	l := &loader{src: src, listings: map[string]*listing{}, plan: &Plan{}}
	l.readDocuments(l.plan, "", RulesFile)
	l.ancestors(RulesFile)
	return l.plan.Ancestors(), l.err
}

// Inherited returns the documents with this role in the plans that this one extends, the farthest first.
func (p *Plan) Inherited(role Role) (files []*File) {
	for _, a := range slices.Backward(p.ancestors) {
		if f := a.Document(role); f != nil {
			files = append(files, f)
		}
	}
	return files
}

// Inherited reports whether the item comes from a plan that this one extends. Its id then starts with that plan's folder, as in "../../S1".
func (item *Item) Inherited() bool { return strings.HasPrefix(item.ID, "../") }

// Inherited reports whether the entry comes from a plan that this one extends.
func (e *Entry) Inherited() bool { return strings.HasPrefix(e.File, "../") }

// inherits is false for an ancestor's own entries, whose files are outside too.
func (p *Plan) inherits(m *Memo) bool { return len(p.ancestors) > 0 && m.Inherited() }

// roleByName is RoleOf for a document that may be in another plan's folder.
func roleByName(file string) Role {
	if role := RoleOf(file); role != "" || !strings.HasPrefix(file, "../") {
		return role
	}
	return RoleOf(path.Base(file))
}

const extendsHint = "write the relative path from this plan's folder to the other plan's, such as ../.."

func (r *reader) extends(p *Policy, v *markdown.Value) {
	if v.Kind == markdown.String {
		p.Extends, r.file.ExtendsAt = strings.TrimSpace(v.Text), r.pos(v.Span)
	} else if v.Kind != markdown.Null {
		r.problems.add(Warning, "bad-extends", r.file.Path, r.pos(v.Span), extendsHint, "extends is not one path, so it has no effect")
	}
}

// ancestors follows extends from plan to plan, and reads the documents with these roles.
func (l *loader) ancestors(roles ...Role) {
	p := l.plan
	for from := (ancestor{"", p}); from.Policy().Extends != ""; from = p.ancestors[len(p.ancestors)-1] {
		next, problem := l.extended(from, roles)
		if slices.Contains(p.Ancestors(), next.folder) {
			problem, p.ancestors = phrase.Of("the plans extend each other in a circle, by way of %s", strings.Join(p.Ancestors(), " and ")), nil
			from = ancestor{"", p}
		}
		if rules := from.Document(RulesFile); problem != "" {
			p.problems.add(Warning, "bad-extends", rules.Path, rules.ExtendsAt, extendsHint, "extends has no effect: %s", problem)
			p.lostAncestor = namesFolderOutside(from.Policy().Extends)
			return
		}
		next.Files = slices.SortedFunc(slices.Values(next.documents), func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
		next.indexItems()
		next.indexEntries()
		p.ancestors = append(p.ancestors, next)
	}
}

// LacksAncestor reports whether extends is meant to name a plan, and leads to none. The plan is then held to less than it should be.
func (p *Plan) LacksAncestor() bool { return p.lostAncestor }

// namesFolderOutside tells the way to another plan from what a plan may have in the key for its own ends, such as a name or a file.
func namesFolderOutside(written string) bool {
	way := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	return strings.HasPrefix(way+"/", "../") && !strings.Contains(strings.TrimLeft(path.Base(way), "."), ".")
}

// extended returns the plan that another one names, or says why there is none.
func (l *loader) extended(from ancestor, roles []Role) (a ancestor, problem phrase.Text) {
	written := from.Policy().Extends
	way := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	switch {
	case path.IsAbs(way) || strings.Contains(way, ":"):
		return a, phrase.Of("%s is not a relative path, so it would mean something else in another clone", shorten(written))
	case way != ".." && !strings.HasPrefix(way, "../"):
		return a, phrase.Of("%s does not lead out of the plan's own folder", shorten(written))
	}
	folder := from.folder
	for part := range strings.SplitSeq(way, "/") {
		next := path.Join(folder, part)
		if part != ".." {
			if n, _ := l.list(folder).find(part); n.Symlink {
				return a, phrase.Of("%s is a symbolic link, which flow does not follow", next)
			}
			folder = next
		}
		// This is the folder that the way climbs out of, or has gone down into.
		if _, isTop := l.list(folder).find(".git"); isTop {
			return a, phrase.Of("%s is outside the repository", shorten(written))
		}
		folder = next
	}
	for _, candidate := range []string{folder, folder + "/" + agentFolder} {
		a = ancestor{candidate, &Plan{}}
		if l.readDocuments(a.Plan, candidate, append(slices.Clip(roles), GoalFile)...); a.Exists() {
			return a, ""
		}
		// Nothing is taken from WORKFLOW.md, and it can be large.
		var marker Plan
		if l.readDocuments(&marker, candidate, WorkflowFile); marker.Exists() {
			return a, ""
		}
	}
	return ancestor{}, phrase.Of("there is no plan in %s", folder)
}

// inherit adds what the ancestors hold this plan to.
func (p *Plan) inherit() {
	if len(p.ancestors) == 0 {
		return
	}
	items := map[Role][]Item{}
	var memos []*Memo
	for _, a := range slices.Backward(p.ancestors) {
		for _, f := range a.documents {
			p.problems = append(p.problems, slices.DeleteFunc(slices.Clone(f.Problems), func(d Diagnostic) bool { return d.Severity != Error })...)
		}
		for _, role := range []Role{GoalFile, StandardsFile} {
			for _, item := range a.Items(role) {
				if item.ID = a.folder + "/" + item.ID; item.MustNot || role == StandardsFile {
					items[role] = append(items[role], item)
				}
			}
		}
		// A plan may have overruled what it inherits itself.
		for _, m := range a.Memos {
			if m.Ref != "" && m.Current() && a.memos[m.Ref] == nil {
				memos = slices.DeleteFunc(memos, func(earlier *Memo) bool { return earlier.ID == m.Ref })
			}
		}
		for _, m := range a.Memos {
			if m.binds() {
				// Its step is the other plan's, and what it refers to stays there.
				entry := *m.Entry
				if entry.Ref, entry.Step = "", ""; m.About != "" {
					entry.Step = a.folder + "/" + m.About
				}
				if question := a.memos[m.Ref]; m.Kind == Answer && question != nil {
					entry.Kind, entry.Text = Decision, "Asked: "+question.Text+"\n\nAnswered: "+m.Text
				}
				memos = append(memos, &Memo{Entry: &entry})
			}
		}
	}
	p.inheritedMemos = memos
	for role, inherited := range items {
		p.addItems(role, inherited...)
	}
	p.inheritPolicy()
}

// binds reports whether an entry is a decision, or a person's answer, that still stands.
func (m *Memo) binds() bool {
	return m.Current() && (m.Kind == Decision || m.Kind == Answer && !m.Agent)
}

// addItems lists items from elsewhere after those of the document with this role.
func (p *Plan) addItems(role Role, items ...Item) {
	if p.listed == nil {
		p.listed = map[Role][]Item{}
	}
	p.listed[role] = slices.Concat(p.Items(role), items)
	for i := range items {
		p.items[items[i].ID] = &items[i]
	}
}
