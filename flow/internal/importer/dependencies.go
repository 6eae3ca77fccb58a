package importer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/flow/flow/flow/internal/words"
)

var (
	dependsOn = pattern(`(?i)(?:(?:\b|_)(?:(depends?[ _-]?(?:up)?on|dependent on|depends|dependenc(?:y|ies)|deps?|blocked[ _-]?by|prerequisites?|prereqs?)|(requires|needs|after)|(blocks))|(依赖于?|前置(?:任务|依赖|条件)?))` +
		`[*_]*[ \p{Zs}]*([:：])?[*_]*`)
	// In "DepotKind" and "DEP-01", the word goes on.
	goesOn   = pattern(`^(?:[-_/]?[A-Za-z0-9])`)
	nothing  = pattern(`(?i)^(?:(?:none|nothing|no|n/a|nil)\b|无|没有|[-–—]*$|\[\]$)`)
	negation = pattern(`(?i)(?:\bnot?|n't|\bnever|no longer|不|无)[ *_]*$`)
	// An amount is a whole number or a range that no word such as "task" announces.
	amount      = pattern(`(?i)(?:^|[,，、;；/&+]|\band\s)[\s*_]*(\d+(?:\s*(?:[-–~]|to)\s*\d+)?)$`)
	anyAside    = pattern(`[(（][^()（）]*[)）]`)
	startsWord  = pattern(`^[\s\p{Zs}*_]*[\p{L}%]`)
	endsWithOr  = pattern(`(?i)(?:\bor|或者?)[\s*#]*$`)
	sentenceEnd = pattern(`\. |。`)
)

// dependencies reads the edges that the page states, and takes the rest from its order.
func (p *page) dependencies(shape string) {
	p.index, p.place = newIndex(p.Steps), map[*Step]int{}
	titles := map[string]*Step{}
	for i, k := range p.tasks {
		p.place[k.step] = i
		addUnique(titles, bare(k.title), k.step)
	}
	for _, k := range p.tasks {
		if k.needsCell != nil {
			p.listedInCell(k, titles)
		}
		p.stated(k, titles)
		// That one of its boxes waits for another says nothing about the step.
		ownBox := func(n Need) bool { return n.Step != k.step.ID && p.index.exact[n.Step] == k.step }
		if slices.ContainsFunc(k.step.Needs, ownBox) {
			k.step.Needs = slices.DeleteFunc(k.step.Needs, ownBox)
			k.stated = len(k.step.Needs) > 0
		}
	}
	p.orderSections()
	// Headings over tasks follow each other unless the tasks say how they do, so only the tasks count here.
	tasks := only(p.tasks, func(k *task) bool { return len(k.parts) == 0 })
	stated := len(only(tasks, func(k *task) bool { return k.stated || len(k.step.Needs) > 0 }))
	at, top := Place{File: p.name}, only(p.tasks, func(k *task) bool { return k.parent == nil })
	switch {
	case len(p.tasks) == 1 || !slices.ContainsFunc(p.tasks, func(k *task) bool { return !k.stated }):
	case slices.ContainsFunc(tasks, func(k *task) bool { return k.parallel }):
		p.sequence(top)
		p.note(guessed, at, "a task that states no dependency waits for those before it; neighbours marked as parallel in one section do not wait for each other")
	case 3*stated < len(tasks) || shape == numbers || p.Format == "spec-kit" || p.Format == "gsd":
		p.sequence(top)
		p.note(guessed, at, "a task that states no dependency waits for the one before it")
	case slices.ContainsFunc(tasks[1:], func(k *task) bool { return !k.stated && len(k.step.Needs) == 0 }):
		p.note(guessed, at, "many tasks state their dependencies, so those that do not (%d) are taken to have none", len(tasks)-stated)
	}
	p.setOptionalAside()
}

