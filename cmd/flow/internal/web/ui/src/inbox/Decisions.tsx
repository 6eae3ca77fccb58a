import { Bot, Check, Trash2 } from "lucide-react";
import { useRef, useState } from "react";
import { useAction } from "../api/action";
import type { Review } from "../api/types";
import { askReviewer, isOpen } from "../draft/submit";
import { type Message, t } from "../i18n";
import { Button } from "../parts/Button";
import { FailureNotice } from "../parts/Notice";
import { useKeys } from "../parts/useKeys";
import { decide } from "../review/decide";
import { toast } from "../shell/Toasts";
import { usePlan } from "../state/plan";

export function Decisions({ review, held, onDecided }: { review: Review; held: boolean; onDecided: () => void }) {
  const { roles } = usePlan().graph;
  const [message, setMessage] = useState("");
  const reason = useRef<HTMLInputElement>(null);
  const { busy, failure, run } = useAction();
  const act = (done: Message, action: () => Promise<unknown>) =>
    run(done, async () => {
      await action();
      toast(t(done));
      setMessage("");
      onDecided();
    });
  const closed = held || !isOpen(review);
  const barred = closed || review.state === "invalid";
  const approved = review.state === "approved";
  const commit = () =>
    act("Committed", () => (approved ? decide(review, "commit") : decide(review, "approve", { message, commit: true })));
  function reject() {
    if (reason.current?.reportValidity()) act("Rejected", () => decide(review, "reject", { message }));
  }
  useKeys({ A: barred ? undefined : commit }, { repeats: false });
  return (
    <footer className="decisions">
      <FailureNotice failure={failure} />
      <div className="row wrap">
        <input
          ref={reason}
          required
          className="grow"
          aria-label={t("Reason")}
          placeholder={t("A reason, which a rejection needs")}
          value={message}
          onChange={(event) => setMessage(event.target.value)}
        />
        <Button
          icon={Trash2}
          label={t("Discard")}
          disabled={closed}
          onClick={() => act("Discarded", () => decide(review, "discard"))}
        />
        {roles.length > 0 && (
          <Button icon={Bot} disabled={barred} busy={busy === "review"} onClick={() => run("review", () => askReviewer(review))}>
            {t("Ask the reviewer")}
          </Button>
        )}
        <Button look="danger" disabled={closed} busy={busy === "Rejected"} onClick={reject}>
          {t("Reject")}
        </Button>
        {!approved && (
          <Button
            disabled={barred}
            busy={busy === "Approved"}
            onClick={() => act("Approved", () => decide(review, "approve", { message }))}
          >
            {t("Approve")}
          </Button>
        )}
        <Button look="primary" icon={Check} disabled={barred} busy={busy === "Committed"} onClick={commit}>
          {approved ? t("Commit") : t("Approve and commit")}
        </Button>
      </div>
    </footer>
  );
}
