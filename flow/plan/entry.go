package plan

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/flow/flow/markdown"
)

// EntryKind is what an entry of PROGRESS.md records.
type EntryKind string

// The kinds of entry.
const (
	Note        EntryKind = "note"
	Decision    EntryKind = "decision"
	Fact        EntryKind = "fact"
	Question    EntryKind = "question"
	Answer      EntryKind = "answer"
	Result      EntryKind = "result"
	Retraction  EntryKind = "retraction"
	Restoration EntryKind = "restoration"
	Verdict     EntryKind = "verdict"
)

// An Entry is a heading, a quote and an optional closing line, appended to PROGRESS.md and never changed:
//
//	### E-4k2m9q7xcd · decision · 2026-03-01T09:30:00Z · agent builder · step search
//
//	> Index on save, not on a timer.
//	<!-- E-4k2m9q7xcd -->
type Entry struct {
	ID     string    `json:"id"`
	Kind   EntryKind `json:"kind"`
	Time   string    `json:"time"` // RFC 3339
	Author string    `json:"author"`
	Agent  bool      `json:"agent"`
	Step   string    `json:"step,omitempty"`
	// Ref is the entry that this one answers, retracts or restores; for other kinds, supersedes.
	Ref string `json:"ref,omitempty"`
	// Source says where a fact can be checked.
	Source string `json:"source,omitempty"`
	// Was is the step's former id, in the entry that records a rename.
	Was string `json:"was,omitempty"`
	// A verdict Accepts or Rejects a requirement. For is the [States.Subject] that was judged, and Commit the code.
	Accepts string `json:"accepts,omitempty"`
	Rejects string `json:"rejects,omitempty"`
	For     string `json:"for,omitempty"`
	Commit  string `json:"commit,omitempty"`

	Text string `json:"text"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Span is where the entry stands in the file's text.
	Span markdown.Span `json:"-"`
}

const (
	fieldSeparator = " · "
	entryIDLength  = len("E-4k2m9q7xcd")
)

// IDFrom returns the entry's id, given seven random characters that start with a digit. The last three are a
// digest of the heading, which an entry that is typed or altered lacks. The way that it is computed never changes.
func (e Entry) IDFrom(random string) string {
	digest := appendDigest(nil, []string{random, string(e.Kind), e.Time, strconv.FormatBool(e.Agent), e.Accepts, e.Rejects, e.For, e.Commit})
	return "E-" + random + string(digest[:3])
}

// idFits is false for an entry that was typed, and for nearly all that release 0.1 wrote.
func (e *Entry) idFits() bool { return e.ID == e.IDFrom(e.ID[len("E-"):entryIDLength-3]) }

// Known reports whether k is one of the kinds above.
func (k EntryKind) Known() bool {
	return slices.Contains([]EntryKind{Note, Decision, Fact, Question, Answer, Result, Retraction, Restoration, Verdict}, k)
}

func (k EntryKind) verb() string {
	switch k {
	case Answer:
		return "answers"
	case Retraction:
		return "retracts"
	case Restoration:
		return "restores"
	}
	return "supersedes"
}

// Markdown returns the entry as it is written to the file.
func (e Entry) Markdown() string {
	who := "person"
	if e.Agent {
		who = "agent"
	}
	head := "### " + e.ID + fieldSeparator + string(e.Kind) + fieldSeparator + e.Time
	for _, field := range [][2]string{{who, e.Author}, {"step", e.Step}, {e.Kind.verb(), e.Ref}, {"source", e.Source}, {"was", e.Was},
		{"accepts", e.Accepts}, {"rejects", e.Rejects}, {"for", e.For}, {"commit", e.Commit}} {
		if field[1] != "" {
			head += fieldSeparator + field[0] + " " + escapeField(field[1])
		}
	}
	return head + "\n\n" + Quote(e.Text) + e.closingLine() + "\n"
}

// closingLine makes every entry end differently. Git keeps one copy of the lines that both sides
// of a merge end with, so of two entries that say "Finished.", one would lose its text.
func (e Entry) closingLine() string { return "<!-- " + e.ID + " -->" }

func escapeField(value string) string {
	var b strings.Builder
	for i, c := range value {
		// A formatter would rewrite emphasis and escapes, join spaces, and take punctuation off the end of a heading.
		last := i+len(string(c)) == len(value)
		if unicode.IsControl(c) || strings.ContainsRune("%·<[`*\\", c) || c == '_' && !withinWord(value, i) ||
			unicode.IsSpace(c) && (i == 0 || last || value[i-1] == ' ') || last && strings.ContainsRune("#.,;:!。，；：！", c) {
			for _, x := range []byte(string(c)) {
				b.WriteString("%" + strings.ToUpper(strconv.FormatInt(0x100+int64(x), 16)[1:]))
			}
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}

// entries reads the file line by line, not as Markdown, so that a code fence
// left open in the prose cannot hide what follows it.
func (r *reader) entries() {
	text := r.doc.Text
	var prose strings.Builder
	for rest, number := text, 1; rest != ""; number++ {
		start := len(text) - len(rest)
		var line string
		line, rest = cutLine(rest)
		head := strings.TrimLeft(line, "# ")
		if strings.HasPrefix(line, "#") && isEntryID(head[:min(len(head), entryIDLength)]) {
			entry, problem := parseEntryHead(strings.TrimSpace(head))
			quoted, n := Unquote(rest)
			if problem == "" && n == 0 {
				problem = "no quoted text follows it"
			}
			if problem == "" {
				entry.Text, entry.File, entry.Line = quoted, r.file.Path, number
				for body := rest[:n]; body != ""; number++ {
					_, body = cutLine(body)
				}
				rest = rest[n:]
				if next, after := cutLine(rest); strings.TrimSpace(next) == entry.closingLine() {
					rest, number = after, number+1
				} else if second, after := cutLine(after); next == "" && strings.TrimSpace(second) == entry.closingLine() {
					rest, number = after, number+2 // as Markdown formatters leave it
				}
				entry.Span = markdown.Span{Start: start, End: len(text) - len(rest)}
				r.file.Entries = append(r.file.Entries, entry)
				continue
			}
			r.problems.add(Warning, "bad-entry", r.file.Path, Pos{Line: number, Column: 1},
				"it is kept as prose; an entry is `### ID · KIND · TIME · person NAME` followed by lines that start with >",
				"entry %s cannot be read: %s", head[:entryIDLength], problem)
		}
		if strings.TrimSpace(line) != "" {
			prose.WriteString(line + "\n")
		}
	}
	r.file.Prose = sumText(prose.String())
}

// isEntryID requires a digit first, so that no word is taken for an id.
func isEntryID(id string) bool {
	return len(id) == entryIDLength && strings.HasPrefix(id, "E-") && id[2] >= '0' && id[2] <= '9' &&
		strings.Trim(id[2:], "0123456789abcdefghijklmnopqrstuvwxyz") == ""
}

// formattedField matches what formatters make of an address and of a name such as __init__. flow itself escapes < and *.
var formattedField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[^<>* ]+(?:://|@)[^<>* ]+>|\*\*\w+\*\*`) })

func parseEntryHead(head string) (e Entry, problem string) {
	fields := strings.Split(head, fieldSeparator)
	if len(fields) < 4 || !isEntryID(fields[0]) {
		return e, "its heading lacks the kind, the time or the author"
	}
	e.ID, e.Kind, e.Time = fields[0], EntryKind(fields[1]), fields[2]
	if !e.Kind.Known() {
		return e, strconv.Quote(shorten(fields[1])) + " is not a kind of entry"
	}
	if _, err := time.Parse(time.RFC3339, e.Time); err != nil {
		return e, strconv.Quote(shorten(e.Time)) + " is not a time"
	}
	for _, field := range fields[3:] {
		name, value, _ := strings.Cut(field, " ")
		if strings.ContainsAny(value, "<*") {
			value = formattedField().ReplaceAllStringFunc(value, strings.NewReplacer("<", "", ">", "", "*", "_").Replace)
		}
		if plain, err := url.PathUnescape(value); err == nil {
			value = plain
		}
		switch name {
		case "agent", "person":
			e.Author, e.Agent = value, name == "agent"
		case "step":
			e.Step = normalID(value)
		case "source":
			e.Source = value
		case "was":
			e.Was = normalID(value)
		case "accepts":
			e.Accepts = value
		case "rejects":
			e.Rejects = value
		case "for":
			e.For = value
		case "commit":
			e.Commit = value
		case e.Kind.verb():
			e.Ref = value
		}
	}
	if e.Author == "" {
		return e, "its heading names no author"
	}
	return e, ""
}
