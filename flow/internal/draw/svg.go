package draw

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/flow/flow/flow/plan"
)

const (
	boxHeight = 50
	rowGap    = 76
	columnGap = 28
	margin    = 24
	// maxBends bounds the work for edges that pass many rows; the rest are drawn straight through.
	maxBends = 20000
)

// A place is a node, or a point at which an edge passes through a row.
type place struct {
	row, x, width int
	above         []*place
}

func (p *place) top() int { return margin + p.row*(boxHeight+rowGap) }

// SVG returns a picture of the graph, from top to bottom.
func SVG(p *plan.Plan, states *plan.States) string {
	nodes, edges := graphOf(p, states)
	captions := captionsOf(p, edges)
	places, routes, rows := arrange(nodes, edges, captions)
	lane := spread(rows)
	var b, labels strings.Builder
	label := func(x, y int, text string) {
		fmt.Fprintf(&labels, `<text x="%d" y="%d" font-size="11" stroke="#fff" stroke-width="4" paint-order="stroke">%s</text>`+"\n", x, y, html.EscapeString(text))
	}
	for i, e := range edges {
		from, to := places[e.from], places[e.to]
		d, dash := descend(routes[i]), ""
		if to.row <= from.row {
			lane += columnGap
			d, dash = fmt.Sprintf("M%d %dv12H%dV%dH%dv14", from.x+from.width/4, from.top()+boxHeight, lane, to.top()-16, to.x+to.width/4), ` stroke-dasharray="5 4"`
		}
		if e.loop {
			label(lane, (from.top()+to.top()+boxHeight)/2, e.label)
		}
		fmt.Fprintf(&b, `<path d="%s" fill="none" stroke="#6e7781"%s marker-end="url(#arrow)"/>`+"\n", d, dash)
	}
	for i, at := range places {
		for n, text := range slices.Backward(captions[i]) {
			label(at.x, at.top()-13*(len(captions[i])-n), text)
		}
	}
	b.WriteString(labels.String())
	for i, n := range nodes {
		at, paint := places[i], paintOf(n.state)
		left, top := at.x-at.width/2, at.top()
		shape := fmt.Sprintf(`rect x="%d" y="%d" width="%d" height="%d" rx="8"`, left, top, at.width, boxHeight)
		if n.gate {
			shape = fmt.Sprintf(`path d="M%d %dl14 -25h%dl14 25l-14 25h-%dz"`, left, top+boxHeight/2, at.width-28, at.width-28)
		}
		fmt.Fprintf(&b, `<%s fill="%s" stroke="%s" stroke-width="1.5"/>`+"\n", shape, paint.fill, paint.stroke)
		fmt.Fprintf(&b, `<text x="%d" y="%d" font-weight="600">%s</text><text x="%d" y="%d" font-size="11">%s</text>`+"\n",
			at.x, top+22, html.EscapeString(n.lines[0]), at.x, top+38, html.EscapeString(n.lines[1]))
	}
	w, h := lane+2*margin, 2*margin+max(len(rows)*(boxHeight+rowGap)-rowGap, 0)
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="13" text-anchor="middle" fill="%s">
<marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8" orient="auto"><path d="M0 0L8 4L0 8z" fill="#6e7781"/></marker>
<rect width="100%%" height="100%%" fill="#fff"/>
%s</svg>
`, w, h, ink, b.String())
}

// captionsOf gathers the edges' labels above the node that they enter, where they cannot run into each other.
func captionsOf(p *plan.Plan, edges []edge) map[int][]string {
	const most = 3
	captions := map[int][]string{}
	for _, e := range edges {
		fromOne := !slices.ContainsFunc(p.Steps[e.to].Needs, func(n plan.Need) bool { return n.Step != p.Steps[e.from].ID })
		switch have := captions[e.to]; {
		case e.loop || e.label == "":
		case len(have) == most:
			have[most-1] = "…"
		case fromOne:
			captions[e.to] = append(have, e.label)
		default:
			captions[e.to] = append(have, label(p.Steps[e.from].ID+": "+e.label))
		}
	}
	return captions
}

// descend returns the path along a route.
func descend(route []*place) string {
	var d strings.Builder
	fmt.Fprintf(&d, "M%d %d", route[0].x, route[0].top()+boxHeight)
	for i, to := range route[1:] {
		from, bend := route[i], to.top()-rowGap/2
		fmt.Fprintf(&d, "V%dC%d %d %d %d %d %d", from.top()+boxHeight, from.x, bend, to.x, bend-rowGap/4, to.x, to.top()-1)
	}
	return d.String()
}

// arrange puts each node one row below the lowest that it needs, and routes edges between the nodes.
func arrange(nodes []node, edges []edge, captions map[int][]string) (places []*place, routes [][]*place, rows [][]*place) {
	open, below := make([]int, len(nodes)), make([][]int, len(nodes))
	for _, e := range edges {
		if !e.loop {
			open[e.to]++
			below[e.from] = append(below[e.from], e.to)
		}
	}
	var queue []int
	for i, n := range nodes {
		places = append(places, &place{width: max(textWidth(n.lines[0], 8), textWidth(n.lines[1], 7)) + 40})
		for _, text := range captions[i] {
			places[i].width = max(places[i].width, textWidth(text, 6))
		}
		if open[i] == 0 {
			queue = append(queue, i)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, next := range below[queue[0]] {
			places[next].row = max(places[next].row, places[queue[0]].row+1)
			if open[next]--; open[next] == 0 {
				queue = append(queue, next)
			}
		}
	}
	add := func(p *place) {
		for len(rows) <= p.row {
			rows = append(rows, nil)
		}
		rows[p.row] = append(rows[p.row], p)
	}
	for _, p := range places {
		add(p)
	}
	bends := 0
	for _, e := range edges {
		route, to := []*place{places[e.from]}, places[e.to]
		for row := route[0].row + 1; row < to.row && bends < maxBends; row, bends = row+1, bends+1 {
			route = append(route, &place{row: row, above: route[len(route)-1:]})
			add(route[len(route)-1])
		}
		if to.row > route[0].row {
			to.above = append(to.above, route[len(route)-1])
		}
		routes = append(routes, append(slices.Clip(route), to))
	}
	return places, routes, rows
}

// spread sets each place as near as it fits to the middle of those above it, and returns the right edge.
func spread(rows [][]*place) (right int) {
	left := 0
	for _, row := range rows {
		wanted := 0
		for _, p := range row {
			for _, above := range p.above {
				p.x += above.x
			}
			p.x /= max(len(p.above), 1)
			wanted += p.x
		}
		slices.SortStableFunc(row, func(a, b *place) int { return cmp.Compare(a.x, b.x) })
		got := 0
		for i, p := range row {
			if i > 0 {
				p.x = max(p.x, row[i-1].x+row[i-1].width/2+columnGap+p.width/2)
			}
			got += p.x
		}
		for _, p := range row {
			p.x -= (got - wanted) / len(row)
			left, right = min(left, p.x-p.width/2), max(right, p.x+p.width/2)
		}
	}
	for _, row := range rows {
		for _, p := range row {
			p.x += margin - left
		}
	}
	return right + margin - left
}

func textWidth(text string, perLetter int) (total int) {
	for _, c := range text {
		if total += perLetter; width.LookupRune(c).Kind() == width.EastAsianWide {
			total += perLetter * 3 / 4
		}
	}
	return total
}
