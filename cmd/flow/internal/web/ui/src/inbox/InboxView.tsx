import { Inbox as InboxIcon } from "lucide-react";
import { useEffect, useState } from "react";
import type { Query } from "../api/query";
import type { Inbox } from "../api/types";
import { t } from "../i18n";
import { firstLine } from "../i18n/format";
import { Byline } from "../parts/Byline";
import { Empty } from "../parts/Empty";
import { FailureNotice } from "../parts/Notice";
import { Split, SplitRow } from "../parts/Split";
import { go, usePlace } from "../state/place";
import { DraftBadges } from "./DraftBadges";
import { DraftDetail } from "./DraftDetail";
import { HandEdits } from "./HandEdits";
import { handEdits, itemsOf } from "./items";
import { Question } from "./Question";

export function InboxView({ query: { data: inbox, error } }: { query: Query<Inbox> }) {
  const wanted = usePlace((place) => place.item);
  const keys = itemsOf(inbox);
  // If what is being read is settled elsewhere, no other draft may slide under the pointer.
  const [reading, setReading] = useState({ item: "", decided: false });
  const stays = keys.includes(wanted) || (wanted === reading.item && !reading.decided && wanted !== "" && keys.length > 0);
  const current = stays ? wanted : (keys[0] ?? "");
  if (current !== reading.item) setReading({ item: current, decided: false });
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

  const draft = inbox.drafts.find((other) => other.draft === current);
  const question = inbox.questions.find((other) => other.id === current);
  function next() {
    if (usePlace.getState().item !== current) return; // the person went on without waiting
    setReading({ item: current, decided: true });
    go({ item: keys[keys.indexOf(current) + 1] ?? current });
  }
  return (
    <Split label={t("Inbox")} keys={keys} current={current} list={<List inbox={inbox} current={current} />}>
      {draft && <DraftDetail id={draft.draft} onDecided={next} />}
      {question && <Question question={question} onDecided={next} />}
      {current === handEdits && keys.includes(current) && <HandEdits inbox={inbox} onDecided={next} />}
      {!keys.includes(current) && (
        <Empty
          icon={InboxIcon}
          title={t("This no longer waits for you")}
          text={t("It was settled elsewhere. Choose another from the list.")}
        />
      )}
    </Split>
  );
}

function List({ inbox: { drafts, questions, unconfirmed }, current }: { inbox: Inbox; current: string }) {
  return (
    <>
      {drafts.length > 0 && <h3>{t("Drafts")}</h3>}
      {drafts.map((draft) => (
        <SplitRow key={draft.draft} item={draft.draft} current={current} title={firstLine(draft.message)}>
          <Byline name={draft.author} agent={draft.agent} time={draft.time} />
          <DraftBadges draft={draft} />
        </SplitRow>
      ))}
      {questions.length > 0 && <h3>{t("Questions")}</h3>}
      {questions.map(({ id, text, author, agent, time }) => (
        <SplitRow key={id} item={id} current={current} title={firstLine(text)}>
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
    </>
  );
}
