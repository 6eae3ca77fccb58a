package importer

import (
	"cmp"
	"strings"
	"unicode"
)

const idWord = `[A-Za-z0-9]+(?:(?:[-_]|\.{1,3})[A-Za-z0-9]+)*`

var (
	citeFiller = pattern("^(?:[\\s\\p{Zs},，、;；/&+*`#\\[\\]和与及]|_\\B|<br ?/?>|(?i:and|both|(?:" + taskWords + ")s?)\\s|任务|步骤)+")
	citeAside  = pattern(`^[(（][^()（）]*[)）]`)
	citeRange  = pattern("^[*`\\s]*(?:\\.{2,3}|…|[-–—~～至到]|(?i:to|through|thru)\\s)")
	citeWord   = pattern(`^` + idWord)
	citeGroup  = pattern(`^((?i:` + groupWords + `))s?\s*(\d+(?:\.\d+)*|[A-Z]\b)`)
	citeAny    = pattern(idWord)
	numberTail = pattern(`\d+[a-z]?$`)
)

// cited reads the ids that text starts with, and returns what follows them.
func (p *page) cited(text string) (needs []Need, rest string) {
	for last, group := "", ""; ; {
		dash := ""
		if last != "" {
			dash = citeRange().FindString(text)
		}
		next := text[len(dash):]
		next = next[len(citeFiller().FindString(next)):]
		if aside := citeAside().FindString(next); aside != "" && len(needs) > 0 {
			text, last = next[len(aside):], ""
			continue
		}
		word := citeWord().FindString(next)
		var found []Need
		if m := citeGroup().FindStringSubmatch(next); m != nil {
			if word, found, group = m[0], p.group(strings.ToLower(m[1]), m[2]), strings.ToLower(m[1]); found != nil && dash != "" {
				found = append(found, p.span(needs[len(needs)-1].Step, found[0].Step)...)
			}
		} else if more := p.group(group, word); group != "" && more != nil { // "Phases 1, 2" and "Phases 1-3"
			if found = more; dash != "" {
				found = append(found, p.span(needs[len(needs)-1].Step, more[0].Step)...)
			}
		} else if dash != "" {
			if found = p.span(last, word); found != nil {
				found = found[1:]
			} else if p.index.find(word) == nil && !strings.ContainsFunc(word, unicode.IsDigit) {
				return needs, text
			} else {
				found = []Need{{Step: last + "–" + word}}
			}
		} else if found = p.named(word); found == nil && strings.ContainsFunc(word, unicode.IsDigit) {
			found = []Need{{Step: word}}
		}
		if found == nil {
			return needs, text
		}
		needs, text, last = append(needs, found...), next[len(word):], word
	}
}

// named returns the tasks that one word means: T3, T3-T5, T3..5 or T3.x.
func (p *page) named(word string) (needs []Need) {
	if s := p.index.find(word); s != nil {
		return []Need{{Step: word}}
	}
	for i, c := range word {
		if c == '-' || strings.HasPrefix(word[i:], "..") {
			if needs = p.span(word[:i], strings.TrimLeft(word[i:], "-.")); needs != nil {
				return needs
			}
		}
	}
	if stem, ok := strings.CutSuffix(strings.ToLower(word), ".x"); ok {
		for _, s := range p.Steps {
			if strings.HasPrefix(strings.ToLower(s.ID), stem+".") {
				needs = append(needs, Need{Step: s.ID, from: s})
			}
		}
	}
	return needs
}

// span returns the tasks from one id to another, which may be cut short as in T1.2-4.
func (p *page) span(first, last string) (needs []Need) {
	from, to := p.index.find(first), p.index.find(last)
	if to == nil || from != nil && p.place[to] < p.place[from] {
		to = cmp.Or(p.index.find(numberTail().ReplaceAllString(first, "")+last), to)
	}
	if from == nil || to == nil || last == "" {
		return nil
	}
	for i := p.place[from]; i <= p.place[to]; i++ {
		// A range of tasks passes over the headings between them, and a range of phases over their tasks.
		if s := p.Steps[i]; s == to || s.Group == from.Group && !to.isPartOf(s) || s.parent == from.parent && from.Group {
			needs = append(needs, Need{Step: s.ID, from: s})
		}
	}
	return needs
}

// group returns the step of a section such as "Phase 2".
func (p *page) group(word, number string) []Need {
	s := p.index.find(word + "-" + number)
	if k := p.index.exact[number]; s == nil && k != nil && (k.Group || p.tasks[p.place[k]].block.kind == rowBlock) {
		s = k
	}
	if s == nil {
		return nil
	}
	return []Need{{Step: s.ID, from: s}}
}

// mentioned returns the tasks whose ids occur anywhere in text. A bare number is too common to count,
// unless it starts the text or follows a word such as "task".
func (p *page) mentioned(text string) (steps []*Step) {
	from := 0
	for _, at := range citeAny().FindAllStringIndex(text, -1) {
		word, lead := text[at[0]:at[1]], text[:at[0]]
		if at[0] < from || p.named(word) == nil {
			continue
		}
		if strings.Trim(word, "0123456789-") == "" && (p.index.exact[strings.Split(word, "-")[0]] == nil || citeFiller().FindString(lead) != lead) {
			continue
		}
		needs, rest := p.cited(text[at[0]:])
		from = len(text) - len(rest)
		for _, need := range needs {
			if s := p.index.target(need); s != nil {
				steps = append(steps, s)
			}
		}
	}
	return steps
}
