package importer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// A label is what the first line of a task says besides its title.
type label struct {
	id, title string
	// word stands before a number, as in "Task 3" or "Phase 2".
	word     string
	parallel bool
	optional bool
	status   string
	// whole is the title with its id, for when that is only its first word. It is empty if the id is sure.
	whole string
	// marked is set when punctuation or emphasis sets the id apart.
	marked bool
}

const (
	taskWords  = `task|step|story|ticket|iteration|任务|步骤|タスク`
	endWords   = `done|completed?|shipped|blocked|in progress|cancell?ed|dropped|deferred|todo|已?完成|进行中|完了|実装済み?`
	groupWords = `phase|stage|milestone|part|sprint|week|day|epic|chunk|wave|batch|workstream|fase|阶段|里程碑|フェーズ`
)

var (
	labelStart = pattern("^([*_`\\[(]*)(?:((?i:" + taskWords + "|" + groupWords + `))[\s\p{Zs}]*#?)?` +
		`(#?(?:[A-Za-z]{1,12}[-_]){0,2}[A-Za-z]{0,5}\d+[a-z]?(?:[.-][A-Z]?\d+[a-zA-Z]?)*)` +
		"([*_`\\])]*(?:[:：、]|[.)](?:[*_\\s\\p{Zs}]|$))?[*_]*)([\\s\\p{Zs}]*(?:(?:--|[-–—:：|])[\\s\\p{Zs}]+)?)")
	letterStart  = pattern(`^([*_]*)((?i:` + taskWords + "|" + groupWords + `)) ([A-Z]|[IVX]{2,4})([*_]*(?:[:：.)]| [-–—] |$)[*_]*)( *)`)
	optionalMark = pattern(`^\\?\*(?:[\s\p{Zs}]+|(\d))`)
	// Neither a picture nor a date in front of an id hides it, nor does the rest of a GSD plan's file name.
	beforeID     = pattern(`^(?:[\p{So}\x{FE0F}\x{200D}]+ *|(\(\d{4}-\d\d-\d\d[^()]*\)) )`)
	planFile     = pattern("^([*`]*)\\[?(\\d[\\d.]*-\\d+[a-zA-Z]?)-PLAN(?:\\.md)?(?:\\]\\([^()]*\\))?")
	notAnID      = pattern(`^(?:\d{4}-\d\d(?:-\d\d)?|(?i:utf-?\d+|sha-?\d+|iso-?\d+|ipv\d|v\d+(?:\.\d+)*|x86|s3|ec2|md5|es\d+|h26\d|\d+[a-z]|\d+\.\d+x))$`)
	parallelMark = pattern(`(?:^|[\s\p{Zs}]+)[*` + "`" + `]*(?:\[P\]|\(P\))[*` + "`" + `]*(\s|\[|$)`)
	statusFirst  = pattern(`^(?:\[([ xX~-])\][\s\p{Zs}]+|([` + doneSigns + openSigns + blockedSigns + `])\x{FE0F}?[\s\p{Zs}]*)`)
	// A status with a remark stays in the title.
	statusWithin = pattern(`(?i:[:–—-] +(?:done|completed?)[ *]*[(` + doneSigns + `].*|[(\[](?:` + endWords + `)\b[^()]*[)\]][*_]*$)|[:–—-] +\**(?:DONE|COMPLETED?)\b.*|[` + doneSigns + `].*`)
	statusLast   = pattern(`(?i)[\s\p{Zs}]*(?:(?:[-–—]+ )?([` + doneSigns + openSigns + blockedSigns + `])\x{FE0F}?(?: *\**(?:` + endWords + `)\**)?|(?:[(（\[]|[-–—]+ )\**(` + endWords + `)\**)` +
		`[ ,:(]*(?:\d{4}-\d\d(?:-\d\d)?)?[)）\]]{0,2}$`)
)

