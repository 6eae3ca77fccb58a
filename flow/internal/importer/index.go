package importer

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/flow/flow/flow/plan"
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var leadingZeros = pattern(`(^|\D)0+(\d)`)

// An index finds steps by their ids as people cite them: t3 or 3 for T003, task-7 for BACK-7.
type index struct {
	exact, loose, numbers map[string]*Step
}

func newIndex(steps []*Step) *index {
	x := &index{exact: map[string]*Step{}, loose: map[string]*Step{}, numbers: map[string]*Step{}}
	for _, s := range steps {
		if x.exact[s.ID] != nil {
			continue // a repeated id means the first
		}
		x.exact[s.ID] = s
		id := looseID(s.ID)
		addUnique(x.loose, id, s)
		if !s.Group {
			addUnique(x.numbers, strings.TrimLeftFunc(id, func(c rune) bool { return !unicode.IsDigit(c) }), s)
		}
	}
	for _, s := range steps {
		for _, alias := range s.aliases {
			if x.exact[alias] == nil {
				x.exact[alias] = s
			}
		}
	}
	return x
}

// addUnique leaves nil under a key that several steps share.
func addUnique(steps map[string]*Step, key string, s *Step) {
	if _, taken := steps[key]; taken || key == "" {
		s = nil
	}
	steps[key] = s
}

func looseID(id string) string { return leadingZeros().ReplaceAllString(fold(id), "$1$2") }

func fold(id string) string { return strings.ToLower(strings.ToUpper(norm.NFC.String(id))) }

func (x *index) find(id string) *Step {
	if s := x.exact[id]; s != nil {
		return s
	}
	if id = looseID(id); x.loose[id] != nil {
		return x.loose[id]
	}
	if s := x.numbers[strings.TrimLeft(strings.TrimPrefix(id, "task"), "-_ #")]; s != nil {
		return s
	}
	if number, ok := strings.CutPrefix(id, "t"); ok && x.numbers[number] != nil {
		return x.loose[number]
	}
	return nil
}

// target returns the step that a need means, or nil.
func (x *index) target(need Need) *Step { return cmp.Or(need.from, x.find(need.Step)) }

// legalID returns the nearest id that can name a folder on every system.
func legalID(id string) string {
	if id = norm.NFC.String(id); plan.IDProblem(id) == "" {
		return id
	}
	id = strings.Map(func(c rune) rune {
		if unicode.IsControl(c) || strings.ContainsRune(`/\:*?"<>|`, c) {
			return '-'
		}
		return c
	}, id)
	const longest = 120
	id = strings.TrimFunc(strings.ToValidUTF8(id[:min(len(id), longest)], ""), func(c rune) bool { return c == '.' || c == '-' || unicode.IsSpace(c) })
	if plan.IDProblem(id) != "" {
		return strings.TrimSuffix("step-"+id, "-")
	}
	return id
}

// A namer hands out ids that differ by more than letter case. It holds the last suffix tried for each.
type namer map[string]int

func (n namer) free(id string) string {
	name := id
	for n[fold(name)] > 0 {
		n[fold(id)]++
		name = id + "-" + strconv.Itoa(n[fold(id)])
	}
	n[fold(name)] = 1
	return name
}

// slug makes an id from the first words of a title, in any script.
func slug(title string) string {
	const most = 32
	words := strings.FieldsFunc(strings.ToLower(norm.NFC.String(title)), func(c rune) bool { return !unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark) || c == '\uFE0F' })
	var id []rune
	for i, word := range words {
		if i > 0 && len(id)+len([]rune(word)) >= most {
			break
		}
		id = append(id, []rune("-"+word)...)
	}
	return legalID(strings.TrimPrefix(string(id[:min(len(id), most+1)]), "-"))
}
