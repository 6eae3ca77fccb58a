import { Bot, GitMerge } from "lucide-react";
import { useAction } from "../api/action";
import { useQuery } from "../api/query";
import { session } from "../api/session";
import type { Review } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { FailureNotice, Notice } from "../parts/Notice";
import { Diff } from "../review/Diff";
import { Findings } from "../review/Findings";
import { WhatMoved } from "../review/RevisionDiff";
import { Verdicts } from "../review/Verdicts";
import { drop, undo, useDraft } from "../state/draft";
import { usePlan } from "../state/plan";
import { describe, summary } from "./describe";
import { useStanding } from "./standing";
import { askReviewer, commit, withdraw } from "./submit";

export function CommitDialog({ onClose }: { onClose: () => void }) {
  const { review, roles } = usePlan().graph;
  const { actions, base, message, proposed } = useDraft();
  const { failed, moved, sound, rebase } = useStanding();
  const { busy, failure, run } = useAction();
  function discard() {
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
      {roles.length > 0 && (
        <Button icon={Bot} disabled={!sound} busy={busy === "review"} onClick={() => run("review", askReviewer)}>
          {t("Ask the reviewer")}
        </Button>
      )}
      <Button type="submit" look="primary" disabled={!sound} busy={busy === "commit"}>
        {session.actor.agent ? t("Propose") : t("Commit")}
      </Button>
    </>
  );
  return (
    <Dialog wide title={t("Your draft")} onClose={onClose} onSubmit={() => run("commit", commit)} footer={footer}>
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
              ? t("Some of your edits no longer fit. Drop them, then rebase.")
              : t("Your edits fit on top of it, as shown below.")}
          </p>
          <WhatMoved since={base} />
        </Notice>
      )}
      {!busy &&
        failed.map(({ action, failure }, i) => (
          <Notice
            key={i}
            tone="error"
            title={describe(action)}
            actions={<Button onClick={() => drop(action)}>{t("Drop this edit")}</Button>}
          >
            <p>{failure.message}</p>
            {action[0]?.op === "write" && (
              <details>
                <summary>{t("Your text")}</summary>
                <pre>{action[0].text}</pre>
              </details>
            )}
          </Notice>
        ))}
      <FailureNotice failure={failure} />
      {proposed?.edits === JSON.stringify(actions.flat()) && <Heard id={proposed.id} />}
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

function Heard({ id }: { id: string }) {
  const { data } = useQuery<Review>(`drafts/${id}`);
  return data && <Verdicts draft={data} />;
}
