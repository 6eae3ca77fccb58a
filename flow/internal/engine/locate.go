package engine

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
	"github.com/flow/flow/revision"
)

// loosenings lists what has been loosened between two versions, each at the line that was edited.
func loosenings(before, after *version, origin plan.Origin) []plan.Effect {
	const mostLocated = 50 // each may cost a call to git
	effects := slices.DeleteFunc(plan.Compare(before.plan, after.plan, origin), func(e plan.Effect) bool { return !e.Loosens })
	placed := slices.Clone(effects[:min(len(effects), mostLocated)])
	for i, e := range placed {
		// plan.Compare sees no text, so it has no place for prose, a setting, or something that was removed.
		if !wholeFile(e.Pos) {
			continue
		}
		best := -1
		for _, line := range editedLines(before, after, e.File) {
			explained := slices.ContainsFunc(placed, func(other plan.Effect) bool {
				return other.File == e.File && other.Line == line.Line && other.Width > 0
			})
			if shared := sharedWords(e.Text, line.text); shared > best && !explained {
				best, effects[i].Pos = shared, line.Pos
			}
		}
	}
	return effects
}

func wholeFile(at plan.Pos) bool { return at.Line == 1 && at.Width == 0 }

// An editedLine is a line that was added, or one that was removed. That has the place of what replaces it, or else no width.
type editedLine struct {
	plan.Pos
	text string
}

// editedLines finds none in a file that either version lacks. Ticks do not count.
func editedLines(before, after *version, file string) (edited []editedLine) {
	was, _ := before.read(file)
	is, _ := after.read(file)
	if was == nil || is == nil {
		return nil
	}
	diff := revision.Unified(file, []byte(withoutTicks(markdown.Decode(was))), []byte(withoutTicks(markdown.Decode(is))))
	var removed []string
	// What was removed from the end of the file is placed on its last line.
	number, last := 0, strings.Count(strings.TrimSuffix(markdown.Decode(is), "\n"), "\n")+1
	endRemoval := func() {
		for _, text := range removed {
			edited = append(edited, editedLine{plan.Pos{Line: min(max(number, 1), last), Column: 1}, text})
		}
		removed = nil
	}
	for line := range strings.Lines(diff[max(strings.Index(diff, "\n@@"), 0):]) {
		switch text := strings.TrimSuffix(line[1:], "\n"); line[0] {
		case '@':
			_, _ = fmt.Sscanf(line[strings.IndexByte(line, '+'):], "+%d", &number) // Unified wrote it
		case ' ':
			endRemoval()
			number++
		case '-':
			removed = append(removed, text)
		case '+':
			at := plan.Pos{Line: number, Column: 1, Width: utf8.RuneCountInString(text)}
			if len(removed) > 0 {
				edited, removed = append(edited, editedLine{at, removed[0]}), removed[1:]
			}
			edited, number = append(edited, editedLine{at, text}), number+1
		}
	}
	endRemoval()
	return slices.DeleteFunc(edited, func(line editedLine) bool { return strings.TrimSpace(line.text) == "" })
}

func sharedWords(a, b string) (n int) {
	split := func(text string) []string {
		return strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	}
	inB := split(b)
	for _, word := range split(a) {
		if slices.Contains(inB, word) {
			n++
		}
	}
	return n
}
