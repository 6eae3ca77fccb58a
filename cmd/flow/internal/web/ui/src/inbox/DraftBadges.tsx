import type { Draft } from "../api/types";
import { t } from "../i18n";
import { loosens, onlySetsGoal, standingOf } from "../review/Consent";

const tones = {
  invalid: "error",
  rejected: "error",
  approved: "done",
  committed: "done",
  pending: "ready",
  stale: "waiting",
  discarded: "waiting",
};

export function DraftBadges({ draft }: { draft: Draft }) {
  return (
    <>
      {loosens(draft) && (
        <span className="badge" data-tone="warning">
          {onlySetsGoal(draft) ? t("sets the goal") : t("loosens")}
        </span>
      )}
      {draft.conflicts && (
        <span className="badge" data-tone="warning">
          {t("conflicts")}
        </span>
      )}
      <span className="badge" data-tone={tones[standingOf(draft)]}>
        {t(standingOf(draft))}
      </span>
    </>
  );
}
