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

// A page is a Markdown plan while it is read. The task lists of most tools are such pages.
type page struct {
	*reader
	name    string
	doc     *markdown.Document
	lines   []string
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
	block *block
	// twins are the other blocks that list it, and order is where the first of them all starts.
	twins     []*block
	order     int
	parent    *task
	parts     []*task
	step      *Step
	before    string
	text      string
	needsCell *string
	// stated is set when the task itself says what it depends on, even if that is nothing.
	stated bool
}

var (
	startsBlock   = pattern("^(?:[-*+>#|]|\\d+[.)] |```|~~~|<|_|[\\p{L} ]{1,20}[:：])")
	colourCode    = pattern(`\x1b\[[0-9;]*m`)
	specKitID     = pattern(`^T\d{3}`)
	openSpecTitle = pattern(`^Tasks: [a-z0-9]+(?:-[a-z0-9]+)+$`)
	openSpecID    = pattern(`^\d+\.\d+`)
)

// newPage fixes what people and agents mean as Markdown, and finds its blocks.
func (r *reader) newPage(name, text string) (*page, error) {
	if colourCode().MatchString(text) {
		text = colourCode().ReplaceAllString(text, "")
		r.note(notCarried, Place{File: name}, "a terminal's colour codes are left out")
	}
	text = r.nestFences(name, r.withoutBadFront(name, text))
	doc, err := parse(name, text)
	if err != nil {
		return nil, err
	}
	if spaced, line := spaceBoxes(doc); line > 0 {
		r.note(guessed, Place{name, line}, `lines that start like "-[ ]" or "- []" are read as boxes`)
		text = spaced
		if doc, err = parse(name, text); err != nil {
			return nil, err
		}
	}
	if listed := asLists(doc); listed != text {
		r.note(guessed, Place{File: name}, `lines that start with a box or with "1、" are read as list items`)
		if doc, err = parse(name, listed); err != nil {
			return nil, err
		}
	}
	p := &page{reader: r, name: name, doc: doc, lines: slices.Collect(strings.Lines(doc.Text)), blocks: outline(doc)}
	p.legends, p.tables = legends(doc, p.blocks), tables(doc, p.blocks, r.src.Tasks == rows)
	if len(p.blocks) > 0 && p.blocks[0].level == 1 && (p.blocks[0].label.id == "" || p.blocks[0].end >= len(strings.TrimSpace(doc.Text))) {
		p.heading, p.blocks[0].label = p.blocks[0], label{}
	}
	return p, nil
}

func (r *reader) markdown(name, text string) error {
	p, err := r.newPage(name, text)
	if err != nil {
		return err
	}
	if r.title = inline(strings.TrimSuffix(path.Base(name), path.Ext(name))); p.heading != nil {
		r.title = p.heading.head
	}
	chosen, err := p.choose()
	if err != nil || len(chosen.found) == 0 {
		return err
	}
	if chosen.shape != boxes && r.src.Tasks == "" {
		r.note(guessed, Place{name, chosen.found[0].line}, "the tasks are taken to be the %s; use --tasks to choose something else", chosen.shape)
	}
	r.noteLeft(Place{name, 1}, "its front matter", others(p.doc.Front))
	tasks, taken := p.arrange(chosen.found)
	owners := p.divide(taken)
	p.account(func(line int) bool { return owners[line] != nil })
	for _, k := range tasks {
		p.readText(k)
	}
	p.tasks = tasks
	p.doubtIDs()
	p.nameTasks()
	texts := map[*Step]string{}
	for _, k := range p.tasks {
		p.finish(k)
		texts[k.step] = k.title + "\n" + k.text
	}
	p.noteLinks()
	p.noteBarePhases(chosen.shape)
	if r.Format = p.format(chosen); r.Format == "gsd" && r.src.Folder != nil {
		p.gsdPlans()
	}
	p.dependencies(chosen.shape)
	for _, file := range r.requirementFiles(name) {
		text, err := r.text(file)
		if err = cmp.Or(err, r.requirements(file, text)); err != nil {
			return err
		}
	}
	r.link(texts)
	return nil
}

func (p *page) noteBarePhases(shape string) {
	var steps []*Step
	for _, k := range p.tasks {
		if shape != headings && k.block.isPhase() && len(k.parts)+len(k.twins) == 0 {
			steps = append(steps, k.step)
		}
	}
	if steps != nil {
		p.note(guessed, steps[0].at, "these sections have no %s, so each is one step: %s", shape, listSteps(steps))
	}
}

