import { Check } from "lucide-react";
import { useAction } from "../api/action";
import { call } from "../api/client";
import type { Inbox } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Diagnostics, FailureNotice } from "../parts/Notice";
import { ReadAgain, useRead } from "../review/ReadAgain";
import { toast } from "../shell/Toasts";

export function HandEdits({ inbox: { digest, unconfirmed }, onDecided }: { inbox: Inbox; onDecided: () => void }) {
  const { busy, failure, run } = useAction();
  const { unread, markRead } = useRead(digest);
  const confirm = () =>
    run("confirm", async () => {
      await call("confirm", { seen: digest });
      toast(t("Confirmed"));
      onDecided();
    });
  return (
    <div className="detail-body stack">
      <header className="detail-head">
        <h2>{t("Hand edits")}</h2>
        <p className="muted">
          {t(
            "These loosen the plan, and flow cannot tell who made them. Agents cannot finish the steps concerned until you confirm them or commit them to git.",
          )}
        </p>
      </header>
      {unread && <ReadAgain onRead={markRead} />}
      <Diagnostics list={unconfirmed} />
      <FailureNotice failure={failure} />
      <div className="row end">
        <Button look="primary" icon={Check} disabled={unread} busy={busy !== ""} onClick={confirm}>
          {t("Confirm all")}
        </Button>
      </div>
    </div>
  );
}
