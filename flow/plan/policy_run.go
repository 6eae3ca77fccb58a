package plan

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/markdown"
)

// A RunConfig is what the policy says about `flow run`. A zero field takes its default.
type RunConfig struct {
	// Rounds is how many times a step goes to its implementer before a person is asked.
	Rounds int
	// Planner and Judge are names of roles, or "". Replans is how many turns the planner gets for one cause.
	Planner, Judge string
	Replans        int
	// Setup is a command that makes a fresh worktree ready for work.
	Setup string
	// Notify is a command to run when the run has finished, or needs a person.
	Notify string
	// Deliver is a command for the end of a run, such as one that opens a pull request.
	Deliver string
	// Silence is how long a worker may print nothing.
	Silence time.Duration
	// Backoff is the first pause after a rate limit or a broken stream.
	Backoff time.Duration
	// Sandbox keeps workers and checks from writing the user's checkout: "true" where the system can, "required", or "" for not at all.
	Sandbox string
	// Wrap is put before the command of each worker and check, as for a container.
	Wrap string
	// StepBudget bounds each step, and RunBudget one whole run.
	StepBudget, RunBudget Budget
}

// A Budget bounds what is spent. A zero field bounds nothing.
type Budget struct {
	Time   time.Duration
	Tokens int
	USD    float64
}

func (b Budget) describe() string {
	var parts []string
	if b.Time > 0 {
		parts = append(parts, b.Time.String())
	}
	if b.Tokens > 0 {
		parts = append(parts, fmt.Sprintf("%d tokens", b.Tokens))
	}
	if b.USD > 0 {
		parts = append(parts, fmt.Sprintf("$%g", b.USD))
	}
	return strings.Join(parts, ", ")
}

// section reports whether a key holds a map. Anything else is only a warning, since people use
// words as common as "run" and "budget" for notes of their own.
func (r *reader) section(field markdown.Field, example string) bool {
	if v := field.Value; v != nil && v.Kind != markdown.Null && v.Kind != markdown.Map {
		r.problems.add(Warning, "unknown-key", r.file.Path, r.pos(field.KeySpan), phrase.Of("write it as %s", example), "%s is not a map, so it has no effect", field.Key)
	}
	return field.Value != nil && field.Value.Kind == markdown.Map
}

func (r *reader) claims(p *Policy, field markdown.Field) {
	if !r.section(field, "claims: {remote: origin}") {
		return
	}
	r.onlyKeys("claims", field.Value, "remote")
	v := field.Value.Get("remote")
	if p.Remote = r.text("remote", v); strings.HasPrefix(p.Remote, "-") || strings.Contains(p.Remote, ":") || strings.ContainsFunc(p.Remote, unicode.IsSpace) {
		r.fail("bad-value", v.Span, "write a name that `git remote` lists, such as origin", "%q is not the name of a git remote", shorten(p.Remote))
		p.Remote = ""
	}
}

func (r *reader) runConfig(p *Policy, field markdown.Field) {
	if c, v := &p.Run, field.Value; r.section(field, "run: {rounds: 3}") {
		r.onlyKeys("run", v, "rounds", "setup", "notify", "deliver", "silence", "backoff", "sandbox", "wrap", "planner", "judge", "replans")
		c.Planner, c.Judge, c.Replans = r.optionalRole(p, "planner", v.Get("planner")), r.optionalRole(p, "judge", v.Get("judge")), r.replans(v.Get("replans"))
		c.Rounds, c.Setup, c.Notify = r.amount("rounds", v.Get("rounds")), r.text("setup", v.Get("setup")), r.text("notify", v.Get("notify"))
		c.Deliver = r.optionalCommand("deliver", v.Get("deliver"), "write a command, such as ./tools/open-pull-request")
		c.Silence, c.Backoff = r.duration("silence", v.Get("silence")), r.duration("backoff", v.Get("backoff"))
		c.Sandbox, c.Wrap = r.sandbox(v.Get("sandbox")), r.optionalCommand("wrap", v.Get("wrap"), "write the start of a command, such as ./tools/in-container")
	}
}

// optionalRole reads the name of a role, and only warns of any other value.
func (r *reader) optionalRole(p *Policy, key string, v *markdown.Value) string {
	if v == nil || v.Kind == markdown.Null {
		return ""
	}
	if role := p.Role(v.Text); role != nil {
		return role.Name
	}
	r.problems.add(Warning, "unknown-role", r.file.Path, r.pos(v.Span), "give the name of a role that is defined under roles", "this is not a role, so the run has no %s", key)
	r.problems.suggest(p.NearestRole(v.Text))
	return ""
}

func (r *reader) replans(v *markdown.Value) int {
	if v == nil || v.Kind == markdown.Null {
		return 0
	}
	n, err := strconv.Atoi(v.Text)
	if err != nil || n < 1 {
		r.unusable("replans", v, "write a whole number above 0, such as 5")
		return 0
	}
	return n
}

func (r *reader) sandbox(v *markdown.Value) string {
	if v == nil || v.Kind == markdown.Null {
		return ""
	}
	switch strings.ToLower(v.Text) {
	case "true", "yes", "on":
		return "true"
	case "required":
		return "required"
	case "false", "no", "off":
	default:
		r.problems.add(Warning, "bad-value", r.file.Path, r.pos(v.Span), "write required, or true or false", "flow cannot use this value of sandbox, so there is no sandbox")
	}
	return ""
}

// optionalCommand reads a command, and only warns of any other value.
func (r *reader) optionalCommand(key string, v *markdown.Value, hint phrase.Text) string {
	if v == nil || v.Kind == markdown.Null {
		return ""
	}
	if v.Kind != markdown.String {
		r.unusable(key, v, hint)
		return ""
	}
	return strings.TrimSpace(v.Text)
}

func (r *reader) budgets(c *RunConfig, field markdown.Field) {
	if v := field.Value; r.section(field, "budget: {step: {usd: 5}, run: {time: 8h}}") {
		r.onlyKeys("budget", v, "step", "run")
		c.StepBudget, c.RunBudget = r.budget("step", v.Get("step")), r.budget("run", v.Get("run"))
	}
}

func (r *reader) budget(key string, v *markdown.Value) (b Budget) {
	if !r.isMap(key, v, key+": {time: 2h, tokens: 500k, usd: 5}") {
		return b
	}
	r.onlyKeys("a budget", v, "time", "tokens", "usd")
	b.Time, b.Tokens = r.duration("time", v.Get("time")), r.amount("tokens", v.Get("tokens"))
	if text := r.text("usd", v.Get("usd")); text != "" {
		if b.USD, _ = strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64); !(b.USD > 0) || math.IsInf(b.USD, 0) {
			r.fail("bad-value", v.Get("usd").Span, "write US dollars, such as 5 or 0.50", "usd cannot be %q", shorten(text))
			b.USD = 0
		}
	}
	return b
}

// amount reads a whole number above zero, also as 200k, 1.5M or 1_000.
func (r *reader) amount(key string, v *markdown.Value) int {
	text := r.text(key, v)
	if text == "" {
		return 0
	}
	n, err := strconv.ParseFloat(strings.NewReplacer("_", "", "k", "e3", "m", "e6").Replace(strings.ToLower(text)), 64)
	if err != nil || n < 1 || n > 1<<50 || n != math.Trunc(n) {
		r.fail("bad-value", v.Span, "write a whole number above 0, such as 3, 200k or 2M", "%s cannot be %q", key, shorten(text))
		return 0
	}
	return int(n)
}
