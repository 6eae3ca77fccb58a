import { useMemo } from "react";
import type { Edge, Step } from "../api/types";
import { t } from "../i18n";
import { layOut } from "./layout";
import { type Box, gap, type Layout, type Point, type Skeleton } from "./layout/geometry";

/** Some or all of a graph. `beyond` counts each step's neighbours that are left out. */
export interface Part {
  nodes: Step[];
  edges: Edge[];
  beyond?: Map<string, number>;
  parts?: Map<string, Parts>;
}

/** How far a parent's parts have come, and whether they are hidden under it. */
export interface Parts {
  all: number;
  settled: number;
  folded: boolean;
}

export interface PlacedStep {
  step: Step;
  box: Box;
  beyond: number;
  parts?: Parts;
}

/** An edge is drawn from its upper step to its lower one, which for a loop is against its direction. */
export interface PlacedEdge {
  edge: Edge;
  upper: PlacedStep;
  lower: PlacedStep;
  label: string;
  route: Layout["routes"][number];
  /** Without a route, how far its middle is moved aside, to part it from other edges between the same steps. */
  shift: number;
}

export interface Drawing {
  steps: PlacedStep[];
  edges: PlacedEdge[];
}

export function edgeLabel(edge: Edge, from?: Step, to?: Step): string {
  if (edge.loop) return t("loop {round}/{max}", { round: edge.round ?? 0, max: edge.loop });
  if (edge.part) return t("part of");
  if (from?.gate && !to?.gate) return edge.is === "falsy" ? t("if false") : t("if true");
  const field = edge.field && edge.field.length > 24 ? `…${edge.field.slice(-23)}` : edge.field;
  return [field, edge.is && t(edge.is === "falsy" ? "is false" : "is not empty")].filter(Boolean).join("\n");
}

// About what a label takes; a CJK character is as wide as two others.
export function labelSize(label: string) {
  const lines = label ? label.replace(/[\u2e80-\uffff]/g, "xx").split("\n") : [];
  return { width: Math.max(0, ...lines.map((line) => 18 + 6 * line.length)), height: lines.length && 7 + 13 * lines.length };
}

const sizeOf = (step: Step) => (step.gate ? { width: 184, height: 46 } : { width: 212, height: 66 });

/** Lays a part out. A change of state or text alone moves nothing, and costs no layout. */
export function useDrawing({ nodes, edges, beyond, parts }: Part): Drawing {
  const links = useMemo(() => {
    const index = new Map(nodes.map((step, i) => [step.id, i]));
    return edges.map((edge) => {
      const [from, to] = [index.get(edge.from) ?? 0, index.get(edge.to) ?? 0];
      return { edge, label: edgeLabel(edge, nodes[from], nodes[to]), from: edge.loop ? to : from, to: edge.loop ? from : to };
    });
  }, [nodes, edges]);
  const skeleton = useMemo(
    () =>
      JSON.stringify({
        nodes: nodes.map(sizeOf),
        links: links.map(({ from, to, label }) => ({ from, to, label: labelSize(label) })),
      }),
    [nodes, links],
  );
  const layout = useMemo(() => layOut(JSON.parse(skeleton) as Skeleton), [skeleton]);
  return useMemo(() => place(layout, nodes, links, { beyond, parts }), [layout, nodes, links, beyond, parts]);
}

interface Link {
  edge: Edge;
  label: string;
  from: number;
  to: number;
}

// What a save leaves as it was keeps its identity, and so is not drawn again.
const lastPlaced = new WeakMap<Layout, Drawing>();
const kept = <T>(was: T | undefined, now: T) => (was && JSON.stringify(was) === JSON.stringify(now) ? was : now);

function place(layout: Layout, nodes: Step[], links: Link[], { beyond, parts }: Pick<Part, "beyond" | "parts">): Drawing {
  const last = lastPlaced.get(layout);
  const steps = nodes.map((step, i) =>
    kept(last?.steps[i], {
      step,
      box: layout.boxes[i] ?? { x: 0, y: 0, ...sizeOf(step) },
      beyond: beyond?.get(step.id) ?? 0,
      parts: parts?.get(step.id),
    }),
  );
  const edges = links.flatMap(({ edge, label, from, to }, i): PlacedEdge | [] => {
    const [upper, lower, was] = [steps[from], steps[to], last?.edges[i]];
    if (!upper || !lower) return [];
    const same = was?.upper === upper && was.lower === lower && kept(was.edge, edge) === was.edge;
    return same ? was : { edge, label, upper, lower, route: layout.routes[i], shift: 0 };
  });
  for (const twins of Map.groupBy(edges, ({ edge }) => `${edge.from}/${edge.to}`).values()) {
    const pitch = Math.max(...twins.map(({ label }) => labelSize(label).width)) + 16;
    twins.forEach((twin, i) => (twin.shift = (i - (twins.length - 1) / 2) * pitch));
  }
  lastPlaced.set(layout, { steps, edges });
  return { steps, edges };
}

const overlap = (a: Box, b: Box) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** The layout knows nothing of dragged steps, so a step that it puts under one goes to the first free place on its right. */
function makeRoom(steps: PlacedStep[], to: Map<string, Point>, held: string) {
  const boxes = new Map(steps.map(({ step, box }) => [step.id, { ...box, ...to.get(step.id) }]));
  const dragged = [...to.keys()].flatMap((id) => (id === held ? [] : (boxes.get(id) ?? [])));
  for (const [id, box] of boxes) {
    if (to.has(id) || !dragged.some((other) => overlap(box, other))) continue;
    const inTheWay = () => [...boxes].find(([otherId, other]) => otherId !== id && otherId !== held && overlap(box, other))?.[1];
    for (let other = inTheWay(); other; other = inTheWay()) box.x = other.x + other.width + gap.x;
    to.set(id, { x: box.x, y: box.y });
  }
}

/** Puts the steps that a person has dragged where they were left. One is still `held`. What has not moved keeps its identity. */
export function withMoves(drawing: Drawing, moves: Record<string, Point>, held: string): Drawing {
  const to = new Map(Object.entries(moves));
  if (to.size === 0) return drawing;
  makeRoom(drawing.steps, to, held);
  const move = (placed: PlacedStep) =>
    to.has(placed.step.id) ? { ...placed, box: { ...placed.box, ...to.get(placed.step.id) } } : placed;
  const follow = (placed: PlacedEdge) =>
    to.has(placed.edge.from) || to.has(placed.edge.to)
      ? { ...placed, upper: move(placed.upper), lower: move(placed.lower), route: undefined }
      : placed;
  return { steps: drawing.steps.map(move), edges: drawing.edges.map(follow) };
}
