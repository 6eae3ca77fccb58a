import { getViewportForBounds, useReactFlow, useViewportStore } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef } from "react";
import type { Drawing } from "./drawing";
import { boundsOf, type Box } from "./layout/geometry";

export const zooms = { least: 0.005, far: 0.35, legible: 0.55, most: 2 };

/** The view that shows all of a drawing. On a tall canvas, it keeps clear of what floats above. */
function fitting({ steps }: Drawing, width: number, height: number) {
  const bounds = boundsOf(steps.map((placed) => placed.box));
  if (height < 400) return getViewportForBounds(bounds, width, height, zooms.least, 1, "24px");
  const drafting = steps.some(({ step }) => step.change ?? step.errors);
  const bottom = drafting ? "108px" : "40px";
  if (width < 520) return getViewportForBounds(bounds, width, height, zooms.least, 1, { x: "12px", top: "108px", bottom });
  const within = (right: number) =>
    getViewportForBounds(bounds, width, height, zooms.least, 1, { left: "72px", right: `${right}px`, top: "76px", bottom });
  const { x, y, zoom } = within(72);
  const underMinimap = steps.some(
    ({ box }) =>
      (box.x + box.width) * zoom + x > width - 196 && (box.y + box.height) * zoom + y > height - (drafting ? 204 : 148),
  );
  return within(underMinimap && width > 700 ? 200 : 72);
}

/** Fits the drawing at first and whenever `subject` changes, and keeps the selected step in sight. */
export function useCamera(drawing: Drawing, subject: string, selected?: Box) {
  const flow = useReactFlow();
  const width = useViewportStore((view) => view.width);
  const height = useViewportStore((view) => view.height);
  const ready = flow.viewportInitialized && width > 0 && drawing.steps.length > 0;
  // Until a person has moved the view, it goes on fitting as the plan grows and the panel opens.
  const steered = useRef(false);
  const dragging = useRef(false);

  const fitted = () => fitting(drawing, width, height);
  function fit() {
    steered.current = false;
    void flow.setViewport(fitted());
  }
  const frame = useEffectEvent(() => {
    if (dragging.current) return;
    const { x, y, zoom } = steered.current ? flow.getViewport() : fitted();
    const inSight = (box: Box) =>
      box.x * zoom + x >= 0 &&
      (box.x + box.width) * zoom + x <= width &&
      box.y * zoom + y >= 0 &&
      (box.y + box.height) * zoom + y <= height;
    if (selected && (zoom < (steered.current ? zooms.far : zooms.legible) || !inSight(selected))) {
      steered.current = true;
      void flow.setCenter(selected.x + selected.width / 2, selected.y + selected.height / 2, {
        zoom: zoom < zooms.legible ? 0.8 : zoom,
      });
    } else if (!steered.current) {
      void flow.setViewport({ x, y, zoom });
    }
  });
  const wanted = JSON.stringify(fitted());
  useEffect(() => {
    steered.current = false;
  }, [subject]);
  useEffect(() => {
    if (ready && !steered.current) frame();
  }, [ready, subject, wanted]);
  useEffect(() => {
    if (ready) frame();
  }, [ready, width, selected?.x, selected?.y]);
  return {
    fit,
    steer: () => {
      steered.current = true;
    },
    hold: (held: boolean) => {
      dragging.current = held;
    },
  };
}
