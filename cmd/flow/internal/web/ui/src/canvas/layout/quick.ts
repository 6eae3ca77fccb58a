import { type Box, gap, type Layout, type Skeleton } from "./geometry";

interface Vertex extends Box {
  above: Vertex[];
  below: Vertex[];
  rank: number;
  unranked: number;
}

const widestRow = 60;

/** A layered layout in near-linear time, for large plans. Each step goes below its needs, and near their middle. */
export function quickLayout({ nodes, links }: Skeleton): Layout {
  const vertices = nodes.map((size): Vertex => ({ ...size, x: 0, y: 0, above: [], below: [], rank: 0, unranked: 0 }));
  for (const link of links) {
    const [from, to] = [vertices[link.from], vertices[link.to]];
    if (!from || !to) continue;
    from.below.push(to);
    to.above.push(from);
    to.unranked++;
  }
  const rows = rowsOf(vertices);
  for (const row of rows) arrange(row, (vertex) => vertex.above);
  for (const row of rows.toReversed()) arrange(row, (vertex) => [...vertex.above, ...vertex.below]);
  let y = 0;
  for (const row of rows) {
    for (const vertex of row) vertex.y = y;
    y += Math.max(...row.map((vertex) => vertex.height)) + gap.y * (row.length > 8 ? 2 : 1);
  }
  return { boxes: vertices.map(({ x, y, width, height }) => ({ x: x - width / 2, y, width, height })), routes: [] };
}

function rowsOf(vertices: Vertex[]): Vertex[][] {
  const ranked = new Set<Vertex>();
  // The second pass takes up what is in a cycle.
  for (const start of [...vertices.filter((vertex) => vertex.unranked === 0), ...vertices]) {
    const queue = [start];
    for (const vertex of queue) {
      if (ranked.has(vertex)) continue;
      ranked.add(vertex);
      for (const next of vertex.below.filter((other) => !ranked.has(other))) {
        next.rank = Math.max(next.rank, vertex.rank + 1);
        if (--next.unranked === 0) queue.push(next);
      }
    }
  }
  // A step sinks to just above its first user, unless that would lengthen more edges than it shortens.
  for (const vertex of [...ranked].reverse()) {
    const lowest = vertex.below.reduce((least, next) => Math.min(least, next.rank - 1), Infinity);
    if (vertex.below.length > vertex.above.length) vertex.rank = Math.max(vertex.rank, lowest);
  }
  const rows: Vertex[][] = [];
  for (const vertex of vertices.toSorted((a, b) => a.rank - b.rank)) {
    const row = rows.at(-1);
    if (row?.[0]?.rank === vertex.rank && row.length < widestRow) row.push(vertex);
    else rows.push([vertex]);
  }
  return rows;
}

// Orders a row by where each vertex's neighbours are, and packs it around the middle of those.
function arrange(row: Vertex[], neighbours: (vertex: Vertex) => Vertex[]) {
  const middle = (vertices: Vertex[]) => vertices.reduce((sum, vertex) => sum + vertex.x, 0) / Math.max(vertices.length, 1);
  for (const vertex of row) vertex.x = middle(neighbours(vertex));
  row.sort((a, b) => a.x - b.x);
  let left = middle(row) - row.reduce((sum, vertex) => sum + vertex.width + gap.x, -gap.x) / 2;
  for (const vertex of row) {
    vertex.x = left + vertex.width / 2;
    left += vertex.width + gap.x;
  }
}
