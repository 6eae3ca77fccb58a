import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import { gap, type Layout, type Point, type Skeleton } from "./geometry";

/** Few crossings, and room for labels. It gives nothing if dagre fails, as it can on parallel edges. */
export function tidyLayout({ nodes, links }: Skeleton): Layout | undefined {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ nodesep: gap.x, ranksep: gap.y - 6, edgesep: 14 });
  const placed = nodes.map((size): NodeLabel => ({ ...size }));
  const routed = links.map(({ label }): EdgeLabel => ({ ...label, labelpos: "c" }));
  placed.forEach((node, i) => graph.setNode(`n${i}`, node));
  links.forEach((link, i) => graph.setEdge(`n${link.from}`, `n${link.to}`, routed[i], `e${i}`));
  try {
    layout(graph);
  } catch {
    return undefined;
  }
  const boxes = placed.map(({ x = 0, y = 0, width, height }) => ({ x: x - width / 2, y: y - height / 2, width, height }));
  const rows = new Map<number, number>();
  for (const { y = 0, height = 0 } of [...placed, ...routed]) rows.set(y, Math.max(rows.get(y) ?? 0, height));
  // An edge goes straight through each row of nodes or labels that it passes, and bends only between rows.
  const through = ({ x, y }: Point) => {
    const height = rows.get(y);
    return height
      ? [
          { x, y: y - height / 2 },
          { x, y: y + height / 2 },
        ]
      : [];
  };
  const isDownward = (points: Point[]) => points.every((point, i) => point.y > (points[i - 1]?.y ?? -Infinity));
  const routes = routed.map(({ points = [], x, y = 0 }) =>
    isDownward(points) ? { via: points.slice(1, -1).flatMap(through), label: x === undefined ? undefined : { x, y } } : undefined,
  );
  return { boxes, routes };
}
