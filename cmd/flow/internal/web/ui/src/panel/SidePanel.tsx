import { useEffect, useState } from "react";
import { t } from "../i18n";
import { Diagnostics } from "../parts/Notice";
import { show, usePlace } from "../state/place";
import { endsOf, usePlan } from "../state/plan";
import { DecisionsPanel } from "./DecisionList";
import { DocumentPanel } from "./DocumentPanel";
import { EdgePanel } from "./EdgePanel";
import { PanelFrame } from "./PanelFrame";
import { RequirementPanel } from "./RequirementPanel";
import { TryPanel } from "./TryPanel";

export function SidePanel() {
  const { graph } = usePlan();
  const { file, requirement, edge: key, tool } = usePlace();
  // A step that is renamed keeps its panel, and whoever types there keeps the keyboard.
  const [moved, setMoved] = useState<{ key: string; to: string }>();
  const panel = moved?.to === file ? moved.key : file;
  useEffect(() => {
    if (moved) show({ file: moved.to });
  }, [moved]);
  if (file) return <DocumentPanel key={panel} path={file} onRenamed={(to) => setMoved({ key: panel, to })} />;
  if (requirement) return <RequirementPanel key={requirement} id={requirement} />;
  if (key) return <EdgePanel key={endsOf(key)} wanted={key} />;
  if (tool === "try") return <TryPanel />;
  if (tool === "decisions") return <DecisionsPanel />;
  if (tool !== "problems") return null;
  return (
    <PanelFrame title={t("Problems")}>
      {graph.diagnostics.length === 0 && <p className="muted">{t("There are none.")}</p>}
      <Diagnostics list={graph.diagnostics} onOpen={(path) => show({ file: path })} />
    </PanelFrame>
  );
}
