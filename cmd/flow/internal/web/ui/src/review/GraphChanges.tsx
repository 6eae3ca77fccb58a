import { ReactFlowProvider } from "@xyflow/react";
import { useMemo } from "react";
import { useQuery } from "../api/query";
import type { Graph } from "../api/types";
import { Diagram } from "../canvas/Diagram";
import { type Part, useDrawing } from "../canvas/drawing";
import { around } from "../canvas/focus";
import { useCamera } from "../canvas/useCamera";
import { t } from "../i18n";
import { Section } from "../parts/Section";

function changedPart(graph: Graph): Part {
  const ends = graph.edges.filter((edge) => edge.change).flatMap((edge) => [edge.from, edge.to]);
  const touched = [...new Set([...graph.nodes.filter((step) => step.change).map((step) => step.id), ...ends])];
  return { ...around(graph, touched, 1, touched.length + 8), beyond: undefined };
}

/** The steps and edges that a stored draft touches, among their neighbours. */
export function GraphChanges({ draft }: { draft: string }) {
  const { data } = useQuery<Graph>("graph", { body: { draft }, unhurried: true });
  const part = useMemo(() => data && changedPart(data), [data]);
  if (!part?.nodes.length) return null;
  return (
    <Section title={t("On the graph")}>
      <div className="graph-changes">
        <ReactFlowProvider>
          <Picture part={part} />
        </ReactFlowProvider>
      </div>
    </Section>
  );
}

function Picture({ part }: { part: Part }) {
  const drawing = useDrawing(part);
  const camera = useCamera(drawing, "");
  return (
    <Diagram
      drawing={drawing}
      onSteer={camera.steer}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      elementsSelectable={false}
      zoomOnScroll={false}
      preventScrolling={false}
    />
  );
}
