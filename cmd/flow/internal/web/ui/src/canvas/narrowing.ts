import { keyFor } from "../api/session";
import type { Edge, Step } from "../api/types";
import { stored } from "../state/stored";
import type { Part, Parts } from "./drawing";

/** Whether a parent's parts are folded away, for each that the person has folded or opened. */
export const useFolds = stored<Record<string, boolean | undefined>>(keyFor("folds"), {});

export const sameLabel = (a: string, b: string) => a.normalize().toLowerCase() === b.normalize().toLowerCase();

/** The steps that have a label, and the selected one. */
export function labelled(all: Part, label: string, selected = ""): Part {
  if (!label) return all;
  const nodes = all.nodes.filter((step) => step.id === selected || step.labels?.some((has) => sameLabel(has, label)));
  const kept = new Set(nodes.map((step) => step.id));
  return { nodes, edges: all.edges.filter((edge) => kept.has(edge.from) && kept.has(edge.to)) };
}

const settled = (step: Step) => step.state === "done" || step.state === "skipped" || step.state === "dropped";

/**
 * Hides the parts of folded parents, whose edges then go to the parent. A finished parent starts folded,
 * unless the draft touches a part of it. The selected step is never hidden.
 */
export function folded(all: Part, folds: Record<string, boolean | undefined>, selected = ""): Part {
  const parents = new Map(
    all.edges.flatMap((edge) => (edge.part && edge.change !== "removed" ? [[edge.from, edge.to] as const] : [])),
  );
  if (parents.size === 0) return all;
  const above = (id: string) => {
    const line: string[] = [];
    for (let parent = parents.get(id); parent && !line.includes(parent); parent = parents.get(parent)) line.push(parent);
    return line;
  };
  const touched = new Set(all.nodes.flatMap((step) => (step.change || step.errors ? above(step.id) : [])));
  const children = Map.groupBy(all.nodes, (step) => parents.get(step.id));
  const parts = new Map<string, Parts>();
  for (const step of all.nodes) {
    const own = children.get(step.id);
    const folded = (folds[step.id] ?? (settled(step) && !touched.has(step.id))) && !above(selected).includes(step.id);
    if (own) parts.set(step.id, { all: own.length, settled: own.filter(settled).length, folded });
  }
  const drawnAs = (id: string) => above(id).findLast((parent) => parts.get(parent)?.folded) ?? id;
  const drawn = new Set(all.edges.map((edge) => `${edge.from}/${edge.to}/${Boolean(edge.loop)}`));
  const edges = all.edges.flatMap((edge): Edge | [] => {
    const [from, to] = [drawnAs(edge.from), drawnAs(edge.to)];
    if (from === edge.from && to === edge.to) return edge;
    const ends = `${from}/${to}/${Boolean(edge.loop)}`;
    if (from === to || drawn.has(ends)) return [];
    drawn.add(ends);
    return { ...edge, from, to, standsFor: edge };
  });
  return { nodes: all.nodes.filter((step) => drawnAs(step.id) === step.id), edges, parts };
}
