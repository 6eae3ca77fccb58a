import { ScrollText } from "lucide-react";
import { useEffect, useState } from "react";
import type { RunEvent } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { LogDialog } from "../parts/Log";
import { Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { RequirementLink } from "../parts/RequirementLink";
import { Said } from "../parts/Said";
import { StepLink } from "../parts/StepLink";
import { when } from "./when";

const tones = {
  started: "ready",
  waiting: "waiting",
  verifying: "ready",
  ended: "waiting",
  note: "waiting",
  preparing: "doing",
  working: "doing",
  checking: "doing",
  reviewing: "doing",
  merging: "doing",
  running: "doing",
  retrying: "warning",
  returned: "warning",
  reopened: "warning",
  flaky: "warning",
  outside: "warning",
  delivery: "waiting",
  finished: "done",
  blocked: "blocked",
  stopped: "waiting",
  planning: "doing",
  planned: "done",
  replanned: "warning",
  judging: "doing",
  accepted: "done",
  rejected: "blocked",
};

const isKnown = (kind: string): kind is keyof typeof tones => Object.hasOwn(tones, kind);

function Elapsed({ since }: { since: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.floor((now - Date.parse(since)) / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** An event's text has only the start of a rejection. */
function objections(reviews: RunEvent["reviews"] = []) {
  const lines = reviews.filter(({ approve }) => !approve).map(({ reviewer, text }) => `${reviewer}: ${text}`);
  return lines.length > 0 ? lines.join("\n") : undefined;
}

/** The text of these is a step's command or the judge's words. */
const quoting = ["running", "accepted", "rejected"];

function EventText({ event: { kind, role, round, text, reviews } }: { event: RunEvent }) {
  const theirs = objections(reviews) ?? (quoting.includes(kind) ? text : undefined);
  const head = [role, round && round > 1 && t("round {n}", { n: round })].filter(Boolean).join(" · ");
  return (
    <>
      {head}
      {head && (theirs ?? text) && " · "}
      {theirs ? <Ticked text={theirs} /> : <Said text={text ?? ""} />}
    </>
  );
}

/** Timed events show how long they have gone on. */
export function Events({ events, timed }: { events: RunEvent[]; timed?: boolean }) {
  const [log, setLog] = useState<string>();
  return (
    <div className="card rows">
      <Paged items={events} size={30}>
        {({ time, kind, step, role, round, text, reviews, log: path }, i) => (
          <div key={i} className="event">
            <time className="muted" dateTime={time}>
              {timed ? <Elapsed since={time} /> : when(time)}
            </time>
            <span className="badge" data-tone={isKnown(kind) ? tones[kind] : undefined}>
              {isKnown(kind) ? t(kind) : kind}
            </span>
            <span className="row wrap">
              {step && <StepLink id={step} />}
              <span className="verbatim muted">
                <EventText event={{ time, kind, role, round, text, reviews }} />
              </span>
            </span>
            {kind === "accepted" || kind === "rejected" ? (
              <RequirementLink id={text?.split(": ", 1)[0] ?? ""} />
            ) : (
              path && <Button icon={ScrollText} label={t("Open the log")} onClick={() => setLog(path)} />
            )}
          </div>
        )}
      </Paged>
      {log && <LogDialog path={log} onClose={() => setLog(undefined)} />}
    </div>
  );
}