func readLabel(head string) label {
	var l label
	if l.optional = optionalMark().MatchString(head); l.optional { // "[ ]*"
		head = optionalMark().ReplaceAllString(head, "$1")
	}
	head = planFile().ReplaceAllString(head, "$1$2")
	if m := statusFirst().FindStringSubmatch(head); m != nil {
		l.status, head = m[1]+m[2], head[len(m[0]):]
	}
	if m := statusLast().FindStringSubmatch(head); m != nil && len(m[0]) < len(head) {
		l.status, head = m[1]+m[2], head[:len(head)-len(m[0])]
	}
	if l.status == "" {
		l.status = strings.TrimLeft(statusWithin().FindString(head), "([:-–— ")
	}
	if l.parallel = parallelMark().MatchString(head); l.parallel {
		head = parallelMark().ReplaceAllString(head, " $1")
	}
	l.title = oneLine(head)
	struck := ""
	if strings.HasPrefix(l.title, "~~") && strings.Count(l.title, "~~") == 2 && (strings.HasSuffix(l.title, "~~") || labelStart().MatchString(l.title[2:])) {
		l.status, struck = "dropped", "~~"
	}
	text, date := l.title[len(struck):], ""
	if m := beforeID().FindStringSubmatch(text); m != nil {
		text, date = text[len(m[0]):], " "+m[1]
	}
	m := labelStart().FindStringSubmatch(text)
	if m == nil {
		if m = letterStart().FindStringSubmatch(text); m == nil {
			return l
		}
	}
	opener, word, id, closer, rest := m[1], m[2], m[3], m[4], strings.TrimRight(text[len(m[0]):]+date, " ")
	marked := word != "" || strings.TrimSpace(closer) != "" || strings.ContainsAny(m[5], "-–—:：|")
	switch {
	case closer+m[5] == "" && rest != "" && rest[0] < 0x80,
		word == "" && (notAnID().MatchString(id) && (!marked || len(id) > 3 || id[0] == 'v') || opener == "`" && !unicode.IsUpper(rune(id[0]))),
		!marked && strings.Trim(id, "0123456789") == "", // "3 retries at most"
		!marked && strings.ContainsFunc(strings.TrimPrefix(id[:len(id)-1], "t"), unicode.IsLower) && !strings.ContainsAny(id, "-_."): // "OAuth2 login"
		return l
	}
	// Emphasis that opens before the id may close after the title.
	if emphasis := strings.Trim(opener, "`[("); emphasis != "" && !strings.Contains(closer, emphasis) {
		rest = strings.Replace(rest, emphasis, "", 1)
	}
	l.whole, l.marked = l.title, marked || opener != "" || id[0] == '#'
	l.id, l.word, l.title = strings.TrimPrefix(id, "#"), strings.ToLower(word), strings.TrimSpace(struck+rest)
	return l
}

// namesTask reports whether a heading with this label is a task, rather than a group of them.
func (l label) namesTask() bool {
	if l.word != "" {
		return slices.Contains(strings.Split(taskWords, "|"), l.word)
	}
	return l.id != "" && unicode.IsLetter(rune(l.id[0]))
}

func (l label) namesGroup() bool { return l.word != "" && !l.namesTask() }

// standsAlone reports whether a box has an id for the whole plan. "Step 2", "3." and "AC1" count within one task.
func (l label) standsAlone() bool {
	return l.id != "" && l.word != "step" && !strings.HasPrefix(l.id, "AC") && (l.word != "" || strings.Trim(l.id, "0123456789") != "")
}

// series is what the ids of one list share: "phase" for Phase 2, "t" for T003, and nothing for a bare number.
func (l label) series() string { return cmp.Or(l.word, idShape(l.id)) }

// name is the same for each form in which a page lists one thing.
func (l label) name() string {
	if l.namesGroup() && idShape(l.id) == "" {
		return l.word + "-" + looseID(l.id)
	}
	return looseID(l.id)
}
