import { Inbox as InboxIcon } from "lucide-react";
import { useEffect, useState } from "react";
import type { Query } from "../api/query";
import type { Draft, Inbox } from "../api/types";
import { t } from "../i18n";
import { sayFirstLine, sayTitle } from "../i18n/engine";
import { Byline } from "../parts/Byline";
import { Empty } from "../parts/Empty";
import { FailureNotice } from "../parts/Notice";
import { Split, SplitRow } from "../parts/Split";
import { go, usePlace } from "../state/place";
import { DraftBadges } from "./DraftBadges";
import { DraftDetail } from "./DraftDetail";
import { HandEdits } from "./HandEdits";
import { handEdits, isWithAuthor, itemsOf } from "./items";
import { Outcome } from "./Outcome";
import { Question } from "./Question";

export function InboxView({ query: { data: inbox, error } }: { query: Query<Inbox> }) {
  const wanted = usePlace((place) => place.item);
  const waiting = itemsOf(inbox);
  const keys = [...waiting, ...(inbox?.drafts.filter(isWithAuthor).map((draft) => draft.draft) ?? [])];
  // What is being read stays when it is settled, here or elsewhere, so that no other draft slides under the pointer.
  const [reading, setReading] = useState({ item: "", place: 0 });
  const [answered, setAnswered] = useState("");
  const current = keys.includes(wanted) || (wanted !== "" && wanted === reading.item) ? wanted : (keys[0] ?? "");
  const place = waiting.indexOf(current);
  if (current !== reading.item || (place >= 0 && place !== reading.place)) setReading({ item: current, place });
  // What arrives later must not take the place of what is being read.
  useEffect(() => {
    if (current) go({ item: current });
  }, [current]);
  if (!inbox)
    return (
      <div className="page">
        <FailureNotice failure={error} />
      </div>
    );
  if (!current)
    return (
      <Empty
        icon={InboxIcon}
        title={t("Nothing waits for you")}
        text={t("Agents' drafts and questions arrive here, and so do hand edits that loosen the plan.")}
      />
    );

  const question = inbox.questions.find((other) => other.id === current);
  // Once it waits no longer, the item that has taken its place is next.
  const next = place < 0 && reading.place >= 0 ? (waiting[reading.place] ?? waiting[0]) : undefined;
  return (
    <Split label={t("Inbox")} keys={keys} current={current} next={next} list={<List inbox={inbox} current={current} />}>
      {question ? (
        <Question question={question} onAnswered={() => setAnswered(current)} />
      ) : current === handEdits ? (
        <HandEdits inbox={inbox} next={next} />
      ) : current.startsWith("d") ? (
        <DraftDetail id={current} next={next ?? waiting[place + 1] ?? waiting.find((key) => key !== current)} />
      ) : (
        <>
          <div className="detail-body" />
          <Outcome text={answered === current ? t("Answered") : t("This no longer waits for you")} next={next} />
        </>
      )}
    </Split>
  );
}

function Drafts({ title, drafts, current }: { title: string; drafts: Draft[]; current: string }) {
  return (
    <>
      {drafts.length > 0 && <h3>{title}</h3>}
      {drafts.map((draft) => (
        <SplitRow key={draft.draft} item={draft.draft} current={current} title={sayTitle(draft)}>
          <Byline name={draft.author} agent={draft.agent} time={draft.time} />
          <DraftBadges draft={draft} />
        </SplitRow>
      ))}
    </>
  );
}

function List({ inbox: { drafts, questions, unconfirmed }, current }: { inbox: Inbox; current: string }) {
  return (
    <>
      <Drafts title={t("Drafts")} drafts={drafts.filter((draft) => !isWithAuthor(draft))} current={current} />
      {questions.length > 0 && <h3>{t("Questions")}</h3>}
      {questions.map(({ id, text, author, agent, time }) => (
        <SplitRow key={id} item={id} current={current} title={sayFirstLine({ author, text })}>
          <Byline name={author} agent={agent} time={time} />
        </SplitRow>
      ))}
      {unconfirmed.length > 0 && (
        <>
          <h3>{t("Hand edits")}</h3>
          <SplitRow
            item={handEdits}
            current={current}
            title={t("{n} edit to confirm|{n} edits to confirm", { n: unconfirmed.length })}
          >
            <code className="clip muted">{[...new Set(unconfirmed.map((d) => d.file))].slice(0, 3).join(", ")}</code>
          </SplitRow>
        </>
      )}
      <Drafts title={t("Back with their authors")} drafts={drafts.filter(isWithAuthor)} current={current} />
    </>
  );
}
