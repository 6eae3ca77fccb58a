import { Panel, useReactFlow, useViewportStore } from "@xyflow/react";
import { type PointerEvent, useMemo } from "react";
import { t } from "../i18n";
import type { Drawing } from "./drawing";
import { boundsOf } from "./layout/geometry";
import { Silhouette } from "./Silhouette";

const size = { width: 168, height: 112, margin: 8 };

// React Flow's own has an element for each node, and lacks those that the far view leaves out.
export function Minimap({ drawing }: { drawing: Drawing }) {
  const flow = useReactFlow();
  const {
    transform: [x, y, zoom],
    width,
    height,
  } = useViewportStore();
  const bounds = useMemo(() => boundsOf(drawing.steps.map((placed) => placed.box)), [drawing]);
  const scale = Math.min((size.width - 2 * size.margin) / bounds.width, (size.height - 2 * size.margin) / bounds.height, 0.15);
  const left = size.width / 2 - (bounds.x + bounds.width / 2) * scale;
  const top = size.height / 2 - (bounds.y + bounds.height / 2) * scale;
  function steer(event: PointerEvent) {
    if (event.buttons !== 1) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const frame = event.currentTarget.getBoundingClientRect();
    void flow.setCenter((event.clientX - frame.x - left) / scale, (event.clientY - frame.y - top) / scale, { zoom });
  }
  const ratio = scale / zoom;
  const gaps = [
    top - y * ratio,
    size.width - left - (width - x) * ratio,
    size.height - top - (height - y) * ratio,
    left - x * ratio,
  ];
  return (
    <Panel
      position="bottom-right"
      className="minimap float"
      role="img"
      aria-label={t("Minimap")}
      onPointerDown={steer}
      onPointerMove={steer}
    >
      <svg width={size.width} height={size.height}>
        <g transform={`translate(${left} ${top}) scale(${scale})`}>
          <Silhouette drawing={drawing} />
        </g>
      </svg>
      <div className="minimap-view" style={{ inset: gaps.map((gap) => `${Math.max(gap, 3)}px`).join(" ") }} />
    </Panel>
  );
}
