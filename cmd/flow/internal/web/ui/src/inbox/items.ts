import type { Draft, Inbox } from "../api/types";
import { standingOf } from "../review/Consent";

export const handEdits = "hand-edits";

/** A draft that is rejected or invalid waits for its author. */
export const isWithAuthor = (draft: Draft) => ["rejected", "invalid"].includes(standingOf(draft));

/** The key of each thing that waits for the person, in the order shown. */
export function itemsOf(inbox?: Inbox): string[] {
  if (!inbox) return [];
  return [
    ...inbox.drafts.filter((draft) => !isWithAuthor(draft)).map((draft) => draft.draft),
    ...inbox.questions.map((question) => question.id),
    ...(inbox.unconfirmed.length > 0 ? [handEdits] : []),
  ];
}
