import { memo } from "react";
import type { Drawing } from "./drawing";

/** A whole drawing as a few SVG paths, one for each colour, which is quick at any size. */
export const Silhouette = memo(function Silhouette({ drawing }: { drawing: Drawing }) {
  const lines = drawing.edges.map(
    ({ upper: { box: a }, lower: { box: b } }) => `M${a.x + a.width / 2},${a.y + a.height}L${b.x + b.width / 2},${b.y}`,
  );
  const tones = Map.groupBy(drawing.steps, ({ step }) => (step.errors ? "error" : (step.change ?? step.state)));
  return (
    <g className="silhouette">
      <path className="lines" d={lines.join("")} />
      {[...tones].map(([tone, steps]) => (
        <path
          key={tone}
          data-tone={tone}
          d={steps.map(({ box }) => `M${box.x},${box.y}h${box.width}v${box.height}h${-box.width}z`).join("")}
        />
      ))}
    </g>
  );
});