// stated reads phrases such as "(depends on T3, T4)" and lines such as "依赖：T1.2".
func (p *page) stated(k *task, titles map[string]*Step) {
	lines := strings.Split(visible(k.title+"\n"+k.text), "\n")
	at := k.step.at
	nested, depth := "", 0
	for i, line := range lines {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if indent <= depth && strings.TrimSpace(line) != "" {
			nested = ""
		}
		if marker := listMarker().FindString(line); i > 0 && strings.HasSuffix(marker, " ") {
			if l := readLabel(line[len(marker):]); l.id != "" {
				nested, depth = l.id, indent
			} else if bareBox().MatchString(line[len(marker):]) {
				nested, depth = strconv.Quote(words.Summary(l.title)), indent
			}
		}
		had := len(k.step.Needs)
		for _, m := range dependsOn().FindAllStringSubmatchIndex(line, -1) {
			lead, value := line[:m[0]], line[m[1]:]
			weak, reverse, colon := m[4] >= 0 || m[8] >= 0 && m[10] < 0, m[6] >= 0, m[10] >= 0
			opens := strings.Trim(lead, "-*+_# \t") == "" && i > 0 || strings.HasSuffix(strings.TrimRight(lead, "*_"), "(") || strings.HasSuffix(lead, "（")
			opens = opens || colon && strings.HasSuffix(strings.TrimRight(lead, "*_ "), "|")
			if negation().MatchString(lead) || m[8] < 0 && !colon && goesOn().MatchString(line[max(m[3], m[5], m[7]):]) {
				continue
			}
			if opens && !reverse && (colon || !weak && strings.TrimSpace(value) == "") {
				if strings.TrimSpace(value) == "" {
					value = listUnder(lines[i:])
				}
				value, _, _ = strings.Cut(value, " | ")
				p.listed(k, value, at, titles)
				continue
			}
			needs, rest := p.citedIDs(value)
			var read []Need
			// In a sentence, "after 3 retries" and "requires 2.1 GB" cite nothing.
			ends := strings.TrimSpace(rest) == "" || strings.IndexAny(strings.TrimSpace(rest), ")）].。,;") == 0
			for _, need := range needs {
				from := p.index.target(need)
				numeric := unicode.IsDigit(rune(need.Step[0])) && !strings.ContainsFunc(value[:max(0, strings.Index(value, need.Step))], unicode.IsLetter)
				switch need.at = at; {
				case from == nil && (weak || reverse || numeric && !ends), numeric && (weak || reverse) && !colon && (!opens || !ends), from == k.step && (weak || !ends):
				case i > 0 && !opens && !colon && strings.EqualFold(strings.Trim(line[m[0]:m[1]], "*_ "), "after"): // as in "it is slow until after T5"
					p.noteUnread(k, need.Step, nil)
				case reverse:
					from.Needs = append(from.Needs, Need{Step: k.step.ID, from: k.step, at: at})
					if read = append(read, need); nested != "" && from != k.step {
						p.note(guessed, at, "%s waits for all of %s, since its nested item %s blocks it", from.ID, k.step.ID, nested)
					}
				default:
					read = append(read, need)
					k.step.Needs, k.stated = append(k.step.Needs, need), true
				}
			}
			if len(needs) == 0 && (m[2] >= 0 && opens && !strings.Contains(bare(line[m[2]:m[3]]), "dependenc") || !weak && !reverse && colon) {
				p.listed(k, value, at, titles)
			} else if len(read) > 0 || m[2] >= 0 {
				p.noteUnread(k, sentenceEnd().Split(value, 2)[0], read)
			}
		}
		for _, need := range k.step.Needs[had:] {
			if nested != "" && p.index.target(need) != k.step {
				p.note(guessed, at, "%s waits for %s, since its nested item %s does", k.step.ID, need.Step, nested)
			}
		}
	}
}

// citedIDs is cited without a last number that counts something, as in "2 weeks of data".
func (p *page) citedIDs(text string) (needs []Need, rest string) {
	needs, rest = p.cited(text)
	if m := amount().FindStringSubmatchIndex(text[:len(text)-len(rest)]); m != nil && startsWord().MatchString(rest) {
		needs, _ = p.cited(text[:m[2]])
		return needs, text[m[2]:]
	}
	return needs, rest
}

// noteUnread reports the tasks that a statement of dependencies names besides those that were read.
func (p *page) noteUnread(k *task, text string, read []Need) {
	if m := dependsOn().FindStringIndex(text); m != nil && p.tables[k.block] == nil {
		text = text[:m[0]] // the next statement is read on its own
	}
	seen := map[*Step]bool{nil: true, k.step: true}
	for _, need := range read {
		seen[p.index.target(need)] = true
	}
	for _, at := range citeAny().FindAllStringIndex(text, -1) {
		word, lead := text[at[0]:at[1]], text[max(0, at[0]-16):at[0]]
		// Plain words and numbers are too common to count, unless they stand where an id would.
		common := !strings.ContainsFunc(word, unicode.IsDigit) || strings.Trim(word, "0123456789-") == ""
		if common && strings.TrimSpace(lead) != "" && !endsWithOr().MatchString(lead) && !strings.HasSuffix(bare(lead), "task") && !strings.HasSuffix(bare(lead), "step") {
			continue
		}
		for _, need := range p.named(word) {
			if s := p.index.target(need); !seen[s] {
				seen[s] = true
				p.note(notCarried, k.step.at, "the dependencies of %s also mention %s, which is not read as an edge", k.step.ID, s.ID)
			}
		}
	}
}

