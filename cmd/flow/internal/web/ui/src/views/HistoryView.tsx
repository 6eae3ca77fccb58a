import { RotateCcw, Undo2 } from "lucide-react";
import { useRef, useState } from "react";
import { useQuery } from "../api/query";
import type { Revision } from "../api/types";
import { t } from "../i18n";
import { sayTitle } from "../i18n/engine";
import { afterFirstLine } from "../i18n/format";
import { Button } from "../parts/Button";
import { Byline } from "../parts/Byline";
import { FailureNotice } from "../parts/Notice";
import { DetailBody, Split, SplitRow } from "../parts/Split";
import { useKeys } from "../parts/useKeys";
import { RevisionDiff } from "../review/RevisionDiff";
import { usePlace } from "../state/place";
import { type Revert, RevertDialog } from "./RevertDialog";

// A revert brings an earlier revision's digest back, so the digest alone names no entry.
const keyOf = (entry: Revision) => `${entry.revision}@${entry.time}`;

const nameOf = (path: string) => path.replace(/^steps\/([^/]+)\/STEP\.md$/, "$1");

function titleOf({ author, message, files }: Revision) {
  if (author) return sayTitle({ author, message, files });
  if (message !== "edited by hand") return message === "first seen" ? t("First seen") : message;
  return t("Edited by hand: {files}", { files: files.slice(0, 3).map(nameOf).join(t(", ")) + (files.length > 3 ? "…" : "") });
}

function matches(entry: Revision, search: string) {
  const text = [titleOf(entry), entry.message, entry.author, entry.revision, ...entry.files].join("\n").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

const By = ({ entry }: { entry: Revision }) => (
  <Byline name={entry.author || t("author unknown")} agent={entry.agent} time={entry.time} />
);

export function HistoryView() {
  const [limit, setLimit] = useState(100);
  const [search, setSearch] = useState("");
  const [revert, setRevert] = useState<Revert>();
  const field = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => field.current?.focus() });
  const { data = [], error } = useQuery<Revision[]>(`history?limit=${search ? 0 : limit}`, { unhurried: true });
  const found = search ? data.filter((entry) => matches(entry, search)) : data;
  const shown = found.slice(0, limit);
  const wanted = usePlace((place) => place.item);
  const open = shown.find((entry) => keyOf(entry) === wanted) ?? shown[0];
  if (data.length === 0)
    return (
      <div className="page">
        <FailureNotice failure={error} />
      </div>
    );
  const current = open ? keyOf(open) : "";
  const list = (
    <>
      <input
        ref={field}
        type="search"
        aria-label={t("Search the history")}
        placeholder={t("Search the history")}
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      {shown.map((entry) => (
        <SplitRow key={keyOf(entry)} item={keyOf(entry)} current={current} title={titleOf(entry)}>
          <By entry={entry} />
          {entry === data[0] && (
            <span className="badge" data-tone="ready">
              {t("current")}
            </span>
          )}
        </SplitRow>
      ))}
      {shown.length === limit && (
        <div className="more">
          <Button look="quiet" onClick={() => setLimit(limit * 3)}>
            {t("Show older")}
          </Button>
        </div>
      )}
    </>
  );
  return (
    <>
      <Split label={t("History")} keys={shown.map(keyOf)} current={current} list={list}>
        {open ? (
          <Detail entry={open} later={data.indexOf(open)} onRevert={setRevert} />
        ) : (
          <p className="detail-body muted">{t("No revision matches.")}</p>
        )}
      </Split>
      {revert && <RevertDialog revert={revert} onClose={() => setRevert(undefined)} />}
    </>
  );
}

function Detail({ entry, later, onRevert }: { entry: Revision; later: number; onRevert: (revert: Revert) => void }) {
  const { revision, parent } = entry;
  const rest = afterFirstLine(entry.message);
  const restore = (path: string) => (
    <Button
      look="quiet"
      onClick={() =>
        onRevert({ title: t("Restore {file} as it was before", { file: path }), target: { revision: parent, path } })
      }
    >
      {t("Restore")}
    </Button>
  );
  return (
    <DetailBody>
      <header className="detail-head">
        <div className="row wrap">
          <h2 className="grow">{titleOf(entry)}</h2>
          {parent && (
            <Button
              icon={Undo2}
              onClick={() => onRevert({ title: t("Undo: {title}", { title: titleOf(entry) }), target: { revision, parent } })}
            >
              {t("Undo this")}
            </Button>
          )}
          {later > 0 && (
            <Button
              icon={RotateCcw}
              onClick={() => onRevert({ title: t("Revert to {revision}", { revision }), target: { revision }, later })}
            >
              {t("Revert to this")}
            </Button>
          )}
        </div>
        <div className="row wrap">
          <By entry={entry} />
          <code className="muted">{revision}</code>
          {entry.approvers.length > 0 && (
            <span className="badge" data-tone="done">
              {t("approved by {name}", { name: entry.approvers.join(", ") })}
            </span>
          )}
        </div>
        {rest && <p className="verbatim">{rest}</p>}
      </header>
      {parent ? (
        <RevisionDiff from={parent} to={revision} action={restore} />
      ) : (
        <p className="muted">{t("The history starts here.")}</p>
      )}
    </DetailBody>
  );
}
