package importer

import (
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
	status   string
	// whole is the title with its id, for when that is only its first word. It is empty if the id is sure.
	whole string
	// marked is set when punctuation or emphasis sets the id apart.
	marked bool
}

const (
	taskWords  = `task|step|story|ticket|任务|步骤`
	groupWords = `phase|stage|milestone|part|sprint|week|day|阶段|里程碑`
)

var (
	labelStart = pattern("^([*_`\\[(]*)(?:((?i:" + taskWords + "|" + groupWords + `))[\s\p{Zs}]*#?)?` +
		`(#?(?:[A-Za-z]{1,12}[-_]){0,2}[A-Za-z]{0,5}\d+[a-z]?(?:[.-][A-Z]?\d+[a-z]?)*)` +
		"([*_`\\])]*(?:[:：、]|[.)](?:[*_\\s\\p{Zs}]|$))?[*_]*)([\\s\\p{Zs}]*(?:[-–—:：|][\\s\\p{Zs}]+)?)")
	notAnID      = pattern(`^(?:\d{4}-\d\d(?:-\d\d)?|(?i:utf-?\d+|sha-?\d+|iso-?\d+|ipv\d|v\d+(?:\.\d+)*|x86|s3|ec2|md5|es\d+|h26\d|\d+[a-z]|\d+\.\d+x))$`)
	parallelMark = pattern(`(?:^|[\s\p{Zs}]+)[*` + "`" + `]*\[P\][*` + "`" + `]*(\s|\[|$)`)
	statusFirst  = pattern(`^(?:\[([ xX~-])\][\s\p{Zs}]+|([` + doneSigns + openSigns + blockedSigns + `])\x{FE0F}?[\s\p{Zs}]*)`)
	statusLast   = pattern(`(?i)[\s\p{Zs}]*(?:(?:[-–—] )?([` + doneSigns + openSigns + blockedSigns + `])\x{FE0F}?(?: *\**(?:done|completed?|已?完成)\**)?|(?:[(（\[]|[-–—] )\**(done|completed?|blocked|in progress|cancell?ed|dropped|deferred|todo|已?完成|进行中)\**[)）\]]?)$`)
)

func readLabel(head string) label {
	var l label
	head = strings.TrimPrefix(head, "* ") // "[ ]*" marks an optional task
	if m := statusFirst().FindStringSubmatch(head); m != nil {
		l.status, head = m[1]+m[2], head[len(m[0]):]
	}
	if m := statusLast().FindStringSubmatch(head); m != nil && len(m[0]) < len(head) {
		l.status, head = m[1]+m[2], head[:len(head)-len(m[0])]
	}
	if l.parallel = parallelMark().MatchString(head); l.parallel {
		head = parallelMark().ReplaceAllString(head, " $1")
	}
	l.title = strings.Join(strings.FieldsFunc(head, unicode.IsSpace), " ")
	struck := ""
	if strings.HasPrefix(l.title, "~~") && strings.Count(l.title, "~~") == 2 && (strings.HasSuffix(l.title, "~~") || labelStart().MatchString(l.title[2:])) {
		l.status, struck = "dropped", "~~"
	}
	m := labelStart().FindStringSubmatch(l.title[len(struck):])
	if m == nil {
		return l
	}
	opener, word, id, closer, rest := m[1], m[2], m[3], m[4], l.title[len(struck)+len(m[0]):]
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
