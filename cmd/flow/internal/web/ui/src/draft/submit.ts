import { call, Refusal } from "../api/client";
import type { Draft, Review } from "../api/types";
import { t } from "../i18n";
import { decide } from "../review/decide";
import { toast } from "../shell/Toasts";
import { forgetProposed, useDraft } from "../state/draft";
import { summary } from "./describe";

export const isOpen = (draft: Draft) => draft.state !== "committed" && draft.state !== "discarded";

/** The stored draft that was made of these edits earlier, unless it has been closed since. */
async function earlier(): Promise<Draft | undefined> {
  const { proposed } = useDraft.getState();
  const draft = proposed && (await call<Review>(`drafts/${proposed.id}`).catch(() => undefined));
  return draft && isOpen(draft) ? draft : undefined;
}

/** Hands the edits to the engine. Asked again, it amends the draft that it made. */
async function propose(): Promise<Draft> {
  const amended = await earlier();
  const { actions, base, message } = useDraft.getState();
  const edits = actions.flat();
  const remember = (draft?: Draft) => draft && useDraft.setState({ proposed: { id: draft.draft, edits: JSON.stringify(edits) } });
  try {
    const draft = await call<Draft>("drafts", {
      edits,
      base,
      message: message.trim() || summary(actions),
      draft: amended?.draft,
    });
    remember(draft);
    return draft;
  } catch (error) {
    if (error instanceof Refusal) remember((error.result ?? undefined) as Draft | undefined);
    throw error;
  }
}

const lacksApproval = (error: unknown) =>
  error instanceof Refusal && ["rejected", "approval-required", "reply-required"].includes(error.failure.code);

export async function askReviewer(draft?: Draft) {
  try {
    await decide(draft ?? (await propose()), "review");
  } catch (error) {
    // A verdict other than approval is an answer, and is shown with the draft.
    if (!lacksApproval(error)) throw error;
  }
}

/** A draft that the engine will not commit without an approval is left in the inbox. */
export async function commit(overrule: boolean) {
  const draft = await propose();
  let committed = true;
  try {
    await decide(draft, "commit", overrule ? { overrule: draft.digest } : {});
  } catch (error) {
    if (!lacksApproval(error)) throw error;
    committed = false;
  }
  forgetProposed();
  toast(committed ? t("Committed: {title}", { title: draft.message }) : t("Sent to the inbox for approval"));
}

export async function withdraw() {
  const draft = await earlier();
  if (draft) await decide(draft, "discard");
  useDraft.setState({ proposed: null });
}
