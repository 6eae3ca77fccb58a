// Package simdisk is a disk for tests that promises as little as a file system
// may. A power cut keeps a file's bytes only if the file was synced, and a change
// to folders only if every folder that it touches was synced. Of the other
// changes it keeps any subset. Each is atomic, and only those to the same name
// stay in order.
package simdisk

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Op is one system call.
type Op struct {
	Kind   string
	Name   string
	Writes bool
}

// ErrSkip from Before makes a call report success without doing anything.
var ErrSkip = errors.New("skipped")

// Disk implements disk.FS, for one goroutine.
type Disk struct {
	// Before, if set, runs before each call, and can fail it.
	Before func(Op) error
	// Lacks lists the kinds of call that are not supported.
	Lacks []string
	// Clock moves on with every call.
	Clock time.Time

	nodes   []node
	names   map[link]int // as programs see them
	durable map[link]int // before the changes in journal
	journal []change
}

// A node's slices are never written to, so clones can share them.
type node struct {
	mode         fs.FileMode
	data, synced []byte
	modified     time.Time
}

// link is a name in a folder.
type link struct {
	dir  int
	name string
}

const (
	none = 0
	root = 1
)

// New returns an empty disk that does not support the given kinds of call.
func New(lacks ...string) *Disk {
	return &Disk{
		Lacks: lacks, Clock: time.Date(2026, 1, 1, 0, 0, 0, 1, time.UTC),
		nodes: []node{{}, {mode: fs.ModeDir}}, names: map[link]int{}, durable: map[link]int{},
	}
}

// Clone returns the disk as a killed process would leave it, without Before.
func (d *Disk) Clone() *Disk {
	return &Disk{
		Lacks: d.Lacks, Clock: d.Clock, nodes: slices.Clone(d.nodes),
		names: maps.Clone(d.names), durable: maps.Clone(d.durable), journal: slices.Clone(d.journal),
	}
}

// call runs one system call.
func (d *Disk) call(kind, name string, writes bool, fn func() error) error {
	d.Clock = d.Clock.Add(time.Millisecond)
	var err error
	if slices.Contains(d.Lacks, kind) {
		err = errors.ErrUnsupported
	} else if d.Before != nil {
		err = d.Before(Op{kind, name, writes})
	}
	if err == nil {
		err = fn()
	}
	if err == nil || errors.Is(err, ErrSkip) {
		return nil
	}
	return &fs.PathError{Op: kind, Path: name, Err: err}
}

// locate returns the link for a name, and the node there or none.
func (d *Disk) locate(name string) (link, int, error) {
	at, n := link{}, root
	if name = path.Clean(name); name == "." {
		return at, n, nil
	}
	for part := range strings.SplitSeq(name, "/") {
		if n == none {
			return link{}, none, fs.ErrNotExist
		}
		if !d.nodes[n].mode.IsDir() {
			return link{}, none, syscall.ENOTDIR
		}
		at = link{n, part}
		n = d.names[at]
	}
	return at, n, nil
}

func (d *Disk) existing(name string) (link, int, error) {
	at, n, err := d.locate(name)
	if err == nil && n == none {
		err = fs.ErrNotExist
	}
	return at, n, err
}

// create returns the node for a name, made with the given mode if there is none.
func (d *Disk) create(name string, mode fs.FileMode) (int, error) {
	at, n, err := d.locate(name)
	if err == nil && n == none {
		n = len(d.nodes)
		d.nodes = append(d.nodes, node{mode: mode, modified: d.Clock})
		d.apply(none, binding{at, n})
	}
	return n, err
}

func (d *Disk) write(n int, data []byte) { d.nodes[n].data, d.nodes[n].modified = data, d.Clock }

// Holds reports whether any file on the disk has exactly this text.
func (d *Disk) Holds(text string) bool {
	found := false
	d.walk(root, "", func(_ string, n node) { found = found || string(n.data) == text })
	return found
}

func (d *Disk) walk(dir int, prefix string, visit func(string, node)) {
	for _, e := range d.list(dir) {
		if visit(prefix+e.name, e.node); e.IsDir() {
			d.walk(e.number, prefix+e.name+"/", visit)
		}
	}
}

func (d *Disk) list(dir int) []info {
	var list []info
	for at, n := range d.names {
		if at.dir == dir {
			list = append(list, info{at.name, n, d.nodes[n]})
		}
	}
	slices.SortFunc(list, func(a, b info) int { return strings.Compare(a.name, b.name) })
	return list
}

type info struct {
	name   string
	number int
	node
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return int64(len(i.data)) }
func (i info) Mode() fs.FileMode  { return i.mode }
func (i info) ModTime() time.Time { return i.modified }
func (i info) IsDir() bool        { return i.mode.IsDir() }
func (i info) Sys() any           { return i.number }
