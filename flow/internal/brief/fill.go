package brief

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A list is a section whose items go in while there is room.
type list struct {
	name, title string
	// what names the items, and where says how to read them all.
	what, where string
	// items are the most wanted first.
	items []item
	// A list that may be as long as the plan has selections instead, and write for each place in them.
	selections []selection
	write      func(q *quoter, place int) string
	// unbroken lists stop at the first item that does not fit. Greedy ones need not leave room for later lists.
	unbroken, greedy bool

	taken map[int]string // by order
}

// An item is written only if it might fit, so a long history costs little.
type item struct {
	// order is its place in the section, which no other item has.
	order int
	// write returns "" for an item that the brief has already.
	write func(*quoter) string
}

func (l *list) add(write func(*quoter) string) { l.items = append(l.items, item{len(l.items), write}) }

func (l *list) all(yield func(item) bool) {
	for _, it := range l.items {
		if !yield(it) {
			return
		}
	}
	for _, s := range l.selections {
		for place := range s.places {
			if !yield(item{place, func(q *quoter) string { return l.write(q, place) }}) {
				return
			}
		}
	}
}

func (l *list) count() int {
	n := len(l.items)
	for _, s := range l.selections {
		n += s.count
	}
	return n
}

func (l *list) missing() int { return l.count() - len(l.taken) }

func (l *list) text() string {
	var body strings.Builder
	for _, order := range slices.Sorted(maps.Keys(l.taken)) {
		body.WriteString(l.taken[order])
	}
	return titled(l.name, l.title, body.String()).text
}

// fill takes items until the room is used, and returns the note on what is left out, which fits too.
func (w *writer) fill(lists []*list, room cost) (note string) {
	seen := maps.Clone(w.seen)
	w.share(lists, room)
	if leftOut(lists) == "" {
		return ""
	}
	// Start again, with room kept for the longest that the note can be.
	w.seen = seen
	for _, l := range lists {
		l.taken = nil
	}
	note = leftOut(lists)
	if costOf(note) > room {
		if note = "\nOutputs, lessons, notes and all else are left out: raise --budget.\n"; costOf(note) > room {
			return "" // the preface says where to look
		}
		return note
	}
	room = w.share(lists, room-costOf(note))
	// The note has shrunk by the lists that fitted whole.
	w.share(lists, room+costOf(note)-costOf(leftOut(lists)))
	return leftOut(lists)
}

// share first gives each list a third of the room that is left, so that a thousand lessons cannot
// crowd out the last failure, and then hands out the rest in order. It returns what remains.
func (w *writer) share(lists []*list, room cost) cost {
	for _, l := range lists {
		if l.greedy {
			room -= w.take(l, room, room)
		} else {
			room -= w.take(l, room/3, room)
		}
	}
	for _, l := range lists {
		room -= w.take(l, room, room)
	}
	return room
}

// take adds items to a list until they cost its share. Only the first may cost more, up to the whole room.
func (w *writer) take(l *list, share, room cost) (used cost) {
	const mostMisses = 16
	if l.taken == nil {
		l.taken = map[int]string{}
	}
	titled, misses := l.text() != "", 0
	for it := range l.all {
		if _, has := l.taken[it.order]; has {
			continue
		}
		q := &quoter{writer: w}
		text := it.write(q)
		price := costOf(text)
		if text != "" && !titled {
			price += costOf(heading(l.title))
		}
		if used+price > room {
			if misses++; l.unbroken || misses == mostMisses {
				break
			}
			continue
		}
		if titled && used+price > share {
			break
		}
		q.keep()
		l.taken[it.order], used, titled = text, used+price, titled || text != ""
	}
	return used
}

func leftOut(lists []*list) string {
	var b strings.Builder
	for _, l := range lists {
		if l.missing() > 0 {
			fmt.Fprintf(&b, "- %s, %d of %d: %s\n", l.what, l.missing(), l.count(), l.where)
		}
	}
	return titled("", "Left out", b.String()).text
}
