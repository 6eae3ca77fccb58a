import { create } from "zustand";
import type { Edge, Graph } from "../api/types";
import { connecting, edit } from "../state/draft";
import { show } from "../state/place";
import type { Plan } from "../state/plan";

/** A change to the edges that waits for the person's word. `need` is the edge that a loop would replace. */
export type Offer = { loop: Edge; need?: Edge } | { remove: string; bridges: Edge[] };

export const useOffer = create<{ offer?: Offer }>(() => ({}));

const waits = (graph: Graph) => graph.edges.filter((edge) => !edge.loop && edge.change !== "removed");

/** Whether an edge leads back to a step that its start waits for, through needs, parts or what a parent needs. */
export function leadsBack(graph: Graph, { from, to }: Edge): boolean {
  const into = Map.groupBy(waits(graph), (edge) => edge.to);
  const parents = new Map(waits(graph).flatMap((edge) => (edge.part ? [[edge.from, edge.to] as const] : [])));
  const before = new Set([from]);
  for (const id of before) {
    for (const edge of into.get(id) ?? []) before.add(edge.from);
    for (let parent = parents.get(id); parent; parent = parents.get(parent))
      for (const edge of into.get(parent) ?? []) if (!edge.part) before.add(edge.from);
  }
  return before.has(to);
}

/** Connects two steps. An edge that would make them wait for each other is offered as a loop. */
export function link({ graph }: Plan, edge: Edge) {
  if (leadsBack(graph, edge)) useOffer.setState({ offer: { loop: edge } });
  else edit(connecting(edge));
}

/** The edges that keep the order of the other steps when one goes. A gate's branch, and what a gate reads, carry over. */
function bridgesOver({ graph, steps }: Plan, id: string): Edge[] {
  const needs = waits(graph).filter((edge) => !edge.part);
  const isGate = (step: string) => steps.get(step)?.gate !== undefined;
  const onward = needs.filter((edge) => edge.from === id);
  return needs
    .filter((edge) => edge.to === id)
    .flatMap(({ from, field, is }) =>
      onward.map(({ to }) => (isGate(from) || isGate(to) ? { from, to, field, is } : { from, to })),
    )
    .filter(({ from, to }) => from !== to && !needs.some((edge) => edge.from === from && edge.to === to));
}

export function removeWith(id: string, bridges: Edge[]) {
  edit({ op: "remove", step: id }, ...bridges.map(connecting));
  show({});
}

/** Removes a step, and asks first if it is what keeps others in order. */
export function remove(plan: Plan, id: string) {
  const bridges = bridgesOver(plan, id);
  if (bridges.length > 0) useOffer.setState({ offer: { remove: id, bridges } });
  else removeWith(id, []);
}
