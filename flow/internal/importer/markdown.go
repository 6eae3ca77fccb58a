package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// A page is a Markdown plan while it is read. OpenSpec's and spec-kit's task lists are such pages.
type page struct {
	*reader
	name    string
	doc     *markdown.Document
	blocks  []*block
	heading *block // the title of the whole page
	legends map[*block]bool
	tables  map[*block]*table
	tasks   []*task
	index   *index
	place   map[*Step]int
}

// A task is a block that becomes a step.
type task struct {
	label
	block     *block
	step      *Step
	text      string
	needsCell *string
	// stated is set when the task itself says what it depends on, even if that is nothing.
	stated bool
}

var (
	// A field is a line such as "- **Status**: done".
	statusField   = pattern(`(?im)^[-*+ ]*(?:status|状态)[*_]*[ ]*[:：][*_ ]*(.+)$`)
	commandField  = pattern("(?im)^[-*+ ]*(?:check|verify|verification|test|run|验证|检查)[*_]*[ ]*[:：][*_ ]*`([^`\n]+)`[.。]?[ ]*$")
	startsBlock   = pattern("^(?:[-*+>#|]|\\d+[.)] |```|~~~|<|_|[\\p{L} ]{1,20}[:：])")
	hidden        = pattern("(?ms)<!--.*?-->|^[ \t]*(?:```[^`\n]*|~~~[^\n]*)\n.*?(?:^[ \t]*(?:```|~~~)|\\z)")
	colourCode    = pattern(`\x1b\[[0-9;]*m`)
	specKitID     = pattern(`^T\d{3}`)
	openSpecTitle = pattern(`^Tasks: [a-z0-9]+(?:-[a-z0-9]+)+$`)
	openSpecID    = pattern(`^\d+\.\d+`)
)

