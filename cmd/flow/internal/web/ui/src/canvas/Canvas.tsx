import type { OnConnectEnd, OnNodesChange } from "@xyflow/react";
import { type MouseEvent, useMemo, useState } from "react";
import { keyFor } from "../api/session";
import type { Step } from "../api/types";
import { link, remove } from "../draft/rewiring";
import { useKeys } from "../parts/useKeys";
import { disconnecting, edit } from "../state/draft";
import { go, show, usePlace } from "../state/place";
import { edgeKey, usePlan } from "../state/plan";
import { stored } from "../state/stored";
import { Diagram } from "./Diagram";
import { type Part, useDrawing, withMoves } from "./drawing";
import type { FlowNode } from "./elements";
import type { Point } from "./layout/geometry";
import { Minimap } from "./Minimap";
import { useCamera } from "./useCamera";
import { ZoomControls } from "./ZoomControls";

// Where a step was dragged to is this browser's business, and no part of the plan.
const useMoves = stored<Record<string, Point>>(keyFor("moves"), {});

/** The diagram that can be edited. With a centre or a label, it is a part of the plan and keeps its automatic layout. */
export function Canvas({ part, centre, label, selected }: { part: Part; centre?: string; label: string; selected?: Step }) {
  const plan = usePlan();
  const { graph, steps } = plan;
  const whole = !centre && !label;
  const [held, setHeld] = useState("");
  const key = usePlace((place) => place.edge);
  const moves = useMoves();
  const laidOut = useDrawing(part);
  const drawing = useMemo(() => (whole ? withMoves(laidOut, moves, held) : laidOut), [laidOut, moves, held, whole]);
  const camera = useCamera(drawing, `${centre ?? ""}/${label}`, drawing.steps.find(({ step }) => step.id === selected?.id)?.box);

  function removeSelected() {
    // In a panel or the toolbar, the key is a slip.
    if (!document.activeElement?.closest(".react-flow")) return;
    const edge = key ? graph.edges.find((other) => edgeKey(other) === key) : undefined;
    if (edge && edge.change !== "removed") {
      edit(disconnecting(edge));
      show({});
    } else if (selected && selected.change !== "removed") remove(plan, selected.id);
  }
  useKeys({ Delete: removeSelected, Backspace: removeSelected });

  const onNodesChange: OnNodesChange<FlowNode> = (changes) => {
    for (const change of changes) {
      if (change.type === "select" && change.selected) show({ file: steps.get(change.id)?.path ?? "" });
      if (change.type === "position" && change.position) {
        camera.steer();
        useMoves.setState({ [change.id]: change.position });
      }
    }
  };
  // An edge can be dropped anywhere on a step, not just on its handle.
  const onConnectEnd: OnConnectEnd = (event, { fromNode, toNode }) => {
    const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
    const under =
      pointer && document.elementFromPoint(pointer.clientX, pointer.clientY)?.closest<HTMLElement>(".react-flow__node");
    const to = steps.get(under?.dataset.id ?? toNode?.id ?? "");
    if (fromNode && to && to.id !== fromNode.id && to.change !== "removed") link(plan, { from: fromNode.id, to: to.id });
  };
  // The first click opens the panel, which can move the step from under the second.
  function focusOnSecondClick(event: MouseEvent) {
    if (event.detail !== 2 || !selected || !(event.target as Element).closest(".react-flow__pane")) return;
    event.stopPropagation();
    go({ focus: selected.id });
  }
  function hold(id: string) {
    setHeld(id);
    camera.hold(id !== "");
  }
  const moved = whole && Object.keys(moves).length > 0;
  return (
    <Diagram
      drawing={drawing}
      selected={key || selected?.id}
      tabIndex={-1}
      nodesDraggable={whole}
      selectNodesOnDrag={false}
      connectOnClick={false}
      nodeDragThreshold={3}
      onSteer={camera.steer}
      onNodesChange={onNodesChange}
      onConnectEnd={onConnectEnd}
      onClickCapture={focusOnSecondClick}
      onNodeDragStart={(_, node) => hold(node.id)}
      onNodeDragStop={() => hold("")}
      onEdgeClick={(_, edge) => show({ edge: edge.id })}
      onPaneClick={() => go({ file: "", edge: "" })}
    >
      <ZoomControls onFit={camera.fit} onSteer={camera.steer} onTidy={moved ? () => useMoves.setState({}, true) : undefined} />
      <Minimap drawing={drawing} />
    </Diagram>
  );
}
