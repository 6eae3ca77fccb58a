package importer

import (
	"strings"
	"unicode"
)

// idShape is what ids of one series share: all before the first digit.
func idShape(id string) string {
	return fold(id[:max(0, strings.IndexFunc(id, unicode.IsDigit))])
}

// doubtIDs gives a title its first word back where that only looks like an id, as in "Q3 report".
func (p *page) doubtIDs() {
	shapes, series, withID := map[string]int{}, map[string]map[string]bool{}, 0
	tasks := only(p.tasks, func(k *task) bool { return !k.namesGroup() && (!k.block.isHeading() || len(k.parts) == 0) })
	for _, k := range tasks {
		if shape := idShape(k.id); k.id != "" {
			if series[shape] == nil {
				series[shape] = map[string]bool{}
			}
			shapes[shape], series[shape][k.id], withID = shapes[shape]+1, true, withID+1
		}
	}
	cited := p.citedWords()
	for _, k := range tasks {
		shape := idShape(k.id)
		switch {
		case k.whole == "" || k.word != "" || len(k.twins)+len(k.parts) > 0 || k.parent != nil && strings.HasPrefix(k.id, k.parent.id+".") || cited[looseID(k.id)]:
		case 2*shapes[shape] > len(tasks) && (len(tasks) > 1 || shape == "t" || strings.HasSuffix(shape, "-")):
		case 2*withID > len(tasks) && (k.marked || len(series[shape]) > 1): // a list may hold several series
		default:
			p.note(guessed, Place{p.name, k.block.line}, "%q is taken as part of its title, since few tasks have an id like it", k.id)
			k.id, k.word, k.title = "", "", k.whole
		}
	}
}

// citedWords returns the words that stand where dependencies are stated, as loose ids.
func (p *page) citedWords() map[string]bool {
	words := map[string]bool{}
	add := func(text string, numbers bool) {
		for _, word := range citeAny().FindAllString(text, -1) {
			for _, id := range append(strings.Split(word, "-"), word) {
				if id != "" && (numbers || unicode.IsLetter(rune(id[0]))) {
					words[looseID(id)] = true
				}
			}
		}
	}
	for _, k := range p.tasks {
		if k.needsCell != nil {
			add(*k.needsCell, true)
		}
		lines := strings.Split(visible(k.title+"\n"+k.text), "\n")
		for i, line := range lines {
			for _, m := range dependsOn().FindAllStringSubmatchIndex(line, -1) {
				value := line[m[1]:]
				if strings.TrimSpace(value) == "" {
					value = listUnder(lines[i:])
				}
				add(value, m[4] < 0 || m[10] >= 0) // "needs 3.5 mm" cites nothing
			}
		}
	}
	for _, section := range p.pick(headed(orderHead)) {
		for line := range strings.Lines(p.doc.Text[section.start:section.end]) {
			if relation().MatchString(line) {
				add(line, true)
			}
		}
	}
	return words
}
