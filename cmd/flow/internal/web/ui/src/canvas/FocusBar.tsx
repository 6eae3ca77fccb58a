import { Focus, Tag } from "lucide-react";
import { useEffect } from "react";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { go } from "../state/place";
import { usePlan } from "../state/plan";

/** Says how the canvas is narrowed: around a step, to a label, or both. */
export function FocusBar({
  centre,
  label,
  shown,
  canWiden,
}: {
  centre?: string;
  label: string;
  shown: number;
  canWiden: boolean;
}) {
  const total = usePlan().graph.nodes.length;
  // The centre stays where it has got to, while other steps are selected or finished.
  useEffect(() => {
    if (centre) go({ focus: centre });
  }, [centre]);
  return (
    <div className="focus-bar float" role="status">
      {centre ? <Focus /> : <Tag />}
      <span className="clip">
        {centre
          ? t("{shown} of {total} steps, around {step}", { shown, total, step: centre }) + (label && ` · ${label}`)
          : t("{shown} of {total} steps, with the label {label}", { shown, total, label })}
      </span>
      {(canWiden || label) && (
        <Button look="quiet" onClick={() => go({ focus: "", label: "" })}>
          {t("Show all")}
        </Button>
      )}
    </div>
  );
}
