package plan

import (
	"slices"
	"strings"
)

// changedArchives returns the paths of the archives that differ between two plans, in order.
func changedArchives(before, after *Plan) (paths []string) {
	for _, f := range slices.Concat(before.archives, after.archives) {
		if was, now := before.File(f.Path), after.File(f.Path); was == nil || now == nil || was.Text != now.Text {
			paths = append(paths, f.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// compareUnpacked is Compare for a change to the archives. It compares the plans as if those archives had never been made, so
// a step is held to the same rules on its way in as anywhere else. Then it asks whether what went in was finished.
func compareUnpacked(before, after *Plan, changed []string, origin Origin) []Effect {
	ids := map[string]bool{}
	for _, path := range changed {
		for _, id := range archivedIDs(after.File(path)) {
			ids[id] = true
		}
	}
	opened := func(f *File) bool {
		return slices.Contains(changed, f.Path) || slices.ContainsFunc(archivedIDs(f), func(id string) bool { return ids[id] })
	}
	c := &comparison{}
	was, err := before.unpack(opened)
	var now *Unpacked
	if err == nil {
		now, err = after.unpack(opened)
	}
	if err != nil {
		c.add(ProtectedClass, changed[0], Pos{}, "%s is changed, and cannot be compared: %v", changed[0], err).Everywhere = true
		return c.effects
	}
	for _, e := range compare(was.Plan, now.Plan, origin) {
		if r, moved := now.records[e.File]; moved {
			e.File, e.Pos, e.subject = r.archive, Pos{Line: r.line, Column: 1}, subject{}
		} else if r, moved := was.records[e.File]; moved && after.File(e.File) == nil {
			e.File, e.Pos, e.subject = r.archive, Pos{Line: 1, Column: 1}, subject{}
		}
		if before.Step(e.Was) == nil || after.Step(e.Step) == nil {
			e.Was = ""
		}
		c.effects = append(c.effects, e)
	}
	added := c.newRecords(was, now, after)
	for _, path := range changed {
		// What is archived is no longer checked along with other work, so only a person may put it there.
		e := c.add(ProtectedClass, path, Pos{}, "%s is %s", path, verbFor(before.File(path), after.File(path)))
		e.Loosens, e.Everywhere = added[path] && !origin.TrustPerson, true
	}
	slices.SortStableFunc(c.effects, func(a, b Effect) int { return b.Class.rank() - a.Class.rank() })
	return c.effects
}

func archivedIDs(f *File) (ids []string) {
	if f == nil {
		return nil
	}
	for line := range strings.Lines(f.index()) {
		ids = append(ids, strings.TrimSuffix(line[1:], "\n"))
	}
	return append(ids, mapSlice(f.Items, func(item Item) string { return item.ID })...)
}

// newRecords reports each new record that is not of finished work, or not true. It returns the archives that have new records.
func (c *comparison) newRecords(was, now *Unpacked, after *Plan) map[string]bool {
	known, added := map[record]bool{}, map[string]bool{}
	for _, r := range was.all {
		r.line = 0
		known[r.record] = true
	}
	states, unmet := now.States(Given{}), map[string]bool{}
	for _, r := range states.Requirements() {
		unmet[r.ID] = (r.State == "open" || r.State == "unserved") && !now.acceptedInParts(r)
	}
	stays := map[string]bool{}
	for _, r := range after.States(Given{}).Requirements() {
		if stays[r.ID] = true; unmet[r.ID] && r.State != "open" && r.State != "unserved" {
			c.add(ProtectedClass, now.Document(GoalFile).Path, Pos{}, "%s is met only because its steps are archived", r.ID).Everywhere = true
		}
	}
	for _, r := range now.all {
		at := Pos{Line: r.line, Column: 1}
		if r.line = 0; known[r.record] {
			continue
		}
		added[r.archive] = true
		switch s := now.Step(stepID(r.name)); {
		case r.kind == requirementRecord && unmet[r.name] && !stays[r.name]:
			c.add(ProtectedClass, r.archive, at, "%s is archived, but it is not met", r.name).Everywhere = true
		case r.kind != stepRecord || s == nil:
		case !states.Of(s).Settled():
			c.add(ProtectedClass, r.archive, at, "%s is archived, but it is %s", s.ID, states.Of(s)).Everywhere = true
		case strings.TrimSuffix(r.fields, "\nafter: "+r.field("after")) != states.fieldsOf(s):
			c.add(ProtectedClass, r.archive, at, "%s is archived with a state, a grade or requirements that it does not have", s.ID).Everywhere = true
		}
	}
	return added
}

// acceptedInParts reports whether a requirement was accepted after some of its steps had been archived.
// That verdict is about the others alone, so it does not fit once all are back.
func (u *Unpacked) acceptedInParts(r Requirement) bool {
	verdicts := u.Verdicts(r.ID)
	if len(verdicts) == 0 || verdicts[len(verdicts)-1].Accepts == "" || r.Verdict != "" || !r.ReadyToJudge() {
		return false
	}
	place := func(id string) string { return u.records[u.Step(id).Path].archive }
	return slices.ContainsFunc(r.Steps, func(id string) bool { return place(id) != place(r.Steps[0]) })
}
