package plan

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/flow/flow/flow/internal/agents"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/markdown"
)

// A Policy is the front matter of IMPLEMENTATION.md. The zero value is the default.
type Policy struct {
	// ReviewDone makes every `flow done` by an agent wait for review.
	ReviewDone bool
	// Reviewers are the panel: the only roles whose approval counts, and its advisers. If empty, any other agent's counts.
	Reviewers []string
	// Need is how many of the panel's voters must approve: "one" (also ""), "majority" or "all".
	Need string
	// PersonOnly is set when the policy names its reviewers, and none is a role with a vote.
	PersonOnly bool
	// StartedOnly counts only reviewers that flow itself started.
	StartedOnly bool
	// Roles are the commands that flow can start, in the order written.
	Roles []RoleConfig
	// Protect are globs of other files whose change loosens the plan.
	Protect []string
	// Tests are globs of the test files; if there are none, the usual names count.
	Tests []string
	// Evidence is the least grade that an agent's finish needs; "" for none.
	Evidence Grade
	// Lease is how long a claim lasts without being renewed; 0 for the default.
	Lease time.Duration
	// Remote is the git remote that holds the claims too, so that clones share them; "" for none.
	Remote string
	// Run is how `flow run` works.
	Run RunConfig
	// Extends is the way to the plan that this one takes its rules from, as it is written; "" for none.
	Extends string
	// Unreadable is set when the front matter has errors. Only a person can approve then.
	Unreadable bool
}

// A RoleConfig says how to start a role. It has either an Agent or a Run.
type RoleConfig struct {
	Name string
	// Agent is a coding agent that flow has a preset for. See Agents.
	Agent string
	// Run is a command for the shell.
	Run    string
	Model  string
	Prompt string
	// Timeout is 0 for the default.
	Timeout time.Duration
	// Advisory roles are heard, and have no vote.
	Advisory bool
	// Window is how many tokens its model can hold; 0 for the default.
	Window int
	// Fallback is the role whose agent a run starts while this one's is out of quota; "" for none.
	Fallback string
}

// Role returns the role with this name, in any letter case, or nil.
func (p Policy) Role(name string) *RoleConfig {
	if i := slices.IndexFunc(p.Roles, func(role RoleConfig) bool { return strings.EqualFold(role.Name, name) }); i >= 0 {
		return &p.Roles[i]
	}
	return nil
}

// SuggestRole returns a hint for a name that is no role's.
func (p Policy) SuggestRole(name, otherwise string) string {
	return words.DidYouMean(p.NearestRole(name), phrase.Of("%s", otherwise)).String()
}

// NearestRole returns the role that a name is probably a typo for, or "".
func (p Policy) NearestRole(name string) string {
	return nearest(name, slices.Values(mapSlice(p.Roles, func(role RoleConfig) string { return role.Name })))
}

func (r *reader) policy() {
	p := &Policy{}
	r.file.Policy = p
	defer func() { p.Unreadable = Errors(r.problems) > 0 }()
	front := r.doc.Front
	if front == nil {
		return
	}
	if roles := front.Get("roles"); r.isMap("roles", roles, "roles: {reviewer: {run: COMMAND}}") {
		for _, role := range roles.Fields {
			r.roleName(p, role)
			p.Roles = append(p.Roles, r.role(role))
		}
		for i, role := range roles.Fields {
			if role.Value != nil && role.Value.Kind == markdown.Map {
				p.Roles[i].Fallback = r.optionalRole(p, "fallback for "+shorten(role.Key), role.Value.Get("fallback"))
			}
		}
	}
	for _, field := range front.Fields {
		switch field.Key {
		case "review":
			r.reviewPolicy(p, field.Value)
		case "extends":
			r.extends(p, field.Value)
		case "protect":
			p.Protect = r.globs("protect", field.Value)
		case "tests":
			p.Tests = r.testGlobs(field.Value)
		case "evidence":
			p.Evidence = r.grade(field.Value)
		case "lease":
			p.Lease = r.duration("lease", field.Value)
		case "claims":
			r.claims(p, field)
		case "run":
			r.runConfig(p, field)
		case "budget":
			r.budgets(&p.Run, field)
		case "roles":
		default:
			if meant := nearest(field.Key, slices.Values([]string{"review", "protect", "roles", "budget", "claims", "evidence", "extends"})); meant != "" && !strings.EqualFold(field.Key, "project") {
				r.problems.add(Warning, "unknown-key", r.file.Path, r.pos(field.KeySpan), "", "flow does not read %q, so it has no effect", field.Key)
				r.problems.suggest(meant)
			}
		}
	}
}

func (r *reader) isMap(key string, v *markdown.Value, example string) bool {
	if v != nil && v.Kind != markdown.Null && v.Kind != markdown.Map {
		r.fail("bad-value", v.Span, phrase.Of("write it as %s", example), "%s must be a map", key)
	}
	return v != nil && v.Kind == markdown.Map
}

