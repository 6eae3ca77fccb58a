import type { Part } from "./drawing";

/** The steps nearest to some, along edges either way: at most `most` of them, and at most `reach` edges away. */
export function around({ nodes, edges, parts }: Part, centres: string[], reach: number, most: number): Part {
  const neighbours = new Map(nodes.map((step) => [step.id, new Set<string>()]));
  for (const { from, to } of edges) {
    neighbours.get(from)?.add(to);
    neighbours.get(to)?.add(from);
  }
  const distance = new Map(centres.slice(0, most).map((id) => [id, 0]));
  for (const [id, far] of distance) {
    for (const next of neighbours.get(id) ?? []) {
      if (far < reach && distance.size < most && !distance.has(next)) distance.set(next, far + 1);
    }
  }
  return {
    nodes: nodes.filter((step) => distance.has(step.id)),
    edges: edges.filter((edge) => distance.has(edge.from) && distance.has(edge.to)),
    parts,
    beyond: new Map(
      [...distance.keys()].map((id) => [id, [...(neighbours.get(id) ?? [])].filter((next) => !distance.has(next)).length]),
    ),
  };
}
