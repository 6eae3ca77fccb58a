import { useAction } from "../api/action";
import { call } from "../api/client";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { FailureNotice } from "../parts/Notice";
import { ReadAgain, useRead } from "../review/ReadAgain";
import { RevisionDiff } from "../review/RevisionDiff";
import { toast } from "../shell/Toasts";
import { go } from "../state/place";
import { usePlan } from "../state/plan";

export function RevertDialog({ revision, onClose }: { revision: string; onClose: () => void }) {
  const seen = usePlan().graph.revision;
  const { unread, markRead } = useRead(seen);
  const { busy, failure, run } = useAction();
  const revert = () =>
    run("revert", async () => {
      await call("revert", { revision, seen });
      toast(t("Reverted"));
      onClose();
      go({ item: "" });
    });
  return (
    <Dialog
      wide
      title={t("Revert to {revision}", { revision })}
      onClose={onClose}
      onSubmit={revert}
      footer={
        <Button type="submit" look="primary" disabled={unread} busy={busy !== ""}>
          {t("Revert")}
        </Button>
      }
    >
      <p className="muted">{t("These changes become a new revision. The history is kept.")}</p>
      {unread && !busy && <ReadAgain onRead={markRead} />}
      <FailureNotice failure={failure} />
      <RevisionDiff from="" to={revision} />
    </Dialog>
  );
}
