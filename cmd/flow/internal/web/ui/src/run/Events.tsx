import { ScrollText } from "lucide-react";
import { useState } from "react";
import type { RunEvent } from "../api/types";
import { t } from "../i18n";
import { clock } from "../i18n/format";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Log } from "../parts/Log";
import { Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { StepLink } from "../parts/StepLink";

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
};

const isKnown = (kind: string): kind is keyof typeof tones => Object.hasOwn(tones, kind);

export function Events({ events }: { events: RunEvent[] }) {
  const [log, setLog] = useState<string>();
  return (
    <div className="card rows">
      <Paged items={events} size={30}>
        {({ time, kind, step, role, round, text, log: path }, i) => (
          <div key={i} className="event">
            <time className="muted" dateTime={time}>
              {clock(time)}
            </time>
            <span className="badge" data-tone={isKnown(kind) ? tones[kind] : undefined}>
              {isKnown(kind) ? t(kind) : kind}
            </span>
            <span className="row">
              {step && <StepLink id={step} />}
              <span className="clip muted" title={text}>
                <Ticked text={[role, round && round > 1 && t("round {n}", { n: round }), text].filter(Boolean).join(" · ")} />
              </span>
            </span>
            {path && <Button icon={ScrollText} label={t("Open the log")} onClick={() => setLog(path)} />}
          </div>
        )}
      </Paged>
      {log && (
        <Dialog wide title={log} onClose={() => setLog(undefined)}>
          <Log path={log} />
        </Dialog>
      )}
    </div>
  );
}
