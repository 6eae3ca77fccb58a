import { call } from "../api/client";
import type { Draft, Edit } from "../api/types";

type Decision = "approve" | "reject" | "review" | "commit" | "rebase" | "discard";

interface Details {
  message?: string;
  commit?: boolean;
  overrule?: string;
  undo?: boolean;
  edits?: Edit[];
}

/** Acts on a stored draft. The digest binds the act to the version that was on the screen. */
export const decide = (draft: Draft, decision: Decision, details: Details = {}) =>
  call<Draft>(`drafts/${draft.draft}/${decision}`, { seen: draft.digest, ...details });
