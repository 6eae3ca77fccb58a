import { createContext, use, useEffect, useMemo } from "react";
import { useQuery } from "../api/query";
import type { Edge, Graph, Step } from "../api/types";
import { useDraft } from "./draft";
import { usePlace } from "./place";
import { outputsOf, useTrial } from "./trial";

/** The plan with this page's edits laid over it. */
export interface Plan {
  graph: Graph;
  steps: Map<string, Step>;
  /** Whether the graph has caught up with the edits. */
  fresh: boolean;
}

export const PlanContext = createContext<Plan | undefined>(undefined);

export function usePlan(): Plan {
  const plan = use(PlanContext);
  if (!plan) throw new Error("usePlan is outside PlanContext");
  return plan;
}

export const edgeKey = (edge: Edge) =>
  JSON.stringify([edge.from, edge.to, edge.field ?? "", edge.loop ? "loop" : edge.part ? "part" : (edge.is ?? "")]);

/** What stays of an edge's key when its settings change. */
export const endsOf = (key: string) => key.replace(/,"(?:[^"\\]|\\.)*","(?:falsy|nonEmpty|)"\]$/, "");

export function useLivePlan() {
  const actions = useDraft((draft) => draft.actions);
  const base = useDraft((draft) => draft.base);
  const trial = useTrial();
  const trying = usePlace((place) => place.view === "canvas" && place.tool === "try");
  const body = { edits: actions.flat(), outputs: trying ? outputsOf(trial) : {} };
  const { data: graph, error, fresh } = useQuery<Graph>("graph", { body, first: true });

  useEffect(() => {
    if (graph && fresh && actions.length > 0 && !base) useDraft.setState({ base: graph.revision });
  }, [graph, fresh, actions, base]);

  const steps = useMemo(() => new Map(graph?.nodes.map((step) => [step.id, step])), [graph]);
  return { plan: useMemo(() => graph && { graph, steps, fresh }, [graph, steps, fresh]), error };
}
