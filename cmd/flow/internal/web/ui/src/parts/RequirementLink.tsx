import type { Requirement } from "../api/types";
import { t } from "../i18n";
import { show } from "../state/place";

export function RequirementLink({ id }: { id: string }) {
  return (
    <button type="button" className="id mono link" onClick={() => show({ requirement: id })}>
      {id}
    </button>
  );
}

const tones = { met: "done", open: "ready", unserved: "warning", "must-not": "waiting", rejected: "error" };

export function RequirementBadge({ requirement: { state, verdict } }: { requirement: Requirement }) {
  const word = verdict === "rejected" ? verdict : state;
  return (
    <span className="badge" data-tone={tones[word]}>
      {t(word)}
    </span>
  );
}
