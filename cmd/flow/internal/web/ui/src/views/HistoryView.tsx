import { RotateCcw } from "lucide-react";
import { useState } from "react";
import { useQuery } from "../api/query";
import type { Revision } from "../api/types";
import { t } from "../i18n";
import { firstLine } from "../i18n/format";
import { Button } from "../parts/Button";
import { Byline } from "../parts/Byline";
import { FailureNotice } from "../parts/Notice";
import { Split, SplitRow } from "../parts/Split";
import { RevisionDiff } from "../review/RevisionDiff";
import { usePlace } from "../state/place";
import { RevertDialog } from "./RevertDialog";

// A revert brings an earlier revision's digest back, so the digest alone names no entry.
const keyOf = (entry: Revision) => `${entry.revision}@${entry.time}`;

function titleOf({ author, message }: Revision) {
  if (author) return firstLine(message);
  return message === "edited by hand" ? t("Edited by hand") : message === "first seen" ? t("First seen") : message;
}

const By = ({ entry }: { entry: Revision }) => (
  <Byline name={entry.author || t("author unknown")} agent={entry.agent} time={entry.time} />
);

export function HistoryView() {
  const [limit, setLimit] = useState(100);
  const { data = [], error } = useQuery<Revision[]>(`history?limit=${limit}`, { unhurried: true });
  const wanted = usePlace((place) => place.item);
  const open = data.find((entry) => keyOf(entry) === wanted) ?? data[0];
  if (!open)
    return (
      <div className="page">
        <FailureNotice failure={error} />
      </div>
    );
  const list = (
    <>
      <h3>{t("Revisions")}</h3>
      {data.map((entry, i) => (
        <SplitRow key={keyOf(entry)} item={keyOf(entry)} current={keyOf(open)} title={titleOf(entry)}>
          <By entry={entry} />
          {i === 0 && (
            <span className="badge" data-tone="ready">
              {t("current")}
            </span>
          )}
        </SplitRow>
      ))}
      {data.length === limit && (
        <div className="more">
          <Button look="quiet" onClick={() => setLimit(limit * 3)}>
            {t("Show older")}
          </Button>
        </div>
      )}
    </>
  );
  return (
    <Split label={t("History")} keys={data.map(keyOf)} current={keyOf(open)} list={list}>
      <Detail entry={open} current={open.revision === data[0]?.revision} />
    </Split>
  );
}

function Detail({ entry, current }: { entry: Revision; current: boolean }) {
  const [target, setTarget] = useState("");
  const rest = entry.message.trim().slice(firstLine(entry.message).length).trim();
  return (
    <div className="detail-body stack">
      <header className="detail-head">
        <div className="row">
          <h2 className="grow">{titleOf(entry)}</h2>
          {!current && (
            <Button icon={RotateCcw} onClick={() => setTarget(entry.revision)}>
              {t("Revert to this")}
            </Button>
          )}
          {current && entry.parent && (
            <Button icon={RotateCcw} onClick={() => setTarget(entry.parent)}>
              {t("Undo this")}
            </Button>
          )}
        </div>
        <div className="row wrap">
          <By entry={entry} />
          <code className="muted">{entry.revision}</code>
          {entry.approvers.length > 0 && (
            <span className="badge" data-tone="done">
              {t("approved by {name}", { name: entry.approvers.join(", ") })}
            </span>
          )}
        </div>
        {rest && <p className="verbatim">{rest}</p>}
      </header>
      {entry.parent ? (
        <RevisionDiff from={entry.parent} to={entry.revision} />
      ) : (
        <p className="muted">{t("The history starts here.")}</p>
      )}
      {target && <RevertDialog revision={target} onClose={() => setTarget("")} />}
    </div>
  );
}
