import { useState } from "react";
import type { Draft } from "../api/types";
import { t } from "../i18n";

export const loosens = (draft: Draft) => draft.class === "protected";

/** Where a draft stands, whether or not the plan has moved since. */
export const standingOf = (draft: Draft) => draft.standing ?? draft.state;

/** What a person must say in so many words before they agree to a draft, or "". */
export function graveness(draft: Draft): string {
  const rejected = standingOf(draft) === "rejected";
  if (rejected && loosens(draft)) return t("I overrule the rejection, and mean to loosen the plan");
  if (rejected) return t("I overrule the rejection");
  return loosens(draft) && standingOf(draft) !== "approved" ? t("I mean to loosen the plan") : "";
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
