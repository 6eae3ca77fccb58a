import { GitMerge } from "lucide-react";
import { useAction } from "../api/action";
import { useQuery } from "../api/query";
import type { Review } from "../api/types";
import { t } from "../i18n";
import { firstLine } from "../i18n/format";
import { Button } from "../parts/Button";
import { Byline } from "../parts/Byline";
import { FailureNotice, Notice } from "../parts/Notice";
import { Section } from "../parts/Section";
import { decide } from "../review/decide";
import { Diff } from "../review/Diff";
import { Bullets, Findings } from "../review/Findings";
import { GraphChanges } from "../review/GraphChanges";
import { ReadAgain, useRead } from "../review/ReadAgain";
import { WhatMoved } from "../review/RevisionDiff";
import { Verdicts } from "../review/Verdicts";
import { go } from "../state/place";
import { Decisions } from "./Decisions";
import { DraftBadges } from "./DraftBadges";

export function DraftDetail({ id, onDecided }: { id: string; onDecided: () => void }) {
  const { data, error } = useQuery<Review>(`drafts/${id}`);
  return data ? (
    <Loaded review={data} onDecided={onDecided} />
  ) : (
    <div className="detail-body">
      <FailureNotice failure={error} />
    </div>
  );
}

function Loaded({ review, onDecided }: { review: Review; onDecided: () => void }) {
  const { unread: amended, markRead } = useRead(review.digest);
  const { busy, failure, run } = useAction();
  const rebase = () => run("rebase", async () => markRead((await decide(review, "rebase")).digest));
  const title = firstLine(review.message);
  const rest = review.message.trim().slice(title.length).trim();
  return (
    <>
      <div className="detail-body stack">
        <header className="detail-head">
          <h2>{title}</h2>
          <div className="row wrap">
            <DraftBadges draft={review} />
            <Byline name={review.author} agent={review.agent} time={review.time} />
            <code className="muted">{review.draft}</code>
          </div>
          {rest && <p className="verbatim">{rest}</p>}
        </header>
        {amended && !busy && <ReadAgain onRead={markRead} />}
        {review.state === "stale" && (
          <Notice
            tone="info"
            title={t("The plan has moved since this was written")}
            actions={
              <Button icon={GitMerge} busy={busy !== ""} disabled={amended} onClick={rebase}>
                {t("Rebase")}
              </Button>
            }
          >
            <WhatMoved since={review.base} />
          </Notice>
        )}
        <FailureNotice failure={failure} />
        <Findings review={review} />
        {review.overlaps.map((other) => (
          <Notice
            key={other.draft}
            tone="info"
            title={t("A draft by {name} also changes {files}", { name: other.author, files: other.files.join(", ") })}
            actions={<Button onClick={() => go({ item: other.draft })}>{t("Open")}</Button>}
          />
        ))}
        <Verdicts draft={review} />
        <Diff text={review.diff} />
        <GraphChanges draft={review.draft} />
        {review.must_nots.length > 0 && (
          <Section title={t("The goal forbids")}>
            <Bullets lines={review.must_nots} />
          </Section>
        )}
      </div>
      <Decisions review={review} held={amended} onDecided={onDecided} />
    </>
  );
}
