package plan

import (
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/markdown"
)

// A Policy is the front matter of IMPLEMENTATION.md. The zero value is the default.
type Policy struct {
	// ReviewDone makes every `flow done` by an agent wait for review.
	ReviewDone bool
	// Reviewers are the only roles whose approval counts. If empty, any other agent's does.
	Reviewers []string
	// Quorum is how many of the Reviewers must approve.
	Quorum int
	// StartedOnly counts only reviewers that flow itself started.
	StartedOnly bool
	// Roles are the names of the configured roles.
	Roles []string
	// Protect are globs of other files whose change loosens the plan.
	Protect []string
	// Lease is how long a claim lasts without being renewed; 0 for the default.
	Lease time.Duration
	// Unreadable is set when the front matter has errors. Only a person can approve then.
	Unreadable bool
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
			p.Roles = append(p.Roles, role.Key)
		}
	}
	for _, field := range front.Fields {
		switch field.Key {
		case "review":
			r.reviewPolicy(p, field.Value)
		case "protect":
			p.Protect = r.globs("protect", field.Value)
		case "lease":
			p.Lease = r.duration("lease", field.Value)
		case "roles":
		default:
			if hint := didYouMean(field.Key, slices.Values([]string{"review", "protect"}), ""); hint != "" && !strings.EqualFold(field.Key, "project") {
				r.problems.add(Warning, "unknown-key", r.file.Path, r.pos(field.KeySpan), hint, "flow does not read %q, so it has no effect", field.Key)
			}
		}
	}
}

func (r *reader) isMap(key string, v *markdown.Value, example string) bool {
	if v != nil && v.Kind != markdown.Null && v.Kind != markdown.Map {
		r.fail("bad-value", v.Span, "write it as "+example, "%s must be a map", key)
	}
	return v != nil && v.Kind == markdown.Map
}

func (r *reader) reviewPolicy(p *Policy, v *markdown.Value) {
	if !r.isMap("review", v, "review: {done: true}") {
		return
	}
	r.onlyKeys("review", v, "done", "by", "need", "started")
	p.ReviewDone, p.StartedOnly = r.boolean("done", v.Get("done")), r.boolean("started", v.Get("started"))
	for _, item := range list(v.Get("by")) {
		switch name := r.text("by", item); {
		case name == "person":
			// A person's approval always counts; naming only "person" shuts agents out.
			p.StartedOnly = true
		case !slices.Contains(p.Roles, name):
			r.fail("unknown-role", item.Span, didYouMean(name, slices.Values(p.Roles), "define it under roles, or write person"), "%q is not a role", clip(name))
		case !slices.Contains(p.Reviewers, name):
			p.Reviewers = append(p.Reviewers, name)
		}
	}
	switch need := r.text("need", v.Get("need")); strings.ToLower(need) {
	case "", "one":
		p.Quorum = 1
	case "majority":
		p.Quorum = len(p.Reviewers)/2 + 1
	case "all":
		p.Quorum = len(p.Reviewers)
	default:
		r.fail("bad-value", v.Get("need").Span, "write one, majority or all", "need cannot be %q", clip(need))
	}
}