// listedInCell reads a row's dependencies, and keeps the cell as text if it says more than that.
func (p *page) listedInCell(k *task, titles map[string]*Step) {
	s, t := k.step, p.tables[k.block]
	if left := p.listed(k, *k.needsCell, s.at, titles); len(left) > 0 {
		s.body = blocks(s.body, "- **"+strings.Trim(t.names[t.needs], "*")+"**: "+*k.needsCell)
		p.note(notCarried, s.at, "%q in the dependencies of %s is not read, so the cell is kept as text", words.Summary(strings.Join(left, ", ")), s.ID)
	}
}

// listUnder joins the items that follow a line such as "Depends on:".
func listUnder(lines []string) string {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	var items []string
	for _, line := range lines[1:] {
		marker := listMarker().FindString(line)
		if strings.TrimSpace(line) == "" && items == nil {
			continue
		}
		if !strings.HasSuffix(marker, " ") || strings.HasSuffix(listMarker().FindString(lines[0]), " ") && indent(line) <= indent(lines[0]) {
			break
		}
		item, _, _ := strings.Cut(line[len(marker):], ":")
		items = append(items, item)
	}
	return strings.Join(items, ", ")
}

// listed reads text that is meant to hold dependencies and nothing else, and reports what is not one.
// It returns the pieces that gave no edge.
func (p *page) listed(k *task, text string, at Place, titles map[string]*Step) (left []string) {
	leave := func(piece string) {
		if strings.ContainsFunc(piece, func(c rune) bool { return unicode.In(c, unicode.Letter, unicode.Digit, unicode.So) || c == '?' }) {
			left = append(left, strings.Trim(piece, ",，、;； "))
		}
	}
	all, had := text, len(k.step.Needs)
	if none := nothing().FindStringIndex(bare(text)); none != nil {
		k.stated = true
		leave(bare(text)[none[1]:])
		text = ""
	}
	for text != "" {
		name, after := text, ""
		if i := strings.IndexAny(text, ",，、;；"); i >= 0 {
			name, after = text[:i], strings.TrimLeft(text[i:], ",，、;； ")
		}
		name = strings.TrimRight(name, ")） ")
		needs, rest := p.citedIDs(text)
		for _, aside := range anyAside().FindAllString(text[:len(text)-len(rest)], -1) {
			leave(aside)
		}
		if s := cmp.Or(p.index.exact[strings.Trim(name, "*` ")], titles[bare(name)]); s != nil {
			needs, rest = []Need{{Step: s.ID, from: s}}, after
		} else if len(needs) == 0 {
			if rest = after; citeWord().MatchString(strings.Trim(name, "*` ")) && len(strings.Fields(name)) == 1 {
				// It may be a step of the plan that this is imported into.
				k.step.Needs = append(k.step.Needs, Need{Step: strings.Trim(name, "*`. "), at: at})
				leave(citeWord().ReplaceAllString(strings.Trim(name, "*`. "), ""))
			} else if leave(name); strings.ContainsFunc(name, unicode.IsLetter) {
				p.note(unknownDependency, at, "%s depends on %q, which names no task, so it is not an edge", k.step.ID, words.Summary(name))
			}
		} else if i := strings.IndexAny(rest, ",，、;；)）"); i >= 0 && strings.IndexAny(rest, ")）") != i {
			leave(rest[:i])
			rest = strings.TrimLeft(rest[i:], ",，、;； ") // past a remark on the last id
		} else {
			leave(rest)
			rest = ""
		}
		for _, need := range needs {
			need.at = at
			k.step.Needs, k.stated = append(k.step.Needs, need), true
		}
		text = rest
	}
	if len(left) > 0 {
		p.noteUnread(k, all, k.step.Needs[had:])
	}
	return left
}
