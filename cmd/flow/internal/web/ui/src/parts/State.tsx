import { Ban, CircleCheck, CircleDashed, CircleDot, CirclePause, CirclePlay, CircleMinus, RefreshCw } from "lucide-react";
import type { Grade, State } from "../api/types";
import { t } from "../i18n";

// Each state has a shape too, for those who cannot tell the colours apart.
const icons = {
  waiting: CircleDashed,
  ready: CirclePlay,
  doing: CircleDot,
  blocked: CirclePause,
  done: CircleCheck,
  outdated: RefreshCw,
  skipped: CircleMinus,
  dropped: Ban,
};

export function StateIcon({ state }: { state: State }) {
  const Icon = icons[state];
  return <Icon className="toned" data-tone={state} role="img" aria-label={t(state)} />;
}

export function StateBadge({ state }: { state: State }) {
  return (
    <span className="badge" data-tone={state}>
      {t(state)}
    </span>
  );
}

/** How well a finish was shown. All but a plain "proven" deserves a look. */
export function GradeMark({ grade, testsChanged }: { grade: Grade; testsChanged?: boolean | undefined }) {
  return (
    <span className="toned" data-tone={grade === "proven" && !testsChanged ? "done" : "warning"}>
      {t(grade)}
      {testsChanged && ` · ${t("tests changed")}`}
    </span>
  );
}
