import type { Draft } from "../api/types";
import { t } from "../i18n";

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
      {draft.class === "protected" && (
        <span className="badge" data-tone="warning">
          {t("loosens")}
        </span>
      )}
      <span className="badge" data-tone={tones[draft.state]}>
        {t(draft.state)}
      </span>
    </>
  );
}
