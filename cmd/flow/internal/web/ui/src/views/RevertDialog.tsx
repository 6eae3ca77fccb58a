import { useAction } from "../api/action";
import { call } from "../api/client";
import { useQuery } from "../api/query";
import type { Review } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { FailureNotice, Notice } from "../parts/Notice";
import { useConsent } from "../review/Consent";
import { Diff } from "../review/Diff";
import { Findings } from "../review/Findings";
import { ReadAgain, useRead } from "../review/ReadAgain";
import { toast } from "../shell/Toasts";
import { go } from "../state/place";

/** The whole plan goes back to the revision; or with a path, that file; or with its parent, only what the revision changed. */
export interface Revert {
  title: string;
  target: { revision: string; parent?: string; path?: string };
  /** How many later revisions go with it. */
  later?: number;
}

export function RevertDialog({ revert: { title, target, later = 0 }, onClose }: { revert: Revert; onClose: () => void }) {
  const { data, error } = useQuery<Review>("take-back", { body: target });
  const review = error ? undefined : data;
  const { unread, markRead } = useRead(data?.digest ?? "");
  const { busy, failure, run } = useAction();
  const consent = useConsent(
    later > 0 ? t("I mean to undo {n} later revision|I mean to undo {n} later revisions", { n: later }) : "",
    data?.digest ?? "",
  );
  const ready = review?.diff && review.diagnostics.length === 0 && !unread && consent.given;
  const revert = () =>
    run("revert", async () => {
      await call("take-back", { ...target, seen: review?.digest });
      toast(t("Reverted"));
      onClose();
      go({ item: "" });
    });
  const footer = (
    <>
      {consent.box}
      <span className="grow" />
      <Button type="submit" look="primary" disabled={!ready} busy={busy !== ""}>
        {t("Revert")}
      </Button>
    </>
  );
  return (
    <Dialog wide title={title} onClose={onClose} onSubmit={ready ? revert : undefined} footer={footer}>
      {later > 0 && <Notice tone="warning" title={t("All that was changed in the plan since then is undone too.")} />}
      <p className="muted">{t("These changes become a new revision. The history is kept.")}</p>
      {unread && !busy && <ReadAgain onRead={markRead} />}
      {!busy && <FailureNotice failure={failure ?? error} />}
      {review && <Findings review={review} />}
      {review && (review.diff ? <Diff text={review.diff} /> : <p className="muted">{t("No file differs.")}</p>)}
    </Dialog>
  );
}
