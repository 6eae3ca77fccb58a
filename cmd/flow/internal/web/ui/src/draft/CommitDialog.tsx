import { Bot, GitMerge } from "lucide-react";
import { useEffect, useState } from "react";
import { useAction } from "../api/action";
import { useQuery } from "../api/query";
import { session } from "../api/session";
import type { Review } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { FailureNotice, Notice } from "../parts/Notice";
import { standingOf, useConsent } from "../review/Consent";
import { Diff } from "../review/Diff";
import { Findings } from "../review/Findings";
import { WhatMoved } from "../review/RevisionDiff";
import { Verdicts } from "../review/Verdicts";
import { undo, useDraft } from "../state/draft";
import { show, usePlace } from "../state/place";
import { usePlan } from "../state/plan";
import { summary } from "./describe";
import { Misfits } from "./Misfits";
import { useStanding } from "./standing";
import { askReviewer, commit, withdraw } from "./submit";

export function CommitDialog({ onClose }: { onClose: () => void }) {
  const { review, roles, nodes } = usePlan().graph;
  const { actions, base, message, proposed } = useDraft();
  const { failed, moved, sound, rebase } = useStanding();
  const { busy, failure, run } = useAction();
  const [heard, setHeard] = useState<Review>();
  const rejected = heard !== undefined && standingOf(heard) === "rejected" && !session.actor.agent;
  const consent = useConsent(rejected ? t("I overrule the rejection") : "", heard?.digest ?? "");
  function discard() {
    if (nodes.some((step) => step.change === "added" && step.path === usePlace.getState().file)) show({});
    undo(actions.length);
    useDraft.setState({ message: "" });
    run("discard", () => withdraw().then(onClose));
  }
  const footer = (
    <>
      <Button look="danger" onClick={discard}>
        {t("Discard")}
      </Button>
      <span className="grow" />
      {consent.box}
      {roles.length > 0 && (
        <Button icon={Bot} disabled={!sound} busy={busy === "review"} onClick={() => run("review", askReviewer)}>
          {t("Ask the reviewer")}
        </Button>
      )}
      <Button type="submit" look="primary" disabled={!sound || !consent.given} busy={busy === "commit"}>
        {session.actor.agent ? t("Propose") : t("Commit")}
      </Button>
    </>
  );
  return (
    <Dialog wide title={t("Your draft")} onClose={onClose} onSubmit={() => run("commit", () => commit(rejected))} footer={footer}>
      <label className="field">
        {t("Message")}
        <input
          data-autofocus
          value={message}
          placeholder={summary(actions)}
          onChange={(event) => useDraft.setState({ message: event.target.value })}
        />
      </label>
      {moved && !busy && (
        <Notice
          tone="warning"
          title={t("The plan has moved")}
          actions={
            <Button icon={GitMerge} disabled={failed.length > 0} onClick={rebase}>
              {t("Rebase")}
            </Button>
          }
        >
          <p>
            {failed.length > 0
              ? t("Some of your edits no longer fit. Settle them below.")
              : t("Your edits fit on top of it, as shown below.")}
          </p>
          <WhatMoved since={base} />
        </Notice>
      )}
      {!busy && <Misfits />}
      <FailureNotice failure={failure} />
      {proposed?.edits === JSON.stringify(actions.flat()) && <Heard id={proposed.id} onHeard={setHeard} />}
      {review ? (
        <>
          <Findings review={review} />
          <Diff text={review.diff} />
        </>
      ) : (
        <p className="muted">{t("No file differs.")}</p>
      )}
    </Dialog>
  );
}

/** Follows the stored draft that was made of these edits. */
function Heard({ id, onHeard }: { id: string; onHeard: (draft?: Review) => void }) {
  const { data } = useQuery<Review>(`drafts/${id}`);
  useEffect(() => {
    onHeard(data);
    return () => onHeard(undefined);
  }, [data, onHeard]);
  return data && <Verdicts draft={data} />;
}
