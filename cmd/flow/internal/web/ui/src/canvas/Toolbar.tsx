import { CircleAlert, FileText, FlaskConical, Plus, Scale, Search, TriangleAlert } from "lucide-react";
import { useRef, useState } from "react";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Menu } from "../parts/Menu";
import { StepPicker } from "../parts/StepPicker";
import { useKeys } from "../parts/useKeys";
import { show, type Tool, usePlace } from "../state/place";
import { usePlan } from "../state/plan";
import { AddDialog } from "./AddDialog";

export function Toolbar() {
  const { graph } = usePlan();
  const tool = usePlace((place) => place.tool);
  const [adding, setAdding] = useState(false);
  const search = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => search.current?.focus(), n: () => setAdding(true) });
  const toggle = (name: Tool) => ({
    "aria-pressed": tool === name,
    onClick: () => show(tool === name ? {} : { tool: name }),
  });
  return (
    <div className="toolbar">
      <div className="float">
        <StepPicker
          ref={search}
          icon={Search}
          label={t("Find a step")}
          onPick={(step) => {
            search.current?.blur();
            show({ file: step.path });
          }}
        />
        <Button look="quiet" icon={Plus} onClick={() => setAdding(true)}>
          {t("Add")}
        </Button>
        <Menu
          icon={FileText}
          label={t("Documents")}
          text={t("Documents")}
          choices={graph.documents.map((file) => ({ name: file, choose: () => show({ file }) }))}
        />
        <Button icon={Scale} label={t("Decisions")} {...toggle("decisions")} />
        {graph.nodes.some((step) => step.gate) && (
          <Button look="quiet" icon={FlaskConical} {...toggle("try")}>
            {t("Try outputs")}
          </Button>
        )}
      </div>
      {graph.diagnostics.length > 0 && (
        <div className="float problems" data-tone={graph.errors > 0 ? "error" : "warning"}>
          <Button look="quiet" icon={graph.errors > 0 ? CircleAlert : TriangleAlert} {...toggle("problems")}>
            {graph.errors > 0
              ? t("{n} error|{n} errors", { n: graph.errors })
              : t("{n} warning|{n} warnings", { n: graph.diagnostics.length })}
          </Button>
        </div>
      )}
      {adding && <AddDialog onClose={() => setAdding(false)} />}
    </div>
  );
}
