import { FileDiff, ScrollText, Undo2 } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action";
import { call } from "../api/client";
import { useQuery } from "../api/query";
import type { HandOver, Round, Step, StepDiff, StepWork, Undone } from "../api/types";
import { t } from "../i18n";
import { spent } from "../i18n/format";
import { Button } from "../parts/Button";
import { Ago } from "../parts/Byline";
import { Dialog } from "../parts/Dialog";
import { KeptFiles } from "../parts/KeptFiles";
import { LogDialog, logName } from "../parts/Log";
import { FailureNotice, Notice } from "../parts/Notice";
import { EntryText, Said } from "../parts/Said";
import { Section } from "../parts/Section";
import { GradeMark } from "../parts/State";
import { Diff } from "../review/Diff";
import { Bullets } from "../review/Findings";
import { ReadAgain, useRead } from "../review/ReadAgain";
import { usePlace } from "../state/place";
import { useUnsent } from "../state/unsent";

const outcomes = { returned: "warning", approved: "done", finished: "done", blocked: "blocked", stopped: "waiting" };

/** Someone who opens a step from the night's news wants to see what was done. */
export const isAboutWork = (step?: Step) => usePlace.getState().view === "morning" && step?.evidence !== undefined;

/** A step's whole story: its grade, its code, and all that was said in each round. */
export function Work({ step }: { step: Step }) {
  const { data: work, error } = useQuery<StepWork>(`work?step=${encodeURIComponent(step.id)}`, { unhurried: true });
  const [open, setOpen] = useState<"code" | "undo">();
  if (!work) return <FailureNotice failure={error} />;
  const { commits, rounds, results, cost } = work;
  if (commits.length + rounds.length + results.length === 0) return <p className="muted">{t("No work on it is recorded.")}</p>;
  const close = () => setOpen(undefined);
  return (
    <>
      {work.branch && <Notice tone="info" title={t("The last run worked on the branch {name}", { name: work.branch })} />}
      {work.git_error && <Notice tone="warning" title={<Said text={work.git_error} />} />}
      {work.evidence && (
        <p>
          <GradeMark grade={work.evidence} testsChanged={step.tests_changed} /> · <Said text={work.evidence_why ?? ""} />
        </p>
      )}
      {cost && <p className="muted">{spent(cost)}</p>}
      <div className="row wrap">
        {commits.some((commit) => commit.state !== "undone") && (
          <Button icon={FileDiff} onClick={() => setOpen("code")}>
            {t("See the code change")}
          </Button>
        )}
        {work.evidence && !work.branch && (
          <Button icon={Undo2} onClick={() => setOpen("undo")}>
            {t("Undo the step")}
          </Button>
        )}
      </div>
      {commits.length > 0 && (
        <Section title={t("Commits")}>
          {commits.map(({ commit, state, files }) => (
            <p key={commit}>
              <code>{commit.slice(0, 10)}</code> <span className="badge">{t(commitStates[state])}</span>{" "}
              <span className="muted">{files.slice(0, 8).join(", ") + (files.length > 8 ? "…" : "")}</span>
            </p>
          ))}
        </Section>
      )}
      {rounds.toReversed().map((round) => (
        <RoundStory key={round.round} round={round} />
      ))}
      {results.length > 0 && (
        <Section title={t("Results")}>
          {results.toReversed().map((result) => (
            <div key={result.entry} className="card verdict">
              <span className="muted small">
                {result.author} · <Ago time={result.time} />
              </span>
              <p className="verbatim">
                <EntryText result entry={result} />
              </p>
              {/* Rounds stay in the clone where the step ran. Elsewhere, this is all that is known. */}
              {rounds.length === 0 && <HandedOver said={result} />}
            </div>
          ))}
        </Section>
      )}
      {open === "code" && (
        <Dialog wide title={step.title || step.id} onClose={close}>
          <Code id={step.id} />
        </Dialog>
      )}
      {open === "undo" && <UndoDialog step={step} digest={work.digest} onClose={close} />}
    </>
  );
}

const commitStates = { merged: "merged", undone: "undone", kept: "not merged", outside: "not by flow" } as const;