func (r *reader) markdown(name, text string) error {
	if colourCode().MatchString(text) {
		text = colourCode().ReplaceAllString(text, "")
		r.note(notCarried, Place{File: name}, "a terminal's colour codes are left out")
	}
	doc, err := parse(name, text)
	if err != nil {
		return err
	}
	if spaced, line := spaceBoxes(doc); line > 0 {
		r.note(guessed, Place{name, line}, `lines that start like "-[ ]" or "- []" are read as boxes`)
		text = spaced
		if doc, err = parse(name, text); err != nil {
			return err
		}
	}
	if listed := asLists(doc); listed != text {
		r.note(guessed, Place{File: name}, `lines that start with a box or with "1、" are read as list items`)
		if doc, err = parse(name, listed); err != nil {
			return err
		}
	}
	p := &page{reader: r, name: name, doc: doc, blocks: outline(doc)}
	p.legends, p.tables = legends(doc, p.blocks), tables(doc, p.blocks, r.src.Tasks == rows)
	r.title = inline(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	if len(p.blocks) > 0 && p.blocks[0].level == 1 && (p.blocks[0].label.id == "" || p.blocks[0].end >= len(strings.TrimSpace(doc.Text))) {
		p.heading, r.title = p.blocks[0], p.blocks[0].head
	}
	shape, found := p.chooseShape()
	if len(found) == 0 {
		return nil
	}
	r.noteLeft(Place{name, 1}, "its front matter", others(doc.Front))
	for _, b := range found {
		p.tasks = append(p.tasks, p.task(b))
	}
	p.doubtIDs()
	p.nameTasks()
	for _, k := range p.tasks {
		p.finish(k)
	}
	p.noteNested()
	p.keepProse(shape)
	p.noteLinks()
	switch r.Format = "markdown"; {
	case shape == boxes && specKitID().MatchString(p.tasks[0].id):
		r.Format = "spec-kit"
	case shape == boxes && (openSpecID().MatchString(p.tasks[0].id) || openSpecTitle().MatchString(r.title)):
		r.Format = "openspec"
	}
	p.dependencies(shape)
	return nil
}

func (p *page) task(b *block) *task {
	if t := p.tables[b]; t != nil {
		return t.row(b)
	}
	k := &task{block: b, label: b.label, text: p.doc.Text[min(b.rest, b.end):b.end]}
	if b.isHeading() {
		k.text = strings.TrimSuffix(trimLines(k.text), "\n\n---")
		return k
	}
	// A title that is wrapped goes on in the next lines.
	head := b.head
	for k.text = dedent(k.text, b.indent); ; {
		line, rest, _ := strings.Cut(k.text, "\n")
		if line = strings.TrimSpace(line); line == "" || startsBlock().MatchString(line) {
			break
		}
		head, k.text = head+" "+line, rest
	}
	k.label = readLabel(head)
	return k
}

// nameTasks gives an id to each task that has none: its number if that is its own, or its first words.
func (p *page) nameTasks() {
	names, numbered, made := namer{}, map[string]int{}, 0
	for _, k := range p.tasks {
		if k.id == "" {
			numbered[k.block.number]++
		} else {
			names[fold(k.id)] = 1
		}
	}
	for _, k := range p.tasks {
		k.step = &Step{ID: k.id, Status: plan.Todo, at: Place{p.name, k.block.line}}
		switch number := k.block.number; {
		case k.id != "":
		case number != "" && len(numbered) >= len(p.tasks) && names[number] == 0:
			k.step.ID = names.free(number)
		default:
			k.step.ID = names.free(slug(k.title))
			made++
		}
		if k.block.number != "" && numbered[k.block.number] <= 1 {
			k.step.aliases = append(k.step.aliases, k.block.number)
		}
		p.Steps = append(p.Steps, k.step)
	}
	if made > 0 {
		p.note(guessed, Place{File: p.name}, "ids are made from the first words of %s that had none", words.Plural(made, "task"))
	}
}

func (p *page) finish(k *task) {
	s, b := k.step, k.block
	s.title = cmp.Or(k.title, inline(s.ID))
	s.body = blocks("# "+s.title, k.text)
	visible := hidden().ReplaceAllString(k.text, "")
	inner := asBody(k.text).Boxes()
	open := slices.ContainsFunc(inner, func(box markdown.Box) bool { return !box.Ticked })
	section := b.inside((*block).isHeading)
	field := statusField().FindStringSubmatch(visible)
	switch {
	case b.box:
		if p.setMark(s, b.mark); s.Status == plan.Todo && k.status != "" {
			// An open box says that it is not done, whatever else the line says.
			if status, _, _ := readStatus(k.status); status != plan.MarkedDone {
				p.setStatus(s, k.status, s.at)
			}
		}
	case k.status != "":
		p.setStatus(s, k.status, s.at)
	case field != nil:
		p.setStatus(s, field[1], s.at)
	case len(inner) > 0 && !open:
		s.Status = plan.MarkedDone
		p.note(guessed, s.at, "%s is taken as done, since all its boxes are ticked", s.ID)
	case section != nil && section != p.heading && len(inner) == 0:
		text := cmp.Or(section.label.status, section.head)
		if status, _, _ := readStatus(text); status != plan.Todo {
			s.Status = status
			p.note(guessed, s.at, "%s is taken as %s, since it is under %q", s.ID, status, words.Summary(section.head))
		} else if word, _, _ := statusWord(text); word == plan.MarkedDone {
			p.note(statusChanged, s.at, "%s is under %q, which is not plainly done, so it is todo", s.ID, words.Summary(section.head))
		}
	}
	if s.Status == plan.MarkedDropped && strings.HasPrefix(b.head, "~~") {
		p.note(guessed, s.at, "%s is struck through, so it is dropped", s.ID)
	}
	if s.Status == plan.MarkedDone && open {
		p.note(statusChanged, s.at, "%s is done, although one of its boxes is open", s.ID)
	}
	for _, box := range inner {
		if id := readLabel(box.Text).id; id != "" {
			s.aliases = append(s.aliases, id)
		}
	}
	checks := &markdown.Value{Kind: markdown.List}
	for _, m := range commandField().FindAllStringSubmatch(visible, -1) {
		if command := strings.TrimSpace(m[1]); command != "" && command[0] != '-' {
			checks.Items = append(checks.Items, str(command))
		}
	}
	if len(checks.Items) == 1 {
		checks = checks.Items[0]
	}
	if checks.Text != "" || len(checks.Items) > 0 {
		s.keys = append(s.keys, markdown.Field{Key: "check", Value: checks})
	}
}
