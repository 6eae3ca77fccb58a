package importer

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// trackerStep starts a step from a tracker's task: its title, and a section for each of these fields. It returns the fields that it read.
func (r *reader) trackerStep(t *tree, v *markdown.Value, id string, sections ...string) (s *Step, read []string) {
	s = &Step{ID: id, Status: plan.Todo, at: t.at(v), stated: true}
	about, _, _ := strings.Cut(strings.TrimSpace(scalar(v.Get("description"))), "\n")
	s.title = inline(cmp.Or(t.text(v, "title"), scalar(v.Get("name")), about, id))
	pieces, read := []string{"# " + s.title}, []string{"title"}
	for _, key := range sections {
		text := scalar(v.Get(key))
		if text == "" {
			continue
		}
		if read = append(read, key); key != "description" {
			pieces = append(pieces, "## "+sentence(key))
		}
		pieces = append(pieces, text)
	}
	s.body = trimLines(withoutBoxes(blocks(pieces...))) + "\n"
	return s, read
}

// sentence turns testStrategy and test_strategy into "Test strategy".
func sentence(key string) string {
	var out strings.Builder
	for _, c := range strings.ReplaceAll(key[1:], "_", " ") {
		if unicode.IsUpper(c) {
			out.WriteByte(' ')
		}
		out.WriteRune(unicode.ToLower(c))
	}
	return strings.ToUpper(key[:1]) + out.String()
}

// names returns a list's texts, or its objects' names. One value stands for a list of one.
func names(v *markdown.Value) (all []string) {
	for _, item := range v.AsList() {
		if name := cmp.Or(scalar(item), scalar(item.Get("name"))); name != "" {
			all = append(all, name)
		}
	}
	return all
}

func (s *Step) addComments(comments *markdown.Value, key string) {
	if absent(comments) || len(comments.Items) == 0 {
		return
	}
	pieces := []string{s.body, "## Comments"}
	for _, comment := range comments.Items {
		pieces = append(pieces, withoutBoxes(scalar(comment.Get(key))))
	}
	s.body = blocks(pieces...)
}

func (s *Step) label(labels ...string) {
	for _, label := range labels {
		if label = oneLine(label); label != "" && !slices.Contains(s.labels, label) {
			s.labels = append(s.labels, label)
		}
	}
}

// check gives a step commands, which stay inert unless they are asked for.
func (s *Step) check(commands []string) {
	commands = only(mapped(commands, strings.TrimSpace), func(command string) bool { return command != "" && command[0] != '-' })
	if len(commands) == 1 {
		s.keys = append(s.keys, markdown.Field{Key: "check", Value: str(commands[0])})
	} else if len(commands) > 1 {
		s.keys = append(s.keys, markdown.Field{Key: "check", Value: list(commands)})
	}
}

// rankOf reads a place in an order. What is no number comes last.
func rankOf(text string) float64 {
	if rank, err := strconv.ParseFloat(text, 64); err == nil {
		return rank
	}
	return math.Inf(1)
}

// inOrder makes each step wait for the one before it, and for the last open one if that is another.
func (g *Graph) inOrder() {
	var open *Step
	for i := 1; i < len(g.Steps); i++ {
		if g.Steps[i].follow(g.Steps[i-1]); g.Steps[i-1].open() {
			open = g.Steps[i-1]
		} else if open != nil {
			g.Steps[i].follow(open)
		}
	}
	if len(g.Steps) > 1 {
		g.note(guessed, Place{File: g.Steps[0].at.File}, "each task waits for the one before it, as that tool takes them in order")
	}
}

// keepRest takes a task's priority and labels, and keeps the fields that were not read.
func (s *Step) keepRest(v *markdown.Value, read ...string) {
	if s.priority = readPriority(scalar(v.Get("priority"))); s.priority != "" {
		read = append(read, "priority")
	}
	s.label(names(v.Get("labels"))...)
	s.keep(others(v, append(read, "labels")...))
}
