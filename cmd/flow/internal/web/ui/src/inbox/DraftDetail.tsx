import { useQuery } from "../api/query";
import type { Review } from "../api/types";
import { isOpen } from "../draft/submit";
import { t } from "../i18n";
import { sayTitle } from "../i18n/engine";
import { afterFirstLine } from "../i18n/format";
import { Button } from "../parts/Button";
import { Byline } from "../parts/Byline";
import { FailureNotice, Notice } from "../parts/Notice";
import { Section } from "../parts/Section";
import { DetailBody } from "../parts/Split";
import { Diff } from "../review/Diff";
import { Bullets, Findings } from "../review/Findings";
import { GraphChanges } from "../review/GraphChanges";
import { ReadAgain, useRead } from "../review/ReadAgain";
import { WhatMoved } from "../review/RevisionDiff";
import { Verdicts } from "../review/Verdicts";
import { go } from "../state/place";
import { Conflicts } from "./Conflicts";
import { Decisions } from "./Decisions";
import { DraftBadges } from "./DraftBadges";
import { DraftOutcome } from "./Outcome";

export function DraftDetail({ id, next }: { id: string; next?: string }) {
  const { data, error } = useQuery<Review>(`drafts/${id}`);
  return data ? (
    <Loaded review={data} next={next} />
  ) : (
    <div className="detail-body">
      <FailureNotice failure={error} />
    </div>
  );
}

function Loaded({ review, next }: { review: Review; next?: string }) {
  const { unread: amended, markRead } = useRead(review.digest);
  const open = isOpen(review);
  const title = sayTitle(review);
  const rest = afterFirstLine(review.message);
  return (
    <>
      <DetailBody>
        <header className="detail-head">
          <h2>{title}</h2>
          <div className="row wrap">
            <DraftBadges draft={review} />
            <Byline name={review.author} agent={review.agent} time={review.time} />
            <code className="muted">{review.draft}</code>
          </div>
          {rest && <p className="verbatim">{rest}</p>}
        </header>
        {amended && open && <ReadAgain onRead={markRead} />}
        {review.clashes && <Conflicts review={review} clashes={review.clashes} held={amended} onMerged={markRead} />}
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
        {review.state === "stale" && <WhatMoved since={review.base} />}
        {open && <GraphChanges draft={review.draft} />}
        {review.must_nots.length > 0 && (
          <Section title={t("The goal forbids")}>
            <Bullets lines={review.must_nots} />
          </Section>
        )}
      </DetailBody>
      {open ? <Decisions review={review} held={amended} /> : <DraftOutcome review={review} next={next} />}
    </>
  );
}
