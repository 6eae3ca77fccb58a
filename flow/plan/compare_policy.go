package plan

import (
	"cmp"
	"strconv"
	"strings"
)

// policy names what changes in the rules' front matter, which a reviewer of the prose could overlook.
func (c *comparison) policy(path string) {
	before, after := c.old.Policy().settings(), c.new.Policy().settings()
	for i, was := range before {
		if now := after[i]; now != was {
			e := c.add(ProtectedClass, path, Pos{}, "%s changes from %s to %s", was[0], oneLine(was[1]), oneLine(now[1]))
			e.Everywhere, e.subject.key = true, was[0]
		}
	}
}

// oneLine keeps the whole of a setting, since what differs is often at its end.
func oneLine(setting string) string {
	return cmp.Or(strings.ReplaceAll(strings.TrimSpace(setting), "\n", `\n`), "nothing")
}

func (p Policy) settings() [][2]string {
	by := strings.Join(p.Reviewers, ", ")
	if p.PersonOnly && by == "" {
		by = "person"
	}
	role := func(r RoleConfig) string {
		text := r.Name + " (" + cmp.Or(r.Agent, r.Run) + ")"
		if r.Fallback != "" {
			text += " falling back on " + r.Fallback
		}
		return text
	}
	return [][2]string{
		{"review.by", by}, {"review.need", cmp.Or(p.Need, "one")},
		{"review.done", strconv.FormatBool(p.ReviewDone)}, {"review.started", strconv.FormatBool(p.StartedOnly)},
		{"roles", strings.Join(mapSlice(p.Roles, role), ", ")}, {"protect", strings.Join(p.Protect, ", ")},
		{"tests", strings.Join(p.Tests, ", ")}, {"evidence", string(p.Evidence)},
		{"extends", p.Extends}, {"claims.remote", p.Remote}, {"run.setup", p.Run.Setup}, {"run.notify", p.Run.Notify},
		{"run.sandbox", p.Run.Sandbox}, {"run.wrap", p.Run.Wrap}, {"run.deliver", p.Run.Deliver},
		{"run.planner", p.Run.Planner}, {"run.judge", p.Run.Judge},
		{"budget.step", p.Run.StepBudget.describe()}, {"budget.run", p.Run.RunBudget.describe()},
	}
}
