package importer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

var (
	dependsOn = pattern(`(?i)(?:(?:\b|_)(?:(depends?[ _-]?(?:up)?on|dependent on|depends|dependenc(?:y|ies)|deps?|blocked[ _-]?by|prerequisites?|prereqs?)|(requires|needs|after)|(blocks))|(依赖于?|前置(?:任务|依赖|条件)?))` +
		`[*_]*[ \p{Zs}]*([:：])?[*_]*`)
	nothing  = pattern(`(?i)^(?:(?:none|nothing|no|n/a|nil)\b|无|没有|[-–—]*$|\[\]$)`)
	negation = pattern(`(?i)(?:\bnot?|n't|\bnever|no longer|不|无)[ *_]*$`)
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
			p.listed(k, *k.needsCell, k.step.at, titles)
		}
		p.stated(k, titles)
		// That one of its boxes waits for another says nothing about the step.
		ownBox := func(n Need) bool { return n.Step != k.step.ID && p.index.exact[n.Step] == k.step }
		if slices.ContainsFunc(k.step.Needs, ownBox) {
			k.step.Needs = slices.DeleteFunc(k.step.Needs, ownBox)
			k.stated = len(k.step.Needs) > 0
		}
	}
	stated, parallel := 0, false
	p.orderSections()
	for _, k := range p.tasks {
		if parallel = parallel || k.parallel; k.stated || len(k.step.Needs) > 0 {
			stated++
		}
	}
	at := Place{File: p.name}
	switch {
	case len(p.tasks) == 1 || !slices.ContainsFunc(p.tasks, func(k *task) bool { return !k.stated }):
	case parallel:
		p.sequence()
		p.note(guessed, at, "a task that states no dependency waits for those before it; neighbours marked [P] in one section do not wait for each other")
	case 3*stated < len(p.tasks) || shape == numbers || p.Format == "spec-kit":
		p.sequence()
		p.note(guessed, at, "a task that states no dependency waits for the one before it")
	case slices.ContainsFunc(p.tasks[1:], func(k *task) bool { return !k.stated && len(k.step.Needs) == 0 }):
		p.note(guessed, at, "many tasks state their dependencies, so those that do not (%d) are taken to have none", len(p.tasks)-stated)
	}
}

// stated reads phrases such as "(depends on T3, T4)" and lines such as "依赖：T1.2".
func (p *page) stated(k *task, titles map[string]*Step) {
	lines := strings.Split(hidden().ReplaceAllString(k.title+"\n"+k.text, ""), "\n")
	at := k.step.at
	for i, line := range lines {
		for _, m := range dependsOn().FindAllStringSubmatchIndex(line, -1) {
			lead, value := line[:m[0]], line[m[1]:]
			weak, reverse, colon := m[4] >= 0 || m[8] >= 0 && m[10] < 0, m[6] >= 0, m[10] >= 0
			opens := strings.Trim(lead, "-*+_# \t") == "" && i > 0 || strings.HasSuffix(strings.TrimRight(lead, "*_"), "(") || strings.HasSuffix(lead, "（")
			if negation().MatchString(lead) {
				continue
			}
			if opens && !reverse && (colon || !weak && strings.TrimSpace(value) == "") {
				if strings.TrimSpace(value) == "" {
					value = listUnder(lines[i:])
				}
				p.listed(k, value, at, titles)
				continue
			}
			needs, rest := p.cited(value)
			// In a sentence, "after 3 retries" and "requires 2.1 GB" cite nothing.
			ends := strings.TrimSpace(rest) == "" || strings.IndexAny(strings.TrimSpace(rest), ")）].。,;") == 0
			for _, need := range needs {
				from := cmp.Or(need.from, p.index.find(need.Step))
				numeric := unicode.IsDigit(rune(need.Step[0])) && !strings.ContainsFunc(value[:max(0, strings.Index(value, need.Step))], unicode.IsLetter)
				switch need.at = at; {
				case from == nil && (weak || reverse || numeric && !ends), numeric && (weak || reverse) && !colon && (!opens || !ends), from == k.step && (weak || !ends):
				case reverse:
					from.Needs = append(from.Needs, Need{Step: k.step.ID, from: k.step, at: at})
				default:
					k.step.Needs, k.stated = append(k.step.Needs, need), true
				}
			}
			if len(needs) == 0 && m[2] >= 0 && (colon || opens) {
				p.listed(k, value, at, titles)
			}
		}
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
func (p *page) listed(k *task, text string, at Place, titles map[string]*Step) {
	if nothing().MatchString(bare(text)) {
		k.stated = true
		return
	}
	for text != "" {
		name, after := text, ""
		if i := strings.IndexAny(text, ",，、;；"); i >= 0 {
			name, after = text[:i], strings.TrimLeft(text[i:], ",，、;； ")
		}
		name = strings.TrimRight(name, ")） ")
		needs, rest := p.cited(text)
		if s := cmp.Or(p.index.exact[strings.Trim(name, "*` ")], titles[bare(name)]); s != nil {
			needs, rest = []Need{{Step: s.ID, from: s}}, after
		} else if len(needs) == 0 {
			if rest = after; citeWord().MatchString(strings.Trim(name, "*` ")) && len(strings.Fields(name)) == 1 {
				// It may be a step of the plan that this is imported into.
				k.step.Needs = append(k.step.Needs, Need{Step: strings.Trim(name, "*`. "), at: at})
			} else if strings.ContainsFunc(name, unicode.IsLetter) {
				p.note(unknownDependency, at, "%s depends on %q, which names no task, so it is not an edge", k.step.ID, clip(name))
			}
		} else if i := strings.IndexAny(rest, ",，、;；)）"); i >= 0 && strings.IndexAny(rest, ")）") != i {
			rest = strings.TrimLeft(rest[i:], ",，、;； ") // past a remark on the last id
		} else {
			for _, s := range p.mentioned(rest) {
				p.note(notCarried, at, "the dependencies of %s also mention %s, which is not read as an edge", k.step.ID, s.ID)
			}
			rest = ""
		}
		for _, need := range needs {
			need.at = at
			k.step.Needs, k.stated = append(k.step.Needs, need), true
		}
		text = rest
	}
}
