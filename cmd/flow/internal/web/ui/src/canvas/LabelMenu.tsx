import { Tag } from "lucide-react";
import { useMemo } from "react";
import { t } from "../i18n";
import { Menu } from "../parts/Menu";
import { go, usePlace } from "../state/place";
import { usePlan } from "../state/plan";
import { sameLabel } from "./narrowing";

/** Narrows the canvas to the steps with one label. */
export function LabelMenu() {
  const { nodes } = usePlan().graph;
  const label = usePlace((place) => place.label);
  const labels = useMemo(() => {
    const uses = nodes.flatMap((step) => [...new Set(step.labels?.map((name) => name.normalize().toLowerCase()))]);
    return [...Map.groupBy(uses.sort(), (name) => name)];
  }, [nodes]);
  if (labels.length === 0 && !label) return null;
  const choices = labels.map(([name, uses]) => ({
    name,
    detail: String(uses.length),
    chosen: sameLabel(name, label),
    choose: () => go({ label: name, focus: "" }),
  }));
  const all = { name: t("All steps"), chosen: !label, choose: () => go({ label: "" }) };
  return <Menu icon={Tag} label={t("Labels")} choices={[all, ...choices]} />;
}