func (r *reader) reviewPolicy(p *Policy, v *markdown.Value) {
	if !r.isMap("review", v, "review: {done: true}") {
		return
	}
	r.onlyKeys("review", v, "done", "by", "need", "started")
	p.ReviewDone, p.StartedOnly = r.boolean("done", v.Get("done")), r.boolean("started", v.Get("started"))
	by := v.Get("by").AsList()
	p.PersonOnly = len(by) > 0
	for _, item := range by {
		name := r.text("by", item)
		switch role := p.Role(name); {
		case strings.EqualFold(name, "person"): // a person's approval always counts
		case role == nil:
			r.fail("unknown-role", item.Span, "define it under roles, or write person", "%q is not a role", shorten(name))
			r.problems.suggest(p.NearestRole(name))
		case !slices.Contains(p.Reviewers, role.Name):
			p.Reviewers, p.PersonOnly = append(p.Reviewers, role.Name), p.PersonOnly && role.Advisory
		}
	}
	switch p.Need = strings.ToLower(r.text("need", v.Get("need"))); {
	case !slices.Contains([]string{"", "one", "majority", "all"}, p.Need):
		r.fail("bad-value", v.Get("need").Span, "write one, majority or all", "need cannot be %q", shorten(v.Get("need").Text))
	case p.Need != "" && p.Need != "one" && len(by) == 0:
		r.fail("bad-value", v.Get("need").Span, "name the panel's roles, as in by: [security, tests, docs]", "need is %s, but there is no panel", p.Need)
	}
}

func (r *reader) roleName(p *Policy, role markdown.Field) {
	odd := func(c rune) bool {
		return !unicode.In(c, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("-_.", c)
	}
	switch name := role.Key; {
	case name == "" || len(name) > 100 || name[0] == '-' || strings.ContainsFunc(name, odd):
		r.fail("bad-value", role.KeySpan, "use one short word of letters, digits, - and _, such as test-user", "%q cannot be a role's name", shorten(name))
	case strings.EqualFold(name, "person"):
		r.fail("bad-value", role.KeySpan, "give the role another name", "%q stands for people, and cannot be a role's name", name)
	case p.Role(name) != nil:
		r.fail("duplicate-id", role.KeySpan, "names that differ only in letter case are the same", "there is a role %q already", p.Role(name).Name)
	}
}

func (r *reader) role(field markdown.Field) RoleConfig {
	role, v := RoleConfig{Name: field.Key}, field.Value
	before := Errors(r.problems)
	if v != nil && v.Kind == markdown.Map {
		r.onlyKeys("a role", v, "agent", "run", "model", "prompt", "timeout", "advisory", "window", "fallback")
		role.Agent, role.Run = strings.ToLower(r.text("agent", v.Get("agent"))), r.text("run", v.Get("run"))
		role.Model, role.Prompt = r.text("model", v.Get("model")), r.text("prompt", v.Get("prompt"))
		role.Window = r.amount("window", v.Get("window"))
		role.Timeout, role.Advisory = r.duration("timeout", v.Get("timeout")), r.boolean("advisory", v.Get("advisory"))
	} else {
		role.Run = r.text("a role", v)
	}
	presets := append(agents.Presets(), agents.ACP)
	switch {
	case role.Agent == agents.ACP:
		if role.Run == "" && Errors(r.problems) == before {
			r.fail("bad-value", v.Get("agent").Span, "write {agent: acp, run: COMMAND}, with a command such as `opencode acp`", "the role %s has no command that starts its agent", shorten(role.Name))
		}
	case role.Agent != "" && role.Run != "":
		r.fail("bad-value", v.Get("run").Span, "keep agent for flow's preset, or run for your own command", "the role %s has both agent and run", shorten(role.Name))
	case role.Agent != "" && !slices.Contains(presets, role.Agent):
		r.fail("bad-value", v.Get("agent").Span, phrase.Of("write %s, or give its command as run", strings.Join(presets, ", ")), "flow has no preset for the agent %q", shorten(role.Agent))
		r.problems.suggest(nearest(role.Agent, slices.Values(presets)))
	case role.Agent == "" && role.Run == "" && Errors(r.problems) == before:
		r.fail("bad-value", field.KeySpan, "write {agent: claude}, or {run: COMMAND}", "the role %s has no agent and no command", shorten(role.Name))
	}
	// cmd.exe expands a variable before it reads the line, so a quote would end the argument.
	if strings.HasPrefix(role.Model, "-") || strings.ContainsFunc(role.Model, func(c rune) bool { return c == '"' || unicode.IsControl(c) }) {
		r.fail("bad-value", v.Get("model").Span, "write the model's name alone; for other flags, give the whole command as run", "%q cannot be a model's name", shorten(role.Model))
	}
	return role
}
