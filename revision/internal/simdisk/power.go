package simdisk

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

type binding struct {
	at   link
	node int
}

// change is one atomic change to folders.
type change struct {
	bindings []binding
	removed  int   // the node that it removed, whose emptying comes first
	unsynced []int // the folders still to be synced before it is certain
}

func (c change) applyTo(names map[link]int) {
	for _, b := range c.bindings {
		if names[b.at] = b.node; b.node == none {
			delete(names, b.at)
		}
	}
}

func (c change) needs(earlier change) bool {
	return slices.ContainsFunc(earlier.bindings, func(e binding) bool {
		return e.at.dir == c.removed || slices.ContainsFunc(c.bindings, func(b binding) bool { return b.at == e.at })
	})
}

func (d *Disk) apply(removed int, bindings ...binding) {
	c := change{bindings: bindings, removed: removed}
	for _, b := range bindings {
		c.unsynced = append(c.unsynced, b.at.dir)
	}
	c.applyTo(d.names)
	d.journal = append(d.journal, c)
}

func (d *Disk) syncDir(dir int) {
	for i, c := range d.journal {
		d.journal[i].unsynced = slices.DeleteFunc(slices.Clone(c.unsynced), func(n int) bool { return n == dir })
	}
	d.persist(func(i int) bool { return len(d.journal[i].unsynced) == 0 })
}

// persist makes the chosen changes durable, along with those that they need.
func (d *Disk) persist(chosen func(int) bool) {
	keep := make([]bool, len(d.journal))
	for i, c := range slices.Backward(d.journal) {
		if keep[i] = keep[i] || chosen(i); keep[i] {
			for j, earlier := range d.journal[:i] {
				keep[j] = keep[j] || c.needs(earlier)
			}
		}
	}
	var rest []change
	for i, c := range d.journal {
		if keep[i] {
			c.applyTo(d.durable)
		} else {
			rest = append(rest, c)
		}
	}
	d.journal = rest
}

// SyncAll makes everything durable.
func (d *Disk) SyncAll() {
	d.persist(func(int) bool { return true })
	for i, n := range d.nodes {
		d.nodes[i].synced = n.data
	}
}

// PowerCuts returns disks that a power cut now could leave. Of the uncertain
// changes they keep none, all, each alone, all but each, and two random subsets.
// Unsynced bytes are lost, except that one disk has them torn.
func (d *Disk) PowerCuts(random *rand.Rand) []*Disk {
	all := func(int) bool { return true }
	cuts := []*Disk{d.cut(all, false), d.cut(all, true)}
	if len(d.journal) > 0 {
		cuts = append(cuts, d.cut(func(int) bool { return false }, false))
	}
	for k := range d.journal {
		dropped := []change{d.journal[k]}
		for _, c := range d.journal[k+1:] {
			if slices.ContainsFunc(dropped, c.needs) {
				dropped = append(dropped, c)
			}
		}
		cuts = append(cuts, d.cut(func(i int) bool { return i == k }, false), d.cut(func(i int) bool {
			return !slices.ContainsFunc(dropped, func(c change) bool { return &c.bindings[0] == &d.journal[i].bindings[0] })
		}, false))
	}
	for i := 0; i < 2 && len(d.journal) > 3; i++ {
		cuts = append(cuts, d.cut(func(int) bool { return random.IntN(2) == 0 }, false))
	}
	return cuts
}

func (d *Disk) cut(keep func(int) bool, tear bool) *Disk {
	c := &Disk{
		Lacks: d.Lacks, Clock: d.Clock, nodes: slices.Clone(d.nodes),
		durable: maps.Clone(d.durable), journal: d.journal,
	}
	c.persist(keep)
	c.names, c.journal = maps.Clone(c.durable), nil
	for i, n := range c.nodes {
		data := n.synced
		if tear && len(n.data) > len(data) { // the new length arrived, but not all the blocks
			data = slices.Concat(data, n.data[len(data):])
			clear(data[(len(n.synced)+len(data))/2:])
		}
		c.nodes[i].data, c.nodes[i].synced = data, data
	}
	return c
}

// Fingerprint is the same for two disks with the same files and the same uncertainty.
func (d *Disk) Fingerprint() [32]byte {
	var buf []byte
	d.walk(root, "", func(name string, n node) {
		buf = append(append(append(buf, name...), 0, byte(len(n.synced))), n.data...)
	})
	for _, c := range d.journal {
		buf = fmt.Append(buf, c.bindings[0].at.name, len(c.unsynced))
	}
	return sha256.Sum256(buf)
}
