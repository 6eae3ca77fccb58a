import { Check, Undo2 } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action";
import { call } from "../api/client";
import { useQuery } from "../api/query";
import type { Confirmation, Inbox } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { FailureNotice } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { Section } from "../parts/Section";
import { DetailBody } from "../parts/Split";
import { useConsent } from "../review/Consent";
import { Diff } from "../review/Diff";
import { Bullets } from "../review/Findings";
import { ReadAgain, useRead } from "../review/ReadAgain";
import { Outcome } from "./Outcome";

export function HandEdits({ inbox, next }: { inbox: Inbox; next?: string }) {
  const waiting = [...new Set(inbox.unconfirmed.map((d) => d.file))];
  // A file that is settled keeps its place, so that the next one's buttons do not slide under the pointer.
  const [files, setFiles] = useState(waiting);
  if (waiting.some((file) => !files.includes(file))) setFiles([...new Set([...files, ...waiting])]);
  return (
    <>
      <DetailBody>
        <header className="detail-head">
          <h2>{t("Hand edits")}</h2>
          <p className="muted">
            {t(
              "These loosen the plan, and flow cannot tell who made them. Agents cannot finish the steps concerned until you confirm them or commit them to git.",
            )}
          </p>
        </header>
        <Paged items={files} size={10}>
          {(file) => (
            <EditedFile key={file} path={file} effects={inbox.unconfirmed.filter((d) => d.file === file).map((d) => d.message)} />
          )}
        </Paged>
      </DetailBody>
      {waiting.length === 0 && <Outcome text={t("Every hand edit is settled")} next={next} />}
      {waiting.length > 1 && <KeepAll digest={inbox.digest} count={waiting.length} />}
    </>
  );
}

function EditedFile({ path, effects }: { path: string; effects: string[] }) {
  const { data, error } = useQuery<Confirmation>("hand-edit", { body: { path }, unhurried: true });
  const [said, setSaid] = useState(effects);
  if (effects.length > 0 && effects.join() !== said.join()) setSaid(effects);
  const waits = effects.length > 0;
  return (
    <Section title={path}>
      <Bullets said lines={said} />
      {data && <Choice path={path} edit={data} waits={waits} />}
      {waits && error?.code !== "no-change" && <FailureNotice failure={error} />}
    </Section>
  );
}

function Choice({ path, edit, waits }: { path: string; edit: Confirmation; waits: boolean }) {
  const { unread, markRead } = useRead(edit.digest);
  const { busy, failure, run } = useAction();
  const [outcome, setOutcome] = useState("");
  const settle = (undo: boolean) =>
    run(undo ? "undo" : "keep", async () => {
      const { commit } = await call<Confirmation>("hand-edit", { path, undo, seen: edit.digest });
      const undone = commit
        ? t("Undone. The git commit {commit} has the edit.", { commit: commit.slice(0, 10) })
        : t("Undone. History has the edit.");
      setOutcome(undo ? undone : t("Kept"));
    });
  return (
    <>
      {unread && waits && <ReadAgain onRead={markRead} />}
      <Diff text={edit.diff ?? ""} />
      <FailureNotice failure={failure} />
      <div className="row end wrap">
        {!waits && <span role="status">{outcome || t("This no longer waits for you")}</span>}
        <Button icon={Undo2} disabled={unread || !waits} busy={busy === "undo"} onClick={() => settle(true)}>
          {t("Undo")}
        </Button>
        <Button icon={Check} disabled={unread || !waits} busy={busy === "keep"} onClick={() => settle(false)}>
          {t("Keep")}
        </Button>
      </div>
    </>
  );
}

function KeepAll({ digest, count }: { digest: string; count: number }) {
  const { busy, failure, run } = useAction();
  const consent = useConsent(t("I have read the edits of all {n} files", { n: count }), digest);
  return (
    <footer className="decisions">
      <FailureNotice failure={failure} />
      <div className="row wrap spread">
        {consent.box}
        <Button disabled={!consent.given} busy={busy !== ""} onClick={() => run("all", () => call("confirm", { seen: digest }))}>
          {t("Keep all")}
        </Button>
      </div>
    </footer>
  );
}
