import { ReactFlowProvider } from "@xyflow/react";
import { Plus, Workflow } from "lucide-react";
import { useMemo, useState } from "react";
import { AddRequirement } from "../draft/AddRequirement";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Empty } from "../parts/Empty";
import { usePlace } from "../state/place";
import { usePlan } from "../state/plan";
import { AddDialog } from "./AddDialog";
import { Canvas } from "./Canvas";
import { around } from "./focus";
import { FocusBar } from "./FocusBar";
import { folded, labelled, useFolds } from "./narrowing";
import { Toolbar } from "./Toolbar";

// A larger plan is only ever drawn around one step.
const mostDrawn = 2000;
const mostInFocus = 16;

export function CanvasView() {
  const { graph } = usePlan();
  const { file, focus, label } = usePlace();
  const [adding, setAdding] = useState(false);
  const folds = useFolds();
  const selected = useMemo(() => graph.nodes.find((step) => step.path === file), [graph, file]);
  const id = selected?.id;
  const all = useMemo(() => folded(labelled(graph, label, id), folds, id), [graph, label, folds, id]);
  const tooLarge = all.nodes.length > mostDrawn;

  const { part, centre } = useMemo(() => {
    const atWork = () => all.nodes.find((step) => step.state === "doing" || step.state === "ready") ?? all.nodes[0];
    const wanted = all.nodes.find((step) => step.id === focus) ?? (tooLarge ? atWork() : undefined);
    if (!wanted) return { part: all };
    const near = around(all, [wanted.id], 3, mostInFocus);
    return !selected || near.nodes.includes(selected)
      ? { part: near, centre: wanted.id }
      : { part: around(all, [selected.id], 3, mostInFocus), centre: selected.id };
  }, [all, focus, selected, tooLarge]);

  return (
    <div className="canvas">
      <Toolbar onAdd={() => setAdding(true)} />
      {(centre || label) && <FocusBar centre={centre} label={label} shown={part.nodes.length} canWiden={!tooLarge} />}
      {graph.nodes.length === 0 ? (
        <Empty icon={Workflow} title={t("No steps yet")} text={t("Add one here, or write `steps/NAME/STEP.md` in your editor.")}>
          <div className="row">
            <Button look="primary" icon={Plus} onClick={() => setAdding(true)}>
              {t("Add a step")}
            </Button>
            <AddRequirement />
          </div>
        </Empty>
      ) : (
        <ReactFlowProvider>
          <Canvas part={part} centre={centre} label={label} selected={selected} />
        </ReactFlowProvider>
      )}
      {adding && <AddDialog onClose={() => setAdding(false)} />}
    </div>
  );
}
