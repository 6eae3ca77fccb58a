import { type Edge, type Node, Position } from "@xyflow/react";
import { t } from "../i18n";
import { edgeKey } from "../state/plan";
import type { PlacedEdge, PlacedStep } from "./drawing";

export type FlowNode = Node<{ placed: PlacedStep }, "step">;
export type FlowEdge = Edge<{ placed: PlacedEdge }, "need">;

// React Flow redraws an element whenever it is given a new object, so each is made once.
function once<Key extends object, Value>(make: (key: Key) => Value) {
  const made = new WeakMap<Key, Value>();
  return (key: Key) => {
    const value = made.get(key) ?? make(key);
    made.set(key, value);
    return value;
  };
}

// With its size and handles given, a node that is out of sight is never put in the page to be measured.
export const flowNode = once((placed: PlacedStep): FlowNode => {
  const {
    step,
    box: { x, y, width, height },
  } = placed;
  return {
    id: step.id,
    type: "step",
    data: { placed },
    position: { x, y },
    width,
    height,
    measured: { width, height },
    handles: [
      { type: "target", position: Position.Top, x: width / 2, y: 0 },
      { type: "source", position: Position.Bottom, x: width / 2, y: height },
    ],
    ariaLabel: `${step.title || step.id}, ${t(step.state)}`,
  };
});

export const flowEdge = once((placed: PlacedEdge): FlowEdge => ({
  id: edgeKey(placed.edge.standsFor ?? placed.edge),
  type: "need",
  data: { placed },
  source: placed.upper.step.id,
  target: placed.lower.step.id,
  ariaLabel: `${placed.edge.from} → ${placed.edge.to}`,
}));
