import { CircleAlert, FileText, FlaskConical, Plus, Scale, TriangleAlert } from "lucide-react";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Menu } from "../parts/Menu";
import { useKeys } from "../parts/useKeys";
import { show, type Tool, usePlace } from "../state/place";
import { usePlan } from "../state/plan";
import { LabelMenu } from "./LabelMenu";
import { Search } from "./Search";

export function Toolbar({ onAdd }: { onAdd: () => void }) {
  const { graph } = usePlan();
  const tool = usePlace((place) => place.tool);
  useKeys({ n: onAdd });
  const toggle = (name: Tool) => ({
    "aria-pressed": tool === name,
    onClick: () => show(tool === name ? {} : { tool: name }),
  });
  return (
    <div className="toolbar">
      <div className="float">
        <Search />
        <Button look="quiet" icon={Plus} label={t("Add")} onClick={onAdd}>
          <span>{t("Add")}</span>
        </Button>
        <Menu
          icon={FileText}
          label={t("Documents")}
          text={t("Documents")}
          choices={graph.documents.map((file) => ({ name: file, choose: () => show({ file }) }))}
        />
        <LabelMenu />
        <Button icon={Scale} label={t("Decisions")} {...toggle("decisions")} />
        {graph.nodes.some((step) => step.gate) && (
          <Button look="quiet" icon={FlaskConical} label={t("Try outputs")} {...toggle("try")}>
            <span>{t("Try outputs")}</span>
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
    </div>
  );
}
