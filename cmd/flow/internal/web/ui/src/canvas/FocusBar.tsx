import { Focus } from "lucide-react";
import { useEffect } from "react";
import type { Step } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { go } from "../state/place";
import { usePlan } from "../state/plan";

export function FocusBar({ centre, shown, canWiden }: { centre: Step; shown: number; canWiden: boolean }) {
  const total = usePlan().graph.nodes.length;
  // The centre stays where it has got to, while other steps are selected or finished.
  useEffect(() => go({ focus: centre.id }), [centre.id]);
  return (
    <div className="focus-bar float" role="status">
      <Focus />
      <span className="clip">{t("{shown} of {total} steps, around {step}", { shown, total, step: centre.id })}</span>
      {canWiden && (
        <Button look="quiet" onClick={() => go({ focus: "" })}>
          {t("Show all")}
        </Button>
      )}
    </div>
  );
}
