import { useState } from "react";
import type { Draft } from "../api/types";
import { t } from "../i18n";

export const loosens = (draft: Draft) => draft.class === "protected";

/** Whether all that makes a draft a person's to approve is that it adds to the goal. */
export function onlySetsGoal({ effects }: Draft) {
  const grave = effects.filter((effect) => effect.loosens);
  return grave.length > 0 && grave.every((effect) => effect.sets_goal);
}

/** Where a draft stands, whether or not the plan has moved since. */
export const standingOf = (draft: Draft) => draft.standing ?? draft.state;

/** What a person must say in so many words before they agree to a draft, or "". */
export function graveness(draft: Draft): string {
  const rejected = standingOf(draft) === "rejected";
  if (rejected && loosens(draft)) return t("I overrule the rejection, and mean to loosen the plan");
  if (rejected) return t("I overrule the rejection");
  if (!loosens(draft) || standingOf(draft) === "approved") return "";
  return onlySetsGoal(draft) ? t("I mean to set the goal") : t("I mean to loosen the plan");
}

/** A box to tick, if there is a statement. The tick holds only for that statement, on that version. */
export function useConsent(statement: string, version: string) {
  const [ticked, setTicked] = useState("");
  const subject = `${version} ${statement}`;
  const box = statement && (
    <label className="consent">
      <input type="checkbox" checked={ticked === subject} onChange={(event) => setTicked(event.target.checked ? subject : "")} />
      {statement}
    </label>
  );
  return { given: !statement || ticked === subject, box };
}
