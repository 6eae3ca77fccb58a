package lsp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flow/flow/markdown"
)

// A word is a key or a scalar in front matter.
type word struct {
	// path is the keys that lead to it. Lists do not count.
	path []string
	// parent tells apart the maps and lists that have one path.
	parent int
	span   markdown.Span // without quotes
	text   string
	quoted bool
	// A word that is still being typed may yet become a key or a value. isKey is set once its colon is there.
	isKey, mayBeKey, mayBeValue bool
}

// A frame is a key whose value is being read, or an open bracket.
type frame struct {
	key     string
	bracket byte
	indent  int
	start   int
	// block is set once a | or a > has made text of the lines that are indented further.
	block bool
}

// A scanner finds the words of YAML or TOML front matter however broken it is, which a parser will not do.
// It only says where the cursor is; what the front matter means is for the engine to say.
type scanner struct {
	toml   bool
	frames []frame
	words  []word
}

func frontWords(t *text) (words []word, toml bool) {
	fence := strings.TrimSpace(t.line(0))
	if fence != "---" && fence != "+++" {
		return nil, false
	}
	s := &scanner{toml: fence == "+++"}
	const limit = 256 << 10
	for n := 1; n < len(t.starts) && t.starts[n] < limit; n++ {
		line := t.line(n)
		if end := strings.TrimRight(line, " \t"); end == fence || end == "..." {
			break
		}
		s.line(line[:min(len(line), limit)], t.starts[n])
	}
	return s.words, s.toml
}

func (s *scanner) inBracket() int {
	return slices.IndexFunc(s.frames, func(f frame) bool { return f.bracket != 0 })
}

// unwind forgets the frames from the first for which over is true.
func (s *scanner) unwind(over func(frame) bool) {
	if i := slices.IndexFunc(s.frames, over); i >= 0 {
		s.frames = s.frames[:i]
	}
}

func (s *scanner) line(line string, base int) {
	rest := strings.TrimLeft(line, " \t")
	at := len(line) - len(rest)
	if rest == "" || rest[0] == '#' || slices.ContainsFunc(s.frames, func(f frame) bool { return f.block && at > f.indent }) {
		return
	}
	// A line at the margin ends whatever bracket was left open.
	if s.inBracket() >= 0 && (at > 0 || strings.ContainsAny(rest[:1], `]}"'{`)) {
		s.read(line, at, base, false)
		return
	}
	s.unwind(func(f frame) bool { return f.bracket != 0 })
	item := rest == "-" || strings.HasPrefix(rest, "- ")
	switch {
	case s.toml && rest[0] == '[':
		s.frames = nil
		s.read(strings.Replace(line, "]", "=", 1), at+len(rest)-len(strings.TrimLeft(rest, "[")), base, false)
		for i := range s.frames {
			s.frames[i].indent = -1 // a table lasts until the next
		}
		return
	case s.toml:
		s.unwind(func(f frame) bool { return f.indent >= 0 })
	case item:
		s.unwind(func(f frame) bool { return f.indent > at || f.indent == at && f.key == "" })
		s.frames = append(s.frames, frame{indent: at, start: base})
		at++
	default:
		s.unwind(func(f frame) bool { return f.indent >= at })
	}
	s.read(line, at, base, item)
}

func (s *scanner) read(line string, at, base int, item bool) {
	const deepest = 64
	for first := true; at < len(line) && line[at] != '#' && len(s.frames) < deepest; {
		top, open := frame{}, -1
		for i, f := range s.frames {
			if top = f; f.bracket != 0 {
				open = i
			}
		}
		switch c := line[at]; {
		case c == ' ' || c == '\t':
		case (c == '|' || c == '>') && !s.toml && open < 0 && len(s.frames) > 0:
			s.frames[len(s.frames)-1].block = true
			return
		case c == '[' || c == '{':
			s.frames = append(s.frames, frame{bracket: c, indent: at, start: base + at})
		case open >= 0 && c == ',':
			s.frames = s.frames[:open+1]
		case open >= 0 && (c == ']' || c == '}'):
			if s.frames = s.frames[:open]; s.inBracket() < 0 {
				return
			}
		default:
			leads := first && open < 0 || top.bracket == '{' || s.toml && line[max(at-1, 0)] == '.'
			w, next := s.word(line, at, open >= 0, leads)
			w.span.Start, w.span.End, w.parent = base+w.span.Start, base+w.span.End, top.start
			w.mayBeKey, w.mayBeValue = leads, !w.isKey && (!leads || item && open < 0)
			if s.words = append(s.words, w); w.isKey {
				s.frames = append(s.frames, frame{key: w.text, indent: at, start: base + at})
			}
			at, first = next-1, false
		}
		at++
	}
}

// word reads the word that starts at an offset in the line, and returns the offset after it and its colon.
func (s *scanner) word(line string, start int, inBracket, mayBeKey bool) (w word, next int) {
	endsKey := func(at int) bool {
		if s.toml {
			return mayBeKey && (line[at] == '=' || line[at] == '.')
		}
		return mayBeKey && line[at] == ':' && (w.quoted || at+1 == len(line) || strings.ContainsAny(line[at+1:at+2], " \t,]}"))
	}
	for _, f := range s.frames {
		if f.key != "" {
			w.path = append(w.path, f.key)
		}
	}
	end, quote := start+1, line[start]
	if w.quoted = quote == '"' || quote == '\''; w.quoted {
		for start++; end < len(line) && line[end] != quote; end++ {
			if line[end] == '\\' && quote == '"' && end+1 < len(line) {
				end++
			}
		}
		next = len(line) - len(strings.TrimLeft(line[min(end+1, len(line)):], " \t"))
	} else {
		for end < len(line) && !endsKey(end) && line[end-1:end+1] != " #" && (!inBracket || !strings.ContainsAny(line[end:end+1], ",]}")) {
			end++
		}
		next, end = end, start+len(strings.TrimRight(line[start:end], " \t"))
	}
	w.span, w.text = markdown.Span{Start: start, End: end}, line[start:end]
	if plain, err := strconv.Unquote(`"` + w.text + `"`); err == nil && quote == '"' {
		w.text = plain
	}
	if w.isKey = next < len(line) && endsKey(next); w.isKey {
		next++
	}
	return w, next
}
