import { Check } from "lucide-react";
import { useAction } from "../api/action";
import { call } from "../api/client";
import type { Inbox } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Diagnostics, FailureNotice } from "../parts/Notice";
import { toast } from "../shell/Toasts";

export function HandEdits({ inbox: { revision, unconfirmed } }: { inbox: Inbox }) {
  const { busy, failure, run } = useAction();
  const confirm = () => run("confirm", () => call("confirm", { seen: revision }).then(() => toast(t("Confirmed"))));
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
      <Diagnostics
        list={unconfirmed.map((d) => ({
          ...d,
          message: d.message.replace(/^unconfirmed hand edit: /, ""),
          hint: "",
          source: "",
        }))}
      />
      <FailureNotice failure={failure} />
      <div className="row end">
        <Button look="primary" icon={Check} busy={busy !== ""} onClick={confirm}>
          {t("Confirm all")}
        </Button>
      </div>
    </div>
  );
}
