package plan

import "slices"

// ancestors compares what the plan takes from the plans that it extends, as if that were written in its own files.
func (c *comparison) ancestors() {
	if c.old.Policy().Extends != c.new.Policy().Extends {
		return // the policy's own effect says it all
	}
	for i := range max(len(c.old.ancestors), len(c.new.ancestors)) {
		rules := c.new.Document(RulesFile).Path
		switch {
		case i == len(c.old.ancestors):
			c.add(ProtectedClass, rules, Pos{}, "the plan now takes its rules from %s", c.new.ancestors[i].folder).Everywhere = true
		case i == len(c.new.ancestors) || c.old.ancestors[i].folder != c.new.ancestors[i].folder:
			c.add(ProtectedClass, rules, Pos{}, "the plan no longer takes its rules from %s", c.old.ancestors[i].folder).Everywhere = true
		default:
			c.ancestor(c.old.ancestors[i], c.new.ancestors[i])
			continue
		}
		return
	}
}

func (c *comparison) ancestor(before, after ancestor) {
	theirs := &comparison{old: before.Plan, new: after.Plan, origin: c.origin}
	theirs.documents()
	theirs.entries()
	// Only decisions are inherited, so other entries may come and go.
	unbinding := map[string]bool{}
	for _, m := range slices.Concat(before.Memos, after.Memos) {
		unbinding[m.ID] = m.Kind != Decision && m.Kind != Answer && m.Ref == ""
	}
	for _, e := range theirs.effects {
		if e.Loosens && !unbinding[e.Entry] && roleByName(e.File) != GoalFile {
			e.Step, e.Entry, e.Everywhere = "", "", true
			c.effects = append(c.effects, e)
		}
	}
	for _, was := range before.Items(GoalFile) {
		switch file, now := before.Document(GoalFile).Path, after.Item(was.ID); {
		case !was.MustNot || was.SameAs(now):
		case now == nil:
			e := c.add(ProtectedClass, file, Pos{}, "%s/%s is removed: %s", before.folder, was.ID, was.demand())
			e.Everywhere, e.subject.line = true, was.At.Line
		default:
			c.add(ProtectedClass, file, now.At, "%s/%s is changed from “%s” to “%s”", before.folder, was.ID, was.demand(), now.demand()).Everywhere = true
		}
	}
}
