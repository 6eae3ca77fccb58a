package plan

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/markdown"
)

// text reads a scalar as it was typed, so that 01 and 1.10 stay ids.
func (r *reader) text(key string, v *markdown.Value) string {
	switch {
	case v == nil || v.Kind == markdown.Null:
		return ""
	case v.Kind == markdown.List || v.Kind == markdown.Map:
		r.fail("bad-value", v.Span, `if it is meant as text, put it in "double quotes"`, "%s takes text here, not a list or a map", key)
		return ""
	}
	return strings.TrimSpace(v.Text)
}

func (r *reader) number(key string, v *markdown.Value) int {
	text := r.text(key, v)
	n, err := strconv.Atoi(text)
	if text != "" && (err != nil || n < 0) {
		r.fail("bad-value", v.Span, "write a whole number, such as 3", "%s cannot be %q", key, shorten(text))
		return 0
	}
	return n
}

func (r *reader) boolean(key string, v *markdown.Value) bool {
	switch text := r.text(key, v); strings.ToLower(text) {
	case "true", "yes", "on":
		return true
	case "", "false", "no", "off":
	default:
		r.fail("bad-value", v.Span, "write true or false", "%s cannot be %q", key, shorten(text))
	}
	return false
}

func (r *reader) duration(key string, v *markdown.Value) time.Duration {
	text := strings.ReplaceAll(r.text(key, v), " ", "")
	if text == "" {
		return 0
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		r.fail("bad-value", v.Span, "write a length of time, such as 90s, 10m or 2h", "%s cannot be %q", key, shorten(v.Text))
		return 0
	}
	return d
}

func (r *reader) refs(key string, v *markdown.Value) (refs []Ref) {
	for _, item := range v.AsList() {
		if id := r.text(key, item); id != "" {
			refs = append(refs, Ref{ID: id, At: r.pos(item.Span)})
		}
	}
	return refs
}

func (r *reader) globs(key string, v *markdown.Value) []string {
	var globs []string
	for _, item := range v.AsList() {
		switch glob := r.text(key, item); {
		case glob == "":
		case !doublestar.ValidatePattern(glob) || path.IsAbs(glob):
			r.fail("bad-value", item.Span, `write a path or a glob relative to where checks run, such as "src/**/*.go"`, "%q is not a relative glob", shorten(glob))
		default:
			globs = append(globs, path.Clean(glob))
		}
	}
	return globs
}

func (r *reader) pattern(key string, v *markdown.Value) string {
	text := r.text(key, v)
	if text == "" {
		return ""
	}
	if _, err := regexp.Compile(text); err != nil {
		r.fail("bad-value", v.Span, "write a regular expression in Go's syntax, in 'single quotes'", "%s: %v", key, err)
		return ""
	}
	return text
}

// onlyKeys reports the keys of a map that flow would otherwise ignore.
func (r *reader) onlyKeys(name string, v *markdown.Value, known ...string) {
	for _, field := range v.Fields {
		if !slices.Contains(known, field.Key) {
			r.fail("unknown-key", field.KeySpan, phrase.Of("its keys are %s", strings.Join(known, ", ")), "%s has no key %q", name, shorten(field.Key))
			r.problems.suggest(nearest(field.Key, slices.Values(known)))
		}
	}
}

func (r *reader) checks(v *markdown.Value) []Check {
	var checks []Check
	for _, item := range v.AsList() {
		var check Check
		if item.Kind == markdown.Map {
			if check.Run = r.text("run", item.Get("run")); check.Run == "" {
				r.fail("bad-value", item.Span, `write {run: COMMAND, tests: 5}, or put a command that holds ": " in quotes`, "this check has no command")
				continue
			}
			r.onlyKeys("check", item, keyNames(checkKeys)...)
			check.Expect, check.Count = r.pattern("expect", item.Get("expect")), r.pattern("count", item.Get("count"))
			check.Tests = r.number("tests", item.Get("tests"))
		} else {
			check.Run = r.text("check", item)
		}
		switch {
		case strings.HasPrefix(check.Run, "-"):
			r.fail("bad-value", item.Span, `YAML reads [ -f x ] as a list: put the whole command in "double quotes"`, "%q is not a command", shorten(check.Run))
		case check.Run != "":
			checks = append(checks, check)
		}
	}
	return checks
}

// unusable only warns, since a plan may have had the key for its own ends before flow read it.
func (r *reader) unusable(key string, v *markdown.Value, hint phrase.Text) {
	r.problems.add(Warning, "bad-value", r.file.Path, r.pos(v.Span), hint, "flow cannot use this value of %s, so it has no effect", key)
}
