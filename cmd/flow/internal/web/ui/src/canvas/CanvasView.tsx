import { ReactFlowProvider } from "@xyflow/react";
import { Workflow } from "lucide-react";
import { useMemo } from "react";
import { t } from "../i18n";
import { Empty } from "../parts/Empty";
import { usePlace } from "../state/place";
import { usePlan } from "../state/plan";
import { Canvas } from "./Canvas";
import { around } from "./focus";
import { FocusBar } from "./FocusBar";
import { Toolbar } from "./Toolbar";

// A larger plan is only ever drawn around one step.
const mostDrawn = 2000;
const mostInFocus = 16;

export function CanvasView() {
  const { graph, steps } = usePlan();
  const file = usePlace((place) => place.file);
  const focus = usePlace((place) => place.focus);
  const selected = useMemo(() => graph.nodes.find((step) => step.path === file), [graph, file]);
  const tooLarge = graph.nodes.length > mostDrawn;

  const { part, centre } = useMemo(() => {
    const atWork = () => graph.nodes.find((step) => step.state === "doing" || step.state === "ready") ?? graph.nodes[0];
    const wanted = steps.get(focus) ?? (tooLarge ? atWork() : undefined);
    if (!wanted) return { part: graph };
    const near = around(graph, [wanted.id], 3, mostInFocus);
    return !selected || near.nodes.includes(selected)
      ? { part: near, centre: wanted }
      : { part: around(graph, [selected.id], 3, mostInFocus), centre: selected };
  }, [graph, steps, focus, selected, tooLarge]);

  return (
    <div className="canvas">
      <Toolbar />
      {centre && <FocusBar centre={centre} shown={part.nodes.length} canWiden={!tooLarge} />}
      {graph.nodes.length === 0 ? (
        <Empty
          icon={Workflow}
          title={t("No steps yet")}
          text={t("Add one here, or write `steps/NAME/STEP.md` in your editor.")}
        />
      ) : (
        <ReactFlowProvider>
          <Canvas part={part} centre={centre?.id} selected={selected} />
        </ReactFlowProvider>
      )}
    </div>
  );
}
