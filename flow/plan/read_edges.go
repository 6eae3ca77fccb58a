package plan

import (
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/flow/flow/gates"
	"github.com/flow/flow/markdown"
)

const maxRounds = 1000

func (r *reader) needs(v *markdown.Value) []Need {
	items := v.AsList()
	needs := make([]Need, 0, len(items))
	for _, item := range items {
		if need, ok := r.need("needs", item); ok {
			needs = append(needs, need)
		}
	}
	return needs
}

func (r *reader) need(key string, v *markdown.Value) (Need, bool) {
	step := v
	var need Need
	if v.Kind == markdown.Map {
		r.onlyKeys(key, v, keyNames(edgeKeys)...)
		if step = v.Get("step"); step == nil || step.Kind == markdown.Null {
			r.fail("bad-value", v.Span, "write it as {step: test, field: ok}", "this entry of %s names no step", key)
			return need, false
		}
		need.Field = r.text("field", v.Get("field"))
		if is := v.Get("is"); is != nil {
			var ok bool
			if need.Is, ok = gates.ParsePredicate(is.Text); !ok {
				r.fail("bad-predicate", is.Span, "use truthy, falsy or nonEmpty; for any other condition, have a step output a Boolean and read that",
					"%q is not a predicate", shorten(is.Text))
			}
		}
	}
	need.Step, need.At = normalID(r.text(key, step)), r.pos(step.Span)
	return need, need.Step != ""
}

func (r *reader) loop(v *markdown.Value) *Loop {
	const hint = "write it as loop: {to: STEP, max: 3}"
	if v.Kind == markdown.Null {
		return nil
	}
	to, bound := v.Get("to"), v.Get("max")
	if bound == nil {
		r.fail("bad-loop", v.Span, hint, "this loop has no max, so it might never end")
		return nil
	}
	r.onlyKeys("loop", v, keyNames(loopKeys)...)
	rounds, err := strconv.Atoi(bound.Text)
	if err != nil || rounds < 1 || rounds > maxRounds {
		r.fail("bad-loop", bound.Span, hint, "a loop's max must be a whole number from 1 to %d", maxRounds)
		return nil
	}
	if to == nil || to.Text == "" {
		r.fail("bad-loop", v.Span, hint, "this loop does not say which step to go back to")
		return nil
	}
	return &Loop{To: normalID(to.Text), Max: rounds, At: r.pos(to.Span)}
}

// A Link is a link in WORKFLOW.md that is meant for a step.
type Link struct {
	Path string // of the STEP.md, cleaned
	At   Pos
	// List numbers the numbered list that the link is in, or is 0. Item is its place there.
	List, Item int
}

func (r *reader) links() {
	for _, link := range r.doc.Links() {
		if target := LinkTarget(link.Dest); target != "" {
			r.file.Links = append(r.file.Links, Link{Path: target, At: r.pos(link.DestSpan), List: link.List, Item: link.Item})
		}
	}
}

// LinkTarget returns the path of the STEP.md that a link in WORKFLOW.md is meant for,
// or "" if it is meant for something else. A link to a folder in steps/ stands for the step in it.
func LinkTarget(dest string) string {
	if scheme, _, ok := strings.Cut(dest, ":"); ok && len(scheme) > 1 {
		if u, err := url.Parse(scheme + ":"); err == nil && u.Scheme != "" {
			return ""
		}
	}
	dest = strings.ReplaceAll(dest, `\`, "/")
	if i := strings.LastIndexByte(dest, '#'); i > strings.LastIndexByte(dest, '/') {
		dest = dest[:i]
	}
	if dest == "" || strings.HasPrefix(dest, "//") {
		return ""
	}
	target := path.Clean(dest)
	parent, name := path.Split(target)
	switch {
	case strings.EqualFold(name, string(StepFile)):
		return target
	case strings.EqualFold(parent, stepsFolder+"/") && (strings.HasSuffix(dest, "/") || path.Ext(name) == ""):
		return target + "/" + string(StepFile)
	}
	return ""
}