function RoundStory({ round }: { round: Round }) {
  const [log, setLog] = useState("");
  const badge = (
    <span className="badge" data-tone={round.outcome ? outcomes[round.outcome] : "doing"}>
      {t(round.outcome || "doing")}
    </span>
  );
  return (
    <Section title={t("Round {n}", { n: round.round })} aside={badge}>
      <div className="card verdict">
        <span className="muted small">
          {round.role} · <Ago time={round.time} />
        </span>
        {round.text && !round.reviews && (
          <p className="verbatim">
            <Said text={round.text} />
          </p>
        )}
        <HandedOver said={round} />
        {round.detail && <pre className="log">{round.detail}</pre>}
        {round.notes && <Bullets said lines={round.notes} />}
        <div className="row wrap">
          {round.logs.map((path) => (
            <button key={path} type="button" className="chip" title={t("Open the log")} onClick={() => setLog(path)}>
              <ScrollText />
              <span className="clip">{logName(path)}</span>
            </button>
          ))}
        </div>
        {round.logs.length === 0 && round.outcome && (
          <p className="muted small">{t("Its logs are gone: only the newest are kept.")}</p>
        )}
      </div>
      {log && <LogDialog path={log} onClose={() => setLog("")} />}
    </Section>
  );
}

function HandedOver({ said }: { said: HandOver }) {
  const lists = [
    [t("Doubts"), said.doubts],
    [t("Follow-ups"), said.follow_ups],
  ] as const;
  return (
    <>
      {said.summary && <p className="verbatim">{said.summary}</p>}
      <KeptFiles paths={said.files} />
      {lists.map(
        ([name, lines]) =>
          lines && (
            <div key={name}>
              <strong>{name}</strong>
              <Bullets lines={lines} />
            </div>
          ),
      )}
      {said.reviews?.map(({ reviewer, approve, text }, i) => (
        <div key={i}>
          <strong>{reviewer}</strong>{" "}
          <span className="badge" data-tone={approve ? "done" : "error"}>
            {approve ? t("approves") : t("rejects")}
          </span>
          <p className="verbatim">{text}</p>
        </div>
      ))}
    </>
  );
}

function Code({ id }: { id: string }) {
  const { data, error } = useQuery<StepDiff>(`code?step=${encodeURIComponent(id)}`, { unhurried: true });
  if (!data) return <FailureNotice failure={error} />;
  return (
    <>
      {data.truncated && <Notice tone="warning" title={t("The change is too large to show whole.")} />}
      {data.diff ? <Diff text={data.diff} /> : <p className="muted">{t("No file differs.")}</p>}
    </>
  );
}

function UndoDialog({ step, digest, onClose }: { step: Step; digest: string; onClose: () => void }) {
  const { unread, markRead } = useRead(digest);
  const [message, setMessage, sent] = useUnsent(`undo ${step.id}`);
  const [undone, setUndone] = useState<Undone>();
  const { busy, failure, run } = useAction();
  const undo = () =>
    run("undo", async () => {
      setUndone(await call<Undone>("undo", { step: step.id, message, seen: digest }));
      sent();
    });
  const title = t("Undo: {title}", { title: step.title || step.id });
  if (undone)
    return (
      <Dialog title={title} onClose={onClose}>
        <p>{t("The step is open again.")}</p>
        {undone.commit && <p>{t("The commit {commit} takes its code back.", { commit: undone.commit.slice(0, 10) })}</p>}
        {undone.dependents.length > 0 && (
          <p>
            {t("These finished steps depended on it, and keep their code: {steps}", { steps: undone.dependents.join(t(", ")) })}
          </p>
        )}
        <Bullets said lines={undone.notes} />
      </Dialog>
    );
  const footer = (
    <Button type="submit" look="danger" disabled={unread} busy={busy !== ""}>
      {t("Undo the step")}
    </Button>
  );
  return (
    <Dialog wide title={title} onClose={onClose} onSubmit={undo} footer={footer}>
      <p className="muted">{t("A new commit takes this code back, and the step is reopened. A run takes it up again.")}</p>
      <label className="field">
        {t("What should its next worker know?")}
        <textarea data-autofocus rows={2} value={message} onChange={(event) => setMessage(event.target.value)} />
      </label>
      <FailureNotice failure={failure} />
      {unread && !busy && <ReadAgain onRead={markRead} />}
      <Code id={step.id} />
    </Dialog>
  );
}
