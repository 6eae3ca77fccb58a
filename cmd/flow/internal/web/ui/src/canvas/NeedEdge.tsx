import { BaseEdge, type EdgeProps } from "@xyflow/react";
import { labelSize, type PlacedEdge } from "./drawing";
import type { FlowEdge } from "./elements";
import { curve, type Point } from "./layout/geometry";

const head = 7;

function toneOf({ edge, upper, lower }: PlacedEdge) {
  if (edge.change) return edge.change;
  if (edge.loop) return "loop";
  if (upper.step.state === "skipped" || lower.step.state === "skipped") return "cut";
  return upper.step.state === "done" ? "taken" : "open";
}

// A loop keeps to one side, clear of the edges that run the other way between the same steps.
function endsOf({ edge, upper, lower, route }: PlacedEdge): [Point, Point] {
  const middle = upper.box.x + upper.box.width / 2;
  const aside = edge.loop ? ((route?.via[0]?.x ?? middle) < middle ? -64 : 64) : 0;
  return [
    { x: middle + aside, y: upper.box.y + upper.box.height + (edge.loop ? head : 0) },
    { x: lower.box.x + lower.box.width / 2 + aside, y: lower.box.y - (edge.loop ? 0 : head) },
  ];
}

export function NeedEdge({ data }: EdgeProps<FlowEdge>) {
  if (!data) return null;
  const { edge, label, route, shift } = data.placed;
  const [top, bottom] = endsOf(data.placed);
  const middle = { x: (top.x + bottom.x) / 2 + shift, y: (top.y + bottom.y) / 2 };
  const via = route?.via ?? (shift ? [middle] : []);
  const at = route?.label ?? middle;
  const arrow = edge.loop ? `M${top.x - 4},${top.y}h8l-4,-${head}z` : `M${bottom.x - 4},${bottom.y}h8l-4,${head}z`;
  const { width, height } = labelSize(label);
  return (
    <g className="need" data-kind={toneOf(data.placed)}>
      <BaseEdge path={curve([top, ...via, bottom])} />
      <path className="arrow" d={arrow} />
      {label && (
        <g className="need-label" transform={`translate(${at.x} ${at.y})`}>
          <rect x={-width / 2} y={-height / 2} width={width} height={height} rx={10} />
          {label.split("\n").map((line, i) => (
            <text key={i} y={10 + 13 * i - height / 2}>
              {line}
            </text>
          ))}
        </g>
      )}
    </g>
  );
}
