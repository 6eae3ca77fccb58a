import { Square } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action";
import { call } from "../api/client";
import { openBranch } from "../api/session";
import type { Account } from "../api/types";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { FailureNotice, Notice, Ticked } from "../parts/Notice";
import { Said } from "../parts/Said";
import { StepLink } from "../parts/StepLink";

/** What the run is doing, what it waits for, or why it ended. Folded is for where the reason mostly repeats what follows. */
export function RunState({ account, folded }: { account: Account; folded?: boolean }) {
  const { running, active, ending, remedy, branch, last_run: last } = account;
  const { busy, failure, run } = useAction();
  const [stopping, setStopping] = useState("");
  const waits = running && active.length === 0 ? last?.waiting : undefined;
  const asked = stopping === last?.started;
  const stop = () => run("stop", () => call("stop", { now: asked }).then(() => setStopping(last?.started ?? "")));
  const [unfolded, setUnfolded] = useState(false);
  // An ending that has a remedy is told under "Needs you".
  const why = running ? waits : remedy ? undefined : ending;
  const ready = running || branch || remedy ? 0 : account.next.length - account.for_person.length;
  return (
    <>
      <div className="card run-state">
        <span className={running && !waits ? "pulse on" : "pulse"} />
        <div className="grow">
          <strong>{waits ? t("The run is waiting") : running ? t("A run is at work") : t("No run is at work")}</strong>
          {why && folded && !unfolded ? (
            <button type="button" className="link" onClick={() => setUnfolded(true)}>
              {t("Why")}
            </button>
          ) : (
            <span className="verbatim muted">
              {/* The ending is in the present tense, and may no longer be so. */}
              {why && !running && t("When the last one ended: ")}
              <Said text={why ?? ""} />
            </span>
          )}
          {ready > 0 && (
            <p className="way-on">
              <Ticked
                text={t("{n} step is ready. `flow run` carries on.|{n} steps are ready. `flow run` carries on.", { n: ready })}
              />
            </p>
          )}
          {active.slice(0, 4).map(({ step }) => step && <StepLink key={step} id={step} />)}
        </div>
        {running && (
          <Button icon={Square} busy={busy !== ""} onClick={stop}>
            {asked ? t("Stop at once") : t("Stop")}
          </Button>
        )}
      </div>
      {running && asked && <Notice tone="info" title={t("It starts nothing new, and ends when the steps under way have.")} />}
      {!running && last && !last.ended && (
        <Notice tone="warning" title={t("The last run was cut off before it could say why. Its work is kept.")} />
      )}
      <FailureNotice failure={failure} />
      {branch && (
        <Notice tone="info" title={t("The last run worked on the branch {name}", { name: branch })}>
          <p>{t("This page has the plan in your checkout. What needs you is settled in the plan on the branch.")}</p>
          {account.plan && (
            <button type="button" className="link" onClick={() => openBranch(branch)}>
              {t("Open the plan on the branch")}
            </button>
          )}
        </Notice>
      )}
    </>
  );
}
