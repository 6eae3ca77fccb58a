import { Square } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action";
import { call } from "../api/client";
import type { Account } from "../api/types";
import { t } from "../i18n";
import { dollars, duration, localTimes, tokens } from "../i18n/format";
import { Button } from "../parts/Button";
import { FailureNotice, Notice, Ticked } from "../parts/Notice";
import { Paged } from "../parts/Paged";
import { Section } from "../parts/Section";
import { StepLink } from "../parts/StepLink";
import { go } from "../state/place";

/** What the run is doing, what it waits for, or why it ended. */
export function RunHead({ account }: { account: Account }) {
  const { running, active, events, ending, last_run: last } = account;
  const { busy, failure, run } = useAction();
  const [stopping, setStopping] = useState("");
  const newest = events.findLast((event) => event.kind !== "note");
  const waits = running && active.length === 0 && newest?.kind === "waiting";
  const asked = stopping === last?.started;
  const stop = () => run("stop", () => call("stop", { now: asked }).then(() => setStopping(last?.started ?? "")));
  const why = waits ? newest.text : running ? "" : ending;
  return (
    <>
      <header className="row wrap">
        <span className={running && !waits ? "pulse on" : "pulse"} />
        <h2 className="grow">{waits ? t("The run is waiting") : running ? t("A run is at work") : t("No run is at work")}</h2>
        {running && (
          <Button icon={Square} busy={busy !== ""} onClick={stop}>
            {asked ? t("Stop at once") : t("Stop")}
          </Button>
        )}
      </header>
      {why && (
        <p className="verbatim">
          <Ticked text={why} />
        </p>
      )}
      {running && asked && <Notice tone="info" title={t("It starts nothing new, and ends when the steps under way have.")} />}
      {!running && last && !last.ended && (
        <Notice tone="warning" title={t("The last run was cut off before it could say why. Its work is kept.")} />
      )}
      <FailureNotice failure={failure} />
      {last && (
        <p className="muted">
          {t("This run, since {time}:", { time: localTimes(last.started) })}{" "}
          {[duration(last.cost.seconds), `${t("Tokens")} ${tokens(last.cost.tokens)}`, dollars(last.cost.usd)].join(" · ")}
        </p>
      )}
      <NeedsYou account={account} />
    </>
  );
}

/** The open questions in full, and then the steps that something else blocks. */
function NeedsYou({ account: { questions, blocked, branch } }: { account: Account }) {
  const others = blocked.filter(({ step }) => !questions.some((question) => question.step === step));
  const items = [...questions, ...others.map((reason) => ({ ...reason, id: "" }))];
  if (items.length === 0) return null;
  return (
    <Section title={t("Needs you")}>
      <Paged items={items} size={10}>
        {({ id, step, text }, i) => (
          <div key={i} className="card verdict">
            <p className="verbatim">
              <Ticked text={text} />
            </p>
            <div className="row spread">
              {step && <StepLink id={step} />}
              {id && !branch && <Button onClick={() => go({ view: "inbox", item: id })}>{t("Answer")}</Button>}
            </div>
          </div>
        )}
      </Paged>
    </Section>
  );
}
