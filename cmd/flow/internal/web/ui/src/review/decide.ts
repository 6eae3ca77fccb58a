import { call } from "../api/client";
import type { Draft } from "../api/types";

type Decision = "approve" | "reject" | "review" | "commit" | "rebase" | "discard";

/** Acts on a stored draft. The digest binds a verdict to the version that was on the screen. */
export const decide = (draft: Draft, decision: Decision, more: { message?: string; commit?: boolean; overrule?: string } = {}) =>
  call<Draft>(`drafts/${draft.draft}/${decision}`, { seen: draft.digest, ...more });
