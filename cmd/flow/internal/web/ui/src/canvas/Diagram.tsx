import { ReactFlow, type ReactFlowProps, useReactFlow, useViewportStore, ViewportPortal } from "@xyflow/react";
import { type MouseEvent, useMemo } from "react";
import { t } from "../i18n";
import type { Drawing } from "./drawing";
import { type FlowEdge, flowEdge, type FlowNode, flowNode } from "./elements";
import { NeedEdge } from "./NeedEdge";
import { Silhouette } from "./Silhouette";
import { StepNode } from "./StepNode";
import { zooms } from "./useCamera";

const nodeTypes = { step: StepNode };
const edgeTypes = { need: NeedEdge };

// Up to this many steps are all in the page, where Tab and a screen reader reach them.
const few = 150;

interface Props extends ReactFlowProps<FlowNode, FlowEdge> {
  drawing: Drawing;
  /** A step's id, or an edge's key. */
  selected?: string;
  onSteer?: () => void;
}

/** Draws steps and edges. From so far off that no text could be read, a large plan is only its silhouette. */
export function Diagram({ drawing, selected, onSteer, onPaneClick, children, ...rest }: Props) {
  const flow = useReactFlow();
  const many = drawing.steps.length > few;
  const distant = useViewportStore((view) => many && view.transform[2] < zooms.far);
  const [nodes, edges] = useMemo(() => {
    const mark = <T extends FlowNode | FlowEdge>(element: T): T =>
      element.id === selected ? { ...element, selected: true } : element;
    const near = (edge: FlowEdge) =>
      edge.source === selected || edge.target === selected ? { ...edge, className: "near" } : edge;
    return distant ? [[], []] : [drawing.steps.map(flowNode).map(mark), drawing.edges.map(flowEdge).map(mark).map(near)];
  }, [drawing, selected, distant]);
  function approach(event: MouseEvent) {
    const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    onSteer?.();
    void flow.setCenter(x, y, { zoom: 0.8 });
  }
  const hint = t("Enter opens it, the arrow keys move it, and Delete removes it.");
  return (
    <ReactFlow
      nodes={nodes}
      edges={edges}
      nodeTypes={nodeTypes}
      edgeTypes={edgeTypes}
      onlyRenderVisibleElements={many}
      minZoom={zooms.least}
      maxZoom={zooms.most}
      zoomOnDoubleClick={false}
      edgesFocusable={false}
      elevateNodesOnSelect={false}
      className={many ? "crowded" : undefined}
      deleteKeyCode={null}
      selectionKeyCode={null}
      multiSelectionKeyCode={null}
      panActivationKeyCode={null}
      ariaLabelConfig={{
        "node.a11yDescription.default": hint,
        "node.a11yDescription.keyboardDisabled": hint,
        "edge.a11yDescription.default": "",
      }}
      onMove={(event) => event && onSteer?.()}
      onPaneClick={distant ? approach : onPaneClick}
      {...rest}
    >
      {distant && (
        <ViewportPortal>
          <svg className="distant">
            <Silhouette drawing={drawing} />
          </svg>
        </ViewportPortal>
      )}
      {children}
    </ReactFlow>
  );
}
