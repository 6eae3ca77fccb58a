import type { Inbox } from "../api/types";

export const handEdits = "hand-edits";

/** The key of each thing that waits, in the order shown. */
export function itemsOf(inbox?: Inbox): string[] {
  if (!inbox) return [];
  return [
    ...inbox.drafts.map((draft) => draft.draft),
    ...inbox.questions.map((question) => question.id),
    ...(inbox.unconfirmed.length > 0 ? [handEdits] : []),
  ];
}
