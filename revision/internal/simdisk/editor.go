package simdisk

import (
	"io/fs"
	"path"
	"slices"
)

// Editor is another program on the same disk. Before does not see its calls,
// and each is durable at once, so that whatever is lost is not its own fault.
type Editor struct{ d *Disk }

// Editor returns an editor of d.
func (d *Disk) Editor() Editor { return Editor{d} }

// Open opens a file, creating it and its folders if need be, and returns a
// function that replaces its content through the descriptor.
func (e Editor) Open(name string) (write func(text string)) {
	n := e.create(name, 0o644)
	return func(text string) {
		e.d.write(n, []byte(text))
		e.d.nodes[n].synced = e.d.nodes[n].data
	}
}

// SaveByRename puts a new file in the place of the old, in one step.
func (e Editor) SaveByRename(name, text string) {
	e.Delete(name)
	e.Open(name)(text)
}

// Delete removes a file if it is there.
func (e Editor) Delete(name string) {
	if at, n, err := e.d.existing(name); err == nil {
		e.d.apply(n, binding{at, none})
		e.settle(at)
	}
}

func (e Editor) create(name string, mode fs.FileMode) int {
	if name == "." {
		return root
	}
	e.create(path.Dir(name), fs.ModeDir)
	n, err := e.d.create(name, mode)
	if err != nil {
		panic(err)
	}
	at, _, _ := e.d.locate(name)
	e.settle(at)
	return n
}

func (e Editor) settle(at link) {
	e.d.persist(func(i int) bool {
		return slices.ContainsFunc(e.d.journal[i].bindings, func(b binding) bool { return b.at == at })
	})
}
