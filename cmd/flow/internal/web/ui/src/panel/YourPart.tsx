import { Check, CornerUpLeft, Square, SquareCheck } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action";
import { call } from "../api/client";
import type { PersonsPart } from "../api/types";
import { t } from "../i18n";
import { Button, SteadyButton } from "../parts/Button";
import { KeptFiles } from "../parts/KeptFiles";
import { FailureNotice, Ticked } from "../parts/Notice";
import { TextDialog } from "../parts/TextDialog";
import { ReadAgain, useRead } from "../review/ReadAgain";
import { toast } from "../shell/Toasts";
import { useUnsent } from "../state/unsent";

/** The boxes or the step that only a person can do. The engine refuses if the step has changed since it was shown. */
export function YourPart({ part: { step, whole, boxes, files, digest } }: { part: PersonsPart }) {
  const { busy, failure, run } = useAction();
  const { unread, markRead } = useRead(digest);
  const [output, setOutput, sent] = useUnsent(`output ${step}`);
  const [needsOutput, setNeedsOutput] = useState(output !== "");
  const [sending, setSending] = useState(false);
  if (failure?.code === "missing-output" && !needsOutput) setNeedsOutput(true);
  const act = (route: string, more: object) => call(route, { step, seen: digest, ...more });
  const tick = (box: number) => run(`box ${box}`, () => act("tick", { box }).then(() => toast(t("Ticked"))));
  const finish = () =>
    run("done", () =>
      act("done", { text: output })
        .then(sent)
        .then(() => toast(t("Finished"))),
    );
  return (
    <>
      {unread && <ReadAgain onRead={markRead} />}
      <KeptFiles paths={files} />
      {boxes.map(({ n, text, ticked }) => (
        <div key={n} className="row wrap end box" role="group" aria-label={text}>
          {ticked ? <SquareCheck className="toned" data-tone="done" /> : <Square className="muted" />}
          <p className="grow lead">
            <Ticked text={text} />
          </p>
          {!ticked && (
            <div className="row">
              {!whole && (
                <Button look="quiet" icon={CornerUpLeft} disabled={unread} onClick={() => setSending(true)}>
                  {t("Send it back")}
                </Button>
              )}
              <SteadyButton icon={Check} disabled={unread} busy={busy === `box ${n}`} onClick={() => tick(n)}>
                {t("Tick")}
              </SteadyButton>
            </div>
          )}
        </div>
      ))}
      {/* The field below stands in for that hint's command. */}
      <FailureNotice failure={failure?.code === "missing-output" ? { ...failure, hint: "" } : failure} />
      {needsOutput && (
        <label className="field">
          {t("Its output, as JSON")}
          <input className="mono" value={output} onChange={(event) => setOutput(event.target.value)} />
        </label>
      )}
      {whole && boxes.every(({ ticked }) => ticked) && (
        <div className="row">
          <SteadyButton icon={Check} disabled={unread} busy={busy === "done"} onClick={finish}>
            {t("I have done it")}
          </SteadyButton>
        </div>
      )}
      {sending && (
        <TextDialog
          title={t("Send it back")}
          about={`send back ${step}`}
          label={t("What should its next worker know?")}
          action={t("Send it back")}
          held={unread}
          send={(text) => act("send-back", { text })}
          onClose={() => setSending(false)}
        >
          <p className="muted">{t("Its code stays, and a run takes it up again.")}</p>
          {unread && <ReadAgain onRead={markRead} />}
        </TextDialog>
      )}
    </>
  );
}