// format names the tool whose habits the page has.
func (p *page) format(chosen reading) string {
	first, has := chosen.found[0].label, func(text string) bool { return strings.Contains(p.doc.Text, text) }
	switch {
	case has("**Plans") && has("Phase ") && has("**Goal"):
		return "gsd"
	case chosen.shape != boxes:
	case specKitID().MatchString(first.id):
		return "spec-kit"
	case has("_Requirements: "):
		return "kiro"
	case openSpecID().MatchString(first.id) || openSpecTitle().MatchString(p.title):
		return "openspec"
	}
	return "markdown"
}

// readText gives a task its text, and then what its other forms say.
func (p *page) readText(k *task) {
	first := p.form(k.block)
	k.label, k.text, k.needsCell = first.label, first.text, first.needsCell
	// After a code block, a line about a status may be part of something that the task quotes.
	opening, _, _ := strings.Cut(k.text, "```")
	if field := statusField().FindStringSubmatch(visible(opening)); field != nil && k.status == "" && !k.block.box {
		k.status = field[1]
	}
	for _, b := range k.twins {
		twin := p.form(b)
		k.title = cmp.Or(k.title, twin.title)
		k.text = blocks(k.text, strings.TrimLeft(strings.TrimPrefix(twin.title, k.title), " -–—:"), twin.text)
		if twin.needsCell != nil {
			k.text = blocks(k.text, "Depends on: "+*twin.needsCell)
		}
	}
}

func (p *page) form(b *block) *task {
	if t := p.tables[b]; t != nil {
		return t.row(b)
	}
	k := &task{block: b, label: b.label, text: strings.Join(b.own, "")}
	if b.isHeading() {
		k.text = trimLines(strings.TrimSuffix("\n\n"+trimLines(k.text), "\n\n---"))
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

// nameTasks gives each task its step. A task with no id gets its number if that is its own, or else its first words.
func (p *page) nameTasks() {
	names, numbered, parents, unnamed, made := namer{}, map[string]int{}, map[string][]*task{}, 0, 0
	for _, k := range p.tasks {
		if k.id == "" {
			numbered[k.block.number]++
			unnamed++
		} else {
			parents[k.name()] = slices.Compact(append(parents[k.name()], k.parent))
			names[fold(k.name())] = 1
		}
	}
	for _, k := range p.tasks {
		s := &Step{ID: k.id, Status: plan.Todo, at: Place{p.name, k.block.line}, before: k.before, Group: k.block.isHeading() && len(k.parts) > 0}
		switch number := k.block.number; {
		case k.id != "" && k.name() != looseID(k.id): // Phase 1, since there may be a Task 1 too
			if s.ID = k.word + "-" + k.id; parents[looseID(k.id)] == nil && unnamed == 0 {
				s.aliases = append(s.aliases, k.id)
			}
		case k.id != "" && idShape(k.id) == "" && len(parents[k.name()]) > 1 && k.parent != nil && k.parent.id != "": // each group counts from 1
			s.ID = k.parent.id + "." + k.id
		case k.id != "":
		case number != "" && len(numbered) >= unnamed && names[number] == 0:
			s.ID = names.free(number)
		default:
			s.ID = names.free(slug(beforeID().ReplaceAllString(k.title, "")))
			made++
		}
		if k.block.number != "" && numbered[k.block.number] <= 1 {
			s.aliases = append(s.aliases, k.block.number)
		}
		if k.parent != nil {
			s.parent, s.optional = k.parent.step, k.parent.step.optional
		}
		s.title, s.optional = cmp.Or(k.title, inline(s.ID)), s.optional || k.optional && k.block.box
		k.step, p.Steps = s, append(p.Steps, s)
	}
	if made > 0 {
		p.note(guessed, Place{File: p.name}, "ids are made from the first words of %s that had none", words.Plural(made, "task"))
	}
}

// noteLinks warns of links to other files, which were written for the source's place.
func (p *page) noteLinks() {
	var first Place
	relative := 0
	for _, link := range p.doc.Links() {
		if link.Dest != "" && !strings.Contains(link.Dest, ":") && !strings.ContainsAny(link.Dest[:1], "#/") {
			line, _ := p.doc.Position(link.Span.Start)
			first, relative = cmp.Or(first, Place{p.name, line}), relative+1
		}
	}
	if relative > 0 {
		p.note(notCarried, first, "relative links are kept as written, and may not lead anywhere from the plan (%d)", relative)
	}
}
