import { Bot, Check, Trash2 } from "lucide-react";
import { useRef } from "react";
import { useAction } from "../api/action";
import type { Review } from "../api/types";
import { askReviewer } from "../draft/submit";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { FailureNotice } from "../parts/Notice";
import { useKeys } from "../parts/useKeys";
import { graveness, standingOf, useConsent } from "../review/Consent";
import { decide } from "../review/decide";
import { usePlan } from "../state/plan";
import { useUnsent } from "../state/unsent";

/** What a person can do with an open draft. None of it opens another, so no click or key can reach one that is unread. */
export function Decisions({ review, held }: { review: Review; held: boolean }) {
  const { roles } = usePlan().graph;
  const [message, setMessage, sent] = useUnsent(review.draft);
  const reason = useRef<HTMLInputElement>(null);
  const { busy, failure, run } = useAction();
  const consent = useConsent(graveness(review), review.digest);
  const act = (name: string, decision: "approve" | "reject" | "discard", commit = false) =>
    run(name, async () => {
      await decide(review, decision, { message, commit });
      if (sent()) reason.current?.blur();
    });
  const unfit = held || standingOf(review) === "invalid" || review.conflicts !== undefined;
  const barred = unfit || !consent.given;
  const approved = standingOf(review) === "approved";
  const commit = () =>
    review.state === "approved" ? run("commit", () => decide(review, "commit")) : act("commit", "approve", true);
  function reject() {
    if (!held && reason.current?.reportValidity()) act("reject", "reject");
  }
  useKeys({ A: barred ? undefined : commit }, { deliberate: true });
  useKeys({ r: () => reason.current?.focus() });
  return (
    <footer className="decisions">
      <FailureNotice failure={failure} />
      {!unfit && consent.box}
      <div className="row wrap">
        <input
          ref={reason}
          required
          pattern=".*\S.*"
          className="grow"
          aria-label={t("Reason")}
          placeholder={t("A reason, if you reject it")}
          value={message}
          onChange={(event) => setMessage(event.target.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && !event.nativeEvent.isComposing) reject();
          }}
        />
        <Button icon={Trash2} label={t("Discard")} disabled={held} onClick={() => act("discard", "discard")} />
        {roles.length > 0 && (
          <Button icon={Bot} disabled={unfit} busy={busy === "review"} onClick={() => run("review", () => askReviewer(review))}>
            {t("Ask the reviewer")}
          </Button>
        )}
        <Button look="danger" disabled={held} busy={busy === "reject"} onClick={reject}>
          {t("Reject")}
        </Button>
        <Button disabled={barred || approved} busy={busy === "approve"} onClick={() => act("approve", "approve")}>
          {t("Approve")}
        </Button>
        <Button look="primary" icon={Check} disabled={barred} busy={busy === "commit"} onClick={commit}>
          {approved ? t("Commit") : t("Approve and commit")}
        </Button>
      </div>
    </footer>
  );
}
